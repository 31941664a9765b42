"""The dicts of `collections`: defaultdict, OrderedDict and Counter."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

from parsearch.compiler.library.dicts import AnyDict
from parsearch.compiler.library.primitives import give_up, write, write_item, writes_canonically
from parsearch.compiler.library.registry import StandIn, converts, fresh, replaces


@replaces(collections.defaultdict)
class DefaultDict(AnyDict):
    STORED = ("members", "contents", "default_factory")

    def __init__(self, default_factory: Any = None, source: Any = (), /) -> None:
        super().__init__(source)
        self.default_factory = default_factory

    def write_key(self) -> None:
        super().write_key()
        write(self.default_factory)

    def __missing__(self, key: Any) -> Any:
        factory = self.default_factory
        if factory is None:
            raise KeyError("the key is not in the dict")
        value = self[key] = factory()
        return value

    @fresh
    def _like(self, source: Any) -> Any:
        return DefaultDict(self.default_factory, source)


@replaces(collections.OrderedDict)
class OrderedDict(AnyDict):
    IGNORES_ORDER = False

    @staticmethod
    @fresh
    def fromkeys(iterable: Any, value: Any = None) -> Any:
        return OrderedDict((key, value) for key in iterable)

    @fresh
    def _like(self, source: Any) -> Any:
        return OrderedDict(source)

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, OrderedDict):
            return self.members == other.members and self.contents == other.contents
        return super().__eq__(other)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        if len(self) == 0:
            raise KeyError("the dict is empty")
        return self._take(len(self) - 1 if last else 0)

    def move_to_end(self, key: Any, last: bool = True) -> None:
        position = self.position_of(key)
        if position < 0:
            raise KeyError("the key is not in the dict")
        own_key, value = self._take(position)
        if last:
            self[own_key] = value
        else:
            self.members.insert(0, own_key)
            self.contents.insert(0, value)
            self.build_index()
            self.reorderings += 1


replaces(collections.OrderedDict.fromkeys)(OrderedDict.fromkeys)


@replaces(collections.Counter)
class Counter(AnyDict):
    def write_key(self) -> None:
        if not writes_canonically():
            super().write_key()
            return
        for _, position in self.positions_by_digest():
            if self.contents[position] != 0:  # which equals no count at all
                write(True)
                write_item(self.members, position)
                write_item(self.contents, position)
        write(False)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    @fresh
    def copy(self) -> Any:
        return Counter(self)

    def update(self, source: Any = None, /) -> None:
        if isinstance(source, AnyDict):
            was_empty = len(self) == 0
            for key, count in source.items():
                self[key] = count if was_empty else count + self[key]
        elif source is not None:
            for key in source:
                position = self.position_or_append(key)
                if position < 0:
                    self.contents.append(1)
                else:
                    self.contents[position] += 1

    def subtract(self, source: Any = None, /) -> None:
        if isinstance(source, AnyDict):
            for key, count in source.items():
                self[key] -= count
        elif source is not None:
            for key in source:
                self[key] -= 1

    def total(self) -> Any:
        return sum(self.contents)

    @fresh
    def most_common(self, n: int | None = None) -> list[Any]:
        pairs = sorted(self.items(), key=_count_in, reverse=True)
        if n is not None:
            del pairs[max(n, 0) :]
        return pairs

    def elements(self) -> Iterator[Any]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Counter):
            return self <= other and other <= self
        return super().__eq__(other)

    def __le__(self, other: Any) -> bool:
        _check_is_counter(other)
        return all(self[key] <= other[key] for key in self) and all(self[key] <= other[key] for key in other)

    def __lt__(self, other: Any) -> bool:
        return self <= other and not other <= self

    def __ge__(self, other: Any) -> bool:
        return Counter.__le__(_check_is_counter(other), self)

    def __gt__(self, other: Any) -> bool:
        return self >= other and not self <= other

    @fresh
    def __add__(self, other: Any) -> Any:
        return self.copy().__iadd__(_check_is_counter(other))

    @fresh
    def __sub__(self, other: Any) -> Any:
        return self.copy().__isub__(_check_is_counter(other))

    @fresh
    def __or__(self, other: Any) -> Any:
        if isinstance(other, Counter):
            return self.copy().__ior__(other)
        result = other._like(self)
        result.update(other)
        return result

    @fresh
    def __and__(self, other: Any) -> Any:
        return self.copy().__iand__(_check_is_counter(other))

    @fresh
    def __pos__(self) -> Any:
        return self.copy()._keep_positive()

    @fresh
    def __neg__(self) -> Any:
        return Counter().__isub__(self)

    def __iadd__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] += count
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] -= count
        return self._keep_positive()

    def __ior__(self, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self._keep_positive()

    def __iand__(self, other: Any) -> Any:
        for key, count in self.items():
            if other[key] < count:
                self[key] = other[key]
        return self._keep_positive()

    def _keep_positive(self) -> Any:
        for position in range(len(self) - 1, -1, -1):
            if not self.contents[position] > 0:
                self._take(position)
        return self


def _count_in(pair: tuple[Any, Any]) -> Any:
    return pair[1]


def _check_is_counter(other: Any) -> Any:
    if not isinstance(other, Counter):
        give_up("a Counter's operators compile only with another Counter; make the other one a Counter")
    return other


@converts(collections.defaultdict)
def _convert_defaultdict(value: collections.defaultdict[Any, Any]) -> StandIn:
    return StandIn(
        DefaultDict, members=list(value), contents=list(value.values()), default_factory=value.default_factory
    )


@converts(collections.OrderedDict)
def _convert_ordered_dict(value: collections.OrderedDict[Any, Any]) -> StandIn:
    return StandIn(OrderedDict, members=list(value), contents=list(value.values()))


@converts(collections.Counter)
def _convert_counter(value: collections.Counter[Any]) -> StandIn:
    return StandIn(Counter, members=list(value), contents=list(value.values()))
