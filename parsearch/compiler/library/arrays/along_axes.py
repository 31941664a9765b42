"""NumPy's reductions, of a whole array or along some of its axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays import reducing, ufuncs
from parsearch.compiler.library.arrays.arranging import diagonal, expand_dimensions, ravel
from parsearch.compiler.library.arrays.casting import kind_named, numeric
from parsearch.compiler.library.arrays.entering import on_array
from parsearch.compiler.library.arrays.mapping import as_kind
from parsearch.compiler.library.arrays.nesting import array_from, row_from
from parsearch.compiler.library.arrays.values import IS_NUMPY_1, SUMMED, Bool, Float64, Int64
from parsearch.compiler.library.arrays.views import (
    axes_on,
    axis_on,
    blank,
    blank_like,
    part_of,
    places_in,
    row_count,
    row_start,
    view,
    with_dimensions,
    without,
)
from parsearch.compiler.library.primitives import give_up, is_static_tuple, peek, poke
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = KEEPS_CONSTANTS = True  # `keepdims` decides the class of the result

_COUNTS_IN_PYTHON = not hasattr(np.count_nonzero([1]), "dtype")  # as older versions do


def _reduced(reduction: Any, result: Any, array: Any, axis: Any, keepdims: Any) -> Any:
    """`reduction(kind, items, whole)` gives a number of the kind `result`, from items of the whole array."""
    if isinstance(axis, (bool, list)):
        raise TypeError("an axis must be an int or a tuple")
    if axis is not None:
        if not isinstance(axis, tuple):
            return _along(reduction, result, array, (axis_on(axis, array.shape),), keepdims)
        if not is_static_tuple(axis) or len(axis) == 0:
            give_up("compiled code takes only a fixed tuple of one or more axes; write them out")
        return _along(reduction, result, array, axes_on(axis, array.shape), keepdims)
    number = result(reduction(result, array, array))
    return with_dimensions(ravel(number), array.shape) if keepdims else number


def _along(reduction: Any, result: Any, array: Any, axes: Any, keepdims: Any) -> Any:
    if len(axes) >= len(array.shape):
        return _reduced(reduction, result, array, None, keepdims)
    if len(axes) == 1:
        shape, steps = (array.shape[axes[0]],), (array.steps[axes[0]],)
        starts = view(array, without(array.shape, axes[0]), without(array.steps, axes[0]), array.offset)
    else:
        kept = 3 - axes[0] - axes[1]
        shape, steps = without(array.shape, kept), without(array.steps, kept)
        starts = view(array, (array.shape[kept],), (array.steps[kept],), array.offset)
    if 0 in shape:
        reduction(result, view(array, shape, steps, 0), array)  # which may raise
    is_index = reduction is reducing.index_of_least or reduction is reducing.index_of_greatest
    made = blank(result, starts.shape) if is_index else blank_like(result, starts)
    for row in range(row_count(starts.shape)):
        for column in range(starts.shape[-1]):
            items = view(array, shape, steps, row_start(starts, row) + column * starts.steps[-1])
            poke(made.cells, row_start(made, row) + column * made.steps[-1], reduction(result, items, array))
    if not keepdims:
        return made
    made = expand_dimensions(made, min(axes))
    return made if len(axes) == 1 else expand_dimensions(made, max(axes))


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `on_array`. A single number counts as a row, where that gives the same."""

    def reduce(a: Any, axis: Any = None, *arguments: Any, keepdims: Any = False, **keywords: Any) -> Any:
        array = row_from(a) if axis is None and not keepdims else array_from(a)
        return function(array, axis, *arguments, keepdims=keepdims, **keywords)

    return reduce


@replaces(np.sum)
@_reduction
def total(array: Any, axis: Any, dtype: Any = None, *, keepdims: Any) -> Any:
    kind = SUMMED[numeric(array.KIND)] if dtype is None else numeric(kind_named(dtype))
    return _reduced(reducing.total, kind, array, axis, keepdims)


@replaces(np.prod)
@_reduction
def product(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _reduced(reducing.product, SUMMED[numeric(array.KIND)], array, axis, keepdims)


@replaces(np.mean)
@_reduction
def mean(array: Any, axis: Any, *, keepdims: Any) -> Any:
    kind = array.KIND if numeric(array.KIND).IS_FLOAT else Float64
    return _reduced(reducing.mean, kind, array, axis, keepdims)


@replaces(np.min, np.amin)
@_reduction
def least(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _reduced(reducing.least, numeric(array.KIND), array, axis, keepdims)


@replaces(np.max, np.amax)
@_reduction
def greatest(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _reduced(reducing.greatest, numeric(array.KIND), array, axis, keepdims)


def _index_of(reduction: Any, array: Any, axis: Any, keepdims: Any) -> Any:
    numeric(array.KIND)
    if isinstance(axis, tuple):
        raise TypeError("an index is found along one axis")
    return _reduced(reduction, Int64, array, axis, keepdims)


@replaces(np.argmin)
@_reduction
def index_of_least(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _index_of(reducing.index_of_least, array, axis, keepdims)


@replaces(np.argmax)
@_reduction
def index_of_greatest(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _index_of(reducing.index_of_greatest, array, axis, keepdims)


def _truth(reduction: Any, array: Any, axis: Any, keepdims: Any) -> Any:
    if IS_NUMPY_1 and array.KIND.IS_PLAIN:
        give_up("NumPy 1 gives no bool for any() or all() of texts or objects; compare them first")
    return _reduced(reduction, Bool, array, axis, keepdims)


@replaces(np.any)
@_reduction
def any_true(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _truth(reducing.any_true, array, axis, keepdims)


@replaces(np.all)
@_reduction
def all_true(array: Any, axis: Any, *, keepdims: Any) -> Any:
    return _truth(reducing.all_true, array, axis, keepdims)


@replaces(np.count_nonzero)
@_reduction
def count_nonzero(array: Any, axis: Any, *, keepdims: Any) -> Any:
    count = _reduced(reducing.nonzero_count, Int64, array, axis, keepdims)
    return count.number if axis is None and not keepdims and _COUNTS_IN_PYTHON else count


@replaces(np.trace)
def trace(a: Any, offset: Any = 0, axis1: Any = None, axis2: Any = None) -> Any:
    return total(diagonal(a, offset, axis1, axis2), -1)


@replaces(np.cumsum)
@on_array
def running_total(array: Any, axis: Any = None) -> Any:
    if axis is None:
        return running_total(ravel(array), 0)
    kind, place = SUMMED[numeric(array.KIND)], axis_on(axis, array.shape)
    made = as_kind(array, kind)
    step, length = made.steps[place], made.shape[place]
    for start in places_in(part_of(made, place, 0, min(length, 1))):
        for index in range(1, length):
            here = start + index * step
            poke(
                made.cells,
                here,
                ufuncs.add(kind, peek(made.cells, here - step), peek(made.cells, here), None),
            )
    return made
