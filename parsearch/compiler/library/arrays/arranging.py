"""NumPy's functions that put an array's items in another order or shape."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.casting import word
from parsearch.compiler.library.arrays.indexing import assign, check_writable
from parsearch.compiler.library.arrays.mapping import as_kind, copied
from parsearch.compiler.library.arrays.nesting import array_from, in_numpy, item_of, kind_within
from parsearch.compiler.library.arrays.values import PROMOTED, Array, Int64, UInt64
from parsearch.compiler.library.arrays.views import (
    blank,
    blank_like,
    diagonal_of,
    flipped,
    ints_of,
    is_in_order,
    is_turned,
    numbers_in,
    places_in,
    read_only,
    replaced,
    shape_from,
    size_of,
    steps_for,
    transposed,
    view,
    without,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import is_static_tuple, peek, poke, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


@replaces(np.transpose)
def transpose(a: Any) -> Any:
    return transposed(array_from(a))


@replaces(np.flip)
def flip(m: Any, axis: Any = None) -> Any:
    return flipped(array_from(m), axis)


@replaces(np.fliplr)
def flip_left_right(m: Any) -> Any:
    return flip(m, 1)


@replaces(np.flipud)
def flip_up_down(m: Any) -> Any:
    return flip(m, 0)


@replaces(np.rot90)
def rotated(m: Any, k: Any = 1) -> Any:
    array = array_from(m)
    if len(array.shape) == 1:
        raise ValueError("rot90() takes two dimensions")
    for _ in range(word(k) % 4):
        array = transposed(flipped(array, 1))
    return array


@replaces(np.diagonal)
def diagonal(a: Any, offset: Any = 0) -> Any:
    return read_only(diagonal_of(array_from(a), offset))


def flatten(array: Any) -> Any:
    return view(copied(array), (size_of(array.shape),), (1,), 0)


@replaces(np.ravel)
def ravel(a: Any) -> Any:
    array = array_from(a)
    return view(array, (size_of(array.shape),), (1,), array.offset) if is_in_order(array) else flatten(array)


@replaces(np.reshape)
def reshape(a: Any, shape: Any, /) -> Any:
    array, wanted = array_from(a), ints_of(shape)
    for axis in range(len(wanted)):
        if wanted[axis] == -1:
            wanted = replaced(wanted, axis, size_of(array.shape) // -size_of(wanted))
            break
    if size_of(shape_from(wanted)) != size_of(array.shape):
        raise ValueError("the array does not fit the shape")
    if is_in_order(array):
        return view(array, wanted, steps_for(wanted), array.offset)
    # NumPy copies only where no steps would do, so a write to the result might have to reach the original.
    steps = _steps_in_place(array, wanted)
    if steps is None:
        return view(copied(array), wanted, steps_for(wanted), 0)
    return view(array, wanted, steps, array.offset)


def _steps_in_place(array: Any, shape: Any) -> Any:
    places = list(places_in(array))
    units = steps = steps_for(shape)
    for axis in range(len(shape)):
        steps = replaced(steps, axis, places[units[axis]] - array.offset if shape[axis] > 1 else 0)
    return steps if places == list(places_in(view(array, shape, steps, array.offset))) else None


def _part(array: Any, axis: int, start: int, length: int) -> Any:
    offset = array.offset + start * array.steps[axis]
    return view(array, replaced(array.shape, axis, length), array.steps, offset)


@replaces(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    array = array_from(a)
    if isinstance(shift, tuple) or isinstance(axis, tuple):  # noqa: SIM101
        refuse("roll() cannot be compiled with tuples; roll along one axis after the other")
    if axis is None:
        return view(roll(flatten(array), shift, 0), array.shape, steps_for(array.shape), 0)
    axis = place_on(axis, len(array.shape))
    made, length = blank_like(array.KIND, array), array.shape[axis]
    moved = word(shift) % max(length, 1)
    assign(_part(made, axis, moved, length - moved), _part(array, axis, 0, length - moved))
    assign(_part(made, axis, 0, moved), _part(array, axis, length - moved, moved))
    return made


@replaces(np.pad)
def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    source = array_from(array)
    if mode != "constant" or isinstance(constant_values, (tuple, list, Array)):
        refuse("pad() can be compiled only with one constant value; assign to a slice of a larger array")
    shape, start = source.shape, 0
    for axis in range(len(shape)):
        before, after = _widths(pad_width, axis, len(shape))
        shape = replaced(shape, axis, before + shape[axis] + after)
    is_by_columns = len(shape) == 2 and is_turned(source) and is_in_order(transposed(source))
    made = blank(source.KIND, shape_from(shape))
    if len(shape) == 2 and is_by_columns:
        made = transposed(blank(source.KIND, shape[::-1]))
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
        raise ValueError("pad() takes a pair for each axis")
    if before < 0 or after < 0:
        raise ValueError("a width is negative")
    return word(before), word(after)


@replaces(np.concatenate)
def concatenate(arrays: Any, /, axis: Any = 0) -> Any:
    if axis is None:
        refuse("concatenate() cannot be compiled with axis=None; ravel() each array")
    return _joined(arrays, _kind_of_all(arrays), axis)


def _kind_of_all(arrays: Any) -> Any:
    if not is_static_tuple(arrays):
        return kind_within(arrays)
    first = kind_within(arrays[0])
    return first if len(arrays) == 1 else PROMOTED[first][_kind_of_all(arrays[1:])]


def _joined(arrays: Any, kind: Any, axis: Any) -> Any:
    parts = [as_kind(array_from(each), kind) for each in arrays]
    shape = parts[0].shape
    axis, length, leaning = place_on(axis, len(shape)), 0, 0
    for part in parts:
        if without(part.shape, axis) != without(shape, axis):
            raise ValueError("the arrays differ in shape")
        length += part.shape[axis]
        if len(shape) == 2 and part.shape[0] != 1 and part.shape[1] != 1:
            leaning |= 2 if is_turned(part) else 1
    shape = replaced(shape, axis, length)
    made, start = blank(kind, shape), 0
    if len(shape) == 2 and leaning == 2:
        made = transposed(blank(kind, shape[::-1]))
    for part in parts:
        assign(_part(made, axis, start, part.shape[axis]), part)
        start += part.shape[axis]
    return made


@replaces(np.append)
def append(arr: Any, values: Any) -> Any:
    more = in_numpy(values)
    return concatenate((flatten(array_from(arr)), flatten(more) if isinstance(more, Array) else [more]))


def sort_in_place(array: Any, axis: Any = -1) -> None:
    check_writable(array)
    axis = place_on(axis, len(array.shape))
    if array.KIND is UInt64:
        refuse("sorting uint64s cannot be compiled; use sorted()")
    step = array.steps[axis]
    for start in places_in(_part(array, axis, 0, min(array.shape[axis], 1))):
        numbers = sorted(numbers_in(view(array, (array.shape[axis],), (step,), start)))
        for index, number in enumerate(numbers):
            if array.KIND.IS_FLOAT and (
                number != number or (number == 0.0 and math.copysign(1.0, number) < 0.0)
            ):
                raise ArithmeticError("compiled code cannot sort a NaN or -0.0 as NumPy does")
            poke(array.cells, start + index * step, number)


@replaces(np.sort)
def sort(a: Any, axis: Any = -1) -> Any:
    array = array_from(a)
    made = flatten(array) if axis is None else as_kind(array, array.KIND)
    sort_in_place(made, 0 if axis is None else axis)
    return made


@replaces(np.unique)
def unique(ar: Any) -> Any:
    made, count = sort(ar, None), 0
    for number in numbers_in(made):
        if count == 0 or number != peek(made.cells, count - 1):
            poke(made.cells, count, number)
            count += 1
    return view(made, (count,), (1,), 0)


@replaces(np.argsort)
def argsort(a: Any, *, kind: Any = None) -> Any:
    array = array_from(a)
    if kind != "stable" or len(array.shape) > 1 or array.KIND is UInt64 or array.KIND.IS_FLOAT:
        refuse(
            'argsort() orders ties by the processor; give it kind="stable" and a row of ints, or use sorted()'
        )
    made = blank(Int64, array.shape)
    for place, index in enumerate(
        sorted(range(array.shape[0]), key=lambda each: item_of(array, each).number)
    ):
        poke(made.cells, place, index)
    return made
