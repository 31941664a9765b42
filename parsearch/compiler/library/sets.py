"""Sets and frozensets."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.comparing import never
from parsearch.compiler.library.key_table import tag_of
from parsearch.compiler.library.primitives import holds_only_labels, in_any_order, peek
from parsearch.compiler.library.registry import StandIn, converts, fresh, replaces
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
    if (
        isinstance(container, SetStorage)
        and holds_only_labels(items.members, 64)
        and holds_only_labels(container.members, 64)
    ):
        return items.bits & ~container.bits == 0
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

    def __le__(self: Any, other: Any) -> bool:
        return len(self) <= len(_operand(other)) and is_within(self, other)

    def __lt__(self: Any, other: Any) -> bool:
        return len(self) < len(_operand(other)) and is_within(self, other)

    def __ge__(self: Any, other: Any) -> bool:
        return len(self) >= len(_operand(other)) and is_within(other, self)

    def __gt__(self: Any, other: Any) -> bool:
        return len(self) > len(_operand(other)) and is_within(other, self)

    def isdisjoint(self: Any, items: Any, /) -> bool:
        if (
            isinstance(self, SetStorage)
            and isinstance(items, SetStorage)
            and holds_only_labels(self.members, 64)
            and holds_only_labels(items.members, 64)
        ):
            return self.bits & items.bits == 0
        for item in in_any_order(items):
            if item in self:
                return False
        return True


def _operand(other: Any) -> Any:
    if not is_set_like(other):
        raise TypeError("the operators of sets take only sets")
    return other


@fresh
def _as_set(items: Any) -> Any:
    return items if isinstance(items, SetStorage) else Set(items)


class _AnySet(SetComparisons, SetStorage):
    @fresh
    def _new(self, items: Any) -> Any:
        return FrozenSet(items) if isinstance(self, FrozenSet) else Set(items)

    @fresh
    def _first_operand(self, other: Any) -> Any:
        """With a view of a dict, even a frozenset gives a set."""
        return Set(self) if isinstance(_operand(other), SetView) else self

    @fresh
    def copy(self) -> Any:
        return self._new(self)

    def issubset(self, items: Any, /) -> bool:
        return is_within(self, _as_set(items))

    def issuperset(self, items: Any, /) -> bool:
        return is_within(items, self)

    @fresh
    def union(self, *others: Any) -> Any:
        result = self._new(self)
        for other in others:
            result._include_all(other)
        return result

    @fresh
    def difference(self, *others: Any) -> Any:
        result = self._new(self)
        for other in others:
            result._exclude_all(other)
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
        result = self._new(self)
        result._toggle_all(_as_set(items))
        return result

    def _include_common(self, first: Any, second: Any) -> None:
        if (
            isinstance(second, SetStorage)
            and holds_only_labels(self.members, 64)
            and holds_only_labels(first.members, 64)
            and holds_only_labels(second.members, 64)
        ):
            if never(self.members):
                self.members.append(peek(first.members, 0))
            self.bits = first.bits & second.bits
        # Of two equal members, Python keeps that of the set that it goes through.
        elif isinstance(second, SetStorage) and len(second) > len(first):
            for item in first._unordered():
                if item in second:
                    self._include(item)
        else:
            for item in in_any_order(second):
                if item in first:
                    self._include(item)

    def _toggle_all(self, other: Any) -> None:
        if holds_only_labels(self.members, 64) and holds_only_labels(other.members, 64):
            if never(self.members):
                self.members.append(peek(other.members, 0))
            self.bits ^= other.bits
        elif other is self:
            self._remove_all()
        else:
            for item in other._unordered():
                if not self._exclude(item):
                    self._include(item)

    @fresh
    def __or__(self, other: Any) -> Any:
        return self._first_operand(other).union(other)

    @fresh
    def __and__(self, other: Any) -> Any:
        return self._first_operand(other).intersection(other)

    @fresh
    def __sub__(self, other: Any) -> Any:
        return self._first_operand(other).difference(other)

    @fresh
    def __xor__(self, other: Any) -> Any:
        return self._first_operand(other).symmetric_difference(other)


@replaces(frozenset)
class FrozenSet(_AnySet):
    def __hash__(self) -> int:
        code = 0
        for member in self._unordered():
            tag = tag_of(member) + 1
            code += tag * tag
        return code


@replaces(set)
class Set(_AnySet):
    def add(self, item: Any, /) -> None:
        self._include(item)

    def discard(self, item: Any, /) -> None:
        self._exclude(item)

    def remove(self, item: Any, /) -> None:
        if not self._exclude(item):
            raise KeyError("the item is not in the set")

    def pop(self) -> Any:
        for member in self:
            self._exclude(member)
            return member
        raise KeyError("pop from an empty set")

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
        self._include_all(common)

    def symmetric_difference_update(self, items: Any, /) -> None:
        self._toggle_all(_as_set(items))

    # With a view of a dict on the right, Python makes a new set and leaves this one as it is.

    @fresh
    def __ior__(self, other: Any) -> Any:
        result = self._first_operand(other)
        result._include_all(other)
        return result

    @fresh
    def __iand__(self, other: Any) -> Any:
        result = self._first_operand(other)
        result.intersection_update(other)
        return result

    @fresh
    def __isub__(self, other: Any) -> Any:
        result = self._first_operand(other)
        result._exclude_all(other)
        return result

    @fresh
    def __ixor__(self, other: Any) -> Any:
        result = self._first_operand(other)
        result._toggle_all(_as_set(other))
        return result


@converts(set)
def _convert_set(value: set[Any]) -> StandIn:
    return StandIn(Set, members=list(value))


@converts(frozenset)
def _convert_frozenset(value: frozenset[Any]) -> StandIn:
    return StandIn(FrozenSet, members=list(value))
