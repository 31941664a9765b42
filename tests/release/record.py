"""Records what this version's user docs show, and the files that it stores, in a folder named after it.

At each release, add its new names to `documented.py`, run `python -m tests.release.record`, and commit
the folder. Never edit an earlier one.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import parsearch
from tests.release import interface, own_games
from tests.release.documented import EXPORTS

HERE = Path(__file__).parent
PROJECT = Path(parsearch.__file__).parents[1]
PAGES = [PROJECT / "README.md", *(page for page in PROJECT.glob("docs/*.md") if page.stem != "architecture")]
DOCS = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
CODE = "\n".join(re.findall(r"```.*?```|`[^`]+`", DOCS, re.DOTALL))

OTHELLO = "-" + "X" * 61 + "O- X"
DRAUGHTS = "B:W18:B14"
CHESS = "7k/8/6K1/8/8/8/8/R7 w - -"
ANSWERS = {
    "chess-search": ("search chess --depth 2", f'{CHESS} bm Ra8#; id "mate";\ne2e4'),
    "chess-by-path-perft": ("perft parsearch.games.chess:Chess", "startpos ;D1 20 ;D2 400"),
    "connect4-search": ("search connect4 --depth 3 --multipv 2 --seed 1", "4453\n44"),
    "connect4-by-path-solve": ("solve parsearch.games.connect4:Connect4 --weak", "6146 18"),
    "draughts-search": ("search draughts --nodes 50", "11-15"),
    "draughts-by-path-solve": ("solve parsearch.games.draughts:Draughts", f"{DRAUGHTS}\twin"),
    "draughts-by-path-search": ("search parsearch.games.draughts:Draughts --depth 2", "11-15"),
    "kalah-search": ("search kalah --time 0.05", "1"),
    "mnk-solve": ("solve mnk --set m=3 --set n=3 --set k=3 --all", "b2 a1 c3 draw"),
    "othello-solve": ("solve othello", f"{OTHELLO}; H8:+64;"),
    "othello-by-path-solve": ("solve parsearch.games.othello:Othello", f"{OTHELLO}; H8:+64;"),
    "othello-by-path-search": ("search parsearch.games.othello:Othello --depth 2", "f5 d6"),
    "tictactoe-perft": ("perft tictactoe --depth 2 --max-nodes 100", "b2\t56"),
    "file-solve": ("solve games.py:Pile --set size=7", "5,win\n8,loss\n5"),
    "easyai-solve": ("solve easyai:Nim --set piles=1,2 --set scored=false", "start"),
    "openspiel-search": ("search openspiel:tic_tac_toe --depth 2", "4"),
}


def is_shown(word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", CODE) is not None


def python_names():
    names = [
        f"{module}:{export}{member}"
        for module, exports in EXPORTS.items()
        for export, members in exports.items()
        for member in ("", *(f".{each}" for each in members.split()))
    ]
    found = interface.python_interface(names)
    assert list(found) == names, f"missing: {set(names) - set(found)}"
    for entry in filter(lambda entry: "takes" in entry, found.values()):
        entry["takes"] = shown_arguments(entry["takes"])
    return found


def shown_arguments(words):
    """One whose name the docs never show keeps only its place, if it has one."""
    ordered, _ = interface.split_arguments(words)
    shown = [word for word in words if word[0] == "*" or is_shown(word.partition("=")[0])]
    return [word if word in shown else interface.UNNAMED for word in words if word in (*shown, *ordered)]


def commands():
    found = {
        name: entry for name, entry in interface.command_interface().items() if is_shown(name.split()[-1])
    }
    for name, entry in found.items():
        if "default" in entry and not is_default_shown(name.split()[-1], entry["default"]):
            found[name] = {"kind": entry["kind"]}
    return found


def is_default_shown(option, default):
    if default is None or isinstance(default, bool):
        return False
    text = default if isinstance(default, str) else f"{default:g}"
    return re.search(rf"^\| `{option}\b.*\b{text}\b", DOCS, re.MULTILINE) is not None


def json_fields(folder):
    """Each field of a command once, under the first sample that shows it."""
    found, seen = {}, set()
    for sample, (line, _) in interface.SAMPLES.items():
        for path, entry in interface.json_interface(sample, folder).items():
            fact = line.split()[0], path, str(entry)
            is_field = all(name.isidentifier() and is_shown(name) for name in re.findall(r"\w+", path))
            if path == "exit status" or (is_field and fact not in seen):
                found[f"{sample}: {path}"] = entry
                seen.add(fact)
    return found


def write(path, entries):
    """One entry a line."""
    lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_interface(folder):
    write(folder / "python.json", python_names())
    write(folder / "commands.json", commands())
    write(folder / "fields.json", json_fields(folder))
    options = interface.uci_interface(folder)
    write(folder / "uci.json", {name: entry for name, entry in options.items() if is_shown(name)})


def run(words, folder):
    done = interface.run(words, folder)
    assert done.returncode == 0, (words, done.stdout, done.stderr)


def record_answers(folder):
    """Each input begins with a comment that holds its command."""
    folder.mkdir()
    shutil.copy(interface.GAMES, folder)
    for name, (command, lines) in ANSWERS.items():
        command += " --plain" + " --workers 1 --table-mb 1" * (not command.startswith("perft"))
        (folder / f"{name}.txt").write_text(f"# parsearch {command}\n{lines}\n")
        run([*command.split(), "--file", f"{name}.txt", "--output", f"{name}.jsonl"], folder)


def record_own_games(folder):
    folder.mkdir()
    for source in HERE.glob("1.0.0/own/*.py"):
        shutil.copy(source, folder)
    for name, sample in own_games.SAMPLES.items():
        (folder / f"{name}.txt").write_text("\n".join(["moves", "start", *sample.positions, ""]))
        run([*own_games.solving(name), "--book", f"{name}.book", "--output", f"{name}.jsonl"], folder)
        if sample.is_trained:
            training = ["train", *sample.game.split(), "--plain", "--workers", "1", "--time", "0.3"]
            run([*training, "--output", f"{name}.eval"], folder)
            run([*own_games.evaluating(name), "--output", f"{name}-evaluated.jsonl"], folder)


if __name__ == "__main__":
    target = HERE / parsearch.__version__
    if target.exists():
        sys.exit(f"{target} is recorded already; raise the version first")
    with tempfile.TemporaryDirectory() as scratch:
        record_interface(Path(scratch))
        record_answers(Path(scratch, "answers"))
        record_own_games(Path(scratch, "own"))
        shutil.copytree(scratch, target, ignore=shutil.ignore_patterns("__pycache__"))
    target.chmod(target.parent.stat().st_mode)
    print(f"Recorded {PROJECT} in {target}")
