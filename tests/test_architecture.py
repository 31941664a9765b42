"""Imports go one way, in the order that docs/architecture.md gives."""

import ast
import graphlib
import importlib.util
import re
import tomllib
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
LAYERS = re.findall(
    r"^\| `parsearch/(\w+)`", (PROJECT / "docs" / "architecture.md").read_text(), re.MULTILINE
)
HELPERS = {"errors", "extras", "start_up", "storage", "version"}
SOURCES = sorted(
    path.relative_to(PROJECT) for top in ("parsearch", "games") for path in (PROJECT / top).rglob("*.py")
)


@pytest.mark.parametrize("top", ["parsearch", "games"])
def test_no_pattern_repeats_a_group_possessively(top):
    """Early releases of Python 3.11, such as Debian 12's, match that wrongly. An atomic group is sound."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    sources = (PROJECT / top).rglob("*.py")
    assert not [path for path in sources if possessive.search(path.read_text(encoding="utf-8"))]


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


def module_name(path):
    parts = path.with_suffix("").parts
    return ".".join(("parsearch", *parts[parts[0] == "parsearch" :]))


PACKAGES = {module_name(path).rpartition(".")[0] for path in SOURCES}


def imports_in(nodes, package):
    """For each import: its full name, the name that it binds, and what that stands for."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield alias.name, alias.asname or top, alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{origin}.{alias.name}", alias.asname or alias.name, f"{origin}.{alias.name}"


def names_used(source, package):
    """The full name of all that `source` imports, and of each attribute that it reads from those."""
    nodes, imported = list(ast.walk(ast.parse(source))), {}
    for name, bound, meaning in imports_in(nodes, package):
        imported[bound] = meaning
        yield name
    for node in nodes:
        text = ast.unparse(node) if isinstance(node, ast.Attribute | ast.Call) else ""
        text = re.sub(r"^[gs]etattr\(([\w.]+), '(\w+)'.*", r"\1.\2", text)
        head, _, rest = text.partition(".")
        if head in imported and re.fullmatch(r"[\w.]+", rest):
            yield f"{imported[head]}.{rest}"


def modules_used(source, package):
    """Wherever the import stands: in a function, or under `TYPE_CHECKING`."""
    for name, _, _ in imports_in(ast.walk(ast.parse(source)), package):
        while name and name not in MODULES:
            name = name.rpartition(".")[0]
        if name:
            yield name


MODULES = {module_name(path).removesuffix(".__init__"): path for path in SOURCES}
IMPORTS = {
    name: set(modules_used((PROJECT / path).read_bytes(), module_name(path).rpartition(".")[0])) - {name}
    for name, path in MODULES.items()
}


def part_of(module):
    """Its folder; "" for the package's own exports."""
    return module.partition(".")[2].partition(".")[0]


def test_each_folder_imports_only_those_before_it():
    """Any that the package's own exports do not need may use those; the next test sees to that."""
    ranks = dict.fromkeys(HELPERS, -1) | {part: place for place, part in enumerate([*LAYERS, "games"])}
    pairs = [(name, used) for name in IMPORTS for used in IMPORTS[name] if part_of(used)]
    assert [
        (name, used) for name, used in pairs if ranks[part_of(used)] > ranks.get(part_of(name), len(ranks))
    ] == []


def test_no_modules_import_each_other_in_a_circle():
    graphlib.TopologicalSorter(IMPORTS).prepare()  # its error lists the circle


def test_games_use_only_the_public_interface():
    assert {part_of(used) for name in IMPORTS if part_of(name) == "games" for used in IMPORTS[name]} == {
        "",
        "games",
    }


@pytest.mark.parametrize(
    "source",
    [
        "import parsearch.engine.root",
        "from parsearch.engine import root",
        "from ..engine.root import Root",
        "def f():\n from parsearch.engine.root import Root",
        "if TYPE_CHECKING:\n from parsearch.engine.root import Root",
    ],
)
def test_each_way_to_import_is_seen(source):
    assert "parsearch.engine.root" in modules_used(source, "parsearch.search")


def foreign_private_names(source, package):
    found = set()
    for name in names_used(source, package):
        home = max((each for each in PACKAGES if name.startswith(f"{each}.")), key=len, default=package)
        # A named tuple's methods are public, despite their underscores.
        if home != package and re.search(r"\._(?!_\w+__\b|(make|fields|replace|asdict)\b)", name):
            found.add(name)
    return found


def test_nothing_uses_a_private_name_of_another_folder():
    assert [
        f"{path.as_posix()} uses {name}"
        for path in SOURCES
        for name in foreign_private_names((PROJECT / path).read_bytes(), module_name(path).rpartition(".")[0])
    ] == []


@pytest.mark.parametrize(
    "source",
    [
        "from parsearch.board.fields import _x as x",
        "from ..board.fields import _x",
        "import parsearch.board._x",
        "import parsearch.board.fields; parsearch.board.fields._x()",
        "def f():\n from parsearch.board import fields as g; return g._x",
        "from parsearch.board import fields; getattr(fields, '_x')",
        "from parsearch import Board; Board._x",
    ],
)
def test_each_way_to_a_private_name_is_seen(source):
    assert foreign_private_names(source, "parsearch.cli")
