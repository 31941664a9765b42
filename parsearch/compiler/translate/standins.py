"""Built-in functions as loops, which are translated like a game's own code and so take any iterable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any


def _sum(items: Any) -> Any:
    total = 0
    for item in items:
        total += item
    return total


def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def _max(items: Any) -> Any:
    best, is_empty = 0, True
    for item in items:
        best, is_empty = item if is_empty or item > best else best, False
    if is_empty:
        raise ValueError
    return best


def _min(items: Any) -> Any:
    best, is_empty = 0, True
    for item in items:
        best, is_empty = item if is_empty or item < best else best, False
    if is_empty:
        raise ValueError
    return best


def _reversed(items: Any) -> Iterator[Any]:
    for index in range(len(items) - 1, -1, -1):
        yield items[index]


def reversed_range(numbers: range) -> range:
    last = numbers.start + (len(numbers) - 1) * numbers.step
    return range(last, numbers.start - numbers.step, -numbers.step)


OF_ONE_ITERABLE: dict[Any, Callable[[Any], Any]] = {
    sum: _sum,
    any: _any,
    all: _all,
    max: _max,
    min: _min,
    reversed: _reversed,
}
