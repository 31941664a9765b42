"""NumPy's functions that sort."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import flatten
from parsearch.compiler.library.arrays.entering import on_array
from parsearch.compiler.library.arrays.indexing import check_writable
from parsearch.compiler.library.arrays.mapping import as_kind
from parsearch.compiler.library.arrays.values import Int64, Objects, UInt64
from parsearch.compiler.library.arrays.views import (
    axis_on,
    blank,
    item_of,
    numbers_in,
    part_of,
    places_in,
    view,
)
from parsearch.compiler.library.primitives import give_up, peek, poke, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = KEEPS_CONSTANTS = True  # `return_counts` decides the class of the result


def sort_in_place(array: Any, axis: Any = -1) -> None:
    check_writable(array)
    axis = axis_on(axis, array.shape)
    if array.KIND is UInt64 or array.KIND is Objects:
        give_up("sorting an array of uint64s or objects cannot be compiled; use sorted()")
    step = array.steps[axis]
    for start in places_in(part_of(array, axis, 0, min(array.shape[axis], 1))):
        numbers = sorted(numbers_in(view(array, (array.shape[axis],), (step,), start)))
        for index, number in enumerate(numbers):
            if array.KIND.IS_FLOAT and (
                number != number or (number == 0.0 and math.copysign(1.0, number) < 0.0)
            ):
                give_up("compiled code cannot sort a NaN or -0.0 as NumPy does; use sorted()")
            poke(array.cells, start + index * step, number)


@replaces(np.sort)
@on_array
def sort(array: Any, axis: Any = -1) -> Any:
    made = flatten(array) if axis is None else as_kind(array, array.KIND)
    sort_in_place(made, 0 if axis is None else axis)
    return made


@replaces(np.unique)
@on_array
def unique(array: Any, *, return_counts: Any = False) -> Any:
    made, count = sort(array, None), 0
    counts = blank(Int64, made.shape)
    for number in numbers_in(made):
        if count == 0 or number != peek(made.cells, count - 1):
            poke(made.cells, count, number)
            count += 1
        poke(counts.cells, count - 1, peek(counts.cells, count - 1) + 1)
    values = view(made, (count,), (1,), 0)
    return (values, view(counts, (count,), (1,), 0)) if return_counts else values


@replaces(np.argsort)
@on_array
def argsort(array: Any, *, kind: Any = None) -> Any:
    if kind != "stable":
        refuse('argsort() orders ties by the processor; give it kind="stable", or use sorted()')
    if len(array.shape) > 1 or array.KIND is UInt64 or array.KIND.IS_FLOAT or array.KIND.IS_PLAIN:
        if array.size > 0 or len(array.shape) > 1:
            give_up("argsort() can be compiled only for a row of ints; use sorted()")
        return blank(Int64, (0,))
    made = blank(Int64, array.shape)
    for place, index in enumerate(
        sorted(range(array.shape[0]), key=lambda each: item_of(array, each).number)
    ):
        poke(made.cells, place, index)
    return made
