"""Sets and frozensets. Each operation adds and removes in Python's steps, which decide the order."""

from __future__ import annotations

import functools
from typing import Any

from parsearch.compiler.intrinsics import shift_in_zeros
from parsearch.compiler.library import set_bits
from parsearch.compiler.library.primitives import (
    are_one,
    commutes,
    hash_of,
    ignores_history,
    in_any_order,
    is_laid_out,
    may_tie,
)
from parsearch.compiler.library.registry import StandIn, converts, fresh, replaces
from parsearch.compiler.library.set_layout import layout_of
from parsearch.compiler.library.set_storage import SetStorage

WRAPS = True


class SetView:
    """The keys or the items of a dict, which compare and combine with sets."""


def is_set_like(value: Any) -> bool:
    return isinstance(value, (SetStorage, SetView))


def is_within(items: Any, container: Any) -> bool:
    if not isinstance(items, SetStorage):
        for item in in_any_order(items):
            if item not in container:
                return False
        return True
    if items._has_bits_like(container) and items._is_all_in_bits():
        return set_bits.is_empty(set_bits.without(items.bits, container.bits))
    for item in items._unordered():
        if item not in container:
            return False
    return True


class SetComparisons:
    def __eq__(self: Any, other: Any) -> bool:
        if not is_set_like(other):
            return False
        return len(self) == len(other) and is_within(self, other)

    def __ne__(self: Any, other: Any) -> bool:
        return not self == other

    def __le__(self: Any, other: Any) -> Any:
        return len(self) <= len(other) and is_within(self, other) if is_set_like(other) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return len(self) < len(other) and is_within(self, other) if is_set_like(other) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return len(self) >= len(other) and is_within(other, self) if is_set_like(other) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return len(self) > len(other) and is_within(other, self) if is_set_like(other) else NotImplemented

    def isdisjoint(self: Any, items: Any, /) -> bool:
        if isinstance(self, SetStorage) and self._has_bits_like(items) and items._is_all_in_bits():
            return set_bits.is_empty(set_bits.both(self.bits, items.bits))
        for item in in_any_order(items):
            if item in self:
                return False
        return True


@fresh
def _as_set(items: Any) -> Any:
    return items if isinstance(items, SetStorage) else Set(items)


class _AnySet(SetComparisons, SetStorage):
    @fresh
    def _new(self, items: Any) -> Any:
        result = FrozenSet() if isinstance(self, FrozenSet) else Set()
        result._include_all(items)
        return result

    @fresh
    def copy(self) -> Any:
        return FrozenSet(self) if isinstance(self, FrozenSet) else Set(self)

    def issubset(self, items: Any, /) -> bool:
        return is_within(self, _as_set(items))

    def issuperset(self, items: Any, /) -> bool:
        return is_within(items, self)

    @fresh
    def union(self, *others: Any) -> Any:
        result = self._new(self)
        for other in others:
            if not are_one(self, other):
                result._include_all(other)
        return result

    @fresh
    def difference(self, *others: Any) -> Any:
        result, is_first = self._new(()), True
        for other in others:
            if is_first:
                result._include_difference(self, other)
            else:
                result._exclude_all(other)
            is_first = False
        if is_first:
            result._include_all(self)
        return result

    @fresh
    def intersection(self, *others: Any) -> Any:
        if len(others) == 0:
            return self._new(self)
        result = self._new(())
        result._include_common(self, others[0])
        if len(others) == 1:
            return result
        return result.intersection(*others[1:])

    @fresh
    def symmetric_difference(self, items: Any, /) -> Any:
        result = self._new(items)
        result._toggle_all(self)
        return result

    def _include_difference(self, first: Any, second: Any) -> None:
        can_look_up = isinstance(second, SetStorage) or type(second) is dict
        is_bitwise = not is_laid_out(self) and first._has_bits_like(second) and second._is_all_in_bits()
        if can_look_up and not is_bitwise and len(first) >> 2 <= len(second):
            for item in first._in_order_for(self):
                if item not in second:
                    self._include(item)
        else:
            self._include_all(first)
            self._exclude_all(second)

    def _include_common(self, first: Any, second: Any) -> None:
        if self._has_bits_like(second) and self._can_take_bits_of(first):
            self._set_bits(set_bits.both(first.bits, second.bits), first)
        elif not isinstance(second, SetStorage):
            self._include_found(second, first)
        elif are_one(first, second):
            self._include_all(first)
        elif len(second) > len(first):
            self._include_found(first, second)
        else:
            self._include_found(second, first)

    def _include_found(self, items: Any, container: Any) -> None:
        for item in items._in_order_for(self) if isinstance(items, SetStorage) else items:
            if item in container:
                self._include(item)

    def _toggle_all(self, other: Any) -> None:
        if self._can_take_bits_of(other):
            self._set_bits(set_bits.toggled(self.bits, other.bits), other)
        elif are_one(self, other):
            self._remove_all()
        else:
            self._toggle_each(other._in_order_for(self))

    def _toggle_each(self, items: Any) -> None:
        for item in items:
            if not self._exclude(item):
                self._include(item)

    @fresh
    def __or__(self, other: Any) -> Any:
        return self.union(other) if isinstance(other, SetStorage) else NotImplemented

    @fresh
    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if isinstance(other, SetStorage) else NotImplemented

    @fresh
    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if isinstance(other, SetStorage) else NotImplemented

    @fresh
    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, SetStorage) else NotImplemented


