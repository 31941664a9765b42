"""Spells a board as a row of tokens. This source runs interpreted, and is compiled with a game.

Two boards have the same row only if their values are equal, of the same classes, and shared in the same way.
Tablebases rely on every number here.

A token's lowest bits say what it is:

    LEAF    a label, a short text, or a class with the lowest byte of a number or of a length
    BYTES   the higher bytes of that number, if it has any
    CELLS   a few items of a list, each as a byte. Those that need more follow the list's last
    FIELD   the next of the board's attributes begins
"""

from __future__ import annotations

import array
import functools
import numbers
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from types import NoneType
from typing import Any, Literal, Protocol, TypeAlias

from parsearch.board.hashable_array import HashableArray
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    OwnWords,
    by_class,
    changing_among,
    float_bits,
    looked_up,
    select_by_class,
    split_int,
    sum_over_attributes,
)
from parsearch.compiler.lasting_names import code_of_name
from parsearch.compiler.library.primitives import in_any_order, is_built
from parsearch.compiler.samples import is_from_library, is_plain_class
from parsearch.reflection.value_kinds import is_array

LEAF, BYTES, CELLS, FIELD = range(4)
TAG_BITS, TAG_MASK = 2, 3
MAX_TOKENS = 1 << 14
MASK = (1 << 62) - 1
THE_BOARD = code_of_name("the board")  # where one of its parts refers to it
CONTAINERS = "(containers)"  # among the names of classes whose instances are marked

_FACTOR = 0x1E3779B97F4A7C15
_SHORT_TEXT = 7  # bytes, which fit in a token
_IS_TEXT, _IS_NEGATIVE = 1 << 59, 1 << 58
_SKETCH_DEPTH = 4
_SEVEN_BYTES = (1 << 56) - 1
_CELLS_A_TOKEN, _EACH_BYTE = 4, 0x01010101

# A cell's byte. From 128 on it is a character of ASCII
_FOLLOWS, _NONE, _EMPTY_TEXT, _FALSE, _ZERO, _CHARACTER = 1, 2, 3, 4, 16, 128
_LEAST_INT = -8
_LONG_TEXT, _NEXT_WORD, _MET_BEFORE, _END = map(code_of_name, ("a text", "a word", "met before", "the end"))

_Kind: TypeAlias = Literal[
    "int", "float", "label", "tuple", "list", "array", "set", "dict", "record", "other"
]
_KINDS: dict[type, _Kind] = {
    **dict.fromkeys((tuple, bytes, range), "tuple"),
    **dict.fromkeys((list, deque, bytearray, array.array), "list"),
    **dict.fromkeys((set, frozenset), "set"),
    NoneType: "label",
    float: "float",
}


@dataclass(frozen=True)
class Spelling:
    """What a game's keys are made of."""

    fields: tuple[str, ...]
    clock: tuple[str, ...] = ()
    """What `reversible_plies()` counts in, if that is no part of a position. The first can shift it."""
    uses_images: bool = False
    needs_copy: bool = False
    """Whether a field is filled in when first asked for. A key is then of a copy that has been asked."""
    only_changing: bool = False
    """Whether the compiler is to leave out the fields that it finds to be settings."""


class Identities(Protocol):
    """What a backend knows of which object is which."""

    def forget_marks(self, board: Board) -> None: ...

    def mark_of(self, value: Any, mark: int) -> int:
        """The one that it was given before, or 0. Then it is given `mark`, unless that is 0."""

    def write_by_name(self, value: Any, tokens: Tokens) -> bool:
        """Write a constant, or what else has no attributes to go by. False for any other value."""


class Tokens:
    spelling: Spelling
    identities: Identities
    words: OwnWords
    count: int  # past `MAX_TOKENS`, the words are of no use
    sketch_depth: int  # above 0 while a set's member is only sketched, to find its place

    def __init__(self, spelling: Spelling, identities: Identities, words: OwnWords) -> None:
        self.spelling, self.identities, self.words = spelling, identities, words

    def spell(self, board: Board, holder: Any) -> None:
        """`holder` has the board's fields."""
        self.count = self.sketch_depth = 0
        self.identities.forget_marks(board)
        self.put(whole_turn(board) << TAG_BITS)
        fields = changing_among(self.spelling.fields) if self.spelling.only_changing else self.spelling.fields
        sum_over_attributes(_write_field, holder, fields, holder, self)

    def put(self, token: int) -> None:
        self.words[self.count & MAX_TOKENS - 1] = token
        self.count += 1

    def put_code(self, code: int) -> None:
        self.put(code << 8 + TAG_BITS)

    def put_number(self, code: int, word: int) -> None:
        self.put((code << 8 | word & 255) << TAG_BITS)
        if word >> 8 != 0:
            self.put((word >> 8 & _SEVEN_BYTES) << TAG_BITS | BYTES)

    def was_met(self, value: Any) -> bool:
        """One list in two places is not two equal lists, since a move changes it in both."""
        mark = self.identities.mark_of(value, self.count + 1 if self.sketch_depth == 0 else 0)
        if mark != 0:
            self.put_number(_MET_BEFORE, mark)
        return mark != 0

    def sketch_of(self, member: Any) -> int:
        start, digest = self.count, 0
        self.sketch_depth += 1
        write(member, self)
        for index in range(start, min(self.count, MAX_TOKENS)):
            digest = mixed(digest ^ self.words[index])
        self.count = start
        self.sketch_depth -= 1
        return digest


