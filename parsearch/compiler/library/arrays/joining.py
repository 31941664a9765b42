"""NumPy's functions that put a new array together from pieces of others."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import flatten
from parsearch.compiler.library.arrays.casting import promoted, word
from parsearch.compiler.library.arrays.indexing import assign
from parsearch.compiler.library.arrays.mapping import as_kind
from parsearch.compiler.library.arrays.nesting import array_from, from_nested, in_numpy, kind_even_if_empty
from parsearch.compiler.library.arrays.values import Array, Bool
from parsearch.compiler.library.arrays.views import (
    blank,
    blank_like,
    is_in_order,
    is_turned,
    part_of,
    replaced,
    shape_from,
    steps_for,
    transposed,
    view,
    without,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import is_static_tuple, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


@replaces(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    array = array_from(a)
    if isinstance(shift, tuple) or isinstance(axis, tuple):
        refuse("roll() cannot be compiled with tuples; roll along one axis after the other")
    if axis is None:
        return view(roll(flatten(array), shift, 0), array.shape, steps_for(array.shape), 0)
    axis = place_on(axis, len(array.shape))
    made, length = blank_like(array.KIND, array), array.shape[axis]
    moved = word(shift) % max(length, 1)
    assign(part_of(made, axis, moved, length - moved), part_of(array, axis, 0, length - moved))
    assign(part_of(made, axis, 0, moved), part_of(array, axis, length - moved, moved))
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
        kind = kind_even_if_empty(arrays[0])
        for each in arrays:
            kind = promoted(kind, kind_even_if_empty(each))
        return kind
    first = kind_even_if_empty(arrays[0])
    return first if len(arrays) == 1 else promoted(first, _kind_of_all(arrays[1:]))


def _joined(arrays: Any, kind: Any, axis: Any) -> Any:
    parts = [as_kind(each, kind) if isinstance(each, Array) else from_nested(each, kind) for each in arrays]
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
        assign(part_of(made, axis, start, part.shape[axis]), part)
        start += part.shape[axis]
    return made


@replaces(np.append)
def append(arr: Any, values: Any) -> Any:
    more = in_numpy(values)
    return concatenate((flatten(array_from(arr)), flatten(more) if isinstance(more, Array) else [more]))


@replaces(np.hstack)
def side_by_side(tup: Any) -> Any:
    return concatenate(tup, min(len(array_from(tup[0]).shape) - 1, 1))


@replaces(np.vstack)
def one_above_another(tup: Any) -> Any:
    return concatenate([_with_rows(array_from(each)) for each in tup])


def _with_rows(array: Any) -> Any:
    return array[None] if len(array.shape) == 1 else array


@replaces(np.diff)
def differences(a: Any, *, axis: Any = -1) -> Any:
    array = array_from(a)
    axis = place_on(axis, len(array.shape))
    length = max(array.shape[axis] - 1, 0)
    later, earlier = part_of(array, axis, 1, length), part_of(array, axis, 0, length)
    return later != earlier if array.KIND is Bool else later - earlier
