"""A board's content as one hashable value, from which `@compiled` derives equality and the hash.

Containers are compared as Python compares them. An instance is compared by its class and attributes, since a
clone holds copies. It gets a number when it is first met and is read later, so a cycle ends, and two boards
are equal only if the same places hold the same piece.
"""

from __future__ import annotations

import functools
import inspect
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Mapping
from types import MemberDescriptorType
from typing import Any

from parsearch.board.hashable_array import HashableArray
from parsearch.reflection import value_kinds
from parsearch.reflection.constants import named_objects, records_in_final
from parsearch.reflection.value_kinds import ATOMS, are_atoms, are_values, is_flat

# A form is an atom, a tuple of atoms, or a tag with a tuple or frozenset. Ints hash alike in every run.
_LIST, _TUPLE, _SET, _DICT, _DEQUE, _ARRAY, _CELLS, _NUMBERED, _CONSTANT, _LATER, _OPAQUE = range(11)
_DEEPEST = 12  # once a reader gets this deep it numbers containers too, in case one holds itself
_SKETCH_LEVELS = 4
_NO_DEFAULT = object()


def form_of(board: object, left_out: frozenset[str], final: Collection[str] = ()) -> Hashable:
    """Without the attributes `left_out`. The instances in the `final` ones are known by their places."""
    reader = _Reader(board, final)
    return reader.finish(reader.attributes(board, 0, left_out))


def form_of_value(board: object, value: object) -> Hashable:
    reader = _Reader(board, ())
    return reader.finish(reader.read(value, 0))


def compare_flat(
    first: object, second: object, left_out: frozenset[str], final: Collection[str]
) -> bool | None:
    """Whether two boards are equal, if that can be told without their forms."""
    ours, theirs = value_kinds.state_of(first), value_kinds.state_of(second)
    if ours.keys() != theirs.keys():
        return None
    for name, value in ours.items():
        twin = theirs[name]
        if name in left_out:
            if name in final and value is not twin:
                return None
        elif type(value) is not type(twin):
            return None
        elif type(value) in ATOMS:
            if value is not twin and value != twin:
                return False
        elif not (isinstance(value, HashableArray) or (is_flat(value) and is_flat(twin))):
            return None
        elif value != twin:
            return False
    return True


def are_same(first: Hashable, second: Hashable) -> bool:
    # The hashes first, or a NumPy number would be compared with each item of a tuple.
    return hash(first) == hash(second) and bool(first == second)


@functools.lru_cache(maxsize=1024)
def _plan(kind: type, names: tuple[str, ...], left_out: frozenset[str]) -> list[tuple[str, int, bool]]:
    """Each attribute in a fixed order, with its name as an int, and whether the class has a default."""
    plan = []
    for name in sorted(set(names) - left_out):
        default = inspect.getattr_static(kind, name, _NO_DEFAULT)
        has_default = default is not _NO_DEFAULT and not isinstance(default, MemberDescriptorType)
        plan.append((name, int.from_bytes(name.encode(errors="replace")), has_default))
    return plan


