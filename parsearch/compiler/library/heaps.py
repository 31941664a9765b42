"""`heapq` and `bisect`. Items move as in CPython, since a game can see where they end up."""

from __future__ import annotations

import bisect
import heapq
from typing import Any

from parsearch.compiler.library.primitives import peek, poke
from parsearch.compiler.library.registry import all_or_nothing, fresh, replaces

WRAPS = True


@replaces(heapq.heappush)
def heappush(heap: list[Any], item: Any, /) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1, 0, item)


@replaces(heapq.heappop)
def heappop(heap: list[Any], /) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


@replaces(heapq.heapreplace)
def heapreplace(heap: list[Any], item: Any, /) -> Any:
    if not heap:
        raise IndexError("the heap is empty")
    least = heap[0]
    _sink(heap, 0, item)
    return least


@replaces(heapq.heappushpop)
def heappushpop(heap: list[Any], item: Any, /) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


@replaces(heapq.heapify)
def heapify(heap: list[Any], /) -> None:
    for place in range((len(heap) >> 1) - 1, -1, -1):
        _sink(heap, place, peek(heap, place))


@all_or_nothing
def _rise(heap: list[Any], place: int, top: int, item: Any) -> None:
    while place > top and item < peek(heap, (place - 1) >> 1):
        poke(heap, place, peek(heap, (place - 1) >> 1))
        place = (place - 1) >> 1
    poke(heap, place, item)


@all_or_nothing
def _sink(heap: list[Any], top: int, item: Any) -> None:
    place = top
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and not peek(heap, child) < peek(heap, child + 1):
            child += 1
        poke(heap, place, peek(heap, child))
        place = child
    _rise(heap, place, top, item)


@replaces(heapq.nsmallest)
@fresh
def nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[: max(n, 0)]


@replaces(heapq.nlargest)
@fresh
def nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


@replaces(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    low, high = _bounds(a, lo, hi)
    while low < high:
        middle = (low + high) >> 1
        if (a[middle] if key is None else key(a[middle])) < x:
            low = middle + 1
        else:
            high = middle
    return low


@replaces(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    low, high = _bounds(a, lo, hi)
    while low < high:
        middle = (low + high) >> 1
        if x < (a[middle] if key is None else key(a[middle])):
            high = middle
        else:
            low = middle + 1
    return low


def _bounds(items: Any, low: int, high: int | None) -> tuple[int, int]:
    if low < 0:
        raise ValueError("lo must not be negative")
    return low, len(items) if high is None or high == -1 else high


@replaces(bisect.insort_left)
def insort_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


@replaces(bisect.insort_right)
def insort_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)
