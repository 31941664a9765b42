"""Makes a new array from each item of others."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays.casting import cast
from parsearch.compiler.library.arrays.values import Array
from parsearch.compiler.library.arrays.views import (
    blank,
    common_shape,
    row_count,
    row_start,
    shape_of,
    stretched,
    transposed,
)
from parsearch.compiler.library.primitives import peek, poke

WRAPS = SPLITS_ARGUMENTS = True


def mapped(operation: Any, kind: Any, result: Any, first: Any, second: Any = None, third: Any = None) -> Any:
    """`operation(kind, x, y, z)` gives a number of kind `result` from the operands' items, cast to `kind`."""
    shape = common_shape(common_shape(shape_of(first), shape_of(second)), shape_of(third))
    if len(shape) == 0:
        x, y, z = _item(first, kind, 0, 0), _item(second, kind, 0, 0), _item(third, kind, 0, 0)
        return result(operation(kind, x, y, z))
    first, second, third = stretched(first, shape), stretched(second, shape), stretched(third, shape)
    # NumPy lays the result out like the operands. That decides how it is summed, and whether ravel() copies.
    is_turned = len(shape) == 2 and _leaning(first) | _leaning(second) | _leaning(third) == _BY_COLUMNS
    if is_turned:
        shape, first, second, third = shape[::-1], _turned(first), _turned(second), _turned(third)
    made, columns = blank(result, shape), shape[-1]
    for row in range(row_count(shape)):
        for column in range(columns):
            x, y = _item(first, kind, row, column), _item(second, kind, row, column)
            poke(made.cells, row * columns + column, operation(kind, x, y, _item(third, kind, row, column)))
    return transposed(made) if is_turned else made


_BY_ROWS, _BY_COLUMNS = 1, 2


def _leaning(operand: Any) -> int:
    if not isinstance(operand, Array) or operand.steps[0] == 0 or operand.steps[1] == 0:
        return 0
    return _BY_COLUMNS if abs(operand.steps[0]) < abs(operand.steps[1]) else _BY_ROWS


def _turned(operand: Any) -> Any:
    return transposed(operand) if isinstance(operand, Array) else operand


def _item(operand: Any, kind: Any, row: int, column: int) -> Any:
    if operand is None:
        return None
    if not isinstance(operand, Array):
        return cast(operand.KIND, kind, operand.number)
    return cast(operand.KIND, kind, peek(operand.cells, row_start(operand, row) + column * operand.steps[-1]))


def same(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x


def as_kind(operand: Any, kind: Any) -> Any:
    """A copy that is laid out like the original."""
    return mapped(same, kind, kind, operand)


def copied(array: Any) -> Any:
    """A copy with its items in order."""
    made, columns = blank(array.KIND, array.shape), array.shape[-1]
    for row in range(row_count(array.shape)):
        for column in range(columns):
            poke(made.cells, row * columns + column, _item(array, array.KIND, row, column))
    return made
