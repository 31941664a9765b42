"""The products, permutations and combinations of `itertools`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from parsearch.compiler.library.primitives import as_tuple, is_constant, peek, poke, reserve, zeros
from parsearch.compiler.library.registry import fresh, replaces

KEEPS_CONSTANTS = True

WRAPS = True

_LONGEST_STATIC_TUPLE = 6


@fresh
def _shape(length: int) -> Any:
    """A static tuple of this length if the length is a small constant, or else None."""
    if length < 0:
        raise ValueError("the length must not be negative")
    if not is_constant(length) or length > _LONGEST_STATIC_TUPLE:
        return None
    return (None, None, None, None, None, None)[:length]


def _picked(pool: list[Any], indices: list[int], length: int, shape: Any) -> Any:
    if shape is not None:
        return _picked_from(pool, indices, 0, shape)
    items: list[Any] = []
    reserve(items, length)
    for place in range(length):
        items.append(peek(pool, peek(indices, place)))
    return as_tuple(items)


def _picked_from(pool: list[Any], indices: list[int], place: int, shape: Any) -> Any:
    if len(shape) == 0:
        return ()
    return (peek(pool, peek(indices, place)),) + _picked_from(pool, indices, place + 1, shape[1:])  # noqa: RUF005


@replaces(itertools.product)
@fresh
def product(*iterables: Any, repeat: int = 1) -> Iterator[Any]:
    shape = _shape(repeat)
    if shape is None:
        return product_of_pools([list(iterable) for iterable in iterables] * repeat)
    return _static_product(_repeated(_pools(iterables), shape))


@fresh
def _pools(iterables: Any) -> Any:
    if len(iterables) == 0:
        return ()
    first = iterables[0]
    return (first if isinstance(first, (range, tuple)) else list(first),) + _pools(iterables[1:])  # noqa: RUF005


def _repeated(pools: Any, shape: Any) -> Any:
    if len(shape) == 0:
        return ()
    return pools + _repeated(pools, shape[1:])


def _static_product(pools: Any) -> Iterator[Any]:
    if len(pools) == 0:
        yield ()
    elif len(pools) == 1:
        for item in pools[0]:
            yield (item,)
    else:
        for item in pools[0]:
            for rest in _static_product(pools[1:]):
                yield (item,) + rest  # noqa: RUF005


def product_of_pools(pools: list[list[Any]]) -> Iterator[Any]:
    if not all(pools):
        return
    indices = zeros(len(pools))
    while True:
        yield as_tuple([peek(peek(pools, place), peek(indices, place)) for place in range(len(pools))])
        place = len(pools) - 1
        while place >= 0 and peek(indices, place) == len(peek(pools, place)) - 1:
            poke(indices, place, 0)
            place -= 1
        if place < 0:
            return
        poke(indices, place, peek(indices, place) + 1)


@replaces(itertools.combinations)
@fresh
def combinations(iterable: Any, r: int) -> Iterator[Any]:
    return _combinations(list(iterable), r, _shape(r), 1)


@replaces(itertools.combinations_with_replacement)
@fresh
def combinations_with_replacement(iterable: Any, r: int) -> Iterator[Any]:
    return _combinations(list(iterable), r, _shape(r), 0)


def _combinations(pool: list[Any], length: int, shape: Any, least_step: int) -> Iterator[Any]:
    highest_first = len(pool) - 1 - (length - 1) * least_step
    if length > 0 and highest_first < 0:
        return
    indices = [place * least_step for place in range(length)]
    while True:
        yield _picked(pool, indices, length, shape)
        place = length - 1
        while place >= 0 and peek(indices, place) == highest_first + place * least_step:
            place -= 1
        if place < 0:
            return
        poke(indices, place, peek(indices, place) + 1)
        for later in range(place + 1, length):
            poke(indices, later, peek(indices, later - 1) + least_step)


@replaces(itertools.permutations)
@fresh
def permutations(iterable: Any, r: int | None = None) -> Iterator[Any]:
    pool = list(iterable)
    if r is None:
        return _permutations(pool, len(pool), None)
    return _permutations(pool, r, _shape(r))


def _permutations(pool: list[Any], length: int, shape: Any) -> Iterator[Any]:
    """The indices beyond `length` are kept rising, so that each place finds its next index among them."""
    if length > len(pool):
        return
    indices = list(range(len(pool)))
    while True:
        yield _picked(pool, indices, length, shape)
        place = length - 1
        while place >= 0 and not _take_next_index(indices, place):
            place -= 1
        if place < 0:
            return


def _take_next_index(indices: list[int], place: int) -> bool:
    index = peek(indices, place)
    for later in range(place + 1, len(indices)):
        if peek(indices, later) > index:
            poke(indices, place, peek(indices, later))
            poke(indices, later, index)
            return True
    indices.append(indices.pop(place))
    return False
