"""The functions of `itertools` that go through their input once."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from parsearch.compiler.library.comparing import is_same
from parsearch.compiler.library.iterating import iterators_of
from parsearch.compiler.library.primitives import advance, refuse
from parsearch.compiler.library.reductions import MISSING
from parsearch.compiler.library.registry import replaces


@replaces(itertools.chain)
def chain(*iterables: Any) -> Iterator[Any]:
    if len(iterables) > 0:
        for item in iterables[0]:
            yield item
    if len(iterables) > 1:
        for item in chain(*iterables[1:]):
            yield item


@replaces(itertools.chain.from_iterable)
def flattened(iterables: Any, /) -> Iterator[Any]:
    for iterable in iterables:
        for item in iterable:
            yield item


chain.from_iterable = flattened  # type: ignore[attr-defined]


@replaces(itertools.islice)
def islice(iterable: Any, first: Any, second: Any = MISSING, step: Any = None, /) -> Iterator[Any]:
    start = 0 if second is MISSING or first is None else first
    stop = first if second is MISSING else second
    stride = 1 if step is None else step
    if start < 0 or stride <= 0 or (stop is not None and stop < 0):
        raise ValueError("islice() takes no negative index, and only a positive step")
    return _between(iterable, start, stop, stride)


def _between(iterable: Any, wanted: int, stop: int | None, stride: int) -> Iterator[Any]:
    end = None if stop is None else max(wanted, stop)  # the items before the start are always taken
    if end == 0:
        return
    index = 0
    for item in iterable:
        if index == wanted:
            yield item
            wanted += stride
        index += 1  # noqa: SIM113
        if end is not None and index >= end:
            return


@replaces(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    number = start if isinstance(start, float) or isinstance(step, float) else int(start)
    while True:
        yield number
        number += step


@replaces(itertools.cycle)
def cycle(iterable: Any, /) -> Iterator[Any]:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        for item in seen:
            yield item


@replaces(itertools.repeat)
def repeat(object: Any, times: Any = MISSING) -> Iterator[Any]:
    if times is MISSING:
        while True:
            yield object
    else:
        for _ in range(times):
            yield object


@replaces(itertools.accumulate)
def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    last: Any = None
    if initial is not None:
        last = (initial,)
        yield initial
    for item in iterable:
        if last is None:
            total = item
        elif func is None:
            total = last[0] + item
        else:
            total = func(last[0], item)
        last = (total,)
        yield total


@replaces(itertools.takewhile)
def takewhile(holds: Any, iterable: Any, /) -> Iterator[Any]:
    for item in iterable:
        if not holds(item):
            return
        yield item


@replaces(itertools.dropwhile)
def dropwhile(holds: Any, iterable: Any, /) -> Iterator[Any]:
    has_started = False
    for item in iterable:
        if has_started or not holds(item):
            has_started = True
            yield item


@replaces(itertools.filterfalse)
def filterfalse(is_dropped: Any, iterable: Any, /) -> Iterator[Any]:
    for item in iterable:
        if not (item if is_dropped is None else is_dropped(item)):
            yield item


@replaces(itertools.compress)
def compress(data: Any, selectors: Any) -> Iterator[Any]:
    for item, is_kept in zip(data, selectors, strict=False):
        if is_kept:
            yield item


@replaces(itertools.starmap)
def starmap(function: Any, iterable: Any, /) -> Iterator[Any]:
    for arguments in iterable:
        yield function(*arguments)


@replaces(itertools.pairwise)
def pairwise(iterable: Any, /) -> Iterator[Any]:
    last: Any = None
    for item in iterable:
        if last is not None:
            yield last[0], item
        last = (item,)


class _Lookahead:
    """The source that `groupby` shares with its groups, and the item that was read but not yet given out."""

    def __init__(self, iterable: Any) -> None:
        self.source = iter(iterable)
        self.waiting: Any = None  # or its key and the item
        self.group = 0  # the number of the one that may read

    def has_item(self, key: Any) -> bool:
        if self.waiting is None:
            for item in self.source:
                self.waiting = item if key is None else key(item), item
                break
        return self.waiting is not None


@replaces(itertools.groupby)
def groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    ahead = _Lookahead(iterable)
    while ahead.has_item(key):
        name = ahead.waiting[0]
        yield name, _group(ahead, ahead.group, name, key)
        ahead.group += 1
        while ahead.has_item(key) and is_same(name, ahead.waiting[0]):
            ahead.waiting = None
        if ahead.waiting is None:
            return


def _group(ahead: _Lookahead, number: int, name: Any, key: Any) -> Iterator[Any]:
    while ahead.group == number and ahead.has_item(key) and is_same(name, ahead.waiting[0]):
        item, ahead.waiting = ahead.waiting[1], None
        yield item


@replaces(itertools.zip_longest)
def zip_longest(*iterables: Any, fillvalue: Any = None) -> Iterator[Any]:
    iterators = iterators_of(iterables)
    while True:
        iterators, items, goes_on = _advance_or_fill(iterators, fillvalue)
        if not goes_on:
            return
        yield items


def _advance_or_fill(iterators: Any, filler: Any) -> Any:
    """An iterator that has ended becomes None."""
    if len(iterators) == 0:
        return (), (), False
    first = iterators[0]
    step = None if first is None else advance(first)
    later, items, goes_on = _advance_or_fill(iterators[1:], filler)
    iterator, item = (None, filler) if step is None else step
    return (iterator,) + later, (item,) + items, goes_on or step is not None  # noqa: RUF005


@replaces(itertools.tee)
def tee(iterable: Any, n: int = 2, /) -> Any:
    refuse("itertools.tee() cannot be compiled; make a list, and go through that more than once")
