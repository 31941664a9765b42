"""The examples in the README and the docs run as they are written."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from parsearch.cli.app import run
from tests.peers import can_run

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SMALL_SEARCHES = {"adapters.md", "architecture.md", "compiled.md", "start.md", "tablebases.md", "tutorial.md"}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:python|console)")], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    if script := "\n".join(filter(can_run, blocks(page, "python"))):
        Path("examples.py").write_text(script, encoding="utf-8")
        command, changes = [sys.executable, "examples.py"], {}
        if page.name in SMALL_SEARCHES:
            command.insert(1, str(PROJECT / "tests" / "unoptimised.py"))
            changes["PARSEARCH_CACHE_DIR"] = str(tmp_path)
        subprocess.run(command, input="", check=True, env=os.environ | changes)
    for block in blocks(page, "console"):
        for command in filter(can_run, re.findall(r"^\$ parsearch (.*)", block, re.MULTILINE)):
            assert run(shlex.split(command, comments=True)) == 0, command


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
