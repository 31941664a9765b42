"""The types. A value of each is a row of LLVM values, its `words`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from parsearch.compiler.samples import Marker, is_kind_of_text


class Type:
    """Equal if their `parts` are. No hash looks into a `Node`, so that keys outlive the merging of two."""

    def __init__(self, *parts: Hashable) -> None:
        self._parts, self._hash = parts, hash(parts)

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return type(other) is type(self) and self._hash == other._hash and self._parts == other._parts

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._parts!r}"

    @property
    def words(self) -> tuple[str, ...]:
        return ("ptr",)

    @property
    def inner(self) -> Iterable[Type]:
        return ()


class Scalar(Type):
    def __init__(self, name: str, *words: str) -> None:
        super().__init__(name)
        self._words = words

    @property
    def words(self) -> tuple[str, ...]:
        return self._words


class Int(Scalar):
    def __init__(self, name: str, numbers: range, words: int = 1) -> None:
        super().__init__(name, *["i64"] * words)
        self.numbers = numbers

    def holds(self, other: Int) -> bool:
        return self.numbers.start <= other.numbers.start and other.numbers.stop <= self.numbers.stop


NEVER = Scalar("never")  # of the items of a list that is always empty, say
UNKNOWN = Scalar("unknown")  # of what was refused, so that the rest can still be looked at
BOOL, FLOAT = Scalar("bool", "i1"), Scalar("float", "double")
INT = Int("int", range(-(1 << 63), 1 << 63))
UINT = Int("unsigned", range(1 << 64))
NATURAL = Int("natural", range(1 << 63))  # a large constant or a mask of one, in a game with bitboards
SMALL = Int("small", range(1 << 31))  # joins a bitboard with no sign to check; it is stored as INT
WIDE = Int("wide", range(-(1 << 127), 1 << 127), words=3)
"""A low and a high word, and 0 unless it has outgrown them; then the status with which a use of it stops."""
INTS = SMALL, NATURAL, INT, UINT, WIDE  # none holds a later one
SIGNED, UNSIGNED = (SMALL, NATURAL, INT), (SMALL, NATURAL, UINT)
BOARD = Scalar("board", "ptr")
OWN_WORDS, SHARED_WORDS = Scalar("own words", "ptr"), Scalar("shared words", "ptr")
BOARD_WORDS = Scalar("a board's words", "ptr")
HALF_WORDS = Scalar("half words", "ptr")
ANY_WORDS = OWN_WORDS, SHARED_WORDS, BOARD_WORDS, HALF_WORDS


def identity_of(value: Any) -> Hashable:
    """Tells a constant from all that could behave differently: 1 from True, and 0.0 from -0.0."""
    kind: Any = type(value)
    if is_kind_of_text(kind) and not getattr(value, "__dict__", None):
        return kind, str.__str__(value)
    return (kind, value) if kind in (bool, int, str, bytes) else repr(value) if kind is float else id(value)


class Const(Type):
    """A value that the compiler knows."""

    words = ()

    def __init__(self, value: Any) -> None:
        super().__init__(identity_of(value))
        self.value = value

    def __repr__(self) -> str:
        return f"Const({self.value!r:.40})"


NONE, UNBOUND, NULL = Const(None), Const(Marker.UNBOUND), Const(Marker.NULL)


class Labels(Type):
    """One of two or more labels, by its number."""

    words = ("i64",)

    def __init__(self, numbers: frozenset[int]) -> None:
        super().__init__(numbers)
        self.numbers = numbers


class Tuple(Type):
    """Items side by side. `form` is `tuple`, another class whose instances are values, or a `Form`."""

    def __init__(self, items: Iterable[Type], form: Any = tuple) -> None:
        self.items, self.form = tuple(items), form
        super().__init__(self.items, form)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for item in self.items for word in item.words)

    @property
    def inner(self) -> Iterable[Type]:
        return self.items


class Form(NamedTuple):
    """What a `Tuple` stands for that is not an instance of a class: a closure, a method or an iterator."""

    role: str
    detail: Any = None


class Union(Type):
    """A tag, and room for the largest member. The tag is a label's number, or below 0 for another member."""

    def __init__(self, members: dict[int, Type]) -> None:
        self.members = dict(sorted(members.items()))
        super().__init__(*self.members.items())

    @property
    def words(self) -> tuple[str, ...]:
        others = (member for tag, member in self.members.items() if tag != LABELS_TAG)
        return ("i64",) * (1 + max(len(each.words) for each in others))

    @property
    def inner(self) -> Iterable[Type]:
        return self.members.values()


