"""A value while code is written: its type, and the words of LLVM that hold it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import (
    BOOL,
    INT,
    UNKNOWN,
    Const,
    Form,
    Tuple,
    Type,
)
from parsearch.compiler.stops import (
    Unsupported,
)
from parsearch.compiler.translate.builder import Block


class Value(NamedTuple):
    kind: Type
    words: tuple[str, ...] = ()

    @property
    def word(self) -> str:
        return self.words[0]


class Poisoned(Unsupported):
    """An operand comes from something that was refused, so there is nothing new to say."""


Action = Callable[[Value], Value]
Edge = tuple[Block, Sequence[Value]]


def const(value: Any) -> Value:
    return Value(Const(value))


def an_int(word: object) -> Value:
    return Value(INT, (str(word),))


def a_bool(word: str) -> Value:
    return const(word == "true") if word in ("true", "false") else Value(BOOL, (word,))


def bundle(items: Iterable[Value], form: Any = tuple) -> Value:
    items = tuple(items)
    return Value(
        Tuple([item.kind for item in items], form), tuple(word for item in items for word in item.words)
    )


def cut(of_kinds: Iterable[Type], words: Sequence[str]) -> list[Value]:
    values, start = [], 0
    for kind in of_kinds:
        count = len(kind.words)
        own = tuple(words[start : start + count])
        values.append(
            Value(kind, own + ("undef",) * (count - len(own)))
        )  # short only in a pass that is redone
        start += count
    return values


def parts_of(value: Value) -> list[Value] | None:
    """The items of a tuple whose length is known, or of another value that is kept like one."""
    if isinstance(value.kind, Tuple):
        return cut(value.kind.items, value.words)
    items = samples.items_of(value.kind.value) if isinstance(value.kind, Const) else None
    return None if items is None else list(map(const, items))


def role_of(kind: Type) -> str | None:
    return kind.form.role if isinstance(kind, Tuple) and isinstance(kind.form, Form) else None


NOTHING, POISON = const(None), Value(UNKNOWN)


def is_simple(value: Any) -> bool:
    """Whether a constant is a number, a label or like a tuple, rather than a container."""
    if type(value) in samples.NUMBERS or samples.items_of(value) is not None:
        return True
    return samples.is_label(samples.converted(value), None)
