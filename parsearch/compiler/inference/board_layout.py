"""The board's fields: which there are, which of them change, and where each lies in memory.

Only what compiled code reads or writes is a field. One that nothing changes is a *setting*: it lies apart,
once for the whole search. The others lie in the board's record, first those whose bytes identify the
position. Cells with few values are *packed* for that, and the rest, the *tail*, is written to a stream.
"""

from __future__ import annotations

import functools
import inspect
import struct
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from parsearch.board.fields import Field, Role
from parsearch.board.protocol import Board
from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import (
    ANNOTATED,
    BOARD,
    BOOL,
    CONSTANT,
    IN_BOARD,
    INT,
    ITEM,
    MUTATED,
    NATURAL,
    ONLY_INTS,
    UINT,
    WIDE,
    Int,
    Labels,
    Node,
    Type,
    is_tracked,
    nodes_in,
)
from parsearch.compiler.inference.packing import MOST_BITS, TURN, Packing, packing_of
from parsearch.compiler.inference.widening import Inference
from parsearch.compiler.lasting_names import LastingNames
from parsearch.compiler.memory import WORD, packed
from parsearch.compiler.samples import value_at

LIST_BYTES = 40  # before the items of a list that is not fixed; see translate/heap.py
LARGEST_IN_PLACE = 8192  # bytes of one field; a larger one goes to the arena
TENDED = "may be written to without changing its value"
PACKED = "p"  # like a `struct` code, for a wide int in one word; see `memory.packed`
_NOT_PACKED = "may hold an int that has no packed word"

_DEEPEST_ROWS = 8
_BYTES = {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 8, "double": 8, "ptr": 8}


def stored_words(kind: Type, code: str | None = None) -> tuple[str, ...]:
    """The LLVM types as which a value lies in memory."""
    if kind is WIDE and code == PACKED:
        return ("i64",)
    if kind is INT and code not in (None, "?"):
        return (f"i{8 * struct.calcsize(code or 'q')}",)
    return (
        ("i16",) if isinstance(kind, Labels) else tuple("i8" if word == "i1" else word for word in kind.words)
    )


def size_of_words(words: Iterable[str]) -> int:
    return sum(_BYTES[word] for word in words)


def is_fixed(kind: Type) -> bool:
    return isinstance(kind, Node) and kind.facts.length is not None


def is_cyclic(node: Node) -> bool:
    return node in nodes_in(*node.inner)


def is_marked(node: Node) -> bool:
    """Whether a stream tells when it meets this list or object for the second time."""
    return (is_tracked(node) or is_cyclic(node)) and node.facts.kind is not tuple and not is_fixed(node)


def item_code(node: Node) -> str | None:
    if not is_fixed(node):
        return None
    is_packed = node.item is WIDE and node.facts.flags & {ANNOTATED, _NOT_PACKED} == {ANNOTATED}
    return PACKED if is_packed else node.facts.code


def holds_in_place(node: Node) -> bool:
    """Whether its items are rows that lie in it, rather than addresses."""
    return is_fixed(node) and is_fixed(node.item) and node not in nodes_in(node.item)


def item_size(node: Node) -> int:
    item = node.item
    if isinstance(item, Node) and holds_in_place(node):
        return size_in_place(item)
    return size_of_words(stored_words(item, item_code(node)))


def size_in_place(node: Node) -> int:
    return (node.facts.length or 0) * item_size(node)


@dataclass
class BoardField:
    kind: Type
    code: str | None  # from its annotation
    is_explicit: bool  # whether that names a size, and so takes only ints
    is_derived: bool
    may_be_packed: bool
    is_cache: bool = False  # a `cached_property`, which equal boards need not both have worked out
    is_assigned: bool = False
    is_setting: bool = True
    offset: int = 0
    packing: Packing | None = None

    @property
    def cell(self) -> tuple[Type, str | None]:
        """The type and code of what lies innermost in its fixed lists, or else its own."""
        kind, code = self.kind, self.storage
        while isinstance(kind, Node) and is_fixed(kind):
            code, kind = item_code(kind), kind.item
        return kind, code

    @property
    def cell_words(self) -> tuple[str, ...]:
        return stored_words(*self.cell)

    @property
    def storage(self) -> str | None:
        return PACKED if self.kind is WIDE and self.may_be_packed else self.code

    @property
    def size(self) -> int:
        if isinstance(self.kind, Node) and is_fixed(self.kind):
            return size_in_place(self.kind)
        return size_of_words(stored_words(self.kind, self.storage))

    @property
    def cell_size(self) -> int:
        """Of the one number, or the annotated ones, whose bytes can stand in a key as they are; else 0."""
        kind = self.kind
        code: str | None = self.storage or "q"
        while isinstance(kind, Node) and is_fixed(kind):
            code = item_code(kind) if ANNOTATED in kind.facts.flags else None
            kind = kind.item
        is_one_word = kind in (BOOL, INT, NATURAL, UINT) or (kind is WIDE and code == PACKED)
        return size_of_words(stored_words(kind, code)) if code and is_one_word else 0

    @property
    def lies_in_place(self) -> bool:
        return is_fixed(self.kind) or not (nodes_in(self.kind) or is_tracked(self.kind))

    @property
    def is_in_tail(self) -> bool:
        return not (self.is_setting or self.is_derived or self.cell_size or self.packing)

    @property
    def is_own_key(self) -> bool:
        """Whether its bytes stand in the key as they are."""
        return bool(self.cell_size) and not (self.is_derived or self.packing)


