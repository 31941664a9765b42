"""Starts programs, and watches the processes that they and engines start."""

import contextlib
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

from parsearch import Engine

PROJECT = Path(__file__).parents[2]
TIMEOUT_SECONDS = 120

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def start(code, *, wrapper=(), folder=None, **variables):
    """Run `code` with `python -c`, or from a file in `folder`."""
    arguments = ["-c", textwrap.dedent(code)]
    if folder is not None:
        (folder / "script.py").write_text(arguments[1])
        arguments = ["script.py"]
    return subprocess.Popen(
        [*wrapper, sys.executable, "-u", "-W", "error::ResourceWarning", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(PROJECT), **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def output_of(program):
    """The words that a program printed, once it has ended well and without a warning."""
    try:
        output, errors = program.communicate(timeout=2 * TIMEOUT_SECONDS)
    finally:
        program.kill()
    assert (errors, program.returncode) == ("", 0)
    return output.split()


def run(code, **options):
    return output_of(start(code, **options))


@contextlib.contextmanager
def watched_engine(workers, **options):
    """An engine, and a function that lists its living worker processes."""
    others = set(psutil.Process().children())
    with Engine(workers, **options) as engine:
        yield engine, lambda: [p for p in psutil.Process().children() if p not in others and is_alive(p)]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline, pause = time.monotonic() + TIMEOUT_SECONDS, 0.0005
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause := min(2 * pause, 0.02))
