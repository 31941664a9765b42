"""The board's fields: which there are, which of them change, and where each lies in memory.

Only what compiled code reads or writes is a field. One that nothing changes is a *setting*: it lies apart, once
for the whole search. The others lie in the board's record, those that are annotated as plain numbers first.
"""

from __future__ import annotations

import struct
from collections.abc import Container, Iterable, Mapping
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
    MUTATED,
    NEVER,
    UNBOUND,
    Labels,
    Node,
    Type,
    is_tracked,
    nodes_in,
    reachable,
)
from parsearch.compiler.inference.widening import Inference
from parsearch.compiler.memory import WORD

_BYTES = {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 8, "i128": 16, "double": 8, "ptr": 8}


def stored_words(kind: Type, code: str | None = None) -> tuple[str, ...]:
    """The LLVM types as which a value lies in memory."""
    if kind is INT and code not in (None, "?"):
        return (f"i{8 * struct.calcsize(code or 'q')}",)
    return ("i16",) if isinstance(kind, Labels) else tuple("i8" if word == "i1" else word for word in kind.words)


def size_of_words(words: Iterable[str]) -> int:
    return sum(_BYTES[word] for word in words)


def is_fixed(kind: Type) -> bool:
    return isinstance(kind, Node) and kind.facts.length is not None


def item_code(node: Node) -> str | None:
    return node.facts.code if is_fixed(node) else None


def item_size(node: Node) -> int:
    item = node.item
    if isinstance(item, Node) and is_fixed(node) and is_fixed(item) and item != node:
        return size_in_place(item)
    return size_of_words(stored_words(item, item_code(node)))


def size_in_place(node: Node) -> int:
    return (node.facts.length or 0) * item_size(node)


@dataclass
class BoardField:
    kind: Type
    code: str | None  # from its annotation
    is_derived: bool
    is_assigned: bool = False
    is_setting: bool = True
    offset: int = 0

    @property
    def size(self) -> int:
        if isinstance(self.kind, Node) and is_fixed(self.kind):
            return size_in_place(self.kind)
        return size_of_words(stored_words(self.kind, self.code))

    @property
    def cell_size(self) -> int:
        """Of the annotated numbers that the field consists of, whose bytes can stand in a key; else 0."""
        kind, code = self.kind, self.code
        while isinstance(kind, Node) and is_fixed(kind):
            kind, code = kind.item, kind.facts.code if ANNOTATED in kind.facts.flags else None
        return size_of_words(stored_words(kind, code)) if code and kind in (INT, BOOL) else 0


class BoardLayout:
    def __init__(
        self, inference: Inference, sample: Board, annotations: Mapping[str, Field], constants: Container[int]
    ) -> None:
        self._inference, self._annotations, self._constants = inference, annotations, constants
        self.sample, self.values = sample, samples.attributes(sample)
        self._met: dict[int, Any] = {}
        self.fields: dict[str, BoardField] = {}
        self.from_class: set[str] = set()
        """Names that were looked up in the class, so that no board may have them itself."""
        self.state_words = self.words = self.settings_size = 0

    def is_final(self, name: str) -> bool:
        return name in self._annotations and self._annotations[name].role is Role.CONSTANT

    def field(self, name: str) -> BoardField:
        if name not in self.fields:
            note = self._annotations.get(name)
            code = note.code if note else None
            value = getattr(self.sample, name, UNBOUND.value)
            if code and code != "?":
                value = _as_ints(value)
            kind = self._inference.absorb(NEVER, value, self._constants, self._met)
            row = kind
            while code and isinstance(row, Node) and is_fixed(row):
                row.facts.code = code
                row.facts.flags.add(ANNOTATED)
                row = row.item
            self.fields[name] = BoardField(kind, code, is_derived=bool(note and note.role is Role.DERIVED))
            self._inference.has_changed = True
        return self.fields[name]

    def assign(self, name: str, kind: Type) -> BoardField:
        field = self.field(name)
        joined = self._inference.join(field.kind, self._inference.stored(kind))
        if joined != field.kind or not field.is_assigned:
            field.kind, field.is_assigned, self._inference.has_changed = joined, True, True
        return field

    def holds_a_board(self) -> str | None:
        return next((name for name, field in self.fields.items() if BOARD in reachable([field.kind])), None)

    def state(self) -> dict[str, BoardField]:
        return {name: field for name, field in self.fields.items() if not field.is_setting}

    def settings(self) -> dict[str, BoardField]:
        return {name: field for name, field in self.fields.items() if field.is_setting}

    def arrange(self) -> None:
        """Draw the conclusions from one pass over the code, and give each field its place for the next."""
        inference, before = self._inference, self._places()
        order = {name: place for place, name in enumerate(self._annotations)}
        self.fields = dict(sorted(self.fields.items(), key=lambda pair: (order.get(pair[0], len(order)), pair[0])))
        for field in self.fields.values():
            field.is_setting = not field.is_assigned and not is_tracked(field.kind)
            for node in nodes_in(field.kind):
                inference.mark(node, IN_BOARD)
            settle_rows(inference, field.kind, may_be_fixed=not field.is_assigned)
        state = list(self.state().values())
        self.state_words = _place([field for field in state if field.cell_size and not field.is_derived], 0)
        self.words = _place([field for field in state if not field.cell_size or field.is_derived], self.state_words)
        self.settings_size = WORD * _place(list(self.settings().values()), 0)
        inference.has_changed |= before != self._places()

    def _places(self) -> object:
        return self.words, {name: (field.offset, field.is_setting) for name, field in self.fields.items()}


def settle_rows(inference: Inference, kind: Type, may_be_fixed: bool) -> None:
    """A fixed list lies in place, so it can hold no address, and only a field or another such can hold it."""
    rows = []
    while may_be_fixed and isinstance(kind, Node) and is_fixed(kind) and kind not in rows:
        rows.append(kind)
        kind = kind.item
    loose = nodes_in(kind)
    if loose or any({CONSTANT, MUTATED} <= row.facts.flags for row in rows):
        for node in rows + loose:
            inference.unfix(node)


def _place(fields: list[BoardField], first_word: int) -> int:
    offset = first_word * WORD
    for field in sorted(fields, key=lambda field: -(field.cell_size or WORD)):  # so that there are no gaps
        field.offset = offset
        offset += field.size if field.cell_size else -(-field.size // WORD) * WORD
    return -(-offset // WORD)


def _as_ints(value: Any) -> Any:
    """An annotation of int takes a bool, or a member of an IntEnum, for its number."""
    if type(value) is list and value and all(isinstance(item, int) for item in value):
        return value if set(map(type, value)) == {int} else list(map(int, value))
    return value.__index__() + 0 if hasattr(value, "__index__") and not getattr(value, "shape", ()) else value
