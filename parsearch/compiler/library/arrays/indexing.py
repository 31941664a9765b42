"""`array[index]`, to read or to set."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import fitted, word
from parsearch.compiler.library.arrays.mapping import as_kind, mapped
from parsearch.compiler.library.arrays.nesting import from_nested, is_sequence, kind_within
from parsearch.compiler.library.arrays.values import Array, Bool, Int64, Number
from parsearch.compiler.library.arrays.views import (
    blank,
    numbers_in,
    places_in,
    row_count,
    row_start,
    size_of,
    stretched,
    transposed,
    view,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import is_static_tuple, peek, poke, refuse
from parsearch.compiler.library.slicing import span

WRAPS = SPLITS_ARGUMENTS = True

_TOO_FANCY = (
    "this mix of slices and arrays in an index cannot be compiled; index in two steps, or write a loop"
)


def get_item(array: Any, index: Any) -> Any:
    parts = _parts_of(index, array.shape)
    if _is_fancy(parts):
        return _gathered(array, _places(array, parts))
    shape, steps, offset = _select(parts, array.shape, array.steps, array.offset)
    if len(shape) == 0 and not _has_ellipsis(parts):
        return array.KIND(peek(array.cells, offset))
    return view(array, shape, steps, offset)


def set_item(array: Any, index: Any, value: Any) -> None:
    check_writable(array)
    parts = _parts_of(index, array.shape)
    if _is_fancy(parts):
        _scatter(array, _places(array, parts), value)
        return
    shape, steps, offset = _select(parts, array.shape, array.steps, array.offset)
    if len(shape) > 0:
        assign(view(array, shape, steps, offset), value)
    elif isinstance(value, Array) or is_sequence(value):
        raise ValueError("a cell cannot be set to a sequence")
    else:
        poke(array.cells, offset, fitted(array.KIND, value))


def check_writable(array: Any) -> None:
    if not array.is_writable:
        raise ValueError("the array is read-only")


def _source(value: Any, kind: Any) -> Any:
    """A number, or an array that shares no cells with the target."""
    if isinstance(value, Array):
        return as_kind(value, kind)
    return from_nested(value, kind) if is_sequence(value) else kind(fitted(kind, value))


def _number_at(source: Any, row: int, column: int) -> Any:
    if isinstance(source, Number):
        return source.number
    return peek(source.cells, row_start(source, row) + column * source.steps[-1])


def assign(target: Any, value: Any) -> None:
    check_writable(target)
    source = _source(value, target.KIND)
    if is_sequence(value) and len(source.shape) > len(target.shape):
        raise ValueError("the sequence has too many dimensions")
    source = stretched(source, target.shape)
    for row in range(row_count(target.shape)):
        start = row_start(target, row)
        for column in range(target.shape[-1]):
            poke(target.cells, start + column * target.steps[-1], _number_at(source, row, column))


def _parts_of(index: Any, shape: Any) -> Any:
    if not isinstance(index, tuple):
        return (index,)
    if is_static_tuple(index):
        return index
    if len(index) != len(shape):
        raise IndexError("compiled code takes a tuple of no fixed length only as an index for every axis")
    return _first(index, 0, shape)


def _first(items: Any, start: int, shape: Any) -> Any:
    return () if len(shape) == 0 else (items[start], *_first(items, start + 1, shape[1:]))


def _is_many(part: Any) -> bool:
    return isinstance(part, Array) or is_sequence(part)


def _is_fancy(parts: Any) -> bool:
    return len(parts) > 0 and (_is_many(parts[0]) or _is_fancy(parts[1:]))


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
    if isinstance(part, slice):
        first, step, count = span(part, shape[0])
        return _before(
            count, step * steps[0], _select(later, shape[1:], steps[1:], offset + first * steps[0])
        )
    if isinstance(part, bool):
        raise IndexError("compiled code takes no bool as an index, which NumPy takes for a mask")
    return _select(later, shape[1:], steps[1:], offset + place_on(part, shape[0]) * steps[0])


def _before(length: int, step: int, rest: Any) -> Any:
    return (length, *rest[0]), (step, *rest[1]), rest[2]


# An index with arrays in it becomes an array of the places of the cells that it picks.


def _as_index(part: Any) -> Any:
    if not is_sequence(part):
        return part
    if len(part) == 0:
        return blank(Int64, (0,))
    return from_nested(part, kind_within(part))


def _places(array: Any, parts: Any) -> Any:
    if isinstance(parts[0], slice) and len(parts) == 2 and len(array.shape) == 2:
        turned = _places_from(Int64(array.offset), parts[::-1], array.shape[::-1], array.steps[::-1])
        if len(turned.shape) != 2:
            refuse(_TOO_FANCY)
        return transposed(turned)
    return _places_from(Int64(array.offset), parts, array.shape, array.steps)


def _places_from(starts: Any, parts: Any, shape: Any, steps: Any) -> Any:
    if len(parts) > 0 and not isinstance(parts[0], slice) and parts[0] is not None and parts[0] is not ...:
        return _places_by(starts, _as_index(parts[0]), parts[1:], shape, steps)
    if _is_fancy(parts):
        refuse(_TOO_FANCY)
    inner, inner_steps, offset = _select(parts, shape, steps, 0)
    if len(inner) == 0:
        return mapped(ufuncs.add, Int64, Int64, starts, Int64(offset)) if len(parts) > 0 else starts
    made, count = blank(Int64, starts.shape + inner), 0
    for start in numbers_in(starts):
        for place in places_in(view(starts, inner, inner_steps, start + offset)):
            poke(made.cells, count, place)
            count += 1
    return made


def _places_by(starts: Any, part: Any, later: Any, shape: Any, steps: Any) -> Any:
    if isinstance(part, Array) and part.KIND is Bool:
        own = _masked(part, shape, steps)
        shape, steps = shape[len(part.shape) :], steps[len(part.shape) :]
    else:
        if isinstance(part, bool) or (isinstance(part, Array) and part.KIND.IS_FLOAT):
            raise IndexError("an index must be of ints")
        indices = part if isinstance(part, Array) else Int64(word(part))
        own = mapped(_scaled, Int64, Int64, indices, Int64(shape[0]), Int64(steps[0]))
        shape, steps = shape[1:], steps[1:]
    return _places_from(mapped(ufuncs.add, Int64, Int64, starts, own), later, shape, steps)


def _scaled(kind: Any, index: int, length: int, step: int) -> int:
    return place_on(index, length) * step


def _masked(mask: Any, shape: Any, steps: Any) -> Any:
    if mask.shape != shape[: len(mask.shape)]:
        raise IndexError("the mask has another shape than the array")
    target = view(mask, mask.shape, steps[: len(mask.shape)], 0)
    made, count = blank(Int64, (size_of(mask.shape),)), 0
    for row in range(row_count(mask.shape)):
        for column in range(mask.shape[-1]):
            if _number_at(mask, row, column):
                poke(made.cells, count, row_start(target, row) + column * target.steps[-1])
                count += 1
    return view(made, (count,), (1,), 0)


def _gathered(array: Any, places: Any) -> Any:
    return mapped(lambda kind, place, y, z: peek(array.cells, place), Int64, array.KIND, places)


def _scatter(array: Any, places: Any, value: Any) -> None:
    source = _source(value, array.KIND)
    if isinstance(source, Array) and len(source.shape) > len(places.shape):
        raise ValueError("the values have too many dimensions")
    source = stretched(source, places.shape)
    for row in range(row_count(places.shape)):
        for column in range(places.shape[-1]):
            poke(array.cells, _number_at(places, row, column), _number_at(source, row, column))
