"""Reads a board's features, each a key and a word. This source runs interpreted, and is compiled with a game.

A *key* is a digest of the path to a value, such as "grid, row 2, column 5". It is the same in every run.

    a number            its key, and the number; a float counts in sixteenths
    a label             a key for that label there, and 1: None, a text, or a member of an enum
    a small record      likewise, where it is an item: a piece with its colour, or a (row, column)
    a set's member      likewise
    anything else       its items or attributes, each with a key of its own

Stored evaluations rely on every number here.
"""

from __future__ import annotations

import functools
import numbers
import sys
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from types import NoneType
from typing import Any, Literal, Protocol, TypeAlias

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import by_class, looked_up, split_int, sum_over_attributes
from parsearch.compiler.library.primitives import in_any_order, is_built
from parsearch.compiler.samples import is_from_library, is_plain_class
from parsearch.errors import GameError
from parsearch.reflection.value_kinds import is_array

HOOK = "network_inputs()"
MAX_PAIRS = 1 << 14

_MASK = (1 << 62) - 1
_FACTOR = 0x1E3779B97F4A7C15
_DEEPEST = 5  # objects may refer to each other
_SMALL_RECORD = 3  # labels and small ints
_SMALL_INT = 32
_BULKY = _SMALL_RECORD + 1
_LONGEST_NAME = 8  # a longer text may be a row of cells
_LARGEST_FLOAT = 1e15
_CRC_ONES = (1 << 32) - 1
_CRC_STEPS = tuple(zlib.crc32(bytes([byte]), _CRC_ONES) ^ _CRC_ONES for byte in range(256))

_Kind: TypeAlias = Literal[
    "int", "float", "label", "tuple", "sequence", "array", "record", "set", "dict", "unread"
]
_BASES: dict[_Kind, Any] = {
    "float": numbers.Real,
    "label": NoneType | str | Enum,
    "tuple": tuple,
    "set": set | frozenset,
    "dict": dict,
    "sequence": list | deque,
}


class Sink(Protocol):
    def take(self, key: int, word: int) -> None: ...


@dataclass(frozen=True)
class Inputs:
    """What to read: these fields, or if there are none, what the hook gives."""

    fields: tuple[str, ...]
    uses_hook: bool

    @classmethod
    def named(cls, names: str) -> Inputs:
        return cls((), True) if names == HOOK else cls(tuple(names.split()), False)


def read_inputs(board: Board, inputs: Inputs, sink: Sink) -> None:
    if inputs.uses_hook:
        _visit(board.network_inputs(), 1, 0, sink)
    else:
        sum_over_attributes(_visit_attribute, board, inputs.fields, 1, 0, sink)


class Pairs(list[tuple[int, int]]):
    """All that `read_inputs` finds in a board. Only Python uses this."""

    def __init__(self, board: Board, inputs: Inputs) -> None:
        read_inputs(board, inputs, self)
        if len(self) > MAX_PAIRS:
            raise GameError(
                f"{type(board).__name__} has over {MAX_PAIRS:,} values for a network to read; "
                "choose fewer in a network_inputs() method"
            )

    def take(self, key: int, word: int) -> None:
        self.append((key, word))


def _step(key: int, part: int) -> int:
    return (key * _FACTOR + part + 1) & _MASK


def _mixed(key: int, digest: int) -> int:
    bits = _step(_step(key, digest), 0)
    return _step(bits ^ bits >> 31, 0)


def _as_label(label: Any) -> Any:
    """Outside an array, compiled code knows NumPy's text only as Python's."""
    return str(label) if type(label).__module__ == "numpy" else label


def _code_of(label: Any) -> int:
    return _code_of_text(
        f"{label._name_ or label._value_}" if isinstance(label, Enum) else repr(_as_label(label))
    )


def _code_of_text(text: str) -> int:
    data = text.encode(errors="replace")
    return zlib.crc32(data) << 28 ^ zlib.crc32(data[::-1] + b".")


_code = functools.lru_cache(maxsize=4096, typed=True)(_code_of)


@functools.lru_cache(maxsize=4096)
def _code_of_cell(text: str) -> int:
    """In an array of texts. The name of NumPy's class is a part of it."""
    return _code_of_text(repr(sys.modules["numpy"].str_(text)))


def _is_row_of_cells(label: Any) -> bool:
    return type(_as_label(label)) is str and len(label) > _LONGEST_NAME and not label.isidentifier()


def _codes_of_cells(label: Any) -> tuple[int, ...]:
    return tuple(map(_code, label)) if _is_row_of_cells(label) else (0,)


def _crc(data: list[int]) -> int:
    remainder = _CRC_ONES
    for byte in data:
        remainder = _CRC_STEPS[(remainder ^ byte) & 255] ^ remainder >> 8
    return remainder ^ _CRC_ONES


def _bytes_of(letter: str) -> tuple[int, ...]:
    return tuple(letter.encode(errors="replace"))


def _label_code(label: Any) -> int:
    """Text that compiled code has built has no table, so `_code` is worked out for it."""
    if not is_built(label):
        return looked_up(_code, label)
    data = [byte for letter in repr(label) for byte in looked_up(_bytes_of, letter)]
    return _crc(data) << 28 ^ _crc([*data[::-1], ord(".")])