def whole_turn(board: Board) -> int:
    return 1 if board.turn else 0


def mixed(bits: int) -> int:
    """Of 62 bits. It keeps 0."""
    bits = (bits ^ bits >> 31) * _FACTOR & MASK
    bits = (bits ^ bits >> 29) * _FACTOR & MASK
    return bits ^ bits >> 32


def write(value: Any, tokens: Tokens) -> None:
    by_class(_writer_for, value, tokens)


@functools.cache
def _writer_for(cls: type) -> Callable[[Any, Tokens], None]:
    """The kind is then a constant, so only its own branch is compiled."""
    cls = HashableArray if cls.__module__ == HashableArray.__module__ else cls
    return functools.partial(_write_as, _kind_of(cls), code_of_name(cls.__qualname__.rstrip("_")))


def _is_text(cls: type) -> bool:
    return cls is str or (cls.__module__ == "numpy" and issubclass(cls, str))


def _kind_of(cls: type) -> _Kind:
    if issubclass(cls, Enum) or _is_text(cls):
        return "label"
    if cls in (int, bool) or (cls.__module__ == "numpy" and issubclass(cls, numbers.Integral)):
        return "int"
    if cls.__module__ == "numpy" and cls.__name__.startswith(("bool", "float32", "float64")):
        return "int" if cls.__name__.startswith("bool") else "float"
    if is_array(cls) or cls is HashableArray:
        return "array"
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return "tuple"
    if issubclass(cls, dict) and cls.__module__ in ("builtins", defaultdict.__module__):
        return "dict"
    is_record = is_plain_class(cls) and not (is_from_library(cls) or issubclass(cls, Board))
    return _KINDS.get(cls, "record" if is_record else "other")


def _write_as(kind: _Kind, code: int, value: Any, tokens: Tokens) -> None:
    match kind:
        case "int":
            word, rest = split_int(int(value))
            is_negative = int(int(value) < 0)
            tokens.put_number(code | is_negative * (_IS_NEGATIVE >> 8), word ^ -is_negative)
            while rest != 0:
                word, rest = split_int(rest)
                tokens.put_number(_NEXT_WORD, word)
        case "label" if is_built(value):
            _write_built_text(value, tokens)
        case "label":
            tokens.put(looked_up(_first_token, value))
            if looked_up(_is_long_text, value):
                for token in looked_up(_tokens_of_letters, value):
                    tokens.put(token)
        case "float":
            tokens.put_number(code, float_bits(float(value)))
        case "tuple":
            _write_items(code, value, tokens)
        case "list":
            if not tokens.was_met(value):
                _write_items(code, value, tokens)
        case "array":
            tokens.was_met(value)  # it may be a view of only some of those cells
            _write_array(code, value, tokens)
        case "set":
            if not tokens.was_met(value):
                _write_set(code, value, tokens)
        case "dict":
            if not tokens.was_met(value):
                tokens.put_number(code, len(value))
                for name, item in value.items():
                    write(name, tokens)
                    write(item, tokens)
        case "record":
            if not (tokens.identities.write_by_name(value, tokens) or tokens.was_met(value)):
                _write_record(code, value, tokens)
        case "other":
            if not tokens.identities.write_by_name(value, tokens):
                raise ValueError


def _write_items(code: int, items: Any, tokens: Tokens) -> None:
    tokens.put_number(code, len(items))
    cells = count = any_follows = 0
    for item in items:
        cells, count = cells << 8 | select_by_class(_byte_maker_for, item), count + 1
        if count % _CELLS_A_TOKEN == 0:
            any_follows |= _put_cells(cells, tokens)
            cells = 0
    if count % _CELLS_A_TOKEN != 0:
        any_follows |= _put_cells(cells, tokens)
    if any_follows:
        for item in items:
            if select_by_class(_byte_maker_for, item) == _FOLLOWS:
                write(item, tokens)