class BoardLayout:
    def __init__(
        self,
        inference: Inference,
        boards: Sequence[Board],
        annotations: Mapping[str, Field],
        constants: Container[int],
        later_boards: Sequence[Board] | None,
    ) -> None:
        """The fields are to hold each of the `boards`. The last one is the sample.

        `later_boards` show which numbers a packed cell is to expect. With None, nothing is packed.
        """
        self._later_boards = later_boards
        self._packings: dict[tuple[str, Type, int], Packing | None] = {}
        self._inference, self._annotations, self._constants = inference, annotations, constants
        self._boards, self.sample = boards, boards[-1]
        self.values = {name: value for board in boards for name, value in samples.attributes(board).items()}
        self._met: list[dict[int, Any]] = [{id(board): (board, BOARD)} for board in boards]
        self._assigned: set[str] = set()
        self._forms: dict[str, type | None] = {}
        self.fields: dict[str, BoardField] = {}
        self.from_class: set[str] = set()
        """Names that were looked up in the class, so that no board may have them itself."""
        self.state_words = self.words = self.settings_size = self.packed_bits = 0

    @functools.cached_property
    def lasting_names(self) -> LastingNames:
        return LastingNames(self.sample)

    def is_final(self, name: str) -> bool:
        return name in self._annotations and self._annotations[name].role is Role.CONSTANT

    def has(self, name: str) -> bool:
        return name in self.fields or name in self.values or name in self._assigned

    def parts_of(self, name: str) -> tuple[type, list[BoardField]] | None:
        """An array that stays in its attribute is split, so its cells lie in place and its shape apart."""
        if name not in self._forms:
            form, *others = {
                samples.class_of(samples.converted(value_at(each, name))) for each in self._boards
            }
            self._forms[name] = form if hasattr(form, "IS_ARRAY") and not others else None
        array = self._forms[name]
        if array is None or name in self._assigned:
            return None
        return array, [self.field(f"{name}.{part}") for part in samples.field_names(array) or ()]

    def takes_only_ints(self, name: str) -> bool:
        note = self._annotations.get(name)
        return note is not None and note.is_explicit and not note.is_array

    def field(self, name: str) -> BoardField:
        if name not in self.fields:
            note = self._annotations.get(name.partition(".")[0])
            code, is_explicit = (note.code, note.is_explicit) if note else (None, False)
            if "." in name:
                array = samples.converted(value_at(self.sample, name.partition(".")[0]))
                is_cells = name.endswith(f".{next(iter(array.fields))}")
                code, is_explicit = (array.code or code if is_cells else None), False
            elif note and note.is_array != (type(value_at(self.sample, name)) is list):
                code, is_explicit = None, False
            values = [
                value_at(board, name, is_explicit, self._inference.conversions) for board in self._boards
            ]
            kind = self._inference.absorb(values, self._constants, self._met)
            numbers = list(_ints_in(values))
            may_be_packed = not self._inference.is_wide and None not in map(packed, numbers)
            flags = {ANNOTATED: True, ONLY_INTS: is_explicit, _NOT_PACKED: not may_be_packed}
            if code:
                kind = _annotated(kind, code, {flag for flag, is_set in flags.items() if is_set}, numbers)
            is_derived = bool(note and note.role is Role.DERIVED)
            self.fields[name] = BoardField(kind, code, is_explicit, is_derived, may_be_packed)
            member = inspect.getattr_static(type(self.sample), name, None)
            self.fields[name].is_cache = isinstance(member, functools.cached_property)
            self._inference.has_changed = True
        return self.fields[name]

    def assign(self, name: str, kind: Type) -> BoardField:
        if name not in self._assigned:
            self._assigned.add(name)
            self.fields = {key: each for key, each in self.fields.items() if not key.startswith(f"{name}.")}
        field = self.field(name)
        joined = self._inference.widened(field.kind, kind)
        if joined != field.kind or not field.is_assigned:
            field.kind, field.is_assigned, self._inference.has_changed = joined, True, True
        return field

    def state(self) -> dict[str, BoardField]:
        return {name: field for name, field in self.fields.items() if not field.is_setting}

    def tail(self) -> dict[str, BoardField]:
        return {name: field for name, field in self.fields.items() if field.is_in_tail}

    @property
    def packed_words(self) -> int:
        return -(-self.packed_bits // (8 * WORD))

    def tracked(self) -> list[BoardField]:
        """The fields whose lists and objects lie in the arena, and are copied with the board."""
        return [
            field for field in self.fields.values() if is_tracked(field.kind) and not is_fixed(field.kind)
        ]

    def holds_addresses(self) -> bool:
        return not all(field.lies_in_place for field in self.state().values())

    def settings(self) -> dict[str, BoardField]:
        return {name: field for name, field in self.fields.items() if field.is_setting}

    def arrange(self) -> None:
        """Draw the conclusions from one pass over the code, and give each field its place for the next."""
        inference, before = self._inference, self._places()
        order = {name: place for place, name in enumerate(self._annotations)}
        self.fields = dict(
            sorted(self.fields.items(), key=lambda pair: (order.get(pair[0], len(order)), pair[0]))
        )
        for field in self.fields.values():
            field.is_setting = not field.is_assigned and not is_tracked(field.kind)
            for node in nodes_in(field.kind):
                inference.mark(node, IN_BOARD)
            is_small = field.is_setting or field.size <= LARGEST_IN_PLACE
            settle_rows(inference, field.kind, may_be_fixed=is_small and not field.is_assigned)
        self._choose_packings()
        state = list(self.state().values())
        self.state_words = _place([field for field in state if field.is_own_key], 0)
        self.words = _place([field for field in state if not field.is_own_key], self.state_words)
        self.settings_size = WORD * _place(list(self.settings().values()), 0)
        inference.has_changed |= before != self._places()

    def _choose_packings(self) -> None:
        """It pays only where there is a list among them. Single cells then fill its last word."""
        packings = {name: self._packing_of(name, field) for name, field in self.fields.items()}
        bits = sum(each.bits for each in packings.values() if each)
        is_worth_it = bits <= MOST_BITS and any(each and each.cells > 1 for each in packings.values())
        self.packed_bits = bits if is_worth_it else 0
        for name, field in self.fields.items():
            field.packing = packings[name] if is_worth_it else None

    def _packing_of(self, name: str, field: BoardField) -> Packing | None:
        cell, size = field.cell[0], size_of_words(field.cell_words)
        if self._later_boards is None or field.is_setting or field.is_derived or field.is_cache:
            return None
        if name == "turn" and field.kind is INT:
            return TURN
        if not (size and field.lies_in_place and 0 < (count := field.size // size) <= MOST_BITS):
            return None
        if (name, cell, count) not in self._packings:
            seen = (
                value_at(board, name, field.is_explicit) for board in (*self._boards, *self._later_boards)
            )
            self._packings[name, cell, count] = packing_of(self._inference, cell, count, seen)
        return self._packings[name, cell, count]

    def _places(self) -> object:
        return self.words, {name: (x.offset, x.is_setting, x.packing) for name, x in self.fields.items()}


def _ints_in(value: Any, depth: int = _DEEPEST_ROWS) -> Iterator[int]:
    if type(value) is int:
        yield value
    elif type(value) in (list, tuple) and depth:
        for item in value:
            yield from _ints_in(item, depth - 1)


def _annotated(kind: Type, code: str, flags: set[str], numbers: list[int]) -> Type:
    """The type of a field whose annotation gives its ints this code."""
    if isinstance(kind, Node) and is_fixed(kind):
        kind.facts.code = code
        kind.facts.flags |= flags
        kind.facts.fields[ITEM] = _annotated(kind.item, code, flags, numbers)
    elif isinstance(kind, Int) and code == "Q" and all(number in UINT.numbers for number in numbers):
        return UINT
    return INT if kind is NATURAL and code != "q" else kind


def settle_rows(inference: Inference, kind: Type, may_be_fixed: bool) -> None:
    """A fixed list lies in place, so it can hold no address, and only a field or another such can hold it."""
    rows = []
    while may_be_fixed and isinstance(kind, Node) and is_fixed(kind) and kind not in rows:
        rows.append(kind)
        kind = kind.item
    loose = nodes_in(kind)
    if loose or is_tracked(kind) or any({CONSTANT, MUTATED} <= row.facts.flags for row in rows):
        for node in rows + loose:
            inference.unfix(node)


def _place(fields: list[BoardField], first_word: int) -> int:
    offset = first_word * WORD
    for field in sorted(fields, key=lambda field: -(field.cell_size or WORD)):  # so that there are no gaps
        field.offset = offset
        offset += field.size if field.cell_size else -(-field.size // WORD) * WORD
    return -(-offset // WORD)
