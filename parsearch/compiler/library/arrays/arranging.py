"""NumPy's functions that give an array another shape, as a view where NumPy's is one."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.casting import word
from parsearch.compiler.library.arrays.entering import on_array, on_array_or_number, on_row
from parsearch.compiler.library.arrays.layouts import size_of, steps_for
from parsearch.compiler.library.arrays.mapping import copied
from parsearch.compiler.library.arrays.nesting import array_from, in_numpy, is_sequence, row_from
from parsearch.compiler.library.arrays.values import Array
from parsearch.compiler.library.arrays.views import (
    axes_on,
    axis_on,
    checked_shape,
    diagonal_of,
    flipped,
    ints_of,
    is_in_order,
    part_of,
    permuted,
    places_in,
    read_only,
    replaced,
    shape_of,
    transposed,
    view,
    with_dimensions,
    with_ints,
    without,
)
from parsearch.compiler.library.primitives import give_up
from parsearch.compiler.library.registry import fresh, replaces

WRAPS = SPLITS_ARGUMENTS = True


@replaces(np.shape)
def shape(a: Any) -> Any:
    return shape_of(in_numpy(a))


@replaces(np.ndim)
@on_array_or_number
def dimensions(operand: Any) -> int:
    return len(shape_of(operand))


@replaces(np.size)
@on_array_or_number
def size(operand: Any, axis: Any = None) -> Any:
    if axis is None:
        return size_of(shape_of(operand))
    return operand.shape[axis_on(axis, operand.shape)]


@replaces(np.transpose)
@on_array
def transpose(array: Any, axes: Any = None) -> Any:
    if axes is None:
        return transposed(array)
    if not hasattr(axes, "__len__"):
        return transpose(array, (axes,))
    if len(axes) != len(array.shape):
        raise ValueError("the axes do not match the array")
    return permuted(array, axes_on(ints_of(axes, array.shape), array.shape))


@replaces(np.swapaxes)
@on_array
def swap_axes(array: Any, axis1: Any, axis2: Any) -> Any:
    first, second = axis_on(axis1, array.shape), axis_on(axis2, array.shape)
    return permuted(array, replaced(replaced(_all_axes(array.shape), first, second), second, first))


def _all_axes(shape: Any) -> Any:
    return () if len(shape) == 0 else (*_all_axes(shape[1:]), len(shape) - 1)


def _inserted(numbers: Any, place: int, number: int) -> Any:
    if len(numbers) == 0:
        return (number,)
    return (number, *numbers) if place == 0 else (numbers[0], *_inserted(numbers[1:], place - 1, number))


@replaces(np.moveaxis)
@on_array
def move_axis(array: Any, source: Any, destination: Any) -> Any:
    if is_sequence(source) or is_sequence(destination):
        give_up("moveaxis() can be compiled only for one axis; use transpose()")
    old, new = axis_on(source, array.shape), axis_on(destination, array.shape)
    return permuted(array, _inserted(without(_all_axes(array.shape), old), new, old))


@replaces(np.expand_dims)
@on_array
def expand_dimensions(array: Any, axis: Any) -> Any:
    if is_sequence(axis):
        give_up("expand_dims() can be compiled only for one axis; add each in turn")
    place = axis_on(axis, (*array.shape, 1))
    return view(array, _inserted(array.shape, place, 1), _inserted(array.steps, place, 0), array.offset)


@replaces(np.squeeze)
@on_array
def squeeze(array: Any, axis: Any = None) -> Any:
    if axis is None:
        for each in range(len(array.shape)):
            if array.shape[each] == 1:
                return squeeze(squeeze(array, each))
        return array
    place = axis_on(axis, array.shape)
    if array.shape[place] != 1:
        raise ValueError("the axis is longer than 1")
    return view(array, without(array.shape, place), without(array.steps, place), array.offset)


replaces(np.atleast_1d)(row_from)


@replaces(np.atleast_2d)
def at_least_a_matrix(a: Any, /) -> Any:
    return with_dimensions(row_from(a), (0, 0))


@replaces(np.flip)
@on_array
def flip(array: Any, axis: Any = None) -> Any:
    if isinstance(axis, int):
        return flipped(array, axis_on(axis, array.shape))
    return with_ints(_all_axes(array.shape) if axis is None else axis, _flipped_along, array)


def _flipped_along(array: Any, axes: Any) -> Any:
    for axis in axes_on(axes, array.shape):
        array = flipped(array, axis)
    return array


@replaces(np.fliplr)
@on_array
def flip_left_right(array: Any) -> Any:
    if len(array.shape) == 1:
        raise ValueError("fliplr() takes two dimensions")
    return flipped(array, 1)


@replaces(np.flipud)
def flip_up_down(m: Any) -> Any:
    return flipped(array_from(m), 0)


@replaces(np.rot90)
@on_array
def rotated(array: Any, k: Any = 1, axes: Any = (0, 1)) -> Any:
    count = len(array.shape)
    if count == 1 or len(axes) != 2 or not (-count <= axes[0] < count and -count <= axes[1] < count):
        raise ValueError("rot90() takes two of the array's axes")
    first, second = axes_on(ints_of(axes, (0, 0)), array.shape)
    for _ in range(word(k) % 4):
        array = swap_axes(flipped(array, second), first, second)
    return array


@replaces(np.diagonal)
@on_array
def diagonal(array: Any, offset: Any = 0, axis1: Any = None, axis2: Any = None) -> Any:
    if len(array.shape) > 1 and not (axis1 is None and axis2 is None):
        first, second = axes_on((0 if axis1 is None else axis1, 1 if axis2 is None else axis2), array.shape)
        array = permuted(
            array, (first, second) if len(array.shape) == 2 else (first, second, 3 - first - second)
        )
    return read_only(diagonal_of(array, offset))


@replaces(np.split)
@fresh
def split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Any]:
    if not isinstance(ary, Array) or not -len(ary.shape) <= axis < len(ary.shape):
        give_up("split() can be compiled only for an array and one of its axes; use slices")
    place = axis_on(axis, ary.shape)
    length = ary.shape[place]
    if isinstance(indices_or_sections, (Array, list, tuple, range)) or indices_or_sections <= 0:
        give_up("split() can be compiled only with a number of equal parts; use slices")
    count = word(indices_or_sections)
    if length % count != 0:
        raise ValueError("the parts would not be equal")
    return [part_of(ary, place, index * (length // count), length // count) for index in range(count)]


def flatten(array: Any) -> Any:
    return view(copied(array), (size_of(array.shape),), (1,), 0)


@replaces(np.ravel)
@on_row
def ravel(array: Any) -> Any:
    return view(array, (size_of(array.shape),), (1,), array.offset) if is_in_order(array) else flatten(array)


@replaces(np.reshape)
def reshape(a: Any, shape: Any, /) -> Any:
    return with_ints(shape, _reshaped, array_from(a))


def _reshaped(array: Any, wanted: Any) -> Any:
    if min(wanted) < -1:
        give_up("compiled code takes only -1 for the length that reshape() is to work out; write that")
    for axis in range(len(wanted)):
        if wanted[axis] == -1 and size_of(wanted) < 0:
            wanted = replaced(wanted, axis, size_of(array.shape) // -size_of(wanted))
            break
    if min(wanted) < 0 or size_of(checked_shape(wanted)) != size_of(array.shape):
        raise ValueError("the array does not fit the shape")
    if is_in_order(array) or size_of(wanted) == 0:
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
