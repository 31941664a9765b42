"""NumPy's functions that make an array from nothing, or from another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from parsearch.compiler.library.arrays.casting import UNKNOWN_WIDTH, cast, fitted, kind_named, kind_of, word
from parsearch.compiler.library.arrays.entering import on_array
from parsearch.compiler.library.arrays.indexing import assign
from parsearch.compiler.library.arrays.mapping import as_kind, copied
from parsearch.compiler.library.arrays.nesting import array_from, from_nested, in_numpy, is_sequence
from parsearch.compiler.library.arrays.values import (
    ANY_TEXT,
    NUMBERS,
    PROMOTED,
    TEXTS,
    Array,
    DefaultInt,
    Float64,
    Number,
    Objects,
)
from parsearch.compiler.library.arrays.views import (
    blank,
    blank_like,
    checked_shape,
    diagonal_of,
    is_in_order,
    read_only,
    with_ints,
)
from parsearch.compiler.library.primitives import give_up
from parsearch.compiler.library.registry import replaces

WRAPS = SPLITS_ARGUMENTS = True


def _kind_or(dtype: Any, default: Any) -> Any:
    return default if dtype is None else kind_named(dtype)


def _filled(made: Any, value: Any) -> Any:
    is_converted = made.KIND is Objects and isinstance(value, Number)
    assign(made, value.item() if is_converted else value)
    return made


def _zeroed(made: Any) -> Any:
    return _filled(made, 0) if made.KIND is Objects else made


def _checked_blank(kind: Any, shape: Any) -> Any:
    return blank(kind, checked_shape(shape))


@replaces(np.empty)
def empty(shape: Any, dtype: Any = None) -> Any:
    """NumPy's numbers are whatever was in memory, which may as well be zeros."""
    return with_ints(shape, _checked_blank, _kind_or(dtype, Float64))


@replaces(np.zeros)
def zeros(shape: Any, dtype: Any = None) -> Any:
    return _zeroed(empty(shape, dtype))


@replaces(np.ones)
def ones(shape: Any, dtype: Any = None) -> Any:
    return _filled(empty(shape, dtype), 1)


@replaces(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    kind = in_numpy(fill_value).KIND if dtype is None else kind_named(dtype)
    return _filled(with_ints(shape, _checked_blank, kind), fill_value)


@replaces(np.empty_like)
@on_array
def empty_like(model: Any, /, dtype: Any = None) -> Any:
    return blank_like(_kind_or(dtype, model.KIND), model)


@replaces(np.zeros_like)
def zeros_like(a: Any, dtype: Any = None) -> Any:
    return _zeroed(empty_like(a, dtype))


@replaces(np.ones_like)
def ones_like(a: Any, dtype: Any = None) -> Any:
    return _filled(empty_like(a, dtype), 1)


@replaces(np.full_like)
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return _filled(empty_like(a, dtype), fill_value)


def kind_for(source: Any, dtype: Any) -> Any:
    """For the items of an array or a number of the kind `source`."""
    if dtype is None:
        return source
    if dtype not in ANY_TEXT:
        return kind_named(dtype)
    if source is Objects:
        give_up(UNKNOWN_WIDTH)
    return PROMOTED[source][TEXTS[1]]


@replaces(np.array)
def array(object: Any, dtype: Any = None, *, copy: Any = True) -> Any:
    if not copy:
        give_up("array() can be compiled only to make a copy; use np.asarray()")
    if isinstance(object, Array):
        return as_kind(object, kind_for(object.KIND, dtype))
    if dtype is None or not is_sequence(object):
        return array_from(object)
    if dtype not in ANY_TEXT or len(object) == 0:
        return from_nested(object, kind_named(dtype))
    made = array_from(object)
    if not made.KIND.WIDTH:
        give_up(UNKNOWN_WIDTH)
    return made


@replaces(np.copy)
def copy(a: Any) -> Any:
    return array(a)


@replaces(np.asarray)
def as_array(a: Any, dtype: Any = None) -> Any:
    return a if isinstance(a, Array) and kind_for(a.KIND, dtype) is a.KIND else array(a, dtype)


@replaces(np.ascontiguousarray)
def as_array_in_order(a: Any, dtype: Any = None) -> Any:
    made = as_array(a, dtype)
    return made if is_in_order(made) else copied(made)


@replaces(np.arange)
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if kind_of(start).IS_FLOAT or kind_of(step).IS_FLOAT or (stop is not None and kind_of(stop).IS_FLOAT):
        give_up("arange() can be compiled only for ints; multiply its result by the step")
    if step == 0:
        give_up("arange() is given a step of 0; give it another")
    numbers = range(0, start, step) if stop is None else range(start, stop, step)
    return from_nested(numbers, _kind_or(dtype, DefaultInt))


@replaces(np.eye)
def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Any:
    made = zeros((N, N if M is None else M), dtype)
    assign(diagonal_of(made, k), 1)
    return made


@replaces(np.identity)
def identity(n: Any, dtype: Any = None) -> Any:
    return eye(n, dtype=dtype)


@replaces(np.diag)
@on_array
def diag(source: Any, k: Any = 0) -> Any:
    if len(source.shape) == 3:
        raise ValueError("diag() takes one or two dimensions")
    if len(source.shape) == 2:
        return read_only(diagonal_of(source, k))
    side = source.shape[0] + abs(word(k))
    made = _zeroed(_checked_blank(source.KIND, (side, side)))
    assign(diagonal_of(made, k), source)
    return made


@replaces(np.fill_diagonal)
def fill_diagonal(a: Any, val: Any) -> None:
    if len(a.shape) != 2 or isinstance(val, Array) or is_sequence(val):
        give_up("fill_diagonal() can be compiled only for a matrix and one value; write a loop")
    assign(diagonal_of(a, 0), val)


@replaces(np.ndindex)
def all_indices(*shape: Any) -> Any:
    return with_ints(shape[0] if len(shape) == 1 else shape, _checked_indices, None)


def _checked_indices(_: None, shape: Any) -> Iterator[Any]:
    return _indices(checked_shape(shape))


def _indices(shape: Any) -> Iterator[Any]:
    for index in range(shape[0]):
        if len(shape) == 1:
            yield (index,)
        else:
            for rest in _indices(shape[1:]):
                yield (index, *rest)


@replaces(np.ndenumerate)
@on_array
def indexed_items(source: Any) -> Iterator[Any]:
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


for _kind in NUMBERS:
    replaces(_kind.DTYPE.type)(_maker_of(_kind))
