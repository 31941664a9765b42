"""What a function's bytecode does that its names alone do not show."""

from __future__ import annotations

import dis
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

_TO_TEXT = frozenset({"str", "repr", "format", "ascii"})
_FORMATS = ("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "CONVERT_VALUE")
_BY_NAME = frozenset({"getattr", "setattr"})
_BY_ANY_NAME = frozenset({"vars", "__dict__", "attrgetter", "methodcaller", "astuple", "asdict"})
_FILLS = frozenset({"setdefault", "update", "add", "append", "extend"})
_LOADS_BY_NAME = ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")
_ENDS_STATEMENT = ("STORE_", "POP_", "RETURN_", "JUMP", "YIELD", "RAISE_")
_SAYS_NOTHING = ("EXTENDED_ARG", "PUSH_NULL", "PRECALL")


@dataclass
class Habits:
    makes_text: bool = False
    """Other than for an exception."""
    makes_text_of_self: bool = False
    finds_any_name: bool = False
    fills: set[str] = field(default_factory=set)
    """What it adds to, as to a cache: a global's name, or an attribute's after a dot."""
    rebinds: set[str] = field(default_factory=set)
    """Globals."""


@functools.lru_cache(maxsize=1024)
def habits_of(code: CodeType) -> Habits:
    """With those of its inner functions. Its first argument counts as `self`."""
    habits, self_name = Habits(), code.co_varnames[0] if code.co_argcount else None
    for inner in _with_inner(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname not in _SAYS_NOTHING]
        stored_at = {_start(step) for step in steps if step.opname == "STORE_SUBSCR"} - {None}
        for place, step in enumerate(steps[:-1]):
            name, later = step.argval if step.opname in _LOADS_BY_NAME else None, steps[place + 1 :]
            if (name in _TO_TEXT or step.opname in _FORMATS) and not _is_for_exception(later):
                operand = steps[place - 1] if name is None else later[0]
                is_whole = name is None or later[1:2] == [] or later[1].opname not in _LOADS_BY_NAME
                habits.makes_text = True
                habits.makes_text_of_self |= is_whole and _loads(operand, self_name)
            is_spelled_out = [each.opname for each in later[1:2]] == ["LOAD_CONST"] and _ends_argument(
                later[2:]
            )
            habits.finds_any_name |= name in _BY_ANY_NAME or (name in _BY_NAME and not is_spelled_out)
            is_filled = later[0].opname in _LOADS_BY_NAME and later[0].argval in _FILLS
            is_stored_in = name is not None and _start(step) in stored_at and later[0].opname != "LOAD_ATTR"
            if (name and is_filled) or is_stored_in:
                habits.fills.add(step.argval if step.opname == "LOAD_GLOBAL" else f".{name}")
            if step.opname == "STORE_GLOBAL":
                habits.rebinds.add(step.argval)
    return habits


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _start(step: dis.Instruction) -> tuple[int | None, int] | None:
    where = step.positions
    return None if where is None or where.col_offset is None else (where.lineno, where.col_offset)


def _is_for_exception(later: list[dis.Instruction]) -> bool:
    return next((x.opname for x in later if x.opname.startswith(_ENDS_STATEMENT)), "") == "RAISE_VARARGS"


def _ends_argument(later: list[dis.Instruction]) -> bool:
    """Whether the constant before these is a whole argument, and not the start of a sum or an f-string."""
    names = [step.opname for step in later[:2]]
    return "CALL" in names[:1] or (names[1:] == ["CALL"] and names[0].startswith("LOAD_"))


def _loads(step: dis.Instruction, variable: str | None) -> bool:
    names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
    return ("LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF") and variable in names
