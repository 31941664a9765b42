"""Dicts and their views."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parsearch.compiler.library.comparing import is_same
from parsearch.compiler.library.key_table import KeyTable
from parsearch.compiler.library.primitives import (
    digest_of_item,
    peek,
    poke,
    truncate,
    write,
    write_item,
    writes_canonically,
)
from parsearch.compiler.library.reductions import MISSING
from parsearch.compiler.library.registry import StandIn, converts, fresh, replaces
from parsearch.compiler.library.sets import Set, SetComparisons, SetView
from parsearch.compiler.library.slicing import close_gap

WRAPS = True


class AnyDict(KeyTable):
    """The keys and the values are in two lists without holes, in the order of insertion.

    A game can see that order, so it is a part of the position's key.
    """

    STORED: tuple[str, ...] = ("members", "contents")
    IGNORES_ORDER = True  # in `==`

    contents: list[Any]

    def __init__(self, source: Any = (), /) -> None:
        self.members = []
        self.contents = []
        self.slots = None
        self.reorderings = 0
        self.update(source)

    def restore(self) -> None:
        self.reorderings = 0
        self.build_index()

    def write_key(self) -> None:
        if self.IGNORES_ORDER and writes_canonically():
            write(len(self.members))
            for _, position in self.positions_by_digest():
                write_item(self.members, position)
                write_item(self.contents, position)
        else:
            write(self.members)
            write(self.contents)

    def count_entries(self) -> int:
        return len(self.members)

    def digests_of_entry(self, position: int) -> tuple[int, int]:
        return digest_of_item(self.members, position), digest_of_item(self.contents, position)

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, key: Any) -> bool:
        return self.position_of(key) >= 0

    def __getitem__(self, key: Any) -> Any:
        position = self.position_of(key)
        if position < 0:
            return self.__missing__(key)
        return peek(self.contents, position)

    def __missing__(self, key: Any) -> Any:
        raise KeyError("the key is not in the dict")

    def __setitem__(self, key: Any, value: Any) -> None:
        position = self.position_or_append(key)
        if position < 0:
            self.contents.append(value)
        else:
            poke(self.contents, position, value)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __iter__(self) -> Iterator[Any]:
        return iter(Keys(self))

    def __reversed__(self) -> Iterator[Any]:
        return reversed(Keys(self))

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, AnyDict):
            return False
        if len(self) != len(other):
            return False
        for pair in Items(self):
            if pair not in Items(other):
                return False
        return True

    def __ne__(self, other: Any) -> bool:
        return not self == other

    @fresh
    def __or__(self, other: Any) -> Any:
        if not isinstance(other, AnyDict):
            return NotImplemented
        # Python lets a subclass on the right make the result.
        result = other._like(self) if isinstance(self, Dict) else self._like(self)
        result.update(other)
        return result

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    @fresh
    def _like(self, source: Any) -> Any:
        return Dict(source)

    @fresh
    def copy(self) -> Any:
        return self._like(self)

    def keys(self) -> Keys:
        return Keys(self)

    def values(self) -> Values:
        return Values(self)

    def items(self) -> Items:
        return Items(self)

    def get(self, key: Any, default: Any = None, /) -> Any:
        position = self.position_of(key)
        return default if position < 0 else peek(self.contents, position)

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        position = self.position_or_append(key)
        if position >= 0:
            return peek(self.contents, position)
        self.contents.append(default)
        return default

    def pop(self, key: Any, default: Any = MISSING, /) -> Any:
        position = self.position_of(key)
        if position >= 0:
            return self._take(position)[1]
        if default is MISSING:
            raise KeyError("the key is not in the dict")
        return default

    def popitem(self) -> tuple[Any, Any]:
        if len(self.members) == 0:
            raise KeyError("the dict is empty")
        return self._take(len(self.members) - 1)

    def update(self, source: Any = (), /) -> None:
        for key, value in Items(source) if isinstance(source, AnyDict) else source:
            self[key] = value

    def clear(self) -> None:
        truncate(self.members, 0)
        truncate(self.contents, 0)
        self.slots = None
        self.reorderings += 1

    def _take(self, position: int) -> tuple[Any, Any]:
        pair = peek(self.members, position), peek(self.contents, position)
        self.unindex(position)
        if position != len(self.members) - 1:
            self.reindex_after(position)
        self.reorderings += 1  # even for the last key: put back, it would come up again in Python
        close_gap(self.members, position, 1)
        close_gap(self.contents, position, 1)
        return pair


@replaces(dict)
class Dict(AnyDict):
    @staticmethod
    @fresh
    def fromkeys(keys: Any, value: Any = None, /) -> Any:
        return Dict((key, value) for key in keys)


replaces(dict.fromkeys)(Dict.fromkeys)


@converts(dict)
def _convert_dict(value: dict[Any, Any]) -> StandIn:
    return StandIn(Dict, members=list(value), contents=list(value.values()))


@dataclass(frozen=True, eq=False)
class _View:
    source: AnyDict

    def _at(self, position: int) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.source.members)

    def __iter__(self) -> Iterator[Any]:
        return self._walk(len(self), self.source.reorderings, False)

    def __reversed__(self) -> Iterator[Any]:
        return self._walk(len(self), self.source.reorderings, True)

    def _walk(self, length: int, reorderings: int, backwards: bool) -> Iterator[Any]:
        self.source.check_unchanged(length, reorderings)
        for step in range(length):
            yield self._at(length - 1 - step if backwards else step)
            self.source.check_unchanged(length, reorderings)


@fresh
def _new_set(items: Any) -> Any:
    return Set(items.source if isinstance(items, Keys) else items)


@fresh
def _changed_set(items: Any, change: Any, other: Any) -> Any:
    result = _new_set(items)
    change(result, other)
    return result


class _SetOperators(SetComparisons, SetView):
    @fresh
    def __or__(self, other: Any) -> Any:
        return _changed_set(self, Set.update, other)

    @fresh
    def __ror__(self, other: Any) -> Any:
        return _changed_set(other, Set.update, self)

    @fresh
    def __sub__(self, other: Any) -> Any:
        return _changed_set(self, Set.difference_update, other)

    @fresh
    def __rsub__(self, other: Any) -> Any:
        return _changed_set(other, Set.difference_update, self)

    @fresh
    def __xor__(self, other: Any) -> Any:
        return _changed_set(self, Set.symmetric_difference_update, other)

    @fresh
    def __rxor__(self, other: Any) -> Any:
        return _changed_set(other, Set.symmetric_difference_update, self)

    @fresh
    def __and__(self: Any, other: Any) -> Any:
        result = Set()
        if (type(other) is set and len(self) <= len(other)) or (
            isinstance(other, SetView) and len(self) < len(other)  # type: ignore[arg-type]
        ):
            result._include_found(self, other)
        else:
            result._include_found(other, self)
        return result

    __rand__ = __and__


@dataclass(frozen=True, eq=False)
class Keys(_SetOperators, _View):
    def _at(self, position: int) -> Any:
        return peek(self.source.members, position)

    def __contains__(self, key: Any) -> bool:
        return self.source.position_of(key) >= 0


@dataclass(frozen=True, eq=False)
class Values(_View):
    def _at(self, position: int) -> Any:
        return peek(self.source.contents, position)

    def __contains__(self, value: Any) -> bool:
        return value in self.source.contents


@dataclass(frozen=True, eq=False)
class Items(_SetOperators, _View):
    def _at(self, position: int) -> Any:
        return peek(self.source.members, position), peek(self.source.contents, position)

    def __contains__(self, pair: Any) -> Any:
        if not isinstance(pair, tuple):
            return False
        if len(pair) != 2:
            return False
        position = self.source.position_of(pair[0])
        return position >= 0 and is_same(peek(self.source.contents, position), pair[1])

    @fresh
    def __xor__(self, other: Any) -> Any:
        if not isinstance(other, Items):
            return super().__xor__(other)
        result = Set(pair for pair in other if pair not in self)
        result.update(pair for pair in self if pair not in other)
        return result
