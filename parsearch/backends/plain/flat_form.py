"""A position as bytes, in about the time that a copy of it takes. `Form` takes many times as long.

The attributes become a value that `marshal` can write. Lists, grids and sets of plain values stay as they
are. All `bytes` in it are marks, for what `marshal` could not tell.
"""

from __future__ import annotations

import enum
import hashlib
import marshal
import operator
import pickle
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Mapping
from types import FunctionType
from typing import Any

from parsearch.board.compiled import final_fields, names_not_compared
from parsearch.board.protocol import Board
from parsearch.reflection.anatomy import held_by
from parsearch.reflection.constants import constants_of, records_in_final
from parsearch.reflection.form import Form, Namer
from parsearch.reflection.value_kinds import (
    are_lists,
    cells_of,
    is_array,
    is_atom,
    is_cell_array,
    is_frozen,
    is_named_tuple,
    is_record,
    slots_of,
    state_of,
)

_LITERALS = frozenset({int, bool, float, str, type(None)})
_MARSHAL_VERSION = 2  # later ones write equal values differently, depending on which objects they share
_PICKLE_VERSION, _NAMES_A_CLASS = 5, pickle.STACK_GLOBAL[0]  # a number may hold that byte too
_DEEPEST_GRID = 4
_are_literals = _LITERALS.issuperset
_are_tuples = frozenset({tuple}).issuperset

_Reader = Callable[[Any], Any]


class _Unusual(Exception):
    pass


