"""Makes a new array from each item of others."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import cast
from parsearch.compiler.library.arrays.layouts import axes_in_memory, leaning_of
from parsearch.compiler.library.arrays.values import Array, Bool, Objects
from parsearch.compiler.library.arrays.views import (
    blank,
    blank_along,
    common_shape,
    row_count,
    row_start,
    shape_of,
    stretched,
)
from parsearch.compiler.library.primitives import peek, poke

WRAPS = SPLITS_ARGUMENTS = True


def mapped(operation: Any, kind: Any, result: Any, first: Any, second: Any = None, third: Any = None) -> Any:
    """`operation(kind, x, y, z)` gives a number of kind `result` from the operands' items, cast to `kind`."""
    shape = common_shape(common_shape(shape_of(first), shape_of(second)), shape_of(third))
    if len(shape) == 0:
        x, y, z = number_at(first, kind, 0, 0), number_at(second, kind, 0, 0), number_at(third, kind, 0, 0)
        return result(operation(kind, x, y, z))
    first, second, third = stretched(first, shape), stretched(second, shape), stretched(third, shape)
    if len(shape) == 1:
        made = blank(result, shape)
    else:
        leaning = _leaning(first) | _leaning(second) | _leaning(third)
        made = blank_along(result, shape, axes_in_memory(shape, leaning))
    first_kind = Bool if operation is ufuncs.choose else kind
    for row in range(row_count(shape)):
        start = row_start(made, row)
        for column in range(shape[-1]):
            x, y = number_at(first, first_kind, row, column), number_at(second, kind, row, column)
            number = operation(kind, x, y, number_at(third, kind, row, column))
            poke(made.cells, start + column * made.steps[-1], number)
    return made


def _leaning(operand: Any) -> int:
    return leaning_of(operand.shape, operand.steps) if isinstance(operand, Array) else 0


def number_at(operand: Any, kind: Any, row: int, column: int) -> Any:
    """Cast to the kind. A single number is the same at every place."""
    if operand is None:
        return None
    if isinstance(operand, Array):
        number = peek(operand.cells, row_start(operand, row) + column * operand.steps[-1])
    else:
        number = operand.number
    is_kept = operand.KIND is kind or (operand.KIND.IS_PLAIN and kind is Objects)
    return number if is_kept else cast(operand.KIND, kind, number)


def as_kind(operand: Any, kind: Any) -> Any:
    """A copy that is laid out like the original."""
    return mapped(ufuncs.same, kind, kind, operand)


def copied(array: Any) -> Any:
    """A copy with its items in order."""
    made, columns = blank(array.KIND, array.shape), array.shape[-1]
    for row in range(row_count(array.shape)):
        for column in range(columns):
            poke(made.cells, row * columns + column, number_at(array, array.KIND, row, column))
    return made