class _Reader:
    __slots__ = ("_board", "_constants", "_final", "_is_tangled", "_numbers", "_unordered", "_unread")

    def __init__(self, board: object, final: Collection[str]) -> None:
        self._board, self._final = board, final
        self._constants: Mapping[int, object] | None = None
        self._numbers = {id(board): 0}
        self._is_tangled = False
        self._unread: list[Any] = []
        self._unordered: list[tuple[Any, int]] = []

    def finish(self, top: Hashable) -> Hashable:
        """Sets and dicts come last, so that their order decides as few numbers as possible."""
        if not self._unread and not self._unordered:
            return top
        forms, objects, collections = [top], 0, 0
        while True:
            if objects < len(self._unread):
                forms.append(self._content(self._unread[objects], 0))
                objects += 1
            elif collections < len(self._unordered):
                forms.append(self._members(*self._unordered[collections]))
                collections += 1
            else:
                return _LATER, tuple(forms)

    def attributes(self, record: object, depth: int, left_out: frozenset[str] = frozenset()) -> Hashable:
        """One that only repeats its class's default is as good as absent."""
        kind: type = type(record)
        state, forms = value_kinds.state_of(record), list[Hashable]()
        for name, code, has_default in _plan(kind, tuple(state), left_out):
            value = state[name]
            if not has_default or not self._is_default(value, getattr(kind, name, _NO_DEFAULT)):
                forms += code, value if type(value) in ATOMS else self.read(value, depth)
        return tuple(forms)

    def _is_default(self, value: Any, default: Any) -> bool:
        if value is default:
            return True
        if value_kinds.is_atom(value):
            return value_kinds.is_atom(default) and bool(value == default)
        if type(value) is not type(default):
            return False
        return are_same(form_of_value(self._board, value), form_of_value(self._board, default))

    def read(self, value: Any, depth: int) -> Hashable:
        kind = type(value)
        if kind is list:
            if are_atoms(map(type, value)):
                return _LIST, tuple(value)
            if is_flat(value):
                return _LIST, tuple([(_LIST, tuple(row)) for row in value])
        elif value_kinds.is_atom(value) or (kind is tuple and are_values((value,))):
            return value  # type: ignore[no-any-return]
        self._is_tangled |= depth >= _DEEPEST
        if not self._is_tangled and (kind is list or _is_plain_data(value)):
            return self._content(value, depth + 1)
        if id(value) in self._named():
            return _CONSTANT, (id(value),)
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._numbers)
            self._unread.append(value)
        return _NUMBERED, (self._numbers[id(value)],)

    def _named(self) -> Mapping[int, object]:
        if self._constants is None:
            self._constants = named_objects(type(self._board))
            for name in self._final:
                for record in records_in_final(getattr(self._board, name, None)):
                    self._numbers.setdefault(id(record), len(self._numbers))
        return self._constants

    def _each(self, items: Iterable[Any], depth: int) -> tuple[Hashable, ...]:
        return tuple([item if type(item) in ATOMS else self.read(item, depth) for item in items])

    def _content(self, value: Any, depth: int) -> Hashable:
        kind: Any = type(value)
        if kind is list or kind is tuple:
            return _LIST if kind is list else _TUPLE, self._each(value, depth)
        if kind is set or kind is frozenset:
            return _SET, frozenset(value) if are_values(value) else self._put_off(value, depth)
        if kind is dict or kind is Counter or kind is defaultdict:
            if kind is Counter:
                value = {key: count for key, count in value.items() if count != 0}
            is_simple = are_values(value) and are_values(value.values())
            return _DICT, frozenset(value.items()) if is_simple else self._put_off(list(value.items()), depth)
        if kind is deque:
            return _DEQUE, (value.maxlen or 0, self._each(value, depth))
        if kind is bytearray:
            return _LIST, tuple(value)
        if isinstance(value, HashableArray):
            return _CELLS, (value, ())
        if value_kinds.is_array(kind):
            cells = value.ravel().tolist()
            is_exact = value.dtype.kind in "biu"
            # NaN is the one cell that differs from its own copy.
            cells = cells if is_exact else self._each([_NAN if _is_nan(c) else c for c in cells], depth)
            return _ARRAY, (value.shape, tuple(cells))
        if value_kinds.is_record(kind):
            return kind, (self.attributes(value, depth), ())
        if value_kinds.is_named_tuple(kind):
            return kind, (self._each(value, depth), self.attributes(value, depth))
        recipe = _recipe(value)
        return (_OPAQUE, (_Opaque(value), ())) if recipe is None else (kind, (self._each(recipe, depth), ()))

    def _put_off(self, members: Any, depth: int) -> Hashable:
        self._unordered.append((members, depth))
        return _LATER, (len(self._unordered),)

    def _members(self, members: Any, depth: int) -> Hashable:
        """Counted, since a set may hold two pieces that look alike."""
        self._named()
        in_order = sorted(members, key=lambda member: self._sketch(member, _SKETCH_LEVELS))
        return _SET, frozenset(Counter(self._each(in_order, depth)).items())

    def _sketch(self, value: Any, levels: int) -> int:
        """A hash that a copy shares, and that numbers nothing."""
        if value_kinds.is_atom(value):
            return hash((value, type(value) is int and value < 0 and -value))  # Python hashes -1 like -2
        if id(value) in self._numbers or id(value) in self._named():
            return self._numbers.get(id(value), id(value))
        if isinstance(value, HashableArray):
            return hash(value)
        if levels and isinstance(value, tuple | list | deque):
            return hash(tuple([self._sketch(item, levels - 1) for item in value]))
        if levels and isinstance(value, set | frozenset | dict):
            members = value.items() if isinstance(value, dict) else value
            return sum(self._sketch(member, levels - 1) for member in members)
        if levels and value_kinds.is_record(type(value)):
            state = value_kinds.state_of(value).items()
            return id(type(value)) + sum(hash((name, self._sketch(part, levels - 1))) for name, part in state)
        return 0


_NAN = float("nan")
_CONTAINERS = frozenset({tuple, set, frozenset, dict, Counter, defaultdict, deque, bytearray})


def _is_nan(cell: object) -> bool:
    return type(cell) is float and cell != cell


def _is_plain_data(value: Any) -> bool:
    """Whether it makes no difference which of two equal ones a place holds."""
    kind: Any = type(value)
    if kind in _CONTAINERS or isinstance(value, HashableArray) or value_kinds.is_array(kind):
        return True
    if kind.__eq__ is object.__eq__ or kind.__hash__ is None:
        return False
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return is_frozen or not value_kinds.is_record(kind) or are_values(value_kinds.state_of(value).values())


def _recipe(value: Any) -> list[Any] | None:
    """The parts from which `deepcopy` would rebuild `value`."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # a lock, say
        return None
    if isinstance(recipe, str):
        return None
    return [*recipe[1:3], *(list(items or ()) for items in recipe[3:5])]


class _Opaque:
    """Something that cannot be read, and so has only its own `==` to go by."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Opaque) and (
            self.value is other.value or (self.value == other.value) is True
        )

    def __hash__(self) -> int:
        return 0
