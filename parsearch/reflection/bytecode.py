"""What a function's code says: its digest, and the names by which it reaches other things."""

from __future__ import annotations

import dis
import functools
import hashlib
import itertools
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_IMPORTERS = frozenset({"import_module", "__import__", "modules"})


class Reading(NamedTuple):
    digest: bytes
    paths: list[tuple[str, ...]]
    """Each use of a global, with the attributes that follow it: `a.b.c`. `self.board` is none."""
    names: list[str]
    """Of globals and attributes."""
    strings: list[str]
    """Constants, which `getattr` may take for names."""
    imports: list[str]
    """The modules that it may import as it runs, with the dots of a relative import."""


@functools.lru_cache(maxsize=4096)
def read_code(outer: CodeType) -> Reading:
    hasher = hashlib.sha256()
    paths, names, strings, imports = set[tuple[str, ...]](), set[str](), set[str](), set[str]()
    for code in nested_code(outer):
        variables = code.co_names, code.co_varnames, code.co_freevars
        signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
        body = code.co_code, code.co_exceptiontable, _spelled(code.co_consts)
        hasher.update(ascii((variables, signature, body)).encode())
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        paths.update(_paths(steps))
        imports.update(_imports(steps))
        names.update(code.co_names)
        strings.update(value for value in code.co_consts if isinstance(value, str))
    if "globals" in names:
        paths.update((text,) for text in strings)
    if names & _IMPORTERS:
        imports |= strings
    return Reading(hasher.digest(), sorted(paths), sorted(names), sorted(strings), sorted(imports))


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _spelled(constant: object) -> str:
    if isinstance(constant, tuple):
        return f"({','.join(map(_spelled, constant))})"
    if isinstance(constant, frozenset):
        return f"{{{','.join(sorted(map(_spelled, constant)))}}}"
    if isinstance(constant, CodeType):
        return "code"
    return hex(constant) if type(constant) is int else ascii(constant)  # decimal has a limit on digits


def _paths(steps: list[dis.Instruction]) -> Iterator[tuple[str, ...]]:
    for place, step in enumerate(steps):
        if step.opname in _GLOBAL_LOADS:
            later = (steps[index] for index in range(place + 1, len(steps)))
            attributes = itertools.takewhile(lambda each: each.opname in _ATTRIBUTE_LOADS, later)
            yield step.argval, *(each.argval for each in attributes)


def _imports(steps: list[dis.Instruction]) -> Iterator[str]:
    for place, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, members = steps[place - 2].argval, steps[place - 1].argval
            module = "." * level + step.argval
            yield module
            if not isinstance(members, tuple):  # `import a.b` binds `a`
                yield module.partition(".")[0]
