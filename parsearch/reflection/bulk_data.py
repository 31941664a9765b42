"""Reads and watches built-in containers wholesale, since a game's tables may have millions of entries."""

from __future__ import annotations

import itertools
import marshal
import operator
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})

_MARSHAL_VERSION = 2  # later ones tell interned and shared strings from others
_MUTABLE = frozenset({list, dict, set})
_FEWEST_ROWS = 64
"""Fewer mutable rows are walked one by one, which also shows whether other names refer to them."""


class BulkData(NamedTuple):
    data: bytes
    views: list[Collection[Any]]
    """Of the mutable containers within."""


def read_in_bulk(values: Sequence[Any]) -> BulkData | None:
    """The values as bytes, if they are only numbers and strings in built-in containers."""
    containers = {tuple, frozenset} | (_MUTABLE if len(values) >= _FEWEST_ROWS else set())
    level, views, seen = values, list[Collection[Any]](), set[int]()
    while kinds := set(map(type, level)) - ATOMS:
        if not kinds <= containers:
            return None
        rows = [each for each in level if type(each) in containers]
        if kinds & _MUTABLE:
            mutable = [row for row in rows if type(row) in _MUTABLE]
            count = len(seen) + len(mutable)
            seen.update(map(id, mutable))
            if len(seen) < count:  # one is shared, or holds itself
                return None
            value_views = [row.values() for row in mutable if type(row) is dict]
            views += mutable + value_views
            rows += value_views
        level = list(itertools.chain.from_iterable(rows))
    try:
        return BulkData(marshal.dumps(list(values), _MARSHAL_VERSION), views)  # marshal sorts sets
    except ValueError:  # nested too deeply
        return None


class ContainerWatch:
    """Tells whether lists, sets, dicts and their views still hold the very same items."""

    def __init__(self) -> None:
        self.views: list[Collection[Any]] = []
        self._lengths: list[int] = []
        self._items: list[Any] = []

    def add(self, views: Iterable[Collection[Any]]) -> None:
        for view in views:
            self.views.append(view)
            self._lengths.append(len(view))
            self._items += view

    def is_unchanged(self) -> bool:
        items = itertools.chain.from_iterable(self.views)
        return list(map(len, self.views)) == self._lengths and all(map(operator.is_, items, self._items))
