"""Records the installed version's interface and answer files, in a folder named after that version.

At each release, run `python tests/release/record.py` and commit the folder. Never edit an earlier one.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import interface

import parsearch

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


def record_answers(folder):
    """Each input begins with a comment that holds its command."""
    folder.mkdir()
    shutil.copy(interface.GAMES, folder)  # its digest is part of the question
    for name, (command, lines) in ANSWERS.items():
        command += " --plain" + " --workers 1 --table-mb 1" * (not command.startswith("perft"))
        (folder / f"{name}.txt").write_text(f"# parsearch {command}\n{lines}\n")
        done = interface.run([*command.split(), "--file", f"{name}.txt", "--output", f"{name}.jsonl"], folder)
        assert done.returncode == 0, (name, done.stdout, done.stderr)


def write(path, entries):
    """One entry a line."""
    lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record(folder):
    write(folder / "python.json", interface.python_interface())
    write(folder / "commands.json", interface.command_interface())
    write(folder / "uci.json", interface.uci_interface(folder))
    fields = {
        f"{sample}: {name}": entry
        for sample in interface.SAMPLES
        for name, entry in interface.json_interface(sample, folder).items()
    }
    write(folder / "fields.json", fields)
    record_answers(folder / "answers")


if __name__ == "__main__":
    target = Path(__file__).with_name(parsearch.__version__)
    if target.exists():
        sys.exit(f"{target} is recorded already; raise the version first")
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        shutil.copytree(scratch, target, ignore=shutil.ignore_patterns("__pycache__"))
    target.chmod(target.parent.stat().st_mode)
    print(f"Recorded {Path(parsearch.__file__).parent} in {target}")
