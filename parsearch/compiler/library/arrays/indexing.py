"""`array[index]`, to read or to set."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import check_single, fitted
from parsearch.compiler.library.arrays.layouts import size_of
from parsearch.compiler.library.arrays.mapping import as_kind, mapped, number_at
from parsearch.compiler.library.arrays.nesting import from_nested, is_many, is_sequence, kind_within
from parsearch.compiler.library.arrays.values import Array, Bool, Int64, Integer, Objects
from parsearch.compiler.library.arrays.views import (
    blank,
    can_broadcast,
    is_turned,
    item_at,
    item_of,
    numbers_in,
    places_in,
    row_count,
    row_start,
    shape_of,
    stretched,
    transposed,
    view,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import give_up, is_static_tuple, peek, poke
from parsearch.compiler.library.slicing import span

WRAPS = SPLITS_ARGUMENTS = True

_TOO_FANCY = (
    "this mix of slices and arrays in an index cannot be compiled; index in two steps, or write a loop"
)
_BOOL_AS_INDEX = "NumPy takes a bool in an index for a mask, which compiled code does not; use int() of it"


def get_item(array: Any, index: Any) -> Any:
    if type(index) is int or isinstance(index, Integer):  # the commonest indices are the quickest to compile
        return item_of(array, place_on(index, array.shape[0]))
    if isinstance(index, tuple) and _names_a_cell(index, array.shape):
        return item_at(array, _place_of(array, index))
    parts = _parts_of(index, array.shape)
    if _is_fancy(parts):
        return _gathered(array, _places(array, parts, _scaled))
    shape, steps, offset = _select(parts, array.shape, array.steps, array.offset)
    if len(shape) == 0 and not _has_ellipsis(parts):
        return item_at(array, offset)
    return view(array, shape, steps, offset)


def set_item(array: Any, index: Any, value: Any) -> None:
    check_writable(array)
    if _names_a_cell(index, array.shape):
        _set_cell(array, _place_of(array, index if isinstance(index, tuple) else (index,)), value)
        return
    parts = _parts_of(index, array.shape)
    if _is_fancy(parts):
        _scatter(array, parts, value)
        return
    shape, steps, offset = _select(parts, array.shape, array.steps, array.offset)
    if len(shape) > 0:
        assign(view(array, shape, steps, offset), value)
    else:
        _set_cell(array, offset, value)


def _names_a_cell(index: Any, shape: Any) -> bool:
    """Whether it is an int for a row, or two for a matrix."""
    if not is_static_tuple(index):
        return len(shape) == 1 and (type(index) is int or isinstance(index, Integer))
    if len(index) != 2 or len(shape) != 2:
        return False
    return _names_a_cell(index[0], (0,)) and _names_a_cell(index[1], (0,))


def _place_of(array: Any, index: Any) -> Any:
    place = array.offset + place_on(index[0], array.shape[0]) * array.steps[0]
    return place if len(index) == 1 else place + place_on(index[1], array.shape[1]) * array.steps[1]


def _set_cell(array: Any, place: int, value: Any) -> None:
    if array.KIND is Objects and not isinstance(value, Array):
        poke(array.cells, place, value)
    elif is_many(value):
        give_up("compiled code sets a cell only to a single value; take one out of the sequence")
    else:
        poke(array.cells, place, fitted(array.KIND, value))


def check_writable(array: Any) -> None:
    if not array.is_writable:
        raise ValueError("the array is read-only")


def _source(value: Any, kind: Any) -> Any:
    """A number, or an array that shares no cells with the target."""
    if isinstance(value, Array):
        return as_kind(value, kind)
    return from_nested(value, kind) if is_sequence(value) else kind(fitted(kind, value))


def assign(target: Any, value: Any) -> None:
    check_writable(target)
    source = _source(value, target.KIND)
    if is_sequence(value) and len(source.shape) > len(target.shape):
        raise ValueError("the sequence has too many dimensions")
    source = stretched(source, target.shape)
    for row in range(row_count(target.shape)):
        start = row_start(target, row)
        for column in range(target.shape[-1]):
            poke(target.cells, start + column * target.steps[-1], number_at(source, source.KIND, row, column))


def _parts_of(index: Any, shape: Any) -> Any:
    if not isinstance(index, tuple):
        return (index,)
    if is_static_tuple(index):
        return index
    if len(index) != len(shape):
        give_up("compiled code takes a tuple of no fixed length only as an index for every axis; unpack it")
    return _first(index, 0, shape)


def _first(items: Any, start: int, shape: Any) -> Any:
    return () if len(shape) == 0 else (items[start], *_first(items, start + 1, shape[1:]))


def _is_fancy(parts: Any) -> bool:
    return len(parts) > 0 and (is_many(parts[0]) or _is_fancy(parts[1:]))


def _has_ellipsis(parts: Any) -> bool:
    return len(parts) > 0 and (parts[0] is ... or _has_ellipsis(parts[1:]))


def _axes_taken(parts: Any) -> Any:
    return () if len(parts) == 0 else (() if parts[0] is None else (0,)) + _axes_taken(parts[1:])


def _select(parts: Any, shape: Any, steps: Any, offset: int) -> Any:
    """The shape, steps and offset after ints and slices."""
    if len(parts) == 0:
        return shape, steps, offset
    return _select_by(parts[0], parts[1:], shape, steps, offset)


def _select_by(part: Any, later: Any, shape: Any, steps: Any, offset: int) -> Any:
    if part is None:
        return _before(1, 0, _select(later, shape, steps, offset))
    if part is ...:
        if _has_ellipsis(later):
            raise IndexError("an index can have only one ellipsis")
        if len(_axes_taken(later)) >= len(shape):
            return _select(later, shape, steps, offset)
        return _before(shape[0], steps[0], _select_by(part, later, shape[1:], steps[1:], offset))
    if isinstance(part, (bool, Bool)):
        give_up(_BOOL_AS_INDEX)
    if len(shape) == 0:
        raise IndexError("there are more indices than axes")
    if isinstance(part, slice):
        first, step, count = span(part, shape[0])
        return _before(
            count, step * steps[0], _select(later, shape[1:], steps[1:], offset + first * steps[0])
        )
    if not isinstance(part, (int, Integer)):
        _check_index(part)
    return _select(later, shape[1:], steps[1:], offset + place_on(part, shape[0]) * steps[0])


def _check_index(part: Any) -> None:
    if isinstance(part, (bool, Bool)):
        give_up(_BOOL_AS_INDEX)
    if not hasattr(part, "__index__"):
        check_single(part)
        raise IndexError("an index must be of ints")


def _before(length: int, step: int, rest: Any) -> Any:
    return (length, *rest[0]), (step, *rest[1]), rest[2]


# An index with arrays in it becomes an array of the places of the cells that it picks.


def _as_index(part: Any) -> Any:
    if not is_sequence(part):
        return part
    if len(part) == 0:
        return blank(Int64, (0,))
    return from_nested(part, kind_within(part))


def _places(array: Any, parts: Any, scale: Any) -> Any:
    """`scale` turns each of an array's indices into its share of a place."""
    if isinstance(parts[0], slice) and len(parts) == 2 and len(array.shape) == 2:
        turned = _places_from(Int64(array.offset), parts[::-1], array.shape[::-1], array.steps[::-1], scale)
        if len(turned.shape) != 2:
            give_up(_TOO_FANCY)
        return transposed(turned)
    return _places_from(Int64(array.offset), parts, array.shape, array.steps, scale)


