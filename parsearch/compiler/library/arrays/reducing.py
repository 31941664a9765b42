"""Sums and the other reductions, of a whole array or along an axis."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import cast, kind_named, rounded, wrapped
from parsearch.compiler.library.arrays.nesting import array_from, in_numpy, item_of
from parsearch.compiler.library.arrays.values import PROMOTED, SUMMED, Array, Bool, Float64, Int64
from parsearch.compiler.library.arrays.views import (
    blank,
    diagonal_of,
    in_memory_order,
    is_in_order,
    numbers_in,
    places_in,
    size_of,
    transposed,
    view,
    without,
)
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import c_function, knows_layouts, peek, poke, refuse

WRAPS = SPLITS_ARGUMENTS = True

_BLOCK = 128  # the most that NumPy's pairwise sum takes without halving
_COUNTS_IN_PYTHON = not hasattr(np.count_nonzero([1]), "dtype")  # as older versions do
_BUFFER = 8192  # the most that it is sure to take in one run


def _reduced(reduction: Any, result: Any, array: Any, axis: Any) -> Any:
    """`reduction(kind, items, whole)` gives a number of the kind `result`, from items of the whole array."""
    if axis is None:
        return result(reduction(result, array, array))
    if isinstance(axis, tuple):
        refuse("a tuple of axes cannot be compiled; reduce along one axis after the other")
    axis = place_on(axis, len(array.shape))
    if len(array.shape) == 1:
        return result(reduction(result, array, array))
    length, step = array.shape[axis], array.steps[axis]
    if length == 0:
        reduction(result, view(array, (0,), (0,), 0), array)  # which may raise
    starts = view(array, without(array.shape, axis), without(array.steps, axis), array.offset)
    made, index = blank(result, starts.shape), 0
    for start in places_in(starts):
        poke(made.cells, index, reduction(result, view(array, (length,), (step,), start), array))
        index += 1  # noqa: SIM113
    return made


def _total(kind: Any, items: Any, whole: Any) -> Any:
    if kind.IS_FLOAT:
        return _float_total(kind, items, whole)
    total = 0
    for number in numbers_in(items):
        total += cast(items.KIND, kind, number)
    return wrapped(kind, total)


def _float_total(kind: Any, items: Any, whole: Any) -> float:
    count = size_of(items.shape)
    if items.KIND is kind and count <= _BUFFER:
        if len(whole.shape) == 1:
            return 0.0 + _pairwise(kind, items.cells, items.offset, items.steps[0], count)
        is_dense = knows_layouts() and is_in_order(in_memory_order(whole))
        if is_dense and (len(items.shape) > 1 or items.steps[0] == 1):
            return 0.0 + _pairwise(kind, items.cells, items.offset, 1, count)
        if is_dense:
            return _one_by_one(kind, items.cells, items.offset, items.steps[0], count, 0.0)
    total = size = 0.0
    for number in numbers_in(items):
        term = cast(items.KIND, kind, number)
        total, size = total + term, _still_exact(kind, size, term)
    return total


def _still_exact(kind: Any, size: float, term: float) -> float:
    """Where NumPy's order of adding is not known, every order must give the same. `size` bounds the sums."""
    unit, limit = (2.0**20, 2.0**32) if kind.BITS == 64 else (2.0**8, 2.0**15)
    if c_function("floor", term * unit) != term * unit or size + abs(term) > limit:
        raise ArithmeticError("compiled code cannot round this sum as NumPy does")
    return size + abs(term)


def _one_by_one(kind: Any, cells: Any, start: int, step: int, count: int, total: float) -> float:
    for index in range(count):
        total = rounded(kind, total + peek(cells, start + index * step))
    return total


