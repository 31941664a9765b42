"""Boards and moves as a stream of bytes. Python writes one here, and compiled code reads and writes the same.

Every number is doubled, with its sign in the lowest bit, and written seven bits to a byte.

    bool, int       the number
    float           its bits, with the bytes reversed so that round numbers are short
    wide int        the low 64 bits with a sign, and then the rest
    label           its number, unless it is the only one possible
    tuple           its items
    union           a label's number, or else a tag below 0 and then the member
    list            its length unless that is fixed, and its items; a set's in the order of their digests
    built text      its length, and the labels of its letters
    instance        a bit for each attribute that it has, and those attributes
    the board       nothing
    container       its `STORED` fields

In a set of ints, or of pairs of ints, the small ones have a bit each; see library/set_bits.py. Its list holds
the others, and then four words of bits, each as an item: a pair ends in 0. A set of under four members that
all have a bit is just listed, in rising order.

Before a list or object that may change stands a mark: 0, or the number of an earlier one that it is.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterable, Sequence
from typing import Any

from parsearch.board.fields import place_of
from parsearch.board.protocol import Board
from parsearch.compiler import samples
from parsearch.compiler.library import set_bits
from parsearch.compiler.library.registry import BOARD_CHECKS
from parsearch.compiler.memory import packed, signed
from parsearch.compiler.names import Names
from parsearch.compiler.schema import FieldShape, NodeShape, Schema, Shape
from parsearch.errors import GameError
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import fingerprint_of

MARKS_CONTAINERS, MARKS_INSTANCES, CANONICAL, CUTS_CYCLES = 1, 2, 4, 8
"""The bits of a mode. `CANONICAL` writes alike whatever Python finds equal, and only compiled code has it."""
WHOLE = MARKS_CONTAINERS | MARKS_INSTANCES
FOR_CHECKS = MARKS_INSTANCES
FOR_REPETITION = MARKS_INSTANCES | CANONICAL

ANY_NUMBER = -(1 << 20)  # the tag of a bool, int or float that is written canonically
LONGEST_PACKED = 7  # bytes of a move that is its own word
DIGEST_FACTOR = 0x2545F4914F6CDD1D

_MASK = (1 << 64) - 1
_TYPE_NAMES = {"b": "Int8", "h": "Int16", "i": "Int32", "Q": "UInt64"}
_PLAIN_INT = ["int", None]
_NUMBER_SHAPES = {bool: ("bool",), int: ("int", "wide"), float: ("float",)}
_RANGES = {
    code: range(1 << bits) if code.isupper() else range(-(1 << bits - 1), 1 << bits - 1)
    for code, bits in zip("bhiqBHIQ", (8, 16, 32, 64) * 2, strict=True)
}
_RANGES["n"] = range(1 << 63)
_WIDE = range(-(1 << 127), 1 << 127)


class Misfit(Exception):
    """The value is of a kind that this program was not compiled for."""


class _OutOfRange(Exception):
    """An int does not fit the room that no compile would enlarge. The arguments are the int and the room."""


class Encoder:
    def __init__(self, schema: Schema, board: Board) -> None:
        """For `board`, and the others of its game."""
        self._schema, self._game, self._names = schema, type(board), Names(board)
        self._board, self._bytes, self._mode = board, bytearray(), WHOLE
        self._numbered: dict[int, tuple[object, int]] = {}
        self._homes: dict[int, tuple[object, NodeShape]] = {}
        self._conversions = samples.Conversions()

    def position(self, board: Board) -> tuple[bytes, bytes]:
        """The board's settings and its state, for `read_settings` and `read_board`."""
        schema = self._schema
        if schema.from_class and not samples.attributes(board).keys().isdisjoint(schema.from_class):
            raise Misfit
        if schema.has_arrays:
            samples.load_library()
            for check in BOARD_CHECKS:
                check(board, _attributes_in(schema.state), _attributes_in(schema.settings))
        try:
            return self._position(board)
        except RecursionError:  # a long chain of objects
            with samples.deep_recursion():
                return self._position(board)

    def _position(self, board: Board) -> tuple[bytes, bytes]:
        self._begin(WHOLE)
        self._conversions.keeps_views = True
        settings = self._fields(board, self._schema.settings)
        self._bytes, self._numbered, self._conversions.keeps_views = bytearray(), {}, False
        return settings, self._fields(board, self._schema.state)

    def first_difference(self, board: Board, written: bytes) -> str | None:
        """The field in which what `write_state` has written first departs from `board`."""
        self._begin(FOR_CHECKS)
        for field in self._schema.state:
            try:
                with samples.deep_recursion():
                    self._field(board, field)
            except Misfit:
                return field.path.partition(".")[0]
            if not written.startswith(self._bytes):
                return field.path.partition(".")[0]
        return None

    def value(self, value: Any, name: str) -> bytes:
        """As `write_value` writes it."""
        return self._alone(self._schema.written[name], value, FOR_CHECKS)

    def move(self, move: Any) -> int:
        """As `pack_move` gives it."""
        shape = self._schema.move
        if type(move) is int and (shape[0] == "int" or shape == ["wide", "p"]):
            word = move if shape[0] == "int" else packed(move)
            if word is None or (shape[0] == "int" and not self._are_in_range(shape[1], move)):
                raise Misfit
            return signed(word)
        data = self._alone(shape, move, MARKS_INSTANCES)
        return (
            int.from_bytes(data, "little") if len(data) <= LONGEST_PACKED else signed(digest(data) | 1 << 63)
        )

    def _begin(self, mode: int) -> None:
        self._bytes, self._mode = bytearray(), mode
        self._numbered, self._homes, self._conversions = {}, {}, samples.Conversions()

    def _alone(self, shape: Shape, value: Any, mode: int) -> bytes:
        self._begin(mode)
        try:
            self._write(shape, value)
        except _OutOfRange:
            raise Misfit from None
        return bytes(self._bytes)

    def _fields(self, board: Board, fields: Iterable[FieldShape]) -> bytes:
        for field in fields:
            self._field(board, field)
        return bytes(self._bytes)

    def _field(self, board: Board, field: FieldShape) -> None:
        self._board = board
        array = samples.array_class_at(board, field.path, self._conversions)
        if array and self._names.of(array) != field.array_class:
            raise Misfit
        try:
            self._write(
                field.shape, samples.value_at(board, field.path, field.takes_only_ints, self._conversions)
            )
        except _OutOfRange as error:
            number, room = error.args
            name = field.path.partition(".")[0]
            cure = (
                "annotate a wider type (Int16, Int32, int, UInt64)"
                if room in _TYPE_NAMES
                else "split it over several ints"
            )
            raise GameError(
                f"{place_of(self._game, name)}: {self._game.__name__}.{name} holds {number}, "
                f"which does not fit {_TYPE_NAMES.get(room, room)}; {cure}"
            ) from None

    def _put(self, number: int) -> None:
        self._bytes += _bytes_of(number)

    def _write(self, shape: Shape, original: Any) -> None:
        kind = shape[0]
        if kind == "int" and type(original) is int:
            return self._write_int(original, shape[1])
        value = samples.converted(original, self._conversions)
        if kind == "union":
            tag, shape = next(
                (member for member in shape[1] if self._holds(member[1], value)), (0, ["never"])
            )
            if tag < 0:
                self._put(tag)
            return self._write(shape if shape[0] != "labels" else ["labels", shape[1], True], original)
        if not self._holds(shape, value):
            raise Misfit
        if kind == "labels":
            if shape[2]:
                self._put(shape[1][self._names.of(value)])
        elif kind == "tuple":
            for inner, item in zip(shape[2], samples.items_of(value) or (), strict=True):
                self._write(inner, item)
        elif kind == "node":
            self._write_node(self._schema.nodes[shape[1]], original, value)
        elif kind != "board":
            self._write_number(shape, value)
        return None

    def _holds(self, shape: Shape, value: Any) -> bool:
        """Whether the converted value is of the shape's kind, whatever is in it."""
        kind = shape[0]
        if type(value) in _NUMBER_SHAPES:
            return kind in _NUMBER_SHAPES[type(value)]
        if kind not in ("labels", "tuple", "node") or isinstance(value, Board):
            return kind == "board" and value is self._board
        if type(value) is str or value is None or samples.is_label(value, self._constants(value)):
            if kind == "node":
                node = self._schema.nodes[shape[1]]
                return node.name == "str" if type(value) is str else self._is_made_anew(node, value)
            return kind == "labels" and self._names.of(value) in shape[1]
        name = self._names.of(samples.class_of(value))
        if kind == "tuple":
            return name == shape[1] and len(samples.items_of(value) or ()) == len(shape[2])
        return kind == "node" and name == self._schema.nodes[shape[1]].name

    def _is_made_anew(self, node: NodeShape, label: Any) -> bool:
        """What a cache has gained since the compile is a constant in Python, but not in the program."""
        return (
            node.cached_labels is not None
            and id(label) in constants_of(self._game).cache_keys
            and node.name == self._names.of(type(label))
            and fingerprint_of([label]) not in node.cached_labels
        )

    def _constants(self, value: Any) -> Any:
        return () if type(value) in (list, tuple) else self._names.constants

    def _write_int(self, number: int, code: str | None) -> None:
        if not self._are_in_range(code, number):
            raise _OutOfRange(number, code) if code in _RANGES and code != "q" else Misfit
        self._put(number)

    def _write_number(self, shape: Shape, number: Any) -> None:
        if shape[0] == "int":
            self._write_int(number, shape[1])
        elif shape[0] == "float":
            self._put(struct.unpack(">q", struct.pack("<d", number))[0])
        elif shape[0] == "bool":
            self._put(int(number))
        elif number not in (_RANGES["Q"] if shape[1] == "Q" else _WIDE):
            raise _OutOfRange(number, "Q" if shape[1] == "Q" else "127 bits")
        elif shape[1] == "p" and packed(number) is None:
            raise Misfit
        else:
            self._put(signed(number))
            self._put(signed(number - signed(number) >> 64))

    def _write_node(self, node: NodeShape, original: Any, value: Any) -> None:
        if node.is_cyclic and self._mode & CUTS_CYCLES:
            return
        if self._mode == WHOLE and type(original) not in (tuple, str):
            self._check_home(node, original)
        if node.is_marked:
            if self._mode & (MARKS_INSTANCES if node.is_instance else MARKS_CONTAINERS):
                if id(original) in self._numbered:
                    self._put(self._numbered[id(original)][1])
                    return
                self._numbered[id(original)] = original, len(self._numbered) + 1
            self._put(0)
        if node.item is not None:
            self._write_items(node, value)
        elif node.is_instance:
            self._write_instance(node, samples.attributes(value))
        else:
            self._write_container(node, samples.attributes(value))

    def _write_items(self, node: NodeShape, items: Sequence[Any]) -> None:
        if node.length is None:
            self._put(len(items))
        elif node.length != len(items):
            raise Misfit
        shape = node.item or []
        if (
            shape[0] == "int"
            and samples.are_ints(items)
            and self._are_in_range(shape[1], min(items), max(items))
        ):
            self._bytes += b"".join(map(_bytes_of, items))
        else:
            for item in items:
                self._write(shape, item)

    def _are_in_range(self, code: str | None, *numbers: int) -> bool:
        return all(number in _RANGES[code[0] if code else "q"] for number in numbers)

    def _check_home(self, node: NodeShape, value: object) -> None:
        """What may change can be in two places only if the program was compiled to expect that."""
        if id(value) not in self._homes:
            self._homes[id(value)] = value, node
            return
        home = self._homes[id(value)][1]
        if (home.may_change or node.may_change) and (home is not node or not node.is_marked):
            raise Misfit

    def _write_instance(self, node: NodeShape, attributes: dict[str, Any]) -> None:
        if not attributes.keys() <= node.fields.keys():
            raise Misfit
        self._put(sum(1 << place for place, name in enumerate(node.fields) if name in attributes))
        for name, shape in node.fields.items():
            if name in attributes:
                self._write(shape, attributes[name])

    def _write_container(self, node: NodeShape, parts: dict[str, Any]) -> None:
        for name, shape in node.fields.items():
            inner = self._schema.nodes[shape[1]] if shape[0] == "node" else None
            if inner is None or inner.item is None:
                self._write(shape, parts[name])
            elif node.is_unordered:
                self._write_items(inner, self._items_of_set(inner.item, parts[name]))
            else:
                self._write_items(inner, parts[name])

    def _items_of_set(self, shape: Shape, members: list[Any]) -> list[Any]:
        rank = functools.partial(self._rank, shape)
        is_pair = shape == ["tuple", self._names.of(tuple), [_PLAIN_INT, _PLAIN_INT]]
        if shape != _PLAIN_INT and not is_pair:
            return sorted(members, key=rank)
        words, others = set_bits.split_up(members, is_pair)
        if not others and len(members) < len(words):
            return sorted(members)
        return [
            *sorted(others, key=rank),
            *((signed(word), 0) if is_pair else signed(word) for word in words),
        ]

    def _rank(self, shape: Shape, item: Any) -> int:
        """Where a member stands in its set."""
        if shape[0] == "labels":
            return int(shape[1].get(self._names.of(samples.converted(item)), 0))
        outer = self._bytes, self._mode, self._numbered, self._homes, self._conversions
        try:
            return signed(digest(self._alone(shape, item, CUTS_CYCLES)))
        finally:
            self._bytes, self._mode, self._numbered, self._homes, self._conversions = outer


def _attributes_in(fields: Iterable[FieldShape]) -> list[str]:
    return [field.path.partition(".")[0] for field in fields]


@functools.lru_cache(maxsize=4096)
def _bytes_of(number: int) -> bytes:
    number, data = signed(number), bytearray()
    left = (number << 1 ^ number >> 63) & _MASK
    while left > 127:
        data.append(left & 127 | 128)
        left >>= 7
    return bytes([*data, left])


def digest(data: bytes) -> int:
    bits = len(data)
    for start in range(0, len(data) or 1, 8):
        bits ^= int.from_bytes(data[start : start + 8], "little")
        for _ in range(2):
            bits = bits * DIGEST_FACTOR & _MASK
            bits ^= bits >> 32
    return bits
