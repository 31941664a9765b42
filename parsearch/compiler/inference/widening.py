"""All that a compile has learned about types. They only ever widen, so the passes come to an end."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Sequence
from enum import Enum
from types import MappingProxyType
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import (
    ANNOTATED,
    BOARD,
    BOOL,
    CONSTANT,
    FLOAT,
    INT,
    INTS,
    ITEM,
    LABELS_TAG,
    NATURAL,
    NEVER,
    SMALL,
    UNKNOWN,
    WIDE,
    Const,
    Int,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
    identity_of,
    nesting,
    nodes_in,
)
from parsearch.compiler.stops import ANOTHER_BOARD, Unsupported

LONGEST_TUPLE = 8  # of those that come from Python, with inner ones; a longer one is kept like a list
_MOST_LABELS = 4096  # in one variable
_MOST_LABELS_IN_ALL = 1 << 16  # a board keeps one in two bytes
_MOST_STEPS = (
    3  # by which a label is made from the game's own texts. What takes more is built as the code runs
)
_TOO_MANY_LABELS = "too many different constants may get here; number them, and keep the number"
_MOST_LENGTHS = 5  # of the tuples in one union
_DEEPEST = 16
_CODES = "bhiq"
IDENTITY = object.__eq__, type(None).__eq__
_HASHES_BY_CHANCE = object.__hash__, type(None).__hash__, str.__hash__, Enum.__hash__


class Inference:
    def __init__(self, is_wide: bool, has_bitboards: bool) -> None:
        self.is_wide = is_wide  # whether the game's arithmetic goes on to 128 bits, where it would stop at 64
        self.has_bitboards = has_bitboards  # whether large ints are expected, and so widen nothing else
        self.has_changed = False
        self.most_bits = 0  # of the ints that it has met which do not fit a word with a sign
        self.has_back_references = False  # whether a part of the board holds the board
        self.has_numpys_text = False  # whether a text may be an `np.str_` in Python
        self.labels: list[Any] = []
        self.conversions = samples.Conversions(keeps_views=True)
        self._is_absorbing = False  # so that the small ints in a table of bitboards stay fit to join them
        self._label_numbers: dict[Hashable, int] = {}
        self._tags: dict[Hashable, int] = {}
        self._nodes: dict[Hashable, Node] = {}
        self._constants: dict[Hashable, tuple[Any, Type]] = {}
        self._interned: dict[Hashable, Any] = {}
        self._steps: dict[str, int] = {}
        self.text: Node | None = None
        """The one type of all built text, once there is any."""

    # Labels and constants

    def number_of(self, label: Any) -> int:
        number = self._label_numbers.setdefault(identity_of(label), len(self.labels))
        if number == len(self.labels):
            self.labels.append(label)
        if number >= _MOST_LABELS_IN_ALL:
            raise Unsupported(_TOO_MANY_LABELS)
        return number

    def labels_of(self, kind: Type) -> list[Any]:
        if isinstance(kind, Labels):
            return [self.labels[number] for number in sorted(kind.numbers)]
        assert isinstance(kind, Const)
        return [kind.value]

    def one_of(self, labels: Iterable[Any]) -> Type:
        numbers = frozenset(map(self.number_of, labels))
        if len(numbers) > _MOST_LABELS:
            raise Unsupported(_TOO_MANY_LABELS)
        return Labels(numbers) if len(numbers) > 1 else Const(self.labels[min(numbers)]) if numbers else NEVER

    def may_be_label(self, text: str, operands: Iterable[Any]) -> bool:
        """Not if it may be one of an endless row, as a log of the moves or a board in a string is."""
        if len(text) <= 1 or (identity_of(text) in self._label_numbers and text not in self._steps):
            return True
        steps = 1 + max((self._steps.get(each, 0) for each in operands if type(each) is str), default=0)
        return self._steps.setdefault(text, steps) <= _MOST_STEPS

    @property
    def has_spelled_a_class(self) -> bool:
        """Such a text has a module's name, which the cache's key may leave out."""
        return any("<class '" in text for text in self._steps)

    def text_holding(self, texts: Iterable[str]) -> Node:
        if self.text is None:
            self.text, self.has_changed = Node(str), True
        self.widen(self.text, ITEM, self.one_of(sorted(set("".join(texts)))))
        return self.text

    def texts_among(self, kind: Type) -> list[str]:
        """Its labels that are plain `str`s."""
        labels = kind.members.get(LABELS_TAG, NEVER) if isinstance(kind, Union) else kind
        known = self.labels_of(labels) if isinstance(labels, Const | Labels) else []
        return [label for label in known if type(label) is str]

    def holds_text(self, kind: Type) -> bool:
        return self.text is not None and self._member(kind, self.tag_of(self.text)) is not None

    def note_numpys_text(self) -> None:
        if not self.has_numpys_text:
            self.has_numpys_text = self.has_changed = True

    def is_few_labels(self, kind: Type, below: int) -> bool:
        """Whether it is only labels with low numbers, each equal only to itself, and with no fixed hash."""
        if not isinstance(kind, Const | Labels):
            return kind is NEVER
        return all(
            self.number_of(label) < below
            and (type(label) is str or type(label).__eq__ in IDENTITY)
            and type(label).__hash__ in _HASHES_BY_CHANCE
            for label in self.labels_of(kind)
        )

    def intern(self, value: Any) -> Any:
        """The first value like this that the compiler worked out, so it is the same constant each time."""
        return self._interned.setdefault(_content(value), value)

    def stored(self, kind: Type) -> Type:
        """The type with which a variable holds such a value: no constant but a label."""
        if isinstance(kind, Tuple):
            return Tuple(map(self.stored, kind.items), kind.form)
        if isinstance(kind, Union):
            return Union({tag: self.stored(member) for tag, member in kind.members.items()})
        if not isinstance(kind, Const):
            return INT if kind is SMALL and not self._is_absorbing else kind
        if type(kind.value) in samples.NUMBERS:
            return self.stored(self.of_number(kind.value))
        key = identity_of(kind.value)
        if key not in self._constants:
            self._constants[key] = kind.value, self.absorb([kind.value], None, [{}])
        return self._constants[key][1]

    # Nodes

    def constant_types(self) -> list[Type]:
        return [kind for _, kind in self._constants.values()]

    def node_at(self, site: Hashable, kind: type) -> Node:
        """The type of what is made at one place in the code."""
        if (site, kind) not in self._nodes:
            self._nodes[site, kind] = Node(kind)
        return self._nodes[site, kind]

    def widened(self, held: Type, kind: Type) -> Type:
        """The type of a field that holds `kind` too. A constant int leaves any int that it fits as it is."""
        return self.join(held, kind if _is_int(kind) and isinstance(held, Int) else self.stored(kind))

    def widen(self, node: Node, field: str, kind: Type) -> Type:
        """Let a field of the node hold `kind` too, and return the field's type."""
        while True:  # a join may merge this very node
            old = node.facts.fields.get(field, NEVER)
            new = self.widened(old, kind)
            if node.facts.fields.get(field, NEVER) is old:
                break
        if new != old:
            node.facts.fields[field], self.has_changed = new, True
        return new

    def mark(self, node: Node, flag: str) -> None:
        if flag not in node.facts.flags:
            node.facts.flags.add(flag)
            self.has_changed = True

    def unfix(self, node: Node) -> None:
        if node.facts.length is not None:
            node.facts.length, self.has_changed = None, True

    def note_length(self, node: Node, length: int | None) -> None:
        if length not in node.facts.lengths:
            node.facts.lengths.add(length)
            self.has_changed = True

    def _merge(self, first: Node, second: Node) -> Node:
        kept, gone = first.facts, second.facts
        second.merge_into(first)
        self.has_changed = True
        if kept.length != gone.length or (ANNOTATED in kept.flags | gone.flags and kept.code != gone.code):
            kept.length = None
        elif kept.code != gone.code:
            kept.code = max(kept.code, gone.code, key=_CODES.index) if kept.code and gone.code else None
        kept.flags |= gone.flags
        kept.lengths |= gone.lengths
        for field, kind in gone.fields.items():
            self.widen(first, field, kind)
        return first

    # Joining

    def join(self, first: Type, second: Type) -> Type:
        """The narrowest type that holds the values of both."""
        if first == second or second is NEVER:
            return first
        if first is NEVER:
            return second
        if UNKNOWN in (first, second):
            return UNKNOWN
        if (ints := [self._as_int(kind) for kind in (first, second) if _is_int(kind)])[1:]:
            return _join_ints(*ints)
        members: dict[int, Type] = {}
        for kind in (first, second):
            for member in kind.members.values() if isinstance(kind, Union) else [kind]:
                member = self.stored(member) if isinstance(member, Const) else member
                tag = self.tag_of(member)
                members[tag] = self._join_alike(members[tag], member) if tag in members else member
        self._gather_tuples(members)
        self._gather_texts(members)
        joined = Union(members) if len(members) > 1 else next(iter(members.values()))
        if nesting(joined) > _DEEPEST:
            raise Unsupported("a value here may be nested without end; use a list, or a flat tuple")
        return joined

    def tag_of(self, kind: Type) -> int:
        """The same for types that join into one that is not a union."""
        if isinstance(kind, Const | Labels):
            return LABELS_TAG
        family: Hashable = INT if isinstance(kind, Int) else kind
        if isinstance(kind, Tuple):
            family = kind.form, len(kind.items)
        elif isinstance(kind, Node):
            family = kind.facts.kind
        return self._tags.setdefault(family, -1 - len(self._tags))

    def tag_in(self, union: Union, value: Any, constants: Container[int] | None) -> int:
        """The member that holds a value which the union has absorbed."""
        value = samples.converted(value)
        if type(value) in samples.NUMBERS:
            return self.tag_of({bool: BOOL, int: INT, float: FLOAT}[type(value)])
        if samples.is_label(value, constants) and not (type(value) is str and self.holds_text(union)):
            return LABELS_TAG
        items, form = samples.items_of(value), samples.class_of(value)
        tag = None if items is None else self._tags.get((form, len(items)))
        return tag if tag in union.members else self._tags[form]

    def _join_alike(self, first: Type, second: Type) -> Type:
        if first == second:
            return first
        if isinstance(first, Tuple) and isinstance(second, Tuple):
            return Tuple(map(self.join, first.items, second.items), first.form)
        if isinstance(first, Node) and isinstance(second, Node):
            return self._merge(first, second)
        if isinstance(first, Int) and isinstance(second, Int):
            return _join_ints(first, second)
        return self.one_of(self.labels_of(first) + self.labels_of(second))

    def _gather_tuples(self, members: dict[int, Type]) -> None:
        """Tuples of several lengths become one of any length, unless each length has a meaning of its own."""
        tuples = {
            tag: kind for tag, kind in members.items() if isinstance(kind, Tuple) and kind.form is tuple
        }
        node = members.get(self._tags.get(tuple, 1))
        if len(tuples) + (node is not None) < 2:
            return
        items = [self.stored(item) for kind in tuples.values() for item in kind.items]
        if node is None:
            families = {self.tag_of(item) for item in items}
            if (len(families) > 1 or LABELS_TAG in families) and len(tuples) <= _MOST_LENGTHS:
                return
            node = self.node_at(tuple(tuples.values()), tuple)
        assert isinstance(node, Node)
        self.unfix(node)
        for item in items:
            self.widen(node, ITEM, item)
        for tag in tuples:
            del members[tag]
        members[self.tag_of(node)] = node

    def _gather_texts(self, members: dict[int, Type]) -> None:
        """No text is both a label and built in one type, or equal boards and moves could be written apart."""
        if self._tags.get(str) in members and (texts := self.texts_among(members.get(LABELS_TAG, NEVER))):
            self.text_holding(texts)
            if others := [
                label for label in self.labels_of(members.pop(LABELS_TAG)) if type(label) is not str
            ]:
                members[LABELS_TAG] = self.one_of(others)

    # Values that come from Python

    def absorb(
        self, values: Sequence[Any], constants: Container[int] | None, mets: Sequence[dict[int, Any]]
    ) -> Type:
        """A type that holds all the values. With no `constants`, each is itself one."""
        kind: Type = NEVER
        was_absorbing, self._is_absorbing = self._is_absorbing, True
        try:
            for value, met in zip(values, mets, strict=True):
                kind = self._absorb(kind, value, constants, met)
        finally:
            self._is_absorbing = was_absorbing
        for node in nodes_in(kind) if self.has_bitboards else ():
            node.facts.fields.update({name: self.stored(each) for name, each in node.facts.fields.items()})
        return kind if isinstance(kind, Const) else self.stored(kind)

    def _absorb(self, kind: Type, value: Any, constants: Container[int] | None, met: dict[int, Any]) -> Type:
        if type(value) in samples.NUMBERS:
            return self.join(kind, self.of_number(value))
        if id(value) in met:  # an alias, or a cycle
            if (earlier := met[id(value)][1]) is BOARD:
                self.has_back_references = True
            elif constants is not None:
                self.unfix(earlier)
            return self.join(kind, earlier)
        if constants is not None and isinstance(value, Board):
            raise Unsupported(ANOTHER_BOARD)
        original, value = value, samples.converted(value, self.conversions)
        if type(value) is str and value is not original:
            self.note_numpys_text()
        if type(value) in samples.NUMBERS:
            return self.join(kind, self.of_number(value))
        if samples.is_label(value, constants):
            return self.join(kind, Const(value))
        items, form = samples.items_of(value), samples.class_of(value)
        if items is not None and (form is not tuple or self._stays_static(kind, items)):
            like = self._member(kind, self.tag_of(Tuple([NEVER] * len(items), form)))
            before = like.items if isinstance(like, Tuple) else [NEVER] * len(items)
            parts = [self._absorb(old, item, constants, met) for old, item in zip(before, items, strict=True)]
            return self.join(kind, Tuple(parts, form))
        node = self._member(kind, self.tag_of(Node(form)))
        if not isinstance(node, Node):
            node = Node(form)
            node.facts.length = len(value) if form in (list, tuple) else None
        if form is not tuple:
            met[id(original)] = original, node
        self._absorb_into(node, value, constants, met)
        return self.join(kind, node)

    def _absorb_into(
        self, node: Node, value: Any, constants: Container[int] | None, met: dict[int, Any]
    ) -> None:
        if constants is None:
            self.mark(node, CONSTANT)
        if not node.is_list:
            for name, part in samples.attributes(value).items():
                self.widen(node, name, self._absorb(node.facts.fields.get(name, NEVER), part, constants, met))
            return
        self.note_length(node, None)
        if node.facts.length != len(value):
            self.unfix(node)
        if samples.are_ints(value):  # a table may be long
            value = min(value), max(value)
        item = node.item
        if value and set(map(type, value)) == {str}:
            are_many = len(set(value)) > _MOST_LABELS or self.holds_text(item)
            item, value = self.join(item, self.text_holding(value) if are_many else self.one_of(value)), ()
        for part in value:
            item = self._absorb(item, part, constants, met)
        self.widen(node, ITEM, item)
        if constants is None and isinstance(node.item, Int):
            reach = max((max(part, ~part) for part in value if type(part) is int), default=1 << 62)
            code = next((code for place, code in enumerate(_CODES) if reach < 1 << (8 << place) - 1), "q")
            node.facts.code = max(code, node.facts.code or "b", key=_CODES.index)

    def _stays_static(self, kind: Type, items: tuple[Any, ...]) -> bool:
        return _leaves(items) <= LONGEST_TUPLE and self._member(kind, self._tags.get(tuple, 1)) is None

    def _member(self, kind: Type, tag: int) -> Type | None:
        if isinstance(kind, Union):
            return kind.members.get(tag)
        return kind if kind is not NEVER and self.tag_of(kind) == tag else None

    def of_number(self, number: float) -> Type:
        if type(number) is not int:
            return BOOL if type(number) is bool else FLOAT
        return self._as_int(Const(number))

    def _as_int(self, kind: Type) -> Int:
        if not isinstance(kind, Const):
            assert isinstance(kind, Int)
            return kind
        narrowest = self.kind_of_int(kind.value)
        if not INT.holds(narrowest):
            self.most_bits = max(self.most_bits, kind.value.bit_length())
        return narrowest if self.has_bitboards else INT if INT.holds(narrowest) else WIDE

    def kind_of_int(self, number: int) -> Int:
        """The narrowest, except that only a game with bitboards tells large ints from small ones."""
        kind = next((kind for kind in INTS if number in kind.numbers), WIDE)
        return SMALL if kind is NATURAL and not self.has_bitboards else kind


def _is_int(kind: Type) -> bool:
    return isinstance(kind, Int) or (isinstance(kind, Const) and type(kind.value) is int)


def _join_ints(first: Int, second: Int) -> Int:
    return next(kind for kind in INTS if kind.holds(first) and kind.holds(second))


def _leaves(items: tuple[Any, ...]) -> int:
    if len(items) > LONGEST_TUPLE:
        return len(items)
    return sum(max(1, _leaves(item)) if type(item) is tuple else 1 for item in items)


def _content(value: Any) -> Any:
    items = value if type(value) is list else samples.items_of(value)
    if items is not None:
        return type(value), *map(_content, items)
    if hasattr(value, "__self__") and hasattr(value, "__name__"):  # each look at a method makes a new object
        return id(value.__self__), value.__name__, id(getattr(value, "__func__", None))
    if type(value) is MappingProxyType:  # likewise for an enum's `__members__`
        return type(value), *map(_content, value.items())
    if type(value) in (set, frozenset):
        return type(value), frozenset(map(_content, value))
    if hasattr(type(value), "tobytes") and hasattr(value, "dtype"):
        return type(value), value.shape, value.dtype.str, value.tobytes()
    return identity_of(value)
