"""How containers compare their items, and whether an outcome can hang on the order of a set."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.primitives import give_up, is_static_tuple, peek


def is_same(item: Any, other: Any) -> Any:
    """Equality as containers see it."""
    if isinstance(item, float) and isinstance(other, float) and item != item and other != other:
        give_up(
            "a container finds a NaN by its identity, which compiled code does not keep; use None instead"
        )
    return item == other


def first_difference(left: Any, right: Any) -> int:
    """The first place at which two sequences differ, or -1 if one starts with the other."""
    for index in range(min(len(left), len(right))):
        if not is_same(item_at(left, index), item_at(right, index)):
            return index
    return -1


def item_at(items: Any, index: int) -> Any:
    """An item of a list or of any tuple, at an index known to be in range."""
    if is_static_tuple(items):
        return items[index]
    return peek(items, index)


def never(items: list[Any]) -> int:
    """False, as LLVM sees and type inference does not. What it guards widens types and costs nothing."""
    return len(items) & 0


# A witness is a list that stays empty. While its type is empty too, `holds_only_labels` is true of it.
# So a function can choose its loop by the types of the items that the loop will meet.


def testify(witness: list[Any]) -> None:
    if never(witness):
        witness.append(0)


def testify_to_ties(witness: list[Any], item: Any) -> None:
    """Testify if two such items may differ although neither is less than the other."""
    if is_static_tuple(item):
        if len(item) > 0:
            testify_to_ties(witness, item[0])
            testify_to_ties(witness, item[1:])
    elif not isinstance(item, (int, float, str)):
        testify(witness)
