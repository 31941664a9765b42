"""Imports go one way, in the order that docs/architecture.md gives."""

import ast
import re
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parent.parent
LAYERS = re.findall(
    r"^\| `parsearch/(\w+)`", (PROJECT / "docs" / "architecture.md").read_text(), re.MULTILINE
)
ALLOWED = {("engine", "cluster"), ("players", "adapters"), ("cli", "games")}


def imported_parts(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
            yield from (name.split(".")[1] for name in names if name.startswith("parsearch."))


def test_each_folder_imports_only_those_before_it():
    for index, layer in enumerate(LAYERS):
        known = {"errors", "version", *LAYERS[: index + 1]}
        assert {
            (layer, part) for part in set(imported_parts(PROJECT / "parsearch" / layer)) - known
        } <= ALLOWED


def test_games_use_only_the_public_interface():
    assert set(imported_parts(PROJECT / "games")) <= {"games"}


def test_every_folder_is_documented_and_installed():
    folders = {
        path.parent.relative_to(PROJECT)
        for top in ("parsearch", "games")
        for path in (PROJECT / top).rglob("*.py")
    }
    packages = {
        ".".join(("parsearch", *folder.parts[folder.parts[0] == "parsearch" :])) for folder in folders
    }
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    assert packages == set(settings["tool"]["setuptools"]["packages"])
    assert {name.split(".")[1] for name in packages if "." in name} == {*LAYERS, "games"}
