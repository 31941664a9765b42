"""NumPy's functions that put a new array together from pieces of one."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import flatten, move_axis, ravel
from parsearch.compiler.library.arrays.casting import word
from parsearch.compiler.library.arrays.elementwise import chosen
from parsearch.compiler.library.arrays.entering import on_array, on_row
from parsearch.compiler.library.arrays.indexing import assign
from parsearch.compiler.library.arrays.layouts import steps_for
from parsearch.compiler.library.arrays.mapping import as_kind, copied
from parsearch.compiler.library.arrays.nesting import from_nested, is_many, is_sequence, row_from
from parsearch.compiler.library.arrays.values import Array, Bool, Int64, Integer, Objects
from parsearch.compiler.library.arrays.views import (
    axis_on,
    blank,
    blank_like,
    checked_shape,
    is_in_order,
    numbers_in,
    part_of,
    replaced,
    stretched,
    transposed,
    view,
    with_dimensions,
    with_ints,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import give_up, poke, refuse
from parsearch.compiler.library.registry import replaces
from parsearch.compiler.library.slicing import span

WRAPS = SPLITS_ARGUMENTS = True

_NOT_INTS = "compiled code takes only an int or a row of ints here; use int(), ravel() or np.flatnonzero()"


def _blank_by_columns_like(model: Any, shape: Any) -> Any:
    """Column after column if the model lies just so, and otherwise row after row."""
    if len(shape) > 1 and not is_in_order(model) and is_in_order(transposed(model)):
        return transposed(blank(model.KIND, shape[::-1]))
    return blank(model.KIND, shape)


def _copy_parts(made: Any, array: Any, axis: int, sources: list[int]) -> Any:
    for place, source in enumerate(sources):
        assign(part_of(made, axis, place, 1), part_of(array, axis, source, 1))
    return made


def _parts_at(array: Any, axis: int, sources: list[int]) -> Any:
    return _copy_parts(blank(array.KIND, replaced(array.shape, axis, len(sources))), array, axis, sources)


def _int_from(index: Any) -> int:
    if type(index) is not int and not isinstance(index, Integer):
        give_up(_NOT_INTS)
    return word(index)


def _ints_from(indices: Any) -> list[int]:
    if isinstance(indices, Array) and not issubclass(indices.KIND, Integer):
        give_up(_NOT_INTS)
    return [_int_from(index) for index in indices] if is_many(indices) else [_int_from(indices)]


@replaces(np.take)
@on_array
def take(array: Any, indices: Any, axis: Any = None) -> Any:
    if axis is None:
        return take(ravel(array), indices, 0)
    place = axis_on(axis, array.shape)
    if len(array.shape) == 1 and isinstance(indices, Array) and issubclass(indices.KIND, Integer):
        return array[copied(indices)]
    if array.size == 0 and len(array.shape) > 1:
        give_up("take() cannot be compiled for an empty matrix; test its size first")
    made = _parts_at(array, place, [place_on(index, array.shape[place]) for index in _ints_from(indices)])
    return made if is_many(indices) else move_axis(made, place, 0)[0]


@replaces(np.repeat)
@on_row
def repeat(array: Any, repeats: Any, axis: Any = None) -> Any:
    if axis is None:
        return repeat(ravel(array), repeats, 0)
    place, counts = axis_on(axis, array.shape), _ints_from(repeats)
    if len(counts) == 1:
        counts = counts * array.shape[place]
    if len(counts) != array.shape[place] or min(counts, default=0) < 0:
        raise ValueError("repeat() takes a count of 0 or more, or one for each item")
    return _parts_at(array, place, [index for index, count in enumerate(counts) for _ in range(count)])


@replaces(np.tile)
def tile(A: Any, reps: Any) -> Any:
    return with_ints(reps, _tiled, row_from(A))


def _tiled(array: Any, counts: Any) -> Any:
    if min(counts, default=0) < 0 and array.size == 0:
        give_up("tile() is given a negative count; give it 0")
    made = with_dimensions(as_kind(array, array.KIND), counts)
    for back, count in enumerate(checked_shape(counts)[::-1]):
        axis = len(made.shape) - 1 - back
        if count != 1:
            made = _parts_at(made, axis, list(range(made.shape[axis])) * count)
    return made


@replaces(np.delete)
@on_array
def delete(array: Any, obj: Any, axis: Any = None) -> Any:
    if axis is None:
        return delete(ravel(array), obj, 0)
    place = axis_on(axis, array.shape)
    length = array.shape[place]
    is_kept, is_run = [True] * length, True
    if isinstance(obj, slice):
        first, step, count = span(obj, length)
        for index in range(count):
            is_kept[first + index * step] = False
    elif isinstance(obj, Array) and obj.KIND is Bool:
        if obj.shape != (length,):
            raise ValueError("the mask has another length than the axis")
        is_kept, is_run = [not number for number in numbers_in(obj)], False
    else:
        indices = _ints_from(_all_of(obj))
        for index in indices:
            is_kept[place_on(index, length)] = False
        is_run = len(indices) == 1
    sources = [index for index in range(length) if is_kept[index]]
    if is_run or len(array.shape) == 1:
        made = _blank_by_columns_like(array, replaced(array.shape, place, len(sources)))
        return _copy_parts(made, array, place, sources)
    picked = move_axis(array, place, 0)[from_nested(sources, Int64)]  # as NumPy lays it out
    return move_axis(picked, 0, place)


def _all_of(indices: Any) -> Any:
    """Such as what `np.where` gives."""
    is_nested = isinstance(indices, tuple) and len(indices) > 0 and is_many(indices[0])
    return ravel(indices) if is_nested or isinstance(indices, Array) else indices


@replaces(np.insert)
@on_array
def insert(array: Any, obj: Any, values: Any, axis: Any = None) -> Any:
    if axis is None:
        return insert(ravel(array), obj, values, 0)
    place = axis_on(axis, array.shape)
    length = array.shape[place]
    indices = [length if index == length else place_on(index, length) for index in _ints_from(obj)]
    return _with_inserted(array, place, indices, _as_array_of(values, array.KIND), obj)


def _with_inserted(array: Any, place: int, indices: list[int], values: Any, obj: Any) -> Any:
    new, length = with_dimensions(values, array.shape), array.shape[place]
    if len(new.shape) > len(array.shape):
        give_up("the values have more dimensions than the array; reshape them")
    if not is_many(obj):
        new = move_axis(new, 0, place)
    if len(indices) == 1:
        indices = indices * new.shape[place]
    new = stretched(new, replaced(array.shape, place, len(indices)))
    made = _blank_by_columns_like(array, replaced(array.shape, place, length + len(indices)))
    filled = 0
    for index in range(length + 1):
        for source, before in enumerate(indices):
            if before == index:
                assign(part_of(made, place, filled, 1), part_of(new, place, source, 1))
                filled += 1
        if index < length:
            assign(part_of(made, place, filled, 1), part_of(array, place, index, 1))
            filled += 1
    return made


def _as_array_of(values: Any, kind: Any) -> Any:
    if isinstance(values, Array):
        return values
    return from_nested(values if is_sequence(values) else (values,), kind)


@replaces(np.roll)
@on_array
def roll(array: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return view(roll(flatten(array), shift, 0), array.shape, steps_for(array.shape), 0)
    if not (is_many(shift) or is_many(axis)):
        return _rolled(array, word(shift), axis_on(axis, array.shape))
    axes, shifts = [axis_on(each, array.shape) for each in _ints_from(axis)], _ints_from(shift)
    if min(len(axes), len(shifts)) != 1 and len(axes) != len(shifts):
        give_up("roll() takes a shift for each axis; give it as many")
    made = as_kind(array, array.KIND)
    for index in range(max(len(axes), len(shifts))):
        made = _rolled(made, shifts[index % len(shifts)], axes[index % len(axes)])
    return made


def _rolled(array: Any, shift: int, axis: int) -> Any:
    made, length = blank_like(array.KIND, array), array.shape[axis]
    moved = shift % max(length, 1)
    assign(part_of(made, axis, moved, length - moved), part_of(array, axis, 0, length - moved))
    assign(part_of(made, axis, 0, moved), part_of(array, axis, length - moved, moved))
    return made


@replaces(np.pad)
@on_array
def pad(source: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    if mode != "constant" or isinstance(constant_values, (tuple, list, Array)):
        refuse("pad() can be compiled only with one constant value; assign to a slice of a larger array")
    if source.KIND is Objects:
        give_up("pad() cannot be compiled for objects; assign to a slice of a larger array")
    shape, start = source.shape, 0
    for axis in range(len(shape)):
        before, after = _widths(pad_width, axis, len(shape))
        shape = replaced(shape, axis, before + shape[axis] + after)
    made = _blank_by_columns_like(source, checked_shape(shape))
    assign(made, constant_values)
    for axis in range(len(shape)):
        start += _widths(pad_width, axis, len(shape))[0] * made.steps[axis]
    assign(view(made, source.shape, made.steps, start), source)
    return made


def _widths(given: Any, axis: int, axes: int) -> Any:
    if not isinstance(given, (tuple, list)):
        before = after = given
    elif not isinstance(given[0], (tuple, list)):
        before, after = given
    elif len(given) == axes:
        before, after = given[axis]
    else:
        give_up("pad() can be compiled only with one width, one pair, or a pair for each axis; write that")
    if before < 0 or after < 0:
        raise ValueError("a width is negative")
    return word(before), word(after)


@replaces(np.tril)
@on_array
def lower_triangle(array: Any, k: Any = 0) -> Any:
    return chosen(_lower_mask(array.shape, word(k)), array, _zero_of(array.KIND))


@replaces(np.triu)
@on_array
def upper_triangle(array: Any, k: Any = 0) -> Any:
    return chosen(_lower_mask(array.shape, word(k) - 1), _zero_of(array.KIND), array)


def _zero_of(kind: Any) -> Any:
    return blank(kind, (1,)) if kind.WIDTH else from_nested((0,), kind)


def _lower_mask(shape: Any, above: int) -> Any:
    rows, columns = (shape[0], shape[0]) if len(shape) == 1 else shape[-2:]
    made = blank(Bool, (rows, columns))
    for row in range(rows):
        for column in range(columns):
            poke(made.cells, row * columns + column, int(column - row <= above))
    return made


@replaces(np.diff)
@on_array
def differences(array: Any, *, axis: Any = -1) -> Any:
    place = axis_on(axis, array.shape)
    length = max(array.shape[place] - 1, 0)
    later, earlier = part_of(array, place, 1, length), part_of(array, place, 0, length)
    return later != earlier if array.KIND is Bool else later - earlier
