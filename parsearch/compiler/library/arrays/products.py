"""Sums of products: of matrices, and of a row with each window on another."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import ravel
from parsearch.compiler.library.arrays.casting import cast, numeric, wrapped
from parsearch.compiler.library.arrays.nesting import array_from, row_from
from parsearch.compiler.library.arrays.reducing import still_exact
from parsearch.compiler.library.arrays.values import PROMOTED
from parsearch.compiler.library.arrays.views import (
    blank,
    flipped,
    item_of,
    part_of,
    transposed,
    with_dimensions,
)
from parsearch.compiler.library.primitives import give_up, poke, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def _inner(kind: Any, row: Any, column: Any) -> Any:
    result: Any = 0.0 if kind.IS_FLOAT else 0
    size = 0.0
    for index in range(row.shape[0]):
        x = cast(row.KIND, kind, item_of(row, index).number)
        y = cast(column.KIND, kind, item_of(column, index).number)
        if kind.IS_FLOAT and x * y != 0.0:  # BLAS may fuse a product with a sum, so that must be exact too
            still_exact(kind, 0.0, x)
            still_exact(kind, 0.0, y)
            size = still_exact(kind, size, x * y)
        result += x * y
    return result if kind.IS_FLOAT else wrapped(kind, result)


@replaces(np.dot, np.matmul)
def dot(a: Any, b: Any) -> Any:
    return _dot(array_from(a), array_from(b))


def _dot(left: Any, right: Any) -> Any:
    if len(left.shape) > 2 or len(right.shape) > 2:
        give_up("a matrix product can be compiled only for one or two dimensions; multiply each plane")
    kind, shape = numeric(PROMOTED[left.KIND][right.KIND]), left.shape[:-1] + right.shape[1:]
    if left.shape[-1] != right.shape[0]:
        raise ValueError("the shapes are not aligned")
    if len(shape) == 0:
        return kind(_inner(kind, left, right))
    rows, columns = with_dimensions(left, (0, 0)), with_dimensions(transposed(right), (0, 0))
    made, count = blank(kind, shape), columns.shape[0]
    for row in range(rows.shape[0]):
        for column in range(count):
            poke(made.cells, row * count + column, _inner(kind, item_of(rows, row), item_of(columns, column)))
    return made


@replaces(np.outer)
def outer(a: Any, b: Any) -> Any:
    return transposed(with_dimensions(ravel(a), (0, 0))) * ravel(b)


@replaces(np.convolve)
def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    return _convolved(row_from(a), row_from(v), mode)


def _convolved(first: Any, second: Any, mode: Any) -> Any:
    if len(first.shape) > 1 or len(second.shape) > 1 or first.size == 0 or second.size == 0:
        raise ValueError("convolve() takes two rows with items")
    kind, backwards = numeric(PROMOTED[first.KIND][second.KIND]), flipped(second, 0)
    skipped, count = _window(mode, max(first.size, second.size), min(first.size, second.size))
    made = blank(kind, (count,))
    for index in range(count):
        start, length, own_start = _overlap(skipped + index, first.size, second.size)
        number = _inner(kind, part_of(first, 0, start, length), part_of(backwards, 0, own_start, length))
        poke(made.cells, index, number)
    return made


def _window(mode: Any, longer: int, shorter: int) -> tuple[int, int]:
    """The first item of the full convolution that the mode keeps, and how many."""
    if mode == "full":
        return 0, longer + shorter - 1
    if mode == "same":
        return (shorter - 1) // 2, longer
    if mode != "valid":
        refuse('a convolution can be compiled only in the modes "full", "same" and "valid"; name one of them')
    return shorter - 1, longer - shorter + 1


def _overlap(place: int, length: int, kernel_length: int) -> tuple[int, int, int]:
    """For one item of a full convolution: where its terms start, how many, and where in the turned kernel."""
    start = max(place - kernel_length + 1, 0)
    return start, min(place + 1, length) - start, start + kernel_length - 1 - place
