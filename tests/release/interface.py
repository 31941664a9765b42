"""Describes the public interface of whichever parsearch is imported, as plain data."""

import enum
import importlib.util
import inspect
import json
import subprocess
import sys
import typing
from pathlib import Path

import typer

import parsearch
from parsearch.cli.app import _app

GAMES = Path(__file__).with_name("games.py")
ADAPTERS = ["easyai", "openspiel"] if importlib.util.find_spec("pyspiel") else ["easyai"]
MODULES = [
    "parsearch",
    "parsearch.errors",
    *(f"parsearch.adapters.{name}" for name in ADAPTERS),
    *(f"parsearch.games.{name}" for name in ("chess", "connect4", "draughts", "kalah", "mnk", "othello")),
]
PROTOCOLS = {"__call__", "__enter__", "__exit__", "__iter__", "__next__", "__len__", "__getitem__"}
PROTOCOLS |= {"__setitem__", "__eq__", "__hash__", "__str__", "__array__", "_repr_html_"}


# Python


def python_interface(names=None):
    """A description for each of `names`, or else of all exports, and for each member of the classes."""
    if names is None:
        names = [f"{module}:{name}" for module in MODULES for name in exports(module)]
    found = {}
    for name in names:
        module, _, member = name.partition(":")
        value = getattr(importlib.import_module(module), member, None)
        if value is not None and member in getattr(sys.modules[module], "__all__", [member]):
            found[name] = {} if member == "__version__" else describe(value)
            if isinstance(value, type):
                found |= {f"{name}.{key}": description for key, description in members(value).items()}
    return found | {f"{name}:as_board().{key}": {} for name, key in adapted_attributes()}


def exports(name):
    module = importlib.import_module(name)
    if hasattr(module, "__all__"):
        return sorted(module.__all__)
    return sorted(
        key
        for key, value in vars(module).items()
        if key[0] != "_" and (getattr(value, "__module__", None) == name or key == "PASS")
    )


def describe(value):
    if isinstance(value, type):
        bases = [base.__name__ for base in value.__mro__[1:-1] if is_public_class(base)]
        is_built = value.__init__ is not object.__init__  # by users, who get these others from the engine
        is_built &= not issubclass(value, Exception | parsearch.Analysis)
        return {"bases": bases} | ({"takes": arguments(value)} if is_built else {})
    if inspect.isroutine(value):
        return {"takes": arguments(value)}
    return {"value": repr(value)} if isinstance(value, int | str | parsearch.Repetition) else {}


def is_public_class(kind):
    return kind.__module__ == "builtins" or any(kind.__name__ in exports(module) for module in MODULES)


def arguments(function):
    """As in a `def`, without the annotations."""
    words, kinds = [], inspect.Parameter
    for each in inspect.signature(function).parameters.values():
        if each.kind is kinds.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        prefix = {kinds.VAR_POSITIONAL: "*", kinds.VAR_KEYWORD: "**"}.get(each.kind, "")
        name = "/" + each.name if each.kind is kinds.POSITIONAL_ONLY else prefix + each.name
        words.append(name if each.default is each.empty else f"{name}={each.default!r}")
    return words


def members(kind):
    """A class's own and inherited members, and the attributes of an instance."""
    own = [base for base in kind.__mro__ if base.__module__.startswith("parsearch")]
    names = {name for base in own for name in vars(base)}
    attributes = {name for base in own for name in inspect.get_annotations(base)} | attributes_of(kind)
    found = {}
    for name in sorted(names | attributes):
        if name[0] != "_":
            value = getattr(kind, name, None)
            is_method = inspect.isfunction(inspect.getattr_static(kind, name, None))
            found[name] = {"takes": arguments(value)[1:]} if is_method else describe(value)
        elif name in PROTOCOLS and getattr(
            kind, name
        ):  # called by position, so their arguments' names are free
            found[name] = {}
    return found


def attributes_of(kind):
    if issubclass(kind, parsearch.Board):
        return set(getattr(kind(), "__dict__", ()))
    if issubclass(kind, parsearch.Player) and not inspect.isabstract(kind):
        return set(vars(kind()))
    if kind in (parsearch.Engine, parsearch.Analysis):
        with parsearch.Engine(workers=1, table_mb=1, compile=False) as engine:
            analysis = engine.analyse(importlib.import_module("parsearch.games.mnk").TicTacToe(), depth=1)
            return set(vars(engine if kind is parsearch.Engine else analysis))
    return set()


def adapted_attributes():
    for name, game, key in [("easyai", "GameOfBones", "game"), ("openspiel", "tic_tac_toe", "state")]:
        module = f"parsearch.adapters.{name}"
        if name in ADAPTERS and hasattr(importlib.import_module(module).load(game, {})(), key):
            yield module, key


# The command line