def _pairwise(kind: Any, cells: Any, start: int, step: int, count: int) -> float:
    if count < 8:
        return _one_by_one(kind, cells, start, step, count, 0.0)
    if count > _BLOCK:
        half = count // 2 & -8
        first = _pairwise(kind, cells, start, step, half)
        return rounded(kind, first + _pairwise(kind, cells, start + half * step, step, count - half))
    total = two = four = 0.0
    for lane in range(8):  # ((0 + 1) + (2 + 3)) + ((4 + 5) + (6 + 7))
        own = _one_by_one(kind, cells, start + lane * step, 8 * step, count // 8, 0.0)
        two = rounded(kind, two + own) if lane & 1 else own
        if lane & 1:
            four = rounded(kind, four + two) if lane & 2 else two
        if lane & 3 == 3:
            total = rounded(kind, total + four)
    return _one_by_one(kind, cells, start + (count & -8) * step, step, count & 7, total)


def _product(kind: Any, items: Any, whole: Any) -> Any:
    if kind.IS_FLOAT and len(items.shape) > 1 and not (knows_layouts() and is_in_order(items)):
        raise ArithmeticError("compiled code cannot round this product as NumPy does")
    product = cast(Int64, kind, 1)
    for number in numbers_in(items):
        product = ufuncs.multiply(kind, product, number, None)
    return product


def _mean(kind: Any, items: Any, whole: Any) -> Any:
    return rounded(kind, _float_total(kind, items, whole) / size_of(items.shape))


def _best(kind: Any, items: Any, is_better: Any) -> Any:
    """The first that no other beats, and its index."""
    if size_of(items.shape) == 0:
        raise ValueError("an empty array has no extreme")
    best, found, index = peek(items.cells, items.offset), 0, 0
    for number in numbers_in(items):
        if kind.IS_FLOAT and number != number:
            return number, index
        if is_better(kind, number, best, None):
            best, found = number, index
        index += 1  # noqa: SIM113
    return best, found


def _extreme(kind: Any, items: Any, is_better: Any) -> Any:
    best = _best(kind, items, is_better)[0]
    if kind.IS_FLOAT and best == 0.0:
        for number in numbers_in(items):
            if number == 0.0 and c_function("copysign", 1.0, number) != c_function("copysign", 1.0, best):
                raise ArithmeticError("whether NumPy gives 0.0 or -0.0 here depends on the processor")
    return best


def _least(kind: Any, items: Any, whole: Any) -> Any:
    return _extreme(kind, items, ufuncs.less)


def _greatest(kind: Any, items: Any, whole: Any) -> Any:
    return _extreme(kind, items, ufuncs.greater)


def _index_of_least(kind: Any, items: Any, whole: Any) -> Any:
    return _best(items.KIND, items, ufuncs.less)[1]


def _index_of_greatest(kind: Any, items: Any, whole: Any) -> Any:
    return _best(items.KIND, items, ufuncs.greater)[1]


def _any(kind: Any, items: Any, whole: Any) -> int:
    for number in numbers_in(items):
        if number:
            return 1
    return 0


def _all(kind: Any, items: Any, whole: Any) -> int:
    for number in numbers_in(items):
        if not number:
            return 0
    return 1


def nonzero_count(kind: Any, items: Any, whole: Any) -> int:
    count = 0
    for number in numbers_in(items):
        count += number != 0
    return count


def total(a: Any, axis: Any = None, dtype: Any = None) -> Any:
    array = array_from(a)
    return _reduced(_total, SUMMED[array.KIND] if dtype is None else kind_named(dtype), array, axis)


def product(a: Any, axis: Any = None) -> Any:
    array = array_from(a)
    return _reduced(_product, SUMMED[array.KIND], array, axis)


def mean(a: Any, axis: Any = None) -> Any:
    array = array_from(a)
    return _reduced(_mean, array.KIND if array.KIND.IS_FLOAT else Float64, array, axis)


def least(a: Any, axis: Any = None) -> Any:
    array = array_from(a)
    return _reduced(_least, array.KIND, array, axis)


def greatest(a: Any, axis: Any = None) -> Any:
    array = array_from(a)
    return _reduced(_greatest, array.KIND, array, axis)


def index_of_least(a: Any, axis: Any = None) -> Any:
    return _reduced(_index_of_least, Int64, array_from(a), axis)


def index_of_greatest(a: Any, axis: Any = None) -> Any:
    return _reduced(_index_of_greatest, Int64, array_from(a), axis)


def any_true(a: Any, axis: Any = None) -> Any:
    operand = in_numpy(a)
    return _reduced(_any, Bool, operand, axis) if isinstance(operand, Array) else Bool(int(bool(operand)))


def all_true(a: Any, axis: Any = None) -> Any:
    operand = in_numpy(a)
    return _reduced(_all, Bool, operand, axis) if isinstance(operand, Array) else Bool(int(bool(operand)))


def count_nonzero(a: Any, axis: Any = None) -> Any:
    count = _reduced(nonzero_count, Int64, array_from(a), axis)
    return count.number if axis is None and _COUNTS_IN_PYTHON else count


def trace(a: Any, offset: Any = 0) -> Any:
    return total(diagonal_of(array_from(a), offset))


def _inner(kind: Any, row: Any, column: Any) -> Any:
    result: Any = 0.0 if kind.IS_FLOAT else 0
    size = 0.0
    for index in range(row.shape[0]):
        x, y = (
            cast(row.KIND, kind, item_of(row, index).number),
            cast(column.KIND, kind, item_of(column, index).number),
        )
        if kind.IS_FLOAT and x * y != 0.0:  # BLAS may fuse a product with a sum, so that must be exact too
            _still_exact(kind, 0.0, x)
            _still_exact(kind, 0.0, y)
            size = _still_exact(kind, size, x * y)
        result += x * y
    return result if kind.IS_FLOAT else wrapped(kind, result)


def dot(a: Any, b: Any) -> Any:
    left, right = array_from(a), array_from(b)
    if len(left.shape) > 2 or len(right.shape) > 2:
        refuse("a matrix product can be compiled only for one or two dimensions; multiply each plane")
    if left.shape[-1] != right.shape[0]:
        raise ValueError("the shapes are not aligned")
    kind, shape = PROMOTED[left.KIND][right.KIND], left.shape[:-1] + right.shape[1:]
    if len(shape) == 0:
        return kind(_inner(kind, left, right))
    rows, columns = _as_rows(left), _as_rows(transposed(right))
    made, count = blank(kind, shape), columns.shape[0]
    for row in range(rows.shape[0]):
        for column in range(count):
            poke(made.cells, row * count + column, _inner(kind, item_of(rows, row), item_of(columns, column)))
    return made


def _as_rows(array: Any) -> Any:
    return array if len(array.shape) == 2 else view(array, (1, *array.shape), (0, *array.steps), array.offset)
