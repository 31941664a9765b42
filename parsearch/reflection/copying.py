"""A deep copy of a board, several times as fast as `deepcopy`.

Each class gets its own copier when it is first met. Nothing is assumed about what an attribute holds, so it
may change type or shape at any time. The memo is `deepcopy`'s own, which takes over wherever a class has a
say in how it is copied. Unlike `deepcopy`, this keeps the objects that the game's code names as constants,
and gives a copy its own of each function that holds the board.
"""

from __future__ import annotations

import copy
import functools
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Mapping
from types import BuiltinFunctionType, CellType, FunctionType
from typing import Any

from parsearch.reflection import value_kinds
from parsearch.reflection.anatomy import CACHED_FUNCTION, cell_value
from parsearch.reflection.constants import constants_of, records_in_final
from parsearch.reflection.parts import WEAK_REFERENCES, is_tied_to, parts_of, target_of
from parsearch.reflection.value_kinds import ATOMS, are_atoms, are_lists, are_values, cells_of

_Memo = dict[int, Any]
_Copier = Callable[[Any, _Memo], Any]

_BOARD, _HAS_CONSTANTS = 0, 1  # in the memo, and no object's id
_CLASSES_REMEMBERED = 1024
_new = object.__new__
_NONE: Mapping[str, _Copier] = {}


def make_copier(
    game: type, shared: Collection[str] = (), of_numbers: Collection[str] = (), *, use_hooks: bool = True
) -> Callable[[Any], Any]:
    """A function that copies boards of exactly this class.

    The attributes in `shared` are not copied, and the cells of those in `of_numbers` are not looked at.
    Without `use_hooks`, the board's own `__deepcopy__` is ignored.
    """
    special: dict[str, _Copier] = dict.fromkeys(of_numbers, _numbers) | dict.fromkeys(shared, _itself)
    constants, fill = constants_of(game), _filler(game)

    def copy_record(board: Any) -> Any:
        twin: Any = _new(game)
        memo = {_BOARD: (board, shared), id(board): twin}
        if constants.has_containers:
            _add_constants(memo)
        fill(twin, board, memo, special)
        return twin

    def copy_by_hooks(board: Any) -> Any:
        memo: _Memo = {_BOARD: (board, shared)}
        memo.update(
            (id(value), value) for name, value in value_kinds.state_of(board).items() if name in shared
        )
        return _other(board, memo)

    has_hooks = use_hooks and value_kinds.has_copy_hooks(game)
    return copy_record if value_kinds.is_record(game) and not has_hooks else copy_by_hooks


default_copier = value_kinds.per_class(make_copier)


def deep_copy(value: Any, dropping: Collection[object] = ()) -> Any:
    """Of anything that is not a board. The parts in `dropping` become None."""
    if type(value) in ATOMS:
        return value
    return _copy(value, {_BOARD: (value, ()), _HAS_CONSTANTS: True, **dict.fromkeys(map(id, dropping))})


def never_copy(kind: type) -> None:
    _BUILT_IN[kind] = _itself


def _filler(kind: type) -> Callable[..., None]:
    return _fill if kind.__dictoffset__ and not value_kinds.slots_of(kind) else _fill_slots


def _copy(value: Any, memo: _Memo) -> Any:
    if id(value) in memo:
        return memo[id(value)]
    return (_copiers.get(type(value)) or _copier_for(value))(value, memo)


def _each(items: Any, memo: _Memo) -> list[Any]:
    return [item if type(item) in ATOMS else _copy(item, memo) for item in items]


def _add_constants(memo: _Memo) -> None:
    """Put off until an instance turns up, which on most boards is never."""
    board, shared = memo[_BOARD]
    memo.update(constants_of(type(board)).by_id())
    memo[_HAS_CONSTANTS] = True
    for name in shared:
        if type(value := getattr(board, name, None)) not in ATOMS:
            memo.update((id(part), part) for part in records_in_final(value) if part is not board)