@replaces(frozenset)
class FrozenSet(_AnySet):
    def __init__(self, items: Any = (), /) -> None:
        if isinstance(items, FrozenSet):  # Python gives back that very one
            super().__init__()
            self._become(items)
        else:
            super().__init__(items)

    def __hash__(self) -> int:
        """Python's, to the bit."""
        code = (len(self) + 1) * 1927868237
        for member in self._unordered():
            part = hash_of(member)
            code ^= (part ^ 89869747 ^ part << 16) * 3644798167
        code ^= shift_in_zeros(code, 11) ^ shift_in_zeros(code, 25)
        return code * 69069 + 907133923


@replaces(set)
class Set(_AnySet):
    def add(self, item: Any, /) -> None:
        self._include(item)

    def discard(self, item: Any, /) -> None:
        self._discard(item)

    def remove(self, item: Any, /) -> None:
        if ignores_history(self) and not may_tie(item):
            commutes("remove")
        if not self._exclude(item):
            raise KeyError("the item is not in the set")

    def pop(self) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        member = self._first_to_pop()
        self._exclude(member)
        return member

    def clear(self) -> None:
        self._remove_all()

    def update(self, *others: Any) -> None:
        for other in others:
            self._include_all(other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            self._exclude_all(other)

    def intersection_update(self, *others: Any) -> None:
        common = self.intersection(*others)
        self._remove_all()
        self._become(common)

    def symmetric_difference_update(self, items: Any, /) -> None:
        if type(items) is dict:
            self._toggle_each(items)
        else:
            self._toggle_all(_as_set(items))

    def __ior__(self, other: Any) -> Any:
        if not isinstance(other, SetStorage):
            return NotImplemented
        self._include_all(other)
        return self

    def __iand__(self, other: Any) -> Any:
        if not isinstance(other, SetStorage):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __isub__(self, other: Any) -> Any:
        if not isinstance(other, SetStorage):
            return NotImplemented
        self._exclude_all(other)
        return self

    def __ixor__(self, other: Any) -> Any:
        if not isinstance(other, SetStorage):
            return NotImplemented
        self._toggle_all(other)
        return self


@converts(set, frozenset)
def _convert(value: set[Any] | frozenset[Any]) -> StandIn:
    stand_in = StandIn(Set if isinstance(value, set) else FrozenSet, members=list(value))
    stand_in.as_constant = functools.partial(layout_of, value)
    return stand_in
