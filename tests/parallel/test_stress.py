"""Short runs of the scripts, which exit with 1 after a wrong answer or a leak."""

import subprocess
import sys

import pytest

from tests.parallel.processes import PROJECT


@pytest.mark.parametrize(
    "command", [("stress/kills.py", "--kills", "8"), ("stress/searches.py", "--searches", "300")]
)
@pytest.mark.slow
def test_stress(command):
    script, *options = command
    done = subprocess.run(
        [sys.executable, PROJECT / "scripts" / script, *options], capture_output=True, text=True
    )
    assert (done.stderr, done.returncode) == ("", 0), done.stdout
    assert f"| {options[1]} |" in done.stdout