def _goes_on_a_name(letter: str) -> bool:
    return ("a" + letter).isidentifier()


def _has_cells(label: Any) -> bool:
    if not is_built(label):
        return looked_up(_is_row_of_cells, label)
    return len(label) > _LONGEST_NAME and not (
        looked_up(str.isidentifier, label[0]) and all(looked_up(_goes_on_a_name, each) for each in label)
    )


def _sixteenths(number: float) -> int:
    return int(max(-_LARGEST_FLOAT, min(number, _LARGEST_FLOAT)) * 16) if number == number else 0


def _kind_of(cls: type) -> _Kind:
    if issubclass(cls, numbers.Integral) or cls.__name__ in ("bool", "bool_"):  # NumPy's too
        return "int"
    if is_array(cls):
        return "array"
    for kind, bases in _BASES.items():
        if issubclass(cls, bases):
            return kind
    if is_plain_class(cls) and not is_from_library(cls) and not cls.__module__.startswith("parsearch.board"):
        return "unread" if issubclass(cls, Board) else "record"
    return "sequence" if hasattr(cls, "__iter__") else "unread"


def _for_each_class(function: Callable[..., Any]) -> Callable[[type], Any]:
    """For `by_class`. The kind is then a constant, so only its own branch is compiled."""
    return functools.cache(lambda cls: functools.partial(function, _kind_of(cls)))


@_for_each_class
def _visit_as(kind: _Kind, value: Any, key: int, depth: int, sink: Sink) -> None:
    match kind:
        case "int":
            word, rest = split_int(int(value))
            sink.take(key, word)
            while rest != 0:
                key = _step(key, 0)
                word, rest = split_int(rest)
                sink.take(key, word)
        case "label" if is_built(value) and _has_cells(value):
            for index, letter in enumerate(value):
                sink.take(_step(_step(key, index), looked_up(_code, letter)), 1)
        case "label" if not is_built(value) and _has_cells(value):
            for index, code in enumerate(looked_up(_codes_of_cells, value)):
                sink.take(_step(_step(key, index), code), 1)
        case "label":
            sink.take(_step(key, _label_code(value)), 1)
        case "float":
            sink.take(key, _sixteenths(float(value)))
        case "tuple" | "record" if depth > 0 and _bulk(value, depth) <= _SMALL_RECORD:
            sink.take(_step(key, _digest(value, depth)), 1)
        case "array" if len(value.shape) == 1 and value.dtype.kind == "U" and depth < _DEEPEST:
            for index, text in enumerate(value):
                sink.take(_step(_step(key, index), looked_up(_code_of_cell, text)), 1)
        case "tuple" | "sequence" | "array":
            for index, item in enumerate(value):
                _visit(item, _step(key, index), depth + 1, sink)
        case "record":
            sum_over_attributes(_visit_attribute, value, None, key, depth + 1, sink)
        case "set":
            for member in in_any_order(value):
                sink.take(_step(key, _digest(member, depth + 1)), 1)
        case "dict":
            for name, item in value.items():
                _visit(item, _step(key, _digest(name, depth + 1)), depth + 1, sink)


@_for_each_class
def _digest_as(kind: _Kind, value: Any, depth: int) -> int:
    total = 0
    match kind:
        case "int":
            return split_int(int(value))[0]
        case "label":
            return _label_code(value)
        case "float":
            return _sixteenths(float(value))
        case "record":
            return sum_over_attributes(_digest_attribute, value, None, depth + 1)
        case "tuple" | "sequence" | "array":
            for index, item in enumerate(value):
                total += _mixed(index, _digest(item, depth + 1))
        case "set":
            for member in in_any_order(value):
                total += _mixed(0, _digest(member, depth + 1))
    return total


@_for_each_class
def _bulk_as(kind: _Kind, value: Any, depth: int) -> int:
    """How many labels and small ints make it up; at least `_BULKY` if it holds anything else."""
    match kind:
        case "int":
            word, rest = split_int(int(value))
            return 1 if -_SMALL_INT < word < _SMALL_INT and rest == 0 else _BULKY
        case "label":
            return _BULKY if _has_cells(value) else 1
        case "record":
            return sum_over_attributes(_bulk_of_attribute, value, None, depth + 1)
        case "tuple":
            total = 0
            for item in value:
                total += _bulk(item, depth + 1)
                if total >= _BULKY:
                    break
            return total
    return _BULKY


def _visit(value: Any, key: int, depth: int, sink: Sink) -> None:
    if depth <= _DEEPEST:
        by_class(_visit_as, value, key, depth, sink)


def _digest(value: Any, depth: int) -> int:
    return by_class(_digest_as, value, depth) & _MASK if depth <= _DEEPEST else 0


def _bulk(value: Any, depth: int) -> int:
    return by_class(_bulk_as, value, depth) if depth <= _DEEPEST else _BULKY


def _visit_attribute(name: str, value: Any, key: int, depth: int, sink: Sink) -> int:
    _visit(value, _step(key, looked_up(_code, name)), depth, sink)
    return 0


def _digest_attribute(name: str, value: Any, depth: int) -> int:
    return _mixed(looked_up(_code, name), _digest(value, depth))


def _bulk_of_attribute(name: str, value: Any, depth: int) -> int:
    return _bulk(value, depth)