class FlatForm:
    """For one worker's search. It tells apart the boards that `Form` does."""

    def __init__(self, game: type[Board], name_of: Namer) -> None:
        self._game, self._name_of = game, name_of
        self._state_of: _Reader = state_of if slots_of(game) else vars
        self._pickles = False
        self._places: dict[int, int] = {}  # by `id`, of the board's lists, instances and the like
        self._constants: Mapping[int, object] | None = None
        self._finals: dict[int, int] = {}
        self._marks: dict[int, bytes] = {}
        self._marked: list[object] = []  # so that their ids hold
        self._layouts: dict[tuple[Any, ...], tuple[bytes, _Reader]] = {}
        self._readers: dict[type, _Reader] = {
            list: self._list,
            tuple: self._tuple,
            dict: lambda items: self._again(items) or self._pairs(items),
            set: lambda items: self._again(items) or self._members(items),
            frozenset: self._members,
            bytes: lambda data: (b"bytes", data),
            range: lambda steps: (b"range", steps.start, steps.stop, steps.step),
            bytearray: lambda data: self._again(data) or (b"bytearray", bytes(data)),
            deque: lambda items: self._again(items) or (b"deque", items.maxlen, self._each(list(items))),
            Counter: lambda items: self._again(items) or (b"Counter", self._pairs(dict(items))),
            OrderedDict: lambda items: self._again(items) or (b"OrderedDict", self._pairs(dict(items))),
            defaultdict: self._default_dict,
            FunctionType: self._function,
        }

    def begin(self, root: Board) -> None:
        """A board of numbers and letters is pickled, which is quicker still, and shows shared lists too.

        Should a move bring in a tuple or a longer text, two ways to a position may then give two forms.
        """
        state = self._state_of(root)
        self._pickles = all(_is_simple(state[name]) for name in state.keys() - names_not_compared(self._game))

    def of(self, board: Board) -> bytes | None:
        """None for a board that holds something unusual, and so for all that have its form."""
        state = self._state_of(board)
        mark, values_in = self._layouts.get(layout := (None, *state)) or self._add_layout(layout)
        values = values_in(state)
        if self._pickles:
            try:
                if _NAMES_A_CLASS not in (data := pickle.dumps(values, _PICKLE_VERSION)):
                    return data + mark
            except Exception:  # an instance has turned up, and its class has a say
                self._pickles = False
        self._board, self._places, self._constants = board, {id(board): 0}, None
        try:
            return marshal.dumps((mark, self._one_by_one(values)), _MARSHAL_VERSION)
        except (_Unusual, RecursionError, ValueError):  # the last two for a long chain of objects
            return None

    def _one_by_one(self, items: Collection[Any]) -> list[Any]:
        marks, readers = self._marks, self._readers
        return [
            item
            if (kind := type(item)) in _LITERALS
            else marks.get(id(item)) or (readers.get(kind) or self._add_reader(item))(item)
            for item in items
        ]

    def _each(self, items: Any) -> Any:
        return items if _are_values(items) else self._one_by_one(items)

    def _again(self, part: object) -> tuple[bytes, int] | None:
        """One list in two places is not two equal lists, since a move changes it in both."""
        places = self._places
        if id(part) in places:
            return b"again", places[id(part)]
        places[id(part)] = len(places)
        return None

    # Containers

    def _list(self, items: list[Any]) -> Any:
        if again := self._again(items):
            return again
        if not (items and type(items[0]) is list):
            return self._each(items)
        places = self._places
        if are_lists(map(type, items)) and _are_literals(map(type, cells_of(items))):
            rows = {id(row): place for place, row in enumerate(items, len(places))}
            if len(rows) == len(items) and places.keys().isdisjoint(rows):
                places |= rows
                return items
        return self._one_by_one(items)

    def _tuple(self, items: tuple[Any, ...]) -> Any:
        return tuple(self._each(items))

    def _named_tuple(self, items: tuple[Any, ...]) -> Any:
        return b"named", self._mark(type(items)), self._tuple(tuple.__getitem__(items, slice(None)))

    def _pairs(self, items: dict[Any, Any]) -> Any:
        if _are_values(items) and _are_values(items.values()):
            return items
        return b"dict", self._each(list(items)), self._each(list(items.values()))

    def _default_dict(self, items: defaultdict[Any, Any]) -> Any:
        factory = self._one_by_one([items.default_factory])
        return self._again(items) or (b"defaultdict", factory, self._pairs(dict(items)))

    def _members(self, items: Collection[Any]) -> Any:
        if _are_values(items):
            return items  # `marshal` sorts them
        count, members = len(self._places), self._one_by_one(items)
        if len(self._places) != count:  # their order would decide their places
            raise _Unusual
        return b"set", sorted([marshal.dumps(member, _MARSHAL_VERSION) for member in members])

    def _array(self, array: Any) -> Any:
        if array.dtype.kind not in "biufSU":
            raise _Unusual
        return self._again(array) or (b"array", array.dtype.str, array.shape, array.tobytes())

    def _cells(self, cells: Any) -> Any:
        return self._again(cells) or (b"cells", self._tuple(cells.__getstate__()))

    # Instances and code

    def _value(self, record: Any) -> Any:
        state = state_of(record)
        mark, values_in = self._layouts.get(layout := (type(record), *state)) or self._add_layout(layout)
        values = values_in(state)
        return mark, list(values) if _are_literals(map(type, values)) else self._one_by_one(values)

    def _instance(self, record: Any) -> Any:
        if self._constants is None:
            self._constants = constants_of(self._game).by_id()
            finals = (getattr(self._board, name, None) for name in final_fields(self._game))
            self._finals = {id(x): place for place, x in enumerate(cells_of(map(records_in_final, finals)))}
        if id(record) in self._finals and record is not self._board:
            return b"final", self._finals[id(record)]
        if id(record) in self._constants:
            return self._again(record) or (b"constant", self._name_of(record), self._value(record))
        return self._again(record) or self._value(record)

    def _function(self, function: FunctionType) -> bytes:
        if held_by(function):
            raise _Unusual
        return self._mark(function)

    def _mark(self, value: object) -> bytes:
        """Of what every copy of a board has the very same."""
        if id(value) not in self._marks:
            self._marks[id(value)] = _digest(Form(None, self._name_of).of(value))
            self._marked.append(value)
        return self._marks[id(value)]

    def _add_layout(self, layout: tuple[Any, ...]) -> tuple[bytes, _Reader]:
        """A class, or None for the board's, with the names of an instance's attributes."""
        kind, *present = layout
        names = sorted(set(present) - (names_not_compared(self._game) if kind is None else set()))
        getter = operator.itemgetter(*names) if len(names) > 1 else lambda state: [state[x] for x in names]
        self._layouts[layout] = _digest(f"attributes {kind and self._mark(kind)!r} {names}"), getter
        return self._layouts[layout]

    def _add_reader(self, value: Any) -> _Reader:
        kind = type(value)
        reader: _Reader
        if isinstance(value, enum.Enum | type):
            reader = self._mark
        elif is_array(kind):
            reader = self._array
        elif is_atom(value) and hasattr(value, "dtype"):
            reader = _numpy_scalar
        elif is_cell_array(kind):
            reader = self._cells
        elif is_named_tuple(kind) and not kind.__dictoffset__:
            reader = self._named_tuple
        elif is_record(kind):
            reader = self._value if is_frozen(kind) and kind.__dataclass_params__.eq else self._instance
        else:
            raise _Unusual
        self._readers[kind] = reader
        return reader


def _are_values(items: Collection[Any]) -> bool:
    return _are_literals(map(type, items)) or (
        _are_tuples(map(type, items)) and _are_literals(map(type, cells_of(items)))
    )


def _is_simple(value: Any, levels: int = _DEEPEST_GRID) -> bool:
    """Python keeps one object for each letter, so pickle writes equal values of these kinds alike."""
    if type(value) is list:
        return bool(levels and value) and all(_is_simple(item, levels - 1) for item in value)
    return len(value) <= 1 and value.isascii() if type(value) is str else type(value) in _LITERALS


def _numpy_scalar(number: Any) -> Any:
    return b"scalar", number.dtype.str, number.tobytes()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
