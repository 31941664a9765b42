"""An application that PyInstaller has built."""

import os
import shutil
import subprocess
import sys

import pytest

from parsearch import Engine, SearchError
from tests.parallel.processes import PROJECT

APPLICATION = """
import sys
print("started", *sys.argv[1:], flush=True)

import parsearch
from rules import Nim

@parsearch.compiled
class FastNim(Nim):
    pass

for game in Nim, FastNim:
    result = parsearch.solve(game(10), workers=2, book=f"{game.__name__}.book")
    print(result.move, result.outcome, result.workers, result.compiled)
print(parsearch.solve(Nim(13), workers=1, book="made_before.book").nodes)
"""
RULES = """
import parsearch

class Nim(parsearch.Board):
    def __init__(self, stones):
        self.stones, self.turn = stones, 0

    def legal_moves(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return -1 if self.stones == 0 else None
"""
# What other packages of the test environment would bring in, and take long to read.
UNUSED = "IPython ipywidgets pygments rich setuptools tkinter typer numpy.f2py numpy.testing pydoc yaml"


@pytest.mark.slow
def test_its_workers_do_not_run_its_script(tmp_path):
    pytest.importorskip("PyInstaller")
    if sys.platform == "linux" and not shutil.which("objdump"):
        pytest.skip("PyInstaller needs binutils")
    site, ignored = tmp_path / "site-packages", shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        PROJECT / "parsearch", site / "parsearch", ignore=ignored
    )  # it cannot read an editable install
    shutil.copytree(PROJECT / "games", site / "parsearch" / "games", ignore=ignored)
    (tmp_path / "app.py").write_text(APPLICATION)
    (tmp_path / "rules.py").write_text(RULES)

    def run(*command, **variables):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        if "Python shared library" in done.stderr and "was not found" in done.stderr:
            pytest.skip("PyInstaller needs a Python that has its shared library")
        assert done.returncode == 0, done.stderr
        return done

    solve = "import parsearch, rules; parsearch.solve(rules.Nim(13), workers=1, book='made_before.book')"
    run(sys.executable, "-c", solve)
    excluded = [f"--exclude-module={name}" for name in UNUSED.split()]
    run(sys.executable, "-m", "PyInstaller", "app.py", *excluded, PYTHONPATH=str(site))
    shutil.rmtree(site)
    (tmp_path / "rules.py").unlink()
    done = run(tmp_path / "dist" / "app" / "app", "once", PARSEARCH_CACHE_DIR=str(tmp_path / "cache"))
    assert (done.stdout.splitlines(), done.stderr) == (
        ["started once", "2 win 2 False", "2 win 2 True", "0"],
        "",
    )


def test_one_that_was_frozen_without_the_hook_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(SearchError, match="build it with PyInstaller"):
        Engine(2)
