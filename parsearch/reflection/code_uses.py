"""What a function's bytecode names, and which attributes it may change."""

from __future__ import annotations

import dis
import functools
from dataclasses import dataclass, field
from types import CodeType

_LOCAL_LOADS = ("LOAD_FAST", "LOAD_DEREF")
_ONLY_LOOKS = ("GET_ITER", "CONTAINS_OP")


@dataclass
class Uses:
    names: set[str] = field(default_factory=set)
    """Of globals and attributes."""
    globals: set[str] = field(default_factory=set)
    rebound_globals: set[str] = field(default_factory=set)
    set_on_self: set[str] = field(default_factory=set)
    set_on_others: set[str] = field(default_factory=set)
    handled: set[str] = field(default_factory=set)
    """The attributes that are read for more than a `for` or an `in`."""


@functools.lru_cache(maxsize=1024)
def uses_of(code: CodeType) -> Uses:
    """With those of its inner functions. Its first argument counts as `self`."""
    uses = Uses()
    _read(code, code.co_varnames[0] if code.co_argcount else None, uses)
    return uses


def _read(code: CodeType, self_name: str | None, uses: Uses) -> None:
    uses.names.update(code.co_names)
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    updated: list[tuple[str, bool]] = []  # the targets of `+=` and the like, and whether each is on self
    for place, step in enumerate(steps):
        name = step.argval
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            uses.globals.add(name)
        elif step.opname == "STORE_GLOBAL":
            uses.rebound_globals.add(name)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            if steps[place - 1].opname == "COPY":
                updated.append((name, _loads(steps[place - 2], self_name)))
            if steps[place + 1].opname not in _ONLY_LOOKS:
                uses.handled.add(name)
        elif step.opname in ("STORE_ATTR", "DELETE_ATTR"):
            if steps[place - 1].opname == "SWAP" and updated:
                is_on_self = updated.pop() == (name, True)
            else:
                is_on_self = _loads(steps[place - 1], self_name) and not step.is_jump_target
            (uses.set_on_self if is_on_self else uses.set_on_others).add(name)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            _read(inner, self_name if self_name in inner.co_freevars else None, uses)


def _loads(step: dis.Instruction, variable: str | None) -> bool:
    if not any(load in step.opname for load in _LOCAL_LOADS):
        return False
    last: str = step.argval[-1] if isinstance(step.argval, tuple) else step.argval  # two steps in one
    return last == variable
