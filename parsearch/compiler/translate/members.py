"""Finds what a class defines, taking the library's code for that of Python's own containers."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Any

from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import LABELS_TAG, NEVER, Const, Form, Labels, Type, Union
from parsearch.compiler.library.registry import METHODS, ORIGINALS
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.unit import Origin
from parsearch.compiler.translate.values import Value, bundle, const, is_simple
from parsearch.reflection.anatomy import CACHED_FUNCTION

ABSENT: Any = object()
NUMPYS_TEXT = "this could tell a text in a NumPy array from a `str`, which compiled code cannot; use a list"


def is_cached(function: Any) -> bool:
    return isinstance(function, CACHED_FUNCTION)


def member_of(out: Emitter, value: Value, name: str, after: type | None = None) -> Any:
    """What the class of a split value has under `name`; with `after`, as `super()` finds it."""
    is_label = isinstance(value.kind, Labels) or (
        isinstance(value.kind, Const) and samples.is_label(value.kind.value, None)
    )
    question = out.class_of(value.kind), name, after, is_label
    if (key := (_find, *question)) not in out.unit.tables:
        out.unit.tables[key] = _find(*question)
    return out.unit.tables[key]


def _find(kind: type, name: str, after: type | None, is_label: bool) -> Any:
    bases = kind.__mro__
    for base in bases[bases.index(after) + 1 if after in bases else 0 :]:
        for holder in (*(METHODS[base].__mro__[:-1] if base in METHODS and not is_label else ()), base):
            if name in vars(holder):
                return vars(holder)[name]
    return ABSENT


def special(out: Emitter, value: Value, name: str) -> Any:
    """A special method that is written in Python, or None."""
    member = member_of(out, value, name)
    return member if inspect.isfunction(member) or is_cached(member) else None


def library_hook(out: Emitter, value: Value, name: str) -> Any:
    """Like `special`, for a method that means something only in the library's own classes."""
    return special(out, value, name) if samples.is_from_library(out.class_of(value.kind)) else None


def method(function: Any, receiver: Value) -> Value:
    return bundle([receiver], Form("method", function))


def python_class(kind: type) -> type:
    return ORIGINALS.get(kind, kind)


def class_name(out: Emitter, value: Value) -> str:
    return python_class(out.class_of(value.kind)).__name__


def is_basic(out: Emitter, value: Value) -> bool:
    """Whether it is None or a number, for which the compiler knows every operation that Python has."""
    return out.class_of(value.kind) in (type(None), *samples.NUMBERS)


def part_of(out: Emitter, parts: Sequence[Type]) -> Type:
    """The type that some of the parts from `by_class` make up."""
    labels = [
        label for part in parts if isinstance(part, Const | Labels) for label in out.inference.labels_of(part)
    ]
    members = {out.inference.tag_of(part): part for part in parts}
    if labels:
        members[LABELS_TAG] = out.inference.one_of(labels)
    return Union(members) if len(members) > 1 else next(iter(members.values()), NEVER)


def may_be_numpys_text(out: Emitter, value: Value) -> bool:
    """Compiled code keeps an item of an array of texts as a `str`."""
    return out.inference.has_numpys_text and any(out.class_of(x) is str for x in out.by_class(value.kind))


def check_not_told_apart(out: Emitter, value: Value, ask: Callable[[type], object]) -> None:
    is_asked = out.version.origin is Origin.GAME and may_be_numpys_text(out, value)
    if is_asked and ask(str) != ask(sys.modules["numpy"].str_):
        raise Unsupported(NUMPYS_TEXT)


def test_class(out: Emitter, value: Value, holds: Callable[[type], bool]) -> Value:
    """Whether the value's class passes a test. A branch on the answer narrows the value."""

    def passes(kind: Type) -> bool:
        own = out.class_of(kind)
        return holds(own) or holds(python_class(own))

    if isinstance(value.kind, Const) and not is_simple(value.kind.value):
        value = out.stored(value)
    check_not_told_apart(out, value, holds)
    result = out.split(value, lambda each: const(passes(each.kind)))
    if result.words:
        parts = out.by_class(value.kind)
        yes, no = ([part for part in parts if passes(part) is answer] for answer in (True, False))
        out.narrowings[result.word] = value, part_of(out, yes), part_of(out, no)
    return result


def without_label(out: Emitter, kind: Type, label: Any) -> Type:
    members = list(kind.members.values()) if isinstance(kind, Union) else [kind]
    if not isinstance(members[-1], Const | Labels):
        return kind
    number = out.inference.number_of(label)
    left = [
        each for each in out.inference.labels_of(members.pop()) if out.inference.number_of(each) != number
    ]
    return part_of(out, [*members, out.inference.one_of(left)] if left else members)
