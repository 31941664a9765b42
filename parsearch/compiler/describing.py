"""Turns the types that a compile has found into a `Schema`."""

from __future__ import annotations

from typing import Any

from parsearch.compiler import samples
from parsearch.compiler.inference import board_layout, kinds
from parsearch.compiler.inference.board_layout import PACKED, BoardField, is_fixed, is_marked
from parsearch.compiler.inference.kinds import (
    BOARD,
    BOOL,
    FLOAT,
    INT,
    NATURAL,
    UINT,
    WIDE,
    Const,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
)
from parsearch.compiler.names import Names
from parsearch.compiler.schema import FieldShape, NodeShape, Schema, Shape
from parsearch.compiler.translate import heap, move_words
from parsearch.compiler.translate.unit import Unit
from parsearch.reflection.fingerprint import fingerprint_of

_SIMPLE = {BOARD: "board", BOOL: "bool", FLOAT: "float"}


def describe(unit: Unit) -> Schema:
    return _Description(unit).schema()


class _Description:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._names = unit, Names(unit.layout.sample)
        self._has_arrays = False
        self._numbers: dict[int, int] = {}
        self._nodes: dict[int, NodeShape] = {}

    def schema(self) -> Schema:
        unit, layout = self._unit, self._unit.layout
        settings, state = (
            list(map(self._field, part.items())) for part in (layout.settings(), layout.state())
        )
        move, written = (
            self._shape(unit.move, PACKED if unit.move is WIDE and move_words.is_own_word(unit) else None),
            {name: self._shape(kind) for name, kind in unit.written.items()},
        )
        return Schema(
            settings=settings,
            state=state,
            from_class=sorted(layout.from_class - layout.fields.keys()),
            move=move,
            written=written,
            nodes=[self._nodes[number] for number in range(len(self._nodes))],
            has_arrays=self._has_arrays or any("." in name for name in layout.fields),
            is_portable=self._names.are_portable and not unit.inference.has_spelled_a_class,
        )

    def _field(self, named: tuple[str, BoardField]) -> FieldShape:
        name, field = named
        array = samples.array_class_at(self._unit.layout.sample, name)
        return FieldShape(
            name,
            self._names.of(array) if array else None,
            field.is_explicit,
            self._shape(field.kind, field.storage),
        )

    def _shape(self, kind: Type, code: str | None = None) -> Shape:
        inference = self._unit.inference
        if kind is INT:
            return ["int", None if code == "?" else code]
        if kind in (NATURAL, UINT):
            return ["int", "Q" if code == "Q" else "Q by chance" if kind is UINT else "n by chance"]
        if kind is WIDE:
            return ["wide", code if code in ("Q", PACKED) else None]
        if kind in _SIMPLE:
            return [_SIMPLE[kind]]  # type: ignore[index]
        if isinstance(kind, Const | Labels):
            labels = reversed(inference.labels_of(kind))
            numbers = {self._names.of(label): inference.number_of(label) for label in labels}
            return ["labels", numbers, isinstance(kind, Labels)]
        if isinstance(kind, Tuple) and isinstance(kind.form, type):
            self._has_arrays |= hasattr(kind.form, "IS_ARRAY")
            return ["tuple", self._names.of(kind.form), list(map(self._shape, kind.items))]
        if isinstance(kind, Union):
            return ["union", [[tag, self._shape(member)] for tag, member in kind.members.items()]]
        return ["node", self._number_of(kind)] if isinstance(kind, Node) else ["never"]

    def _number_of(self, node: Node) -> int:
        if id(node.root) not in self._numbers:
            number = self._numbers[id(node.root)] = len(self._numbers)
            self._nodes[number] = self._node(node)
        return self._numbers[id(node.root)]

    def _node(self, node: Node) -> NodeShape:
        facts = node.facts
        kind: Any = facts.kind
        names = () if node.is_list else getattr(kind, "STORED", sorted(facts.fields))
        return NodeShape(
            name=self._names.of(kind),
            length=facts.length if is_fixed(node) else None,
            item=self._shape(node.item, self._annotated_code(node)) if node.is_list else None,
            fields={name: self._shape(facts.fields.get(name, kinds.NEVER)) for name in names},
            is_instance=heap.may_lack_fields(node) and not node.is_list,
            is_unordered=samples.is_from_library(kind) and hasattr(kind, "IS_UNORDERED"),
            may_change=kinds.is_tracked(node),
            is_marked=is_marked(node),
            is_cyclic=board_layout.is_cyclic(node),
            cached_labels=(
                [fingerprint_of([label]) for label in self._unit.inference.labels if type(label) is kind]
                if kinds.CACHED in facts.flags
                else None
            ),
        )

    def _annotated_code(self, node: Node) -> str | None:
        """A list that has met a constant may be narrow too. Another compile cures a misfit there."""
        code = board_layout.item_code(node)
        return code if code is None or kinds.ANNOTATED in node.facts.flags else f"{code} by chance"