def _places_from(starts: Any, parts: Any, shape: Any, steps: Any, scale: Any) -> Any:
    if len(parts) > 0 and not isinstance(parts[0], slice) and parts[0] is not None and parts[0] is not ...:
        return _places_by(starts, _as_index(parts[0]), parts[1:], shape, steps, scale)
    if _is_fancy(parts):
        give_up(_TOO_FANCY)
    inner, inner_steps, offset = _select(parts, shape, steps, 0)
    if len(inner) == 0:
        return mapped(ufuncs.add, Int64, Int64, starts, Int64(offset)) if len(parts) > 0 else starts
    if is_turned(view(starts, inner, inner_steps, 0)):
        give_up("compiled code picks no planes out of a turned array; copy() it first")
    made, count = blank(Int64, starts.shape + inner), 0
    for start in numbers_in(starts):
        for place in places_in(view(starts, inner, inner_steps, start + offset)):
            poke(made.cells, count, place)
            count += 1
    return made


def _places_by(starts: Any, part: Any, later: Any, shape: Any, steps: Any, scale: Any) -> Any:
    if isinstance(part, Array) and part.KIND is Bool:
        own = _masked(part, shape, steps)
        shape, steps = shape[len(part.shape) :], steps[len(part.shape) :]
    else:
        if not isinstance(part, Array):
            _check_index(part)
        elif part.KIND.IS_FLOAT or part.KIND.IS_PLAIN:
            raise IndexError("an index must be of ints")
        if len(shape) == 0:
            raise IndexError("there are more indices than axes")
        if isinstance(part, Array):
            own = mapped(scale, Int64, Int64, part, Int64(shape[0]), Int64(steps[0]))
        else:
            own = Int64(place_on(part, shape[0]) * steps[0])
        shape, steps = shape[1:], steps[1:]
    if not can_broadcast(shape_of(starts), shape_of(own)):
        raise IndexError("the indices cannot be broadcast together")
    return _places_from(mapped(ufuncs.add, Int64, Int64, starts, own), later, shape, steps, scale)


def _scaled(kind: Any, index: int, length: int, step: int) -> int:
    return place_on(index, length) * step


def _masked(mask: Any, shape: Any, steps: Any) -> Any:
    if mask.shape != shape[: len(mask.shape)]:
        if size_of(mask.shape) == 0:
            give_up("compiled code takes an empty mask only for an empty array; test its size first")
        raise IndexError("the mask has another shape than the array")
    target = view(mask, mask.shape, steps[: len(mask.shape)], 0)
    made, count = blank(Int64, (size_of(mask.shape),)), 0
    for row in range(row_count(mask.shape)):
        for column in range(mask.shape[-1]):
            if number_at(mask, mask.KIND, row, column):
                poke(made.cells, count, row_start(target, row) + column * target.steps[-1])
                count += 1
    return view(made, (count,), (1,), 0)


def _gathered(array: Any, places: Any) -> Any:
    return mapped(lambda kind, place, y, z: peek(array.cells, place), Int64, array.KIND, places)


def _scatter(array: Any, parts: Any, value: Any) -> None:
    source = _source(value, array.KIND)
    if isinstance(source, Array):  # NumPy checks its shape before the range of the indices
        shape = _places(array, parts, ufuncs.same).shape
        if len(source.shape) > len(shape):
            give_up("the values have more dimensions than the cells that are picked; reshape them")
        source = stretched(source, shape)
    places = _places(array, parts, _scaled)
    for row in range(row_count(places.shape)):
        for column in range(places.shape[-1]):
            place = number_at(places, Int64, row, column)
            poke(array.cells, place, number_at(source, array.KIND, row, column))
