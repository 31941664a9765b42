"""Sums of products: of matrices, and of a row with each window on another."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import ravel
from parsearch.compiler.library.arrays.casting import numeric, wrapped
from parsearch.compiler.library.arrays.mapping import number_at
from parsearch.compiler.library.arrays.nesting import array_from, row_from
from parsearch.compiler.library.arrays.reducing import still_exact
from parsearch.compiler.library.arrays.values import PROMOTED, Bool
from parsearch.compiler.library.arrays.views import (
    blank,
    flipped,
    item_of,
    part_of,
    row_count,
    transposed,
    with_dimensions,
)
from parsearch.compiler.library.primitives import give_up, poke, refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def _inner(kind: Any, first: Any, second: Any) -> Any:
    """Of two views of one shape."""
    result: Any = 0.0 if kind.IS_FLOAT else 0
    size = 0.0
    for row in range(row_count(first.shape)):
        for column in range(first.shape[-1]):
            x, y = number_at(first, kind, row, column), number_at(second, kind, row, column)
            if (
                kind.IS_FLOAT and x * y != 0.0
            ):  # BLAS may fuse a product with a sum, so that must be exact too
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
        poke(made.cells, index, _inner(kind, *_overlap(first, backwards, 0, skipped + index)))
    return made


def convolve_planes(in1: Any, in2: Any, mode: Any = "full") -> Any:
    return _convolved_planes(array_from(in1), array_from(in2), mode)


def _convolved_planes(first: Any, second: Any, mode: Any) -> Any:
    if len(first.shape) != 2 or len(second.shape) != 2:
        raise ValueError("convolve2d() takes two matrices")
    kind, (rows, columns), (height, width) = PROMOTED[first.KIND][second.KIND], first.shape, second.shape
    if numeric(kind) is Bool or not (0 < height <= rows and 0 < width <= columns):
        give_up(
            "convolve2d() can be compiled only with a kernel of numbers that fits the matrix; write a loop"
        )
    (top, down), (left, across) = _window(mode, rows, height), _window(mode, columns, width)
    made, backwards = blank(kind, (down, across)), flipped(flipped(second, 0), 1)
    for row in range(down):
        for column in range(across):
            window, terms = _overlap(first, backwards, 0, top + row)
            window, terms = _overlap(window, terms, 1, left + column)
            poke(made.cells, row * across + column, _inner(kind, window, terms))
    return made


if "scipy.signal" in sys.modules:  # it is slow to import, and a game that uses it has done so
    replaces(sys.modules["scipy.signal"].convolve2d)(convolve_planes)


def _window(mode: Any, longer: int, shorter: int) -> tuple[int, int]:
    """The first item of the full convolution that the mode keeps, and how many."""
    if mode == "full":
        return 0, longer + shorter - 1
    if mode == "same":
        return (shorter - 1) // 2, longer
    if mode != "valid":
        refuse('a convolution can be compiled only in the modes "full", "same" and "valid"; name one of them')
    return shorter - 1, longer - shorter + 1


def _overlap(array: Any, backwards: Any, axis: int, place: int) -> Any:
    """The parts of the array and of the flipped kernel that meet at one place of a full convolution."""
    first = place + 1 - backwards.shape[axis]
    start = max(first, 0)
    length = min(place + 1, array.shape[axis]) - start
    return part_of(array, axis, start, length), part_of(backwards, axis, start - first, length)
