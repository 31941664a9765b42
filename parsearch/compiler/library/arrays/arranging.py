"""NumPy's functions that give an array another shape, as a view where NumPy's is one."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.casting import word
from parsearch.compiler.library.arrays.mapping import copied
from parsearch.compiler.library.arrays.nesting import array_from
from parsearch.compiler.library.arrays.views import (
    diagonal_of,
    flipped,
    ints_of,
    is_in_order,
    places_in,
    read_only,
    replaced,
    shape_from,
    size_of,
    steps_for,
    transposed,
    view,
)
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
