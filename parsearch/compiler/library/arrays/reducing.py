"""Sums and the other reductions of some items.

Each is `reduction(kind, items, whole)`, and gives a number of that kind from a view of the whole array.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import cast, rounded, wrapped
from parsearch.compiler.library.arrays.layouts import size_of
from parsearch.compiler.library.arrays.values import Int64
from parsearch.compiler.library.arrays.views import in_memory_order, is_in_order, numbers_in
from parsearch.compiler.library.primitives import c_function, give_up, knows_layouts, peek

WRAPS = SPLITS_ARGUMENTS = True

_BLOCK = 128  # the most that NumPy's pairwise sum takes without halving
_BLANK_IS_TRUE = bool(np.count_nonzero(np.array([" "])))
_BUFFER = 8192  # the most that it is sure to take in one run


def total(kind: Any, items: Any, whole: Any) -> Any:
    if kind.IS_FLOAT:
        return _float_total(kind, items, whole)
    result = 0
    for number in numbers_in(items):
        result += cast(items.KIND, kind, number)
    return wrapped(kind, result)


def _float_total(kind: Any, items: Any, whole: Any) -> float:
    count = size_of(items.shape)
    if items.KIND is kind and count <= _BUFFER:
        if len(whole.shape) == 1:
            return 0.0 + _pairwise(kind, items.cells, items.offset, items.steps[0], count)
        is_dense = knows_layouts() and is_in_order(in_memory_order(whole))
        if is_dense and (len(items.shape) == len(whole.shape) or items.steps == (1,)):
            return 0.0 + _pairwise(kind, items.cells, items.offset, 1, count)
        if is_dense and len(items.shape) == 1:
            return _one_by_one(kind, items.cells, items.offset, items.steps[0], count, 0.0)
    total = size = 0.0
    for number in numbers_in(items):
        term = cast(items.KIND, kind, number)
        total, size = total + term, still_exact(kind, size, term)
    return total


def still_exact(kind: Any, size: float, term: float) -> float:
    """Where NumPy's order of adding is not known, every order must give the same. `size` bounds the sums."""
    unit, limit = (2.0**20, 2.0**32) if kind.BITS == 64 else (2.0**8, 2.0**15)
    if c_function("floor", term * unit) != term * unit or size + abs(term) > limit:
        give_up("compiled code cannot round this sum as NumPy does; add the floats in a loop, or use ints")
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


def product(kind: Any, items: Any, whole: Any) -> Any:
    if kind.IS_FLOAT and len(items.shape) > 1 and not (knows_layouts() and is_in_order(items)):
        give_up("compiled code cannot round this product as NumPy does; multiply the floats in a loop")
    result = cast(Int64, kind, 1)
    for number in numbers_in(items):
        result = ufuncs.multiply(kind, result, number, None)
    return result


def mean(kind: Any, items: Any, whole: Any) -> Any:
    return ufuncs.divide(kind, _float_total(kind, items, whole), float(size_of(items.shape)), None)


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
                give_up("the processor decides whether NumPy gives 0.0 or -0.0; add 0.0 first")
    return best


def least(kind: Any, items: Any, whole: Any) -> Any:
    return _extreme(kind, items, ufuncs.less)


def greatest(kind: Any, items: Any, whole: Any) -> Any:
    return _extreme(kind, items, ufuncs.greater)


def index_of_least(kind: Any, items: Any, whole: Any) -> Any:
    return _best(items.KIND, items, ufuncs.less)[1]


def index_of_greatest(kind: Any, items: Any, whole: Any) -> Any:
    return _best(items.KIND, items, ufuncs.greater)[1]


def any_true(kind: Any, items: Any, whole: Any) -> int:
    for number in numbers_in(items):
        if number:
            return 1
    return 0


def all_true(kind: Any, items: Any, whole: Any) -> int:
    for number in numbers_in(items):
        if not number:
            return 0
    return 1


def nonzero_count(kind: Any, items: Any, whole: Any) -> int:
    if items.KIND.WIDTH and not _BLANK_IS_TRUE:
        give_up('this version of NumPy takes a blank text for false; write `array != ""`')
    count = 0
    for number in numbers_in(items):
        count += bool(number)
    return count
