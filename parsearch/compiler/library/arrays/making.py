"""NumPy's functions that make an array from nothing, or from another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.casting import cast, fitted, kind_named, kind_of, word
from parsearch.compiler.library.arrays.indexing import assign
from parsearch.compiler.library.arrays.mapping import as_kind
from parsearch.compiler.library.arrays.nesting import (
    array_from,
    from_nested,
    in_numpy,
    is_sequence,
    kind_even_if_empty,
)
from parsearch.compiler.library.arrays.values import KINDS, Array, DefaultInt, Float64, Number
from parsearch.compiler.library.arrays.views import blank, blank_like, diagonal_of, read_only, shape_from
from parsearch.compiler.library.primitives import refuse
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def _kind_or(dtype: Any, default: Any) -> Any:
    return default if dtype is None else kind_named(dtype)


def _filled(made: Any, value: Any) -> Any:
    assign(made, value)
    return made


@replaces(np.zeros)
def zeros(shape: Any, dtype: Any = None) -> Any:
    return blank(_kind_or(dtype, Float64), shape_from(shape))


@replaces(np.ones)
def ones(shape: Any, dtype: Any = None) -> Any:
    return _filled(zeros(shape, dtype), 1)


@replaces(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return _filled(blank(_kind_or(dtype, in_numpy(fill_value).KIND), shape_from(shape)), fill_value)


@replaces(np.zeros_like)
def zeros_like(a: Any, dtype: Any = None) -> Any:
    model = array_from(a)
    return blank_like(_kind_or(dtype, model.KIND), model)


@replaces(np.ones_like)
def ones_like(a: Any, dtype: Any = None) -> Any:
    return _filled(zeros_like(a, dtype), 1)


@replaces(np.full_like)
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return _filled(zeros_like(a, dtype), fill_value)


@replaces(np.empty, np.empty_like)
def empty(shape: Any, dtype: Any = None) -> Any:
    refuse("an empty array starts with whatever was in memory; use np.zeros() or np.zeros_like()")


@replaces(np.array)
def array(object: Any, dtype: Any = None) -> Any:
    if is_sequence(object):
        return from_nested(object, kind_even_if_empty(object) if dtype is None else kind_named(dtype))
    source = array_from(object)
    return as_kind(source, _kind_or(dtype, source.KIND))


@replaces(np.copy)
def copy(a: Any) -> Any:
    return array(a)


@replaces(np.asarray)
def as_array(a: Any, dtype: Any = None) -> Any:
    return a if isinstance(a, Array) and _kind_or(dtype, a.KIND) is a.KIND else array(a, dtype)


@replaces(np.arange)
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if kind_of(start).IS_FLOAT or kind_of(step).IS_FLOAT or (stop is not None and kind_of(stop).IS_FLOAT):
        refuse("arange() can be compiled only for ints; multiply its result by the step")
    numbers = range(0, start, step) if stop is None else range(start, stop, step)
    return from_nested(numbers, _kind_or(dtype, DefaultInt))


@replaces(np.eye)
def eye(N: Any, *, k: Any = 0, dtype: Any = None) -> Any:
    made = zeros((N, N), dtype)
    assign(diagonal_of(made, k), 1)
    return made


@replaces(np.diag)
def diag(v: Any, k: Any = 0) -> Any:
    source = array_from(v)
    if len(source.shape) > 1:
        return read_only(diagonal_of(source, k))
    side = source.shape[0] + abs(word(k))
    made = blank(source.KIND, shape_from((side, side)))
    assign(diagonal_of(made, k), source)
    return made


@replaces(np.ndindex)
def all_indices(*shape: Any) -> Iterator[Any]:
    return _indices(shape_from(shape[0] if len(shape) == 1 else shape))


def _indices(shape: Any) -> Iterator[Any]:
    for index in range(shape[0]):
        if len(shape) == 1:
            yield (index,)
        else:
            for rest in _indices(shape[1:]):
                yield (index, *rest)


@replaces(np.ndenumerate)
def indexed_items(arr: Any) -> Iterator[Any]:
    source = array_from(arr)
    for index in _indices(source.shape):
        yield index, source[index]


def _maker_of(kind: Any) -> Any:
    def make_number(value: Any = 0, /) -> Any:
        if isinstance(value, Array):
            return as_kind(value, kind)
        if is_sequence(value):
            return from_nested(value, kind)
        return kind(
            cast(value.KIND, kind, value.number) if isinstance(value, Number) else fitted(kind, value)
        )

    return make_number


for _kind in set(KINDS.values()):
    replaces(_kind.DTYPE.type)(_maker_of(_kind))
