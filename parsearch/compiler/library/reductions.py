"""The built-in functions that reduce many items to one."""

from __future__ import annotations

import sys
from typing import Any

from parsearch.compiler.library.comparing import testify, testify_to_ties
from parsearch.compiler.library.primitives import holds_only_labels, in_any_order, may_tie, variables_commute
from parsearch.compiler.library.registry import replaces

MISSING: Any = object()
"""The default of an argument for which None is a value like any other."""

_COMPENSATES_FLOATS = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)


@replaces(any)
def any_true(items: Any, /) -> bool:
    for item in in_any_order(items):
        if item:
            return True
    return False


@replaces(all)
def all_true(items: Any, /) -> bool:
    for item in in_any_order(items):
        if not item:
            return False
    return True


@replaces(sum)
def total_of(items: Any, /, start: Any = 0) -> Any:
    witness: list[Any] = []
    total = start
    if isinstance(start, int) and holds_only_labels(witness, 64):
        for item in in_any_order(items):
            if isinstance(item, int):
                total = total + item
            else:
                testify(witness)
        return total
    # The rounding errors are gathered as CPython does it, by Neumaier's method.
    error = 0.0
    for item in items:
        if not isinstance(item, int):
            testify(witness)
        if _COMPENSATES_FLOATS and type(total) is float and not isinstance(start, bool):
            if type(item) is float or (_COMPENSATES_INTS and isinstance(item, int)):
                term = float(item)
                rounded = total + term
                error += (total - rounded) + term if abs(total) >= abs(term) else (term - rounded) + total
            elif not isinstance(item, int):
                total, error = _corrected(total, error), 0.0
        total = total + item
    if _COMPENSATES_FLOATS and type(total) is float:
        return _corrected(total, error)
    return total


def _corrected(total: float, error: float) -> float:
    return total + error if error != 0.0 and error - error == 0.0 else total


@replaces(min)
def least(first: Any, /, *others: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme(first, others, key, default, _is_less)


@replaces(max)
def greatest(first: Any, /, *others: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme(first, others, key, default, _is_greater)


def _is_less(item: Any, best: Any) -> Any:
    return item < best


def _is_greater(item: Any, best: Any) -> Any:
    return item > best


def _extreme(first: Any, others: Any, key: Any, default: Any, beats: Any) -> Any:
    if len(others) > 0:
        if default is not MISSING:
            raise TypeError("min() and max() take a default only with a single iterable")
        if key is None:
            return _best_argument(first, others, beats)
        return _best_by_key((first,) + others, key, beats)[0]  # noqa: RUF005
    best = _best_item(first, beats) if key is None else _best_by_key(first, key, beats)
    if best is not None:
        return best[0]
    if default is MISSING:
        raise ValueError("min() or max() of nothing")
    return default


def _best_argument(best: Any, others: Any, beats: Any) -> Any:
    if len(others) == 0:
        return best
    return _best_argument(others[0] if beats(others[0], best) else best, others[1:], beats)


def _best_item(items: Any, beats: Any) -> Any:
    """None, or the item in a tuple."""
    witness: list[Any] = []
    best: Any = None
    if holds_only_labels(witness, 64):
        for item in in_any_order(items):
            testify_to_ties(witness, item)
            if not may_tie(item):
                variables_commute()
            if best is None or beats(item, best[0]):
                best = (item,)
    else:
        for item in items:
            testify_to_ties(witness, item)
            if best is None or beats(item, best[0]):
                best = (item,)
    return best


def _best_by_key(items: Any, key: Any, beats: Any) -> Any:
    """None, or the item and its key."""
    best: Any = None
    for item in items:
        rank = key(item)
        if best is None or beats(rank, best[1]):
            best = (item, rank)
    return best
