"""Arrays from nested lists and tuples, and lists from arrays."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays.casting import cast, fitted, in_python, kind_of, promoted
from parsearch.compiler.library.arrays.values import MOST_DIMENSIONS, Array, Float64, Number, Objects
from parsearch.compiler.library.arrays.views import TOO_MANY_DIMENSIONS, blank, item_of, numbers_in
from parsearch.compiler.library.primitives import give_up, length_of, peek, poke, refuse
from parsearch.compiler.library.registry import fresh

WRAPS = SPLITS_ARGUMENTS = True

_UNSAID_OBJECTS = "an array of None or of other objects must say so in compiled code; give it dtype=object"


def is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, range))


def operand_from(value: Any) -> Any:
    """A sequence as an array. Anything else stays as it is."""
    if not is_sequence(value):
        return value
    if len(value) == 0:  # or each `array + [1, 0]` would be compiled for floats too
        give_up("compiled code takes no empty list as an operand; make it an array first")
    return from_nested(value, kind_within(value))


def in_numpy(value: Any) -> Any:
    """An array, or one of NumPy's numbers."""
    if isinstance(value, (Array, Number)):
        return value
    return array_from(value) if is_sequence(value) else kind_of(value)(fitted(kind_of(value), value))


def array_from(value: Any) -> Any:
    if isinstance(value, Array):
        return value
    if not is_sequence(value):
        if value is not None and not isinstance(value, (Number, int, float, str)):
            refuse("NumPy can be compiled only for an array, a list or a tuple here; make a list first")
        give_up("compiled code has no array of no dimensions; put the single value in a list")
    if length_of(value) == 0:  # NumPy makes it of floats. With no type of cell, a read is dead code
        return Float64.ARRAYS[1]([], (0,), (1,), 0, True)
    return _filled(kind_to_hold(value), (len(value),), value[0], value)


def row_from(value: Any) -> Any:
    """A single value becomes a row of one."""
    if isinstance(value, (Number, int, float, str)):
        return from_nested((value,), kind_to_hold(value))
    return array_from(value)


def from_nested(items: Any, kind: Any) -> Any:
    return blank(kind, (0,)) if length_of(items) == 0 else _filled(kind, (len(items),), items[0], items)


def kind_within(value: Any) -> Any:
    if isinstance(value, Array):
        return value.KIND
    if not is_sequence(value):
        return kind_of(value)
    if len(value) == 0:
        give_up("compiled code cannot tell the dtype of empty rows; give np.array() a dtype")
    kind = kind_within(value[0])
    for item in value:
        kind = promoted(kind, kind_within(item))
    return kind


def kind_to_hold(items: Any) -> Any:
    """Most lists that might hold None never do, and what follows is not to be compiled for objects."""
    kind = kind_within(items)
    if kind is Objects:
        give_up(_UNSAID_OBJECTS)
    return kind


def is_ragged(value: Any) -> bool:
    """Whether its items differ in shape."""
    if not is_sequence(value):
        return False
    for item in value:
        if is_ragged(item) or not _are_alike(item, value[0]):
            return True
    return False


def _are_alike(first: Any, second: Any) -> bool:
    if not (is_many(first) and is_many(second)):
        return is_many(first) == is_many(second)
    return len(first) == len(second) and (len(first) == 0 or _are_alike(first[0], second[0]))


def is_many(value: Any) -> bool:
    return isinstance(value, Array) or is_sequence(value)


def _filled(kind: Any, shape: Any, first: Any, items: Any) -> Any:
    """`shape` is that down to the `first` item. It is passed on, since two lengths of it must never join."""
    if is_sequence(first):
        if len(shape) == MOST_DIMENSIONS:
            give_up(TOO_MANY_DIMENSIONS)
        if length_of(first) == 0:
            return _of_shape(kind, (*shape, 0), items)
        return _filled(kind, (*shape, len(first)), first[0], items)
    if first is None and kind is not Objects:
        give_up(_UNSAID_OBJECTS)
    return _of_shape(kind, shape + first.shape if isinstance(first, Array) else shape, items)


def _of_shape(kind: Any, shape: Any, items: Any) -> Any:
    made = blank(kind, shape)
    _fill(made, 0, shape, items)
    return made


def _fill(made: Any, place: int, shape: Any, value: Any) -> Any:
    """Returns the place after the last that was filled."""
    if isinstance(value, Array):
        if value.shape == shape:
            for number in numbers_in(value):
                poke(made.cells, place, cast(value.KIND, made.KIND, number))
                place += 1
            return place
    elif not is_sequence(value):
        if len(shape) == 0:
            poke(made.cells, place, fitted(made.KIND, value))
            return place + 1
    elif len(shape) > 0 and len(value) == shape[0]:
        for item in value:
            place = _fill(made, place, shape[1:], item)
        return place
    if made.KIND is Objects:
        give_up("compiled code makes no array of rows that differ in length; keep them in a list")
    raise ValueError("the items differ in shape")


@fresh
def as_lists(array: Any) -> list[Any]:
    items = []
    for index in range(array.shape[0]):
        if len(array.shape) > 1:
            items.append(as_lists(item_of(array, index)))
        else:
            cell = peek(array.cells, array.offset + index * array.steps[0])
            items.append(cell if array.KIND.IS_PLAIN else in_python(array.KIND, cell))
    return items
