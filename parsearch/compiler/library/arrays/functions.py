"""NumPy's functions that work item by item, find items, or reduce them."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays import reducing, ufuncs
from parsearch.compiler.library.arrays.casting import cast, word
from parsearch.compiler.library.arrays.elementwise import binary, chosen, truth_of, unary
from parsearch.compiler.library.arrays.mapping import copied, mapped
from parsearch.compiler.library.arrays.nesting import array_from, in_numpy, item_of
from parsearch.compiler.library.arrays.values import SUMMED, Array, Bool, Float32, Float64, Int64, Number
from parsearch.compiler.library.arrays.views import (
    blank,
    ints_of,
    numbers_in,
    row_count,
    row_start,
    shape_from,
    shape_of,
    size_of,
    transposed,
)
from parsearch.compiler.library.primitives import c_function, peek, poke, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def _of_one(operation: Any) -> Any:
    def elementwise(x: Any, /) -> Any:
        return unary(operation, x)

    return elementwise


def _of_two(operation: Any) -> Any:
    def elementwise(x: Any, y: Any, /) -> Any:
        return binary(operation, x, y)

    return elementwise


def _logical(operation: Any) -> Any:
    def elementwise(x: Any, y: Any, /) -> Any:
        return binary(operation, truth_of(x), truth_of(y))

    return elementwise


for _name in ("absolute", "invert", "negative", "sign", "square"):
    replaces(getattr(np, _name))(_of_one(getattr(ufuncs, _name)))
for _name in (
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "power", "minimum", "maximum"),
    *("bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"),
    *("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"),
):
    replaces(getattr(np, _name))(_of_two(getattr(ufuncs, _name)))
for _name in ("and", "or", "xor"):
    replaces(getattr(np, f"logical_{_name}"))(_logical(getattr(ufuncs, f"bitwise_{_name}")))

replaces(np.sum)(reducing.total)
replaces(np.prod)(reducing.product)
replaces(np.mean)(reducing.mean)
replaces(np.min, np.amin)(reducing.least)
replaces(np.max, np.amax)(reducing.greatest)
replaces(np.argmin)(reducing.index_of_least)
replaces(np.argmax)(reducing.index_of_greatest)
replaces(np.any)(reducing.any_true)
replaces(np.all)(reducing.all_true)
replaces(np.count_nonzero)(reducing.count_nonzero)
replaces(np.trace)(reducing.trace)
replaces(np.dot, np.matmul)(reducing.dot)


@replaces(np.logical_not)
def logical_not(x: Any, /) -> Any:
    return unary(ufuncs.invert, truth_of(x))


@replaces(np.sqrt)
def square_root(x: Any, /) -> Any:
    operand = in_numpy(x)
    if (64 if operand.KIND.IS_FLOAT else 32) > operand.KIND.BITS:
        refuse(
            "sqrt() of a narrow dtype gives a narrow float, which cannot be compiled; use astype(float) first"
        )
    return mapped(_root, Float64, Float64, operand)


def _root(kind: Any, x: float, y: Any, z: Any) -> float:
    if x < 0.0:
        raise ValueError("the root is not a number")
    return c_function("sqrt", x)


@replaces(np.clip)
def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    operand = in_numpy(a)
    if a_min is None and a_max is None:
        return unary(ufuncs.positive, operand)
    if not operand.KIND.IS_FLOAT and (
        _is_single(a_min) or _is_single(a_max)
    ):  # NumPy promotes all three at once
        refuse("clip() of ints between float32s cannot be compiled; use astype() first")
    raised = operand if a_min is None else binary(ufuncs.maximum, operand, a_min)
    return raised if a_max is None else binary(ufuncs.minimum, raised, a_max)


def _is_single(bound: Any) -> bool:
    return isinstance(bound, (Array, Number)) and bound.KIND is Float32


@replaces(np.array_equal)
def array_equal(a1: Any, a2: Any) -> bool:
    first, second = in_numpy(a1), in_numpy(a2)
    return shape_of(first) == shape_of(second) and bool(reducing.all_true(first == second))


@replaces(np.isin)
def is_in(element: Any, test_elements: Any) -> Any:
    items, wanted = array_from(element), array_from(test_elements)
    found = blank(Bool, items.shape)
    for number in numbers_in(wanted):
        found |= items == wanted.KIND(number)
    return found


@replaces(np.cumsum)
def running_total(a: Any) -> Any:
    array = array_from(a)
    kind = SUMMED[array.KIND]
    made = blank(kind, (size_of(array.shape),))
    for index, number in enumerate(numbers_in(array)):
        term = cast(array.KIND, kind, number)
        poke(
            made.cells,
            index,
            ufuncs.add(kind, peek(made.cells, index - 1), term, None) if index else term,
        )
    return made


@replaces(np.flatnonzero)
def flat_nonzero(a: Any) -> Any:
    array = array_from(a)
    made, count = blank(Int64, (reducing.nonzero_count(None, array, None),)), 0
    for index, number in enumerate(numbers_in(array)):
        if number:
            poke(made.cells, count, index)
            count += 1
    return made


def _indices_of_nonzero(array: Any) -> Any:
    """A row for each item."""
    made, count = blank(Int64, (reducing.nonzero_count(None, array, None), len(array.shape))), 0
    for row in range(row_count(array.shape)):
        start = row_start(array, row)
        for column in range(array.shape[-1]):
            if peek(array.cells, start + column * array.steps[-1]):
                for index in _unravelled(row, array.shape[:-1]) + (column,):  # noqa: RUF005
                    poke(made.cells, count, index)
                    count += 1
    return made


def _unravelled(index: int, shape: Any) -> Any:
    if len(shape) < 2:
        return (index,) * len(shape)
    return (*_unravelled(index // shape[-1], shape[:-1]), index % shape[-1])


@replaces(np.argwhere)
def argwhere(a: Any) -> Any:
    return transposed(copied(transposed(_indices_of_nonzero(array_from(a)))))  # as NumPy lays it out


@replaces(np.nonzero)
def nonzero(a: Any) -> Any:
    array = array_from(a)
    return _columns(transposed(_indices_of_nonzero(array)), 0, array.shape)


def _columns(table: Any, index: int, shape: Any) -> Any:
    return () if len(shape) == 0 else (item_of(table, index), *_columns(table, index + 1, shape[1:]))


@replaces(np.where)
def where(condition: Any, /, *choices: Any) -> Any:
    if len(choices) == 0:
        return nonzero(condition)
    yes, no = choices
    return chosen(condition, yes, no)


@replaces(np.unravel_index)
def unravel_index(indices: Any, shape: Any) -> Any:
    if isinstance(indices, (Array, list, tuple)):
        refuse("unravel_index() can be compiled only for one index; use // and %")
    lengths = ints_of(shape)
    if not 0 <= word(indices) < size_of(shape_from(lengths)):
        raise ValueError("the index is out of bounds")
    return _as_numbers(_unravelled(word(indices), lengths))


def _as_numbers(indices: Any) -> Any:
    return () if len(indices) == 0 else (Int64(indices[0]), *_as_numbers(indices[1:]))
