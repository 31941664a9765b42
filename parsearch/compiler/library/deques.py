"""Deques."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

from parsearch.compiler.library.comparing import is_same
from parsearch.compiler.library.primitives import give_up, peek, poke, reserve, write, write_item
from parsearch.compiler.library.registry import StandIn, converts, fresh, replaces
from parsearch.compiler.library.rounding import size
from parsearch.compiler.library.slicing import checked_index, clamped

WRAPS = True

_UNLIMITED = -1
_FIRST_CAPACITY = 16


@replaces(collections.deque)
class Deque:
    """`length` items of `ring`, from `head` on and around its end. The rest of the ring is stale items."""

    STORED = ("ring", "limit")

    ring: list[Any]

    def __init__(self, iterable: Any = (), maxlen: int | None = None) -> None:
        self.ring = []
        self.head = self.length = self.changes = 0
        self.limit = _UNLIMITED
        if maxlen is not None:
            if maxlen < 0:
                raise ValueError("maxlen must not be negative")
            self.limit = size(maxlen)
        for item in iterable:
            self.append(item)

    def restore(self) -> None:
        self.head = self.changes = 0
        self.length = len(self.ring)

    def write_key(self) -> None:
        write(self.length)
        for index in range(self.length):
            write_item(self.ring, self._place(index))
        write(self.limit)

    @property
    def maxlen(self) -> int | None:
        return None if self.limit == _UNLIMITED else self.limit

    def _place(self, index: int) -> int:
        place = self.head + index
        return place - len(self.ring) if place >= len(self.ring) else place

    def _grow(self, filler: Any) -> None:
        """The ring followed by a copy of itself holds the same items from the same head."""
        ring = self.ring
        capacity = len(ring)
        reserve(ring, max(2 * capacity, _FIRST_CAPACITY))
        for place in range(capacity):
            ring.append(peek(ring, place))
        while len(ring) < _FIRST_CAPACITY:
            ring.append(filler)

    def append(self, item: Any, /) -> None:
        if self.length == len(self.ring):
            self._grow(item)
        poke(self.ring, self._place(self.length), item)
        self.changes += 1
        if self.length == self.limit:
            self.head = self._place(1)
        else:
            self.length += 1

    def appendleft(self, item: Any, /) -> None:
        if self.length == len(self.ring):
            self._grow(item)
        self.head = (self.head if self.head > 0 else len(self.ring)) - 1
        poke(self.ring, self.head, item)
        self.changes += 1
        if self.length != self.limit:
            self.length += 1

    def pop(self) -> Any:
        self._shorten()
        return peek(self.ring, self._place(self.length))

    def popleft(self) -> Any:
        self._shorten()
        item = peek(self.ring, self.head)
        self.head = self._place(1)
        return item

    def _shorten(self) -> None:
        if self.length == 0:
            raise IndexError("pop from an empty deque")
        self.length -= 1
        self.changes += 1

    def extend(self, items: Any, /) -> None:
        for item in list(items) if isinstance(items, Deque) else items:  # It may be this very deque.
            self.append(item)

    def extendleft(self, items: Any, /) -> None:
        for item in list(items) if isinstance(items, Deque) else items:
            self.appendleft(item)

    def clear(self) -> None:
        self.length = 0
        self.changes += 1

    @fresh
    def copy(self) -> Any:
        return Deque(self, self.maxlen)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Any:
        return peek(self.ring, self._place(checked_index(index, self.length)))

    def __setitem__(self, index: int, item: Any) -> None:
        poke(self.ring, self._place(checked_index(index, self.length)), item)

    def __delitem__(self, index: int) -> None:
        for later in range(checked_index(index, self.length) + 1, self.length):
            self[later - 1] = self[later]
        self._shorten()

    def __iter__(self) -> Iterator[Any]:
        return self._walk(self.changes, False)

    def __reversed__(self) -> Iterator[Any]:
        return self._walk(self.changes, True)

    def _walk(self, changes: int, backwards: bool) -> Iterator[Any]:
        step = 0
        while self.changes == changes:
            if step == self.length:
                return
            yield peek(self.ring, self._place(self.length - 1 - step if backwards else step))
            step += 1
        raise RuntimeError("deque mutated during iteration")

    def __contains__(self, wanted: Any) -> bool:
        for item in self:
            if is_same(item, wanted):
                return True
        return False

    def count(self, wanted: Any, /) -> int:
        return sum(1 for item in self if is_same(item, wanted))

    def index(self, wanted: Any, start: int = 0, stop: int = 1 << 62, /) -> int:
        length = self.length
        for index in range(clamped(start, length, 0, length), clamped(stop, length, 0, length)):
            if is_same(self[index], wanted):
                return index
        raise ValueError("the item is not in the deque")

    def remove(self, item: Any, /) -> None:
        del self[self.index(item)]

    def insert(self, index: int, item: Any, /) -> None:
        if self.length == self.limit:
            raise IndexError("deque already at its maximum size")
        place = clamped(size(index), self.length, 0, self.length)
        self.append(item)
        for later in range(self.length - 1, place, -1):
            self[later] = self[later - 1]
        self[place] = item

    def reverse(self) -> None:
        for index in range(self.length >> 1):
            self[index], self[~index] = self[~index], self[index]
        self.changes += 1

    def rotate(self, steps: int = 1, /) -> None:
        rightwards = size(steps) % max(self.length, 1)
        if 2 * rightwards <= self.length:
            for _ in range(rightwards):
                self.appendleft(self.pop())
        else:
            for _ in range(self.length - rightwards):
                self.append(self.popleft())

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, Deque):
            return False
        return self.length == other.length and list(self) == list(other)

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return list(self) < list(_operand(other))

    def __le__(self, other: Any) -> bool:
        return list(self) <= list(_operand(other))

    def __gt__(self, other: Any) -> bool:
        return list(self) > list(_operand(other))

    def __ge__(self, other: Any) -> bool:
        return list(self) >= list(_operand(other))

    @fresh
    def __add__(self, other: Any) -> Any:
        return self.copy().__iadd__(_operand(other))

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    @fresh
    def __mul__(self, times: int) -> Any:
        return Deque(list(self) * times, self.maxlen)

    __rmul__ = __mul__

    def __imul__(self, times: int) -> Any:
        items = list(self) * times
        self.clear()
        return self.__iadd__(items)


def _operand(other: Any) -> Any:
    if not isinstance(other, Deque):
        give_up("in compiled code, the operators of a deque take only a deque; convert the other operand")
    return other


@converts(collections.deque)
def _convert_deque(value: collections.deque[Any]) -> StandIn:
    return StandIn(Deque, ring=list(value), limit=_UNLIMITED if value.maxlen is None else value.maxlen)
