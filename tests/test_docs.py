"""The examples in the README and the docs run as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.peers import can_run

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def run(arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, input="", capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:python|console)")], ids=lambda p: p.name)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples.py").write_text(
        "\n".join(filter(can_run, blocks(page, "python"))), encoding="utf-8"
    )
    run(["examples.py"], tmp_path)
    for block in blocks(page, "console"):
        for command in filter(can_run, re.findall(r"^\$ parsearch (.*)", block, re.MULTILINE)):
            run(["-m", "parsearch", *shlex.split(command, comments=True)], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
