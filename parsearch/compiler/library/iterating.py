"""The built-in functions that make iterators."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from parsearch.compiler.library.primitives import advance
from parsearch.compiler.library.registry import replaces


def iterators_of(iterables: Any) -> Any:
    if len(iterables) == 0:
        return ()
    return (iter(iterables[0]),) + iterators_of(iterables[1:])  # noqa: RUF005


@replaces(enumerate)
def enumerated(iterable: Any, start: int = 0) -> Iterator[Any]:
    index = start + 0
    for item in iterable:
        yield index, item
        index += 1


@replaces(zip)
def zipped(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    if len(iterables) == 0:
        return
    others = iterators_of(iterables[1:])
    for item in iterables[0]:
        step = _advance_all(others)
        if step is None:
            if strict:
                raise ValueError("the arguments of zip() differ in length")
            return
        others = step[0]
        yield (item,) + step[1]
    if strict and _any_goes_on(others):
        raise ValueError("the arguments of zip() differ in length")


def _advance_all(iterators: Any) -> Any:
    if len(iterators) == 0:
        return (), ()
    step = advance(iterators[0])
    if step is None:
        return None
    rest = _advance_all(iterators[1:])
    if rest is None:
        return None
    return (step[0],) + rest[0], (step[1],) + rest[1]


def _any_goes_on(iterators: Any) -> bool:
    if len(iterators) == 0:
        return False
    return advance(iterators[0]) is not None or _any_goes_on(iterators[1:])


@replaces(reversed)
def backwards(sequence: Any, /) -> Any:
    if isinstance(sequence, str):
        return iter(sequence[::-1])
    if hasattr(sequence, "__reversed__"):
        return sequence.__reversed__()
    return _by_falling_index(sequence, len(sequence))


def _by_falling_index(sequence: Any, index: int) -> Iterator[Any]:
    while index > 0:
        index -= 1
        yield sequence[index]


@replaces(map)
def mapped(function: Any, iterable: Any, /, *others: Any) -> Iterator[Any]:
    if len(others) == 0:
        for item in iterable:
            yield function(item)
    else:
        for items in zipped(iterable, *others):
            yield function(*items)


@replaces(filter)
def filtered(is_kept: Any, iterable: Any, /) -> Iterator[Any]:
    for item in iterable:
        if item if is_kept is None else is_kept(item):
            yield item
