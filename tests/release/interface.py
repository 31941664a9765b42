"""Describes the interface of whichever parsearch is imported, as plain data."""

import importlib
import inspect
import json
import subprocess
import sys
from pathlib import Path

import typer

from parsearch.cli.app import _app
from tests.release.documented import BASES, NOT_BUILT_BY_USERS

GAMES = Path(__file__).with_name("games.py")
UNNAMED = "_"


# Python


def python_interface(names):
    """Describes those of `names` that exist. Each is `module:name` or `module:Class.member`."""
    found = {}
    for name in names:
        module, _, path = name.partition(":")
        export, _, member = path.partition(".")
        value = getattr(importlib.import_module(module), export, None)
        if value is not None and (not member or has_member(value, member)):
            found[name] = describe_member(value, member) if member else describe(value)
    return found


def describe(value):
    if not isinstance(value, type):
        return {"takes": arguments(value)} if inspect.isfunction(value) else {}
    bases = [base.__name__ for base in value.__mro__[1:] if base.__name__ in BASES]
    is_built = value.__name__ not in NOT_BUILT_BY_USERS and inspect.isfunction(value.__init__)
    return ({"bases": bases} if bases else {}) | ({"takes": arguments(value)} if is_built else {})


def describe_member(kind, name):
    is_method = inspect.isfunction(inspect.getattr_static(kind, name, None))
    return {"takes": arguments(getattr(kind, name))[1:]} if is_method and name[0] != "_" else {}


def has_member(kind, name):
    """On the class, or annotated there, or set by its constructor."""
    return any(
        name in vars(base) or name in inspect.get_annotations(base) or name in names_in_constructor(base)
        for base in kind.__mro__[:-1]
    )


def names_in_constructor(kind):
    return kind.__init__.__code__.co_names if inspect.isfunction(kind.__init__) else ()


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


# The command line


def command_interface():
    """Each command's arguments and required options, and an entry for each spelling of each option."""
    program, found = typer.main.get_command(_app("")), {}
    commands = {f"parsearch {name}": command for name, command in program.commands.items()}
    for name, command in {"parsearch": program, **commands}.items():
        needed = [each for each in command.params if not is_option(each) or each.required]
        found[name] = {"takes": [usage(each) for each in needed]}
        for option in filter(is_option, command.params):
            kind = "flag" if option.is_flag else "repeated" if option.multiple else "single"
            entry = {"kind": kind, "default": json.loads(json.dumps(option.default))}
            found |= {f"{name} {word}": entry for word in (*option.opts, *option.secondary_opts)}
        found |= {f"{name} {word}": {} for word in program.context_settings["help_option_names"]}
    return found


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
        in_place = [was in (now, UNNAMED) for was, now in zip(old_ordered, new_ordered, strict=False)]
        return sum(in_place) == len(old_ordered) and old_named <= new_named and is_optional
    return set(old) <= set(new) if key in ("bases", "types") else old == new


def split_arguments(words):
    """Those whose order counts, and the others."""
    star = next((place for place, word in enumerate(words) if word[0] == "*"), len(words))
    return words[:star], set(words[star:]) - {"*"}
