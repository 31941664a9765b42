"""Works out at compile time what depends only on constants and labels: one value, or a table of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from enum import Enum
from types import UnionType
from typing import Any, NamedTuple

from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import Const, Labels, identity_of
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.builder import Dead
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.values import Value, const

_LARGEST_TABLE = 1 << 16
_LONGEST_INTERNED = 256
_MOST_TEXTS = 1000  # that one operation gives as labels


class _Raised(NamedTuple):
    kind: type[Exception]


def is_known(value: Value) -> bool:
    return isinstance(value.kind, Const | Labels)


def is_immutable(value: Any) -> bool:
    items = tuple(value) if type(value) is frozenset else samples.items_of(value)
    if items is not None:
        return all(map(is_immutable, items))
    return value is None or isinstance(value, int | float | str | bytes | Enum | type | UnionType)


def fold(
    out: Emitter, function: Callable[..., Any], arguments: Sequence[Value], finds: bool = False
) -> Value | None:
    """`function(*arguments)`, or None if that cannot be known now.

    A result that could be changed would be shared by all calls, so it counts only if the function `finds` it
    within a constant.
    """
    if not all(map(is_known, arguments)):
        return None
    if all(isinstance(value.kind, Const) for value in arguments):
        result = _result(out, function, [value.kind.value for value in arguments], finds)  # type: ignore[attr-defined]
        if isinstance(result, _Raised):
            out.throw(result.kind)
        return None if result is None else const(result[0])
    key = function, *(value.kind for value in arguments)
    if key not in out.unit.tables:
        out.unit.tables[key] = _tabulate(out, function, arguments, finds)
    if out.unit.tables[key] is None:
        return None
    results, failures = out.unit.tables[key]
    index = "0"
    for value in arguments:
        if isinstance(value.kind, Labels):
            span = span_of(value.kind)
            index = out.op(f"add nsw i64 {out.op(f'mul nsw i64 {index}, {len(span)}')}, {value.word}")
            index = out.op(f"sub nsw i64 {index}, {span.start}")
    for error, places in failures.items():
        out.throw_if(heap.peek(out, out.stored(const(places)), index).word, error)
    if not results:
        raise Dead
    if len(set(map(identity_of, results))) == 1:
        return const(results[0])
    return heap.peek(out, out.stored(const(results)), index)


def span_of(kind: Labels) -> range:
    return range(min(kind.numbers), max(kind.numbers) + 1)


def _result(out: Emitter, function: Callable[..., Any], arguments: Sequence[Any], finds: bool) -> Any:
    """The result in a tuple, None if it does not count, or `_Raised`."""
    try:
        result = function(*arguments)
    except Exception as error:  # which matters only if the search gets here
        return _Raised(type(error))
    if not finds and not is_immutable(result):
        return None
    if not finds and type(result) is str and not out.inference.may_be_label(result, arguments):
        return None
    if type(result) in (*samples.NUMBERS, str, list, set, dict):
        return (result,)
    is_large = finds and type(result) is tuple and len(result) > _LONGEST_INTERNED
    return (result if is_large else out.inference.intern(result),)


def _tabulate(
    out: Emitter, function: Callable[..., Any], arguments: Sequence[Value], finds: bool
) -> tuple[list[Any], dict[type[Exception], list[bool]]] | None:
    """The results by the labels' numbers, and where the function raises."""
    choices: list[list[tuple[Any] | None]] = []
    for kind in (value.kind for value in arguments):
        if isinstance(kind, Labels):
            choices.append([(out.inference.labels[n],) if n in kind.numbers else None for n in span_of(kind)])
        else:
            choices.append([(kind.value,)])  # type: ignore[attr-defined]
    if math.prod(map(len, choices)) > _LARGEST_TABLE:
        return None
    found: list[Any] = []
    texts: set[str] = set()
    for choice in itertools.product(*choices):
        is_hole = any(each is None for each in choice)
        found.append(() if is_hole else _result(out, function, [each[0] for each in choice if each], finds))
        texts.update(each for each in found[-1] or () if type(each) is str and not finds)
        if found[-1] is None or len(texts) > _MOST_TEXTS:
            return None
    given = [each[0] for each in found if type(each) is tuple and each]
    results = [each[0] if type(each) is tuple and each else given[0] for each in found] if given else []
    errors = dict.fromkeys(each for each in found if isinstance(each, _Raised))
    return results, {
        error.kind: [type(each) is _Raised and each == error for each in found] for error in errors
    }