LABELS_TAG = 0  # the key in `Union.members` of all its labels


class Generator(Type):
    """A generator that is under way: where it is, and its variables. `state` compiles it, to tell which."""

    def __init__(self, call: Any, state: Callable[[Generator], tuple[str, ...]]) -> None:
        super().__init__(call)
        self.call, self._state = call, state

    @property
    def words(self) -> tuple[str, ...]:
        return self._state(self)

    @property
    def inner(self) -> Iterable[Type]:
        return tuple(self.call.arguments)


class Box(Type):
    """The address of an iterator that may have several users."""

    def __init__(self, content: Type) -> None:
        super().__init__(content)
        self.content = content

    @property
    def inner(self) -> Iterable[Type]:
        return (self.content,)


class Struct(Type):
    """The address of one of the engine's objects; see structs.py."""

    def __init__(self, placed: Any) -> None:
        super().__init__(placed)
        self.placed = placed


class Facts:
    """What is known of all the lists, or all the objects, that may ever meet in one variable."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.fields: dict[str, Type] = {}  # a list has one, ITEM
        self.flags: set[str] = set()
        self.length: int | None = None  # if it is fixed; then there is no header, and rows lie in place
        self.lengths: set[int | None] = set()  # that such lists can have; None stands for any
        self.code: str | None = None  # the `struct` code of a fixed list's ints


class Cell:
    """The class of a variable that inner functions share with the outer one."""


ITEM = "[]"
MUTATED, COMPARED = "changed", "told apart by identity"
CONSTANT, IN_BOARD, ANNOTATED = "may be a constant", "may be part of a board", "has an annotated item"
CACHED = "may be a part of what a cached function returned"
SHOWS_ORDER = "is a set whose order can show"
ONLY_INTS = "has an annotation that names the size of its ints"


class Node(Type):
    """The address of a list, a tuple of any length, a text or an object. Nodes that meet are merged."""

    def __init__(self, kind: type) -> None:
        self._hash = hash(kind)
        self._facts = Facts(kind)
        self._merged_into: Node | None = None

    @property
    def root(self) -> Node:
        node = self
        while node._merged_into is not None:
            node = node._merged_into
        return node

    @property
    def facts(self) -> Facts:
        return self.root._facts

    @property
    def is_list(self) -> bool:
        return self._facts.kind in (list, tuple, str)

    @property
    def item(self) -> Type:
        return self.facts.fields.get(ITEM, NEVER)

    @property
    def inner(self) -> Iterable[Type]:
        return tuple(self.facts.fields.values())

    def merge_into(self, other: Node) -> None:
        self.root._merged_into = other.root

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.root is other.root

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Node({self._facts.kind.__name__} {id(self.root) % 99991})"


def is_text(kind: Type) -> bool:
    """Whether it is a `str` that is no label. Its items are the labels of its letters."""
    return isinstance(kind, Node) and kind.facts.kind is str


def reachable(types: Iterable[Type]) -> Iterator[Type]:
    """These types, and all within them."""
    waiting, seen = list(types), set()
    while waiting:
        kind = waiting.pop()
        if isinstance(kind, Node):
            if id(kind.root) in seen:
                continue
            seen.add(id(kind.root))
        yield kind
        waiting += kind.inner


def nodes_in(*types: Type) -> list[Node]:
    return [kind for kind in reachable(types) if isinstance(kind, Node)]


def is_tracked(kind: Type) -> bool:
    """Whether it can matter which of two equal values of this type is which. Only then is one copied."""
    return any(
        inner is BOARD or (isinstance(inner, Node) and inner.facts.flags & {MUTATED, COMPARED})
        for inner in reachable([kind])
    )


def nesting(kind: Type) -> int:
    return 0 if isinstance(kind, Node | Box) else 1 + max(map(nesting, kind.inner), default=0)