def _fill(twin: Any, record: Any, memo: _Memo, special: Mapping[str, _Copier] = _NONE) -> None:
    state = twin.__dict__
    for name, value in record.__dict__.items():
        kind = type(value)
        if kind in ATOMS:
            state[name] = value
        elif name in special:
            state[name] = special[name](value, memo)
        elif kind is list and id(value) not in memo:
            state[name] = _list(value, memo)
        else:
            state[name] = _copy(value, memo)


def _fill_slots(twin: Any, record: Any, memo: _Memo, special: Mapping[str, _Copier] = _NONE) -> None:
    slots = value_kinds.slots_of(type(record))
    for name, value in value_kinds.state_of(record).items():
        value = value if type(value) in ATOMS else special.get(name, _copy)(value, memo)
        if name in slots:
            slots[name].__set__(twin, value)
        else:
            twin.__dict__[name] = value


def _record(fill: Callable[..., None], record: Any, memo: _Memo) -> Any:
    if _HAS_CONSTANTS not in memo:
        _add_constants(memo)
        if id(record) in memo:
            return record
    twin = memo[id(record)] = _new(type(record))
    fill(twin, record, memo)
    return twin


def _list(items: list[Any], memo: _Memo) -> list[Any]:
    twin: list[Any]
    if items and type(items[0]) is list:
        if are_lists(map(type, items)) and are_atoms(map(type, cells_of(items))):
            return _grid(items, memo)
    elif are_values(items):
        twin = memo[id(items)] = items.copy()
        return twin
    twin = memo[id(items)] = []
    twin += _each(items, memo)
    return twin


def _grid(rows: list[list[Any]], memo: _Memo) -> list[list[Any]]:
    twin: list[list[Any]] = []
    memo[id(rows)] = twin
    for row in rows:
        twin.append(memo.setdefault(id(row), row.copy()))
    return twin


def _numbers(cells: Any, memo: _Memo) -> Any:
    """The first cell tells how deep the lists go."""
    if type(cells) is list and cells and id(cells) not in memo:
        first = cells[0]
        if type(first) is int:
            return _cells(cells, memo)
        if type(first) is list and first and type(first[0]) is int:
            return _grid(cells, memo)
    return _copy(cells, memo)


def _unchangeable(items: Any, memo: _Memo) -> Any:
    """A tuple, a named tuple or a frozenset is its own copy if each item is."""
    if are_atoms(map(type, items)):
        return items
    copies = _each(items, memo)
    if id(items) in memo:  # an item holds it in turn
        return memo[id(items)]
    if all(twin is item for twin, item in zip(copies, items, strict=True)):
        return items
    kind = type(items)
    twin = memo[id(items)] = frozenset(copies) if kind is frozenset else tuple.__new__(kind, copies)
    return twin


def _named_tuple_with_dict(items: Any, memo: _Memo) -> Any:
    return _other(items, memo) if items.__dict__ else _unchangeable(items, memo)


def _set(items: set[Any], memo: _Memo) -> set[Any]:
    twin = memo[id(items)] = set[Any]()
    # One by one, as `deepcopy` adds them: `items.copy()` may iterate in another order.
    twin.update(iter(items) if are_values(items) else _each(items, memo))
    return twin


def _dict(items: dict[Any, Any], memo: _Memo) -> dict[Any, Any]:
    twin = memo[id(items)] = items.copy()
    if not are_values(items):
        twin.clear()
        for key, value in items.items():
            twin[_copy(key, memo)] = _copy(value, memo)
    elif not are_atoms(map(type, items.values())):
        for key, value in items.items():
            if type(value) not in ATOMS:
                twin[key] = _copy(value, memo)
    return twin


def _default_dict(items: defaultdict[Any, Any], memo: _Memo) -> Any:
    return (_dict if type(items.default_factory) in ATOMS else _other)(items, memo)


def _deque(items: deque[Any], memo: _Memo) -> deque[Any]:
    twin = memo[id(items)] = deque[Any]((), items.maxlen)
    twin.extend(items if are_values(items) else _each(items, memo))
    return twin


