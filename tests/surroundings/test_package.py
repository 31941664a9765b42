"""The package as Python's import system, `inspect` and mypy see it."""

import inspect
import os
import shutil
import subprocess
import sys

import pytest

from parsearch.positions.loading import installed_games
from tests.parallel.processes import PROJECT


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


@pytest.mark.parametrize("name", installed_games())
def test_the_bundled_games_show_their_source(name):
    game = installed_games()[name].load()
    assert f"class {game.__name__}(" in inspect.getsource(game)


@pytest.mark.slow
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
