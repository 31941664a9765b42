import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

from parsearch.cli.app import run


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in a temporary folder. `lines` become its --file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "stdin", nothing := open(os.devnull))  # noqa: SIM115

    def cli(*words, lines=None):
        if lines is not None:
            (tmp_path / "in.txt").write_text(lines)
            words += ("--file", "in.txt")
        if words[0] in ("search", "solve") and "--workers" not in words:
            words += ("--workers", 1)
        return Ran(run([str(word) for word in words]), *capsys.readouterr())

    with nothing:
        yield cli


@pytest.fixture
def launch(tmp_path):
    """Starts a command line as a process, with pipes."""
    processes = []

    def launch(*words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "parsearch", *map(str, words)]
        processes.append(subprocess.Popen(command, cwd=tmp_path, text=True, **(pipes | options)))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()
