"""Ordinary objects whose fields lie in flat memory, so that Python and compiled code both work on them.

Each field that a class annotates becomes one of these:

    int, bool           a word
    any kind of Words   the address of a memoryview
    an `Inline`         that many words in place, which may be a board's record
    a frozen dataclass  nothing: its fields are constants to the compiler
    an item of a `Row`  its address
    any other object    a part, which lies at a fixed distance, so that reaching it costs nothing
"""

from __future__ import annotations

import dataclasses
import inspect
import struct
from typing import Any, Generic, NamedTuple, TypeVar

from parsearch.compiler.memory import WORD, address_of, allocate

_Object = TypeVar("_Object")

NUMBER_CODES = {"int": "q", "bool": "?"}


class Inline(NamedTuple):
    words: int
    is_board: bool


def inline(words: int, is_board: bool = False) -> Any:
    """Stands in for a field of this many words, until its object is given memory."""
    return Inline(words, is_board)


class Field(NamedTuple):
    offset: int
    kind: str | Inline | Struct
    """The annotation of a number or of words, or what else lies there."""


class Struct:
    """Where one object's fields lie."""

    def __init__(self, prototype: object, block: dict[int, tuple[object, Struct]]) -> None:
        """Places the object, and after it each of its parts, behind all that `block` already has."""
        self.source = type(prototype)
        self.size: int = 0
        self.offset: int = sum(other.size for _, other in block.values())
        self.fields: dict[str, Field] = {}
        self.constants: dict[str, Any] = {}
        parts = {}
        for name, annotation in _annotations(self.source).items():
            value = getattr(prototype, name, None)
            if isinstance(value, Inline):
                self._add(name, value, value.words)
            elif annotation in (*NUMBER_CODES, "Words", "OwnWords", "HalfWords"):
                self._add(name, annotation)
            elif dataclasses.is_dataclass(value):
                self.constants[name] = value
            elif isinstance(value, _InMemory):
                self._add(name, value.struct)
            else:
                parts[name] = value
        block[id(prototype)] = prototype, self
        self.parts: dict[str, Struct] = {
            name: block[id(part)][1] if id(part) in block else Struct(part, block)
            for name, part in parts.items()
        }

    def _add(self, name: str, kind: str | Inline | Struct, words: int = 1) -> None:
        self.fields[name] = Field(self.size, kind)
        self.size += words * WORD


class _InMemory:
    struct: Struct
    memory: memoryview


def move_to_memory(whole: object) -> None:
    """Put the fields of `whole` and of all its parts into one block. The objects work as before."""
    block: dict[int, tuple[object, Struct]] = {}
    Struct(whole, block)
    memory = allocate(sum(placed.size for _, placed in block.values()))
    for part, placed in block.values():
        part.__class__ = _class_for(placed)
        _attach(part, memory[placed.offset :], vars(part).copy())


class Row(Generic[_Object]):
    """An array of structs like `prototype`, all zero at first."""

    def __init__(self, prototype: _Object, count: int) -> None:
        self._struct = Struct(prototype, {})
        self._class = _class_for(self._struct)
        self._memory = allocate(count * self._struct.size)

    def __getitem__(self, index: int) -> _Object:
        item: _Object = object.__new__(self._class)
        _attach(item, self._memory[index * self._struct.size :], self._struct.constants)
        return item


def struct_of(placed: object) -> Struct:
    assert isinstance(placed, _InMemory)
    return placed.struct


def memory_of(placed: object, field: str | None = None) -> memoryview:
    """The bytes of an object that lies in memory, or of one of its `Inline` fields."""
    assert isinstance(placed, _InMemory)
    if field is None:
        return placed.memory[: placed.struct.size]
    offset, kind = placed.struct.fields[field]
    assert isinstance(kind, Inline)
    return placed.memory[offset : offset + kind.words * WORD]


def _annotations(source: type) -> dict[str, str]:
    return {
        name: annotation
        for base in reversed(source.__mro__)
        for name, annotation in inspect.get_annotations(base).items()
    }


def _attach(placed: object, memory: memoryview, values: dict[str, Any]) -> None:
    vars(placed)["memory"] = memory
    for name, value in values.items():
        if not isinstance(value, Inline):
            setattr(placed, name, value)


def _class_for(placed: Struct) -> type:
    members: dict[str, Any] = {"struct": placed}
    for name, (offset, kind) in placed.fields.items():
        if isinstance(kind, Inline):
            members[name] = property(lambda self, name=name: memory_of(self, name).cast("q"))  # type: ignore[misc]
        elif isinstance(kind, str) and kind in NUMBER_CODES:
            members[name] = _number(offset, NUMBER_CODES[kind])
        else:
            members[name] = _pointer(offset, name)
    return type(placed.source.__name__, (placed.source, _InMemory), members)


def _number(offset: int, code: str) -> property:
    form = struct.Struct("=" + code)
    return property(
        lambda self: form.unpack_from(self.memory, offset)[0],
        lambda self, value: form.pack_into(self.memory, offset, value),
    )


def _pointer(offset: int, name: str) -> property:
    def point(self: _InMemory, target: memoryview | _InMemory) -> None:
        memory = target if isinstance(target, memoryview) else target.memory
        struct.pack_into("=Q", self.memory, offset, address_of(memory))
        vars(self)[name] = target  # which so lives as long as the address is in use

    return property(lambda self: vars(self)[name], point)