def _cells(cells: Any, memo: _Memo) -> Any:
    twin = memo[id(cells)] = cells.copy()
    return twin


def _array(array: Any, memo: _Memo) -> Any:
    if array.dtype.hasobject:
        return _other(array, memo)
    twin = memo[id(array)] = array.copy("K")
    return twin


def _function(function: FunctionType, memo: _Memo) -> FunctionType:
    if not is_tied_to(function, memo[_BOARD][0]):
        return function
    old_cells = function.__closure__ or ()
    unfilled = [cell for cell in old_cells if id(cell) not in memo]  # two functions may share one
    cells = tuple(memo.setdefault(id(cell), CellType()) for cell in old_cells)
    twin = memo[id(function)] = FunctionType(function.__code__, function.__globals__, closure=cells)
    for name in ("__defaults__", "__kwdefaults__", "__dict__"):
        setattr(twin, name, _copy(getattr(function, name), memo))
    for cell in unfilled:
        memo[id(cell)].cell_contents = _copy(cell_value(cell), memo)
    return twin


def _built_in_function(function: Any, memo: _Memo) -> Any:
    """Such as `self.cells.append`."""
    owner = function.__self__
    is_of_container = type(owner) in _BUILT_IN or value_kinds.is_array(type(owner))
    return getattr(_copy(owner, memo), function.__name__) if is_of_container else function


def _weak_reference(reference: Any, memo: _Memo) -> Any:
    """Such as a piece's to its board. It leads to the copy's part, which may be yet to come."""
    target = target_of(reference)
    if id(target) not in memo and id(target) not in map(id, parts_of(memo[_BOARD][0])):
        return reference
    return (weakref.ref if type(reference) is weakref.ref else weakref.proxy)(_copy(target, memo))


def _cached_function(cache: Any, memo: _Memo) -> Any:
    """Such as `functools.cache(self.distance)`."""
    function = _copy(cache.__wrapped__, memo)
    is_shared = function is cache.__wrapped__
    return cache if is_shared else functools.lru_cache(**cache.cache_parameters())(function)


def _itself(value: Any, memo: _Memo) -> Any:
    return value


def _other(value: Any, memo: _Memo) -> Any:
    if _HAS_CONSTANTS not in memo:
        _add_constants(memo)
    for part in parts_of(value, leave=lambda part: id(part) in memo or hasattr(type(part), "__deepcopy__")):
        if type(part) is FunctionType or type(part) in WEAK_REFERENCES:
            memo[id(part)] = _copy(part, memo)  # or `deepcopy` would let it lead to the original
    return copy.deepcopy(value, memo)


_BUILT_IN: dict[type, _Copier] = {
    list: _list,
    tuple: _unchangeable,
    frozenset: _unchangeable,
    set: _set,
    deque: _deque,
    dict: _dict,
    Counter: _dict,
    defaultdict: _default_dict,
    bytearray: _cells,
    FunctionType: _function,
    CACHED_FUNCTION: _cached_function,
    **dict.fromkeys(WEAK_REFERENCES, _weak_reference),
    BuiltinFunctionType: _built_in_function,
}
_copiers = dict(_BUILT_IN)


def _copier_for(value: Any) -> _Copier:
    kind: type = type(value)
    copier: _Copier = _other
    if kind in _BUILT_IN:
        copier = _BUILT_IN[kind]
    elif value_kinds.is_atom(value):
        copier = _itself
    elif value_kinds.is_array(kind):
        copier = _array
    elif value_kinds.is_cell_array(kind) and kind.__module__.startswith("parsearch."):
        copier = _cells
    elif value_kinds.is_named_tuple(kind):
        copier = _named_tuple_with_dict if kind.__dictoffset__ else _unchangeable
    elif value_kinds.is_record(kind) and not value_kinds.has_copy_hooks(kind):
        copier = functools.partial(_record, _filler(kind))
    if len(_copiers) >= _CLASSES_REMEMBERED:
        _copiers.clear()
    _copiers[kind] = copier
    return copier