def _put_cells(cells: int, tokens: Tokens) -> int:
    """Not 0 if any byte is `_FOLLOWS`, by the usual test of a word for a byte of 0."""
    tokens.put(cells << TAG_BITS | CELLS)
    others = cells ^ _FOLLOWS * _EACH_BYTE
    return others - _EACH_BYTE & ~others & 128 * _EACH_BYTE


@functools.cache
def _byte_maker_for(cls: type) -> Callable[[Any], int]:
    return functools.partial(
        _byte_as,
        "bool"
        if cls is bool
        else "int"
        if cls is int
        else "label"
        if cls is NoneType or _is_text(cls)
        else "",
    )


def _byte_as(kind: str, value: Any) -> int:
    match kind:
        case "bool":
            return _FALSE + int(value)
        case "int":
            is_small = (value >= _LEAST_INT) & (value < _CHARACTER - _ZERO)
            return _FOLLOWS + is_small * (_ZERO - _FOLLOWS + split_int(value)[0])  # type: ignore[no-any-return]
        case "label" if is_built(value):
            return (
                looked_up(_byte_of_label, value[0]) if len(value) == 1 else _FOLLOWS if value else _EMPTY_TEXT
            )
        case "label":
            return looked_up(_byte_of_label, value)
    return _FOLLOWS


def _byte_of_label(label: str | None) -> int:
    if not label:
        return _NONE if label is None else _EMPTY_TEXT
    return _CHARACTER + ord(label) if len(label) == 1 and label.isascii() else _FOLLOWS


def _write_built_text(text: str, tokens: Tokens) -> None:
    """As a label with these letters is written."""
    word, size = 1, 0
    for letter in text:
        for byte in looked_up(_numbers_of_bytes, letter):
            word, size = word << 8 | byte, size + 1
    if size <= _SHORT_TEXT:
        tokens.put((_IS_TEXT | word) << TAG_BITS)
        return
    tokens.put_code(_LONG_TEXT)
    for letter in text:
        tokens.put(looked_up(_first_token, letter))
    tokens.put_code(_END)


def _write_array(code: int, cells: Any, tokens: Tokens) -> None:
    _write_items(code, cells.shape, tokens)
    if len(cells.shape) == 1:
        _write_items(code, cells, tokens)
    elif len(cells.shape) == 2:
        for row in cells:
            _write_items(code, row, tokens)
    else:
        _write_items(code, cells.ravel(), tokens)


def _write_set(code: int, members: Any, tokens: Tokens) -> None:
    listed = [member for member in in_any_order(members)]  # noqa: C416
    tokens.put_number(code, len(listed))
    for _, place in sorted([(tokens.sketch_of(member), place) for place, member in enumerate(listed)]):
        write(listed[place], tokens)


def _write_record(code: int, record: Any, tokens: Tokens) -> None:
    tokens.put_code(code)
    if tokens.sketch_depth < _SKETCH_DEPTH:  # a sketch leaves no marks, and objects may refer to each other
        is_sketch = int(tokens.sketch_depth > 0)
        tokens.sketch_depth += is_sketch
        sum_over_attributes(_write_attribute, record, None, tokens)
        tokens.sketch_depth -= is_sketch
    tokens.put_code(_END)


def _write_attribute(name: str, value: Any, tokens: Tokens) -> int:
    tokens.put_code(looked_up(_code_of_attribute, name))
    write(value, tokens)
    return 0


def _write_field(name: str, value: Any, holder: object, tokens: Tokens) -> int:
    tokens.put(FIELD)
    if hasattr(holder, name):
        write(value, tokens)
    else:
        tokens.put_code(_END)
    return 0


_code_of_attribute = functools.cache(code_of_name)


def _bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _numbers_of_bytes(text: str) -> tuple[int, ...]:
    return tuple(_bytes_of(text))


def _is_long_text(label: Any) -> bool:
    return _is_text(type(label)) and len(_bytes_of(label)) > _SHORT_TEXT


@functools.lru_cache(maxsize=4096, typed=True)
def _first_token(label: Any) -> int:
    if isinstance(label, Enum):
        code = code_of_name(f"{type(label).__qualname__}.{label._name_ or label._value_}")
    elif label is None or _is_long_text(label):
        code = code_of_name("None") if label is None else _LONG_TEXT
    else:
        return (_IS_TEXT | int.from_bytes(b"\1" + _bytes_of(label))) << TAG_BITS
    return code << 8 + TAG_BITS


def _tokens_of_letters(label: Any) -> tuple[int, ...]:
    return *map(_first_token, label if _is_long_text(label) else ()), _END << 8 + TAG_BITS
