"""NumPy's functions that work item by item, or find items."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays import reducing, ufuncs
from parsearch.compiler.library.arrays.arranging import ravel
from parsearch.compiler.library.arrays.casting import numeric, word
from parsearch.compiler.library.arrays.elementwise import binary, chosen, truth_of, unary
from parsearch.compiler.library.arrays.entering import on_array, on_array_or_number
from parsearch.compiler.library.arrays.layouts import size_of
from parsearch.compiler.library.arrays.mapping import copied, mapped
from parsearch.compiler.library.arrays.nesting import array_from, in_numpy, is_ragged
from parsearch.compiler.library.arrays.values import Array, Bool, Float32, Float64, Int64, Integer, Number
from parsearch.compiler.library.arrays.views import (
    blank,
    checked_shape,
    item_of,
    numbers_in,
    row_count,
    row_start,
    shape_of,
    transposed,
    with_ints,
)
from parsearch.compiler.library.primitives import c_function, give_up, peek, poke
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


@replaces(np.logical_not)
def logical_not(x: Any, /) -> Any:
    return unary(ufuncs.invert, truth_of(x))


@replaces(np.sqrt)
@on_array_or_number
def square_root(operand: Any, /) -> Any:
    if (64 if numeric(operand.KIND).IS_FLOAT else 32) > operand.KIND.BITS:
        give_up("sqrt() of a narrow dtype gives a narrow float, which cannot be compiled; use astype(float)")
    return mapped(_root, Float64, Float64, operand)


def _root(kind: Any, x: float, y: Any, z: Any) -> float:
    return c_function("sqrt", x)


def _rounding(name: str) -> Any:
    def to_whole(kind: Any, x: float, y: Any, z: Any) -> float:
        return c_function(name, x)

    @on_array_or_number
    def round_each(operand: Any, /) -> Any:
        if not operand.KIND.IS_FLOAT:
            give_up("the dtype in which NumPy rounds an int depends on its version; round only floats")
        return mapped(to_whole, operand.KIND, operand.KIND, operand)

    return round_each


replaces(np.floor)(_rounding("floor"))
replaces(np.ceil)(_rounding("ceil"))
replaces(np.rint, np.round, np.around)(_rounding("rint"))


def _test(holds: Any) -> Any:
    def passes(kind: Any, x: Any, y: Any, z: Any) -> int:
        return int(holds(float(x)))

    @on_array_or_number
    def elementwise(operand: Any, /) -> Any:
        return mapped(passes, numeric(operand.KIND), Bool, operand)

    return elementwise


for _name in ("isnan", "isinf", "isfinite"):
    replaces(getattr(np, _name))(_test(getattr(math, _name)))


@replaces(np.clip)
@on_array_or_number
def clip(operand: Any, a_min: Any, a_max: Any) -> Any:
    if a_min is None and a_max is None:
        return unary(ufuncs.positive, operand)
    if not operand.KIND.IS_FLOAT and (
        _is_single(a_min) or _is_single(a_max)
    ):  # NumPy promotes all three at once
        give_up("clip() of ints between float32s cannot be compiled; use astype() first")
    raised = operand if a_min is None else binary(ufuncs.maximum, operand, a_min)
    return raised if a_max is None else binary(ufuncs.minimum, raised, a_max)


def _is_single(bound: Any) -> bool:
    return isinstance(bound, (Array, Number)) and bound.KIND is Float32


@replaces(np.array_equal)
def array_equal(a1: Any, a2: Any) -> bool:
    if is_ragged(a1) or is_ragged(a2):
        return False
    return _are_equal(in_numpy(a1), in_numpy(a2))


def _are_equal(first: Any, second: Any) -> bool:
    return shape_of(first) == shape_of(second) and bool(binary(ufuncs.equal, first, second).all())


@replaces(np.isin)
def is_in(element: Any, test_elements: Any) -> Any:
    return _found_among(array_from(element), ravel(test_elements))


def _found_among(items: Any, wanted: Any) -> Any:
    if items.KIND.IS_PLAIN != wanted.KIND.IS_PLAIN and wanted.size > 0:
        give_up("isin() can be compiled only for texts among texts, or numbers among numbers; use == and |")
    found = blank(Bool, items.shape)
    for number in numbers_in(wanted):
        found |= binary(ufuncs.equal, items, wanted.KIND(number))
    return found


@replaces(np.bincount)
@on_array
def count_each(array: Any, /, *, minlength: Any = 0) -> Any:
    if len(array.shape) > 1 or not (issubclass(array.KIND, Integer) or array.KIND is Bool):
        give_up("bincount() can be compiled only for a row of ints; use ravel() and astype(int)")
    length = checked_shape((word(minlength),))[0]
    for number in numbers_in(array):
        length = max(length, checked_shape((number,))[0] + 1)
    made = blank(Int64, (length,))
    for number in numbers_in(array):
        poke(made.cells, number, peek(made.cells, number) + 1)
    return made


@replaces(np.flatnonzero)
@on_array
def flat_nonzero(array: Any) -> Any:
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
@on_array
def argwhere(array: Any) -> Any:
    return transposed(copied(transposed(_indices_of_nonzero(array))))  # as NumPy lays it out


@replaces(np.nonzero)
@on_array
def nonzero(array: Any) -> Any:
    return _columns(transposed(_indices_of_nonzero(array)), 0, array.shape)


def _columns(table: Any, index: int, shape: Any) -> Any:
    return () if len(shape) == 0 else (item_of(table, index), *_columns(table, index + 1, shape[1:]))


@replaces(np.where)
def where(condition: Any, /, *choices: Any) -> Any:
    if len(choices) == 0:
        return nonzero(condition)
    if len(choices) != 2:
        raise ValueError("where() takes two choices or none")
    return chosen(condition, choices[0], choices[1])


@replaces(np.unravel_index)
def unravel_index(indices: Any, shape: Any) -> Any:
    if isinstance(indices, (Array, list, tuple)):
        give_up("unravel_index() can be compiled only for one index; use // and %")
    return with_ints(shape, _indices_in, word(indices))


def _indices_in(index: int, shape: Any) -> Any:
    if not 0 <= index < size_of(checked_shape(shape)):
        raise ValueError("the index is out of bounds")
    return _as_numbers(_unravelled(index, shape))


@replaces(np.ravel_multi_index)
def flat_index(multi_index: Any, dims: Any) -> Any:
    if len(multi_index) != len(dims):
        raise ValueError("there must be an index for each dimension")
    place = 0
    for index, length in zip(multi_index, checked_shape(dims), strict=True):
        if not isinstance(index, (int, Integer)):
            give_up("ravel_multi_index() can be compiled only for the ints of one cell; use * and +")
        if not 0 <= word(index) < length:
            raise ValueError("an index is out of bounds")
        place = place * word(length) + word(index)
    return Int64(place)


def _as_numbers(indices: Any) -> Any:
    return () if len(indices) == 0 else (Int64(indices[0]), *_as_numbers(indices[1:]))
