"""NumPy's functions that join whole arrays into a new one."""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.arranging import (
    at_least_a_matrix,
    expand_dimensions,
    ravel,
)
from parsearch.compiler.library.arrays.casting import promoted
from parsearch.compiler.library.arrays.entering import on_array_or_number, on_row
from parsearch.compiler.library.arrays.indexing import assign
from parsearch.compiler.library.arrays.layouts import axes_when_joined, leaning_of
from parsearch.compiler.library.arrays.nesting import array_from, row_from
from parsearch.compiler.library.arrays.values import Array, Float32, Float64
from parsearch.compiler.library.arrays.views import (
    axis_on,
    blank_along,
    part_of,
    replaced,
    transposed,
    without,
)
from parsearch.compiler.library.primitives import give_up, is_static_tuple
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def _each(prepare: Any, items: Any) -> Any:
    """A fixed tuple stays one, so that each of its arrays keeps a class of its own."""
    if is_static_tuple(items):
        return () if len(items) == 0 else (prepare(items[0]), *_each(prepare, items[1:]))
    if not hasattr(items, "__getitem__"):
        give_up("NumPy joins only a list or a tuple of arrays; make a list first")
    return [prepare(item) for item in items]


def _promoted_with(kind: Any, parts: Any) -> Any:
    if is_static_tuple(parts):
        return kind if len(parts) == 0 else _promoted_with(promoted(kind, parts[0].KIND), parts[1:])
    for part in parts:
        kind = promoted(kind, part.KIND)
    return kind


def _kind_of_all(parts: Any) -> Any:
    """NumPy promotes all at once, so two ints that each fit a float32 need no float64 together."""
    kind = _promoted_with(parts[0].KIND, parts)
    return _promoted_with(promoted(Float32, parts[0].KIND), parts) if kind is Float64 else kind


def _first_of(parts: Any) -> Any:
    if len(parts) == 0:
        raise ValueError("there is no array to join")
    return parts[0]


def _joined(parts: Any, axis: Any) -> Any:
    return _joined_like(_first_of(parts), parts, _kind_of_all(parts), axis)


def _joined_like(first: Any, parts: Any, kind: Any, given_axis: Any) -> Any:
    axis, length, leaning = axis_on(given_axis, first.shape), 0, 0
    for part in parts:
        length += _length_of(part, first.shape, axis)
        leaning |= _leaning(part)
    shape, start = replaced(first.shape, axis, length), 0
    made = blank_along(kind, shape, axes_when_joined(shape, leaning))
    for part in parts:
        count = _length_of(part, shape, axis)
        assign(part_of(made, axis, start, count), part)
        start += count
    return made


def _length_of(part: Any, shape: Any, axis: int) -> Any:
    if len(part.shape) != len(shape) or without(part.shape, axis) != without(shape, axis):
        raise ValueError("the arrays differ in shape")
    return part.shape[axis]


def _leaning(part: Any) -> int:
    return leaning_of(part.shape, part.steps)


@on_array_or_number
def _with_an_axis(operand: Any) -> Any:
    if not isinstance(operand, Array):
        raise ValueError("a single number has no axis to be joined along")
    return operand


@replaces(np.concatenate)
def concatenate(arrays: Any, /, axis: Any = 0) -> Any:
    if axis is None:
        return _joined(_each(lambda item: ravel(array_from(item)), arrays), 0)
    return _joined(_each(_with_an_axis, arrays), axis)


@replaces(np.append)
def append(arr: Any, values: Any, axis: Any = None) -> Any:
    return _joined((ravel(arr), ravel(values)), 0) if axis is None else concatenate((arr, values), axis)


@replaces(np.hstack)
def side_by_side(tup: Any) -> Any:
    parts = _each(row_from, tup)
    return _joined(parts, 0 if _first_of(parts).ndim == 1 else 1)


@replaces(np.vstack)
def one_above_another(tup: Any) -> Any:
    return _joined(_each(at_least_a_matrix, tup), 0)


@replaces(np.column_stack)
def as_columns(tup: Any) -> Any:
    return _joined(_each(_as_column, tup), 1)


@on_row
def _as_column(array: Any) -> Any:
    return transposed(at_least_a_matrix(array)) if len(array.shape) == 1 else array


@replaces(np.dstack)
def one_behind_another(tup: Any) -> Any:
    return _joined(_each(_as_plane, tup), 2)


@on_row
def _as_plane(array: Any) -> Any:
    return array if len(array.shape) == 3 else expand_dimensions(at_least_a_matrix(array), 2)


@replaces(np.stack)
def stack(arrays: Any, axis: Any = 0) -> Any:
    parts = _each(array_from, arrays)
    for part in parts:
        if not _are_alike(part, parts[0]):
            raise ValueError("the arrays differ in shape")
    return _joined(_each(lambda part: expand_dimensions(part, axis), parts), axis)


def _are_alike(first: Any, second: Any) -> Any:
    return first.shape == second.shape