def command_interface():
    """Each command's arguments and required options, and an entry for each spelling of each option."""
    program, found = typer.main.get_command(_app("")), {}
    commands = {f"parsearch {name}": command for name, command in program.commands.items()}
    for name, command in {"parsearch": program, **commands}.items():
        needed = [each for each in command.params if not is_option(each) or each.required]
        found[name] = {"takes": [usage(each) for each in needed]}
        hints = typing.get_type_hints(inspect.unwrap(command.callback))
        for option in filter(is_option, command.params):
            kind = "flag" if option.is_flag else "repeated" if option.multiple else "single"
            entry = {"kind": kind, "default": json.loads(json.dumps(option.default))}
            entry |= {"accepts": accepted(hints.get(option.name))}
            found |= {f"{name} {word}": entry for word in (*option.opts, *option.secondary_opts)}
        found |= {f"{name} {word}": {} for word in program.context_settings["help_option_names"]}
    return found


def accepted(hint):
    """The types of an option's value, or the words that it may be."""
    if isinstance(hint, enum.EnumType):
        return [member.value for member in hint]
    if parts := typing.get_args(hint):
        return [word for part in parts for word in accepted(part)]
    return [] if hint in (None, type(None)) else [hint.__name__]


def usage(parameter):
    name = parameter.opts[0] if is_option(parameter) else parameter.metavar or parameter.name
    return name.strip("[].") + "..." * (parameter.nargs < 0) + "=None" * (not parameter.required)


def is_option(parameter):
    return parameter.param_type_name == "option"


def run(words, folder, text=""):
    command = [sys.executable, "-m", "parsearch", *words]
    return subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True)


ALONE = "--workers 1 --table-mb 1 --plain --seed 0"
SAMPLES = {
    "search": (f"search connect4 44 --depth 2 --multipv 2 {ALONE}", ""),
    "search, interrupted": (f"search {{games}}:Interrupting --time 60 {ALONE}", ""),
    "search --file": (
        f"search {{games}}:Pile --depth 8 --file - {ALONE}",
        '5 bm 1; am 2; id "a";\n5 dm 1;\n',
    ),
    "solve": (f"solve {{games}}:Pile --all {ALONE}", ""),
    "solve, unfinished": (f"solve connect4 --time 0.05 {ALONE}", ""),
    "solve --file": (f"solve {{games}}:Pile --file - {ALONE}", "5,win\n5\t1\n5; 1:+1;\n"),
    "perft": ("perft connect4 --depth 2 --plain", ""),
    "perft --file": ("perft {games}:Pile --file - --plain", "5 ;D1 3\n"),
    "games": ("games", ""),
    "check": ("check {games}:Pile --games 2 --plain", ""),
    "check, with a fault": ("check {games}:Stuck --games 2 --plain", ""),
    "match": ("match tictactoe -a player=random -b player=random --pairs 10", ""),
    "bench": ("bench connect4 --depth 2 --workers 1 --simulate 2 --runs 1 --table-mb 1 --plain", ""),
    "bench --ablation": ("bench connect4 --depth 2 --ablation --table-mb 1 --plain", ""),
}
"""Between them, these command lines and their inputs bring out every field of `--json`."""


def json_interface(sample, folder):
    """The exit status, and the types other than null that each field has."""
    line, text = SAMPLES[sample]
    done = run([word.format(games=GAMES) for word in (*line.split(), "--json")], folder, text)
    assert done.stdout, done.stderr
    return {"exit status": {"value": done.returncode}} | fields_in(done.stdout)


def fields_in(json_lines):
    found = {}

    def visit(path, value):
        kind = {bool: "boolean", str: "string", list: "array", dict: "object"}.get(type(value), "number")
        kinds = found.setdefault(path, set())
        kinds |= set() if value is None else {kind}
        for key, item in value.items() if isinstance(value, dict) else ():
            visit(f"{path}.{key}", item)
        for item in value if isinstance(value, list) else ():
            visit(f"{path}[]", item)

    for line in json_lines.splitlines():
        visit("", json.loads(line))
    return {path: {"types": sorted(kinds)} for path, kinds in sorted(found.items()) if path}


def uci_interface(folder):
    lines = run(["uci"], folder, "uci\n").stdout.splitlines()
    options = [
        line.removeprefix("option name ").split(" type ") for line in lines if line.startswith("option")
    ]
    return {name: {"value": declaration} for name, declaration in options}


# Comparing


def breaks(released, present):
    """A line for each part of `released` that is gone or has changed. Additions are welcome."""
    found = [f"{name} is gone" for name in released if name not in present]
    for name in released.keys() & present.keys():
        for key, old in released[name].items():
            if not is_kept(key, old, new := present[name].get(key)):
                found.append(f"{name}: {key} was {old}, and is {new}")
    return sorted(found)


def is_kept(key, old, new):
    if new is None:
        return old is None
    if key == "takes":
        (old_ordered, old_named), (new_ordered, new_named) = split_arguments(old), split_arguments(new)
        added = {*new_ordered[len(old_ordered) :], *new_named} - old_named
        is_optional = all("=" in word or word[0] == "*" for word in added)
        return new_ordered[: len(old_ordered)] == old_ordered and old_named <= new_named and is_optional
    return set(old) <= set(new) if key in ("bases", "accepts", "types") else old == new


def split_arguments(words):
    """Those whose order counts, and the others."""
    star = next((place for place, word in enumerate(words) if word[0] == "*"), len(words))
    return words[:star], set(words[star:]) - {"*"}
