"""All that a release offered is still there. Each release wrote its own folder by running `record.py`."""

import importlib
import inspect
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from parsearch.cli.app import run
from tests.peers import can_run
from tests.release import interface

HERE = Path(__file__).parent
PROJECT = HERE.parent.parent
RELEASES = sorted(path.parent for path in HERE.glob("*/python.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def recorded(release, part):
    return {
        name: entry
        for name, entry in json.loads((release / f"{part}.json").read_text()).items()
        if can_run(name)
    }


def exports(release):
    return [name for name in recorded(release, "python") if name.partition(":")[2].isidentifier()]


def test_the_first_release_is_recorded():
    assert HERE / "1.0.0" in RELEASES and list(HERE.glob("1.0.0/answers/*.jsonl"))


@each_release
def test_python_names_and_arguments(release):
    assert interface.breaks(recorded(release, "python"), interface.python_interface(exports(release))) == []


@each_release
def test_commands_and_options(release):
    assert interface.breaks(recorded(release, "commands"), interface.command_interface()) == []


@each_release
def test_uci_options(release, tmp_path):
    assert interface.breaks(recorded(release, "uci"), interface.uci_interface(tmp_path)) == []


@pytest.mark.parametrize(
    "sample", sorted({name.partition(": ")[0] for each in RELEASES for name in recorded(each, "fields")})
)
def test_json_fields(sample, tmp_path):
    present = {
        f"{sample}: {name}": entry for name, entry in interface.json_interface(sample, tmp_path).items()
    }
    for release in RELEASES:
        fields = recorded(release, "fields").items()
        released = {name: entry for name, entry in fields if name.startswith(f"{sample}: ")}
        assert interface.breaks(released, present) == []


@pytest.mark.parametrize(
    "answers",
    sorted(path for path in HERE.glob("*/answers/*.jsonl") if can_run(path.stem)),
    ids=lambda path: f"{path.parts[-3]}-{path.stem}",
)
def test_answer_files_resume_and_are_still_written_so(answers, tmp_path, monkeypatch, capsys):
    shutil.copytree(answers.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    positions = answers.with_suffix(".txt")
    words = shlex.split(positions.read_text().splitlines()[0].removeprefix("# parsearch "))
    words += ["--file", positions.name, "--json"]

    assert run([*words, "--output", answers.name, "--resume"]) == 0
    out, summary = capsys.readouterr()
    assert out == "" and summary.endswith(f", {len(answers.read_text().splitlines())} from the earlier run\n")
    assert Path(answers.name).read_bytes() == answers.read_bytes()

    assert run([*words, "--output", "new.jsonl"]) == 0
    old, new = (json.loads(path.read_text().splitlines()[0]) for path in (answers, Path("new.jsonl")))
    assert old.keys() <= new.keys() and old["question"] == new["question"]


def test_no_submodule_takes_the_place_of_an_export():
    """Importing the package `parsearch.search` for the first time sets that attribute of `parsearch`."""
    script = """
import importlib, pkgutil, types, parsearch
exports = {name: getattr(parsearch, name) for name in parsearch.__all__}
for module in pkgutil.walk_packages(parsearch.__path__, "parsearch."):
    if not any(word in module.name for word in ("__main__", "pyinstaller", "openspiel")):
        importlib.import_module(module.name)
assert exports == {name: getattr(parsearch, name) for name in exports}
assert not [value for value in exports.values() if isinstance(value, types.ModuleType)]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@each_release
def test_the_bundled_games_show_their_source(release):
    for module, _, name in (export.partition(":") for export in exports(release)):
        value = getattr(importlib.import_module(module), name)
        if module.startswith("parsearch.games") and isinstance(value, type):
            assert f"class {name}(" in inspect.getsource(value)


def test_mypy_sees_the_functions_in_an_installed_copy(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PROJECT / "parsearch", tmp_path / "site" / "parsearch", ignore=ignored)
    shutil.copytree(PROJECT / "games", tmp_path / "site" / "parsearch" / "games", ignore=ignored)
    (tmp_path / "user").mkdir()
    (tmp_path / "user" / "script.py").write_text(
        "from typing import assert_type\n"
        "import parsearch\n"
        "from parsearch import Result, perft, search, solve\n"
        "from parsearch.games.draughts import Draughts\n"
        "from parsearch.games.othello import Othello\n"
        "assert_type(parsearch.search(Othello(), depth=1), Result)\n"
        "assert_type(search(Draughts(), depth=1), Result)\n"
        "assert_type(solve(Othello()), Result)\n"
        "assert_type(perft(Othello(), 1), int)\n"
    )
    unread = ",".join(f"{name}.*" for name in ("distributed", "matplotlib", "numpy", "rich", "typer"))
    (tmp_path / "user" / "mypy.ini").write_text(
        f"[mypy]\n[mypy-{unread}]\nfollow_imports = skip\nfollow_imports_for_stubs = True\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "script.py"],
        cwd=tmp_path / "user",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("present", "is_kept"),
    [
        ("a b=1 * c=2", True),
        ("a b=1 e=0 * d=0 c=2", True),
        ("x b=1 * c=2", False),
        ("a e=0 b=1 * c=2", False),
        ("a b=0 * c=2", False),
        ("a * b=1 c=2", False),
        ("/a b=1 * c=2", False),
        ("a b=1", False),
        ("a b=1 * c=2 d", False),
    ],
)
def test_only_optional_arguments_may_be_added(present, is_kept):
    released = {"f": {"takes": ["a", "b=1", "*", "c=2"]}}
    assert (interface.breaks(released, {"f": {"takes": present.split()}}) == []) == is_kept
