"""NumPy's functions that sort."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import flatten
from parsearch.compiler.library.arrays.indexing import check_writable
from parsearch.compiler.library.arrays.mapping import as_kind
from parsearch.compiler.library.arrays.nesting import array_from, item_of
from parsearch.compiler.library.arrays.values import Int64, UInt64
from parsearch.compiler.library.arrays.views import (
    blank,
    numbers_in,
    part_of,
    places_in,
    view,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import peek, poke, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def sort_in_place(array: Any, axis: Any = -1) -> None:
    check_writable(array)
    axis = place_on(axis, len(array.shape))
    if array.KIND is UInt64:
        refuse("sorting uint64s cannot be compiled; use sorted()")
    step = array.steps[axis]
    for start in places_in(part_of(array, axis, 0, min(array.shape[axis], 1))):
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
