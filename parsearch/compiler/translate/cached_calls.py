"""Calls a function with `functools.cache` or `lru_cache`. It runs each time, wherever that cannot show."""

from __future__ import annotations

import gc
import itertools
import numbers
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from parsearch.board.compiled import is_supplied
from parsearch.compiler import samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import BOARD, UNKNOWN, Const, Node, Tuple, Type
from parsearch.compiler.library import primitives
from parsearch.compiler.library.dicts import Dict
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap, shared_results
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.flow import flow_of
from parsearch.compiler.translate.members import python_class
from parsearch.compiler.translate.unit import BoardUse, Origin, Version
from parsearch.compiler.translate.values import Value, bundle, const
from parsearch.reflection.parts import cache_entries

_Classes = set[tuple[Hashable, type]]
"""Each with its path within a value."""

_TYPE_TESTS = {"isinstance", "type", "str", "repr", "format", "hasattr", "__class__", "is_", "is_not"}
_FAMILIES = numbers.Number, str, tuple
_KEYWORDS = "<keywords>"


def call(out: Emitter, cached: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    given, parameters = [*arguments, *keywords.values()], cached.cache_parameters()
    if parameters["maxsize"] == 0 or any(value.kind is UNKNOWN for value in given):
        return out.call(const(cached.__wrapped__), arguments, keywords)
    for value in given:
        if value.kind is not BOARD:
            out.invoke(primitives.hash_of, value)  # what has no hash is an error, here as in Python
    earlier = len(out.callees)
    result = out.call(const(cached.__wrapped__), arguments, keywords)
    versions, name = _with_callees(out.callees[earlier:]), getattr(cached, "__qualname__", "it")
    _check_state(out, name, given, versions)
    _check_classes(out, cached, name, given, result, versions)
    if _reaches_board(given) or not any(map(shared_results.is_instance, kinds.reachable([result.kind]))):
        shared_results.share(out, result)
        return result
    key = _key(out, arguments, keywords, parameters["typed"])
    is_kept = parameters["maxsize"] is None  # or else it depends on the other calls
    shared_results.share(out, result, bundle([const(cached), key]) if is_kept else None)
    named = _named_results(out, cached, result.kind)
    return out.invoke(Dict.get, const(named), key, result) if named else result


def of_frozen_owner(out: Emitter, function: Any, owner: Value) -> Value:
    """A `cached_property` of something that is kept like a tuple, and so has no room for the value."""
    earlier = len(out.callees)
    result = out.invoke(function, owner)
    _check_state(out, function.__qualname__, [owner], _with_callees(out.callees[earlier:]))
    shared_results.share(out, result)
    return result


def _with_callees(versions: Iterable[Version]) -> set[Version]:
    found, waiting = set[Version](), list(versions)
    while waiting:
        if (version := waiting.pop()) not in found:
            found.add(version)
            waiting += version.callees
    return found


# Python gives an old answer if the arguments have changed, but still count as the same.


def _check_state(out: Emitter, name: str, given: Sequence[Value], versions: set[Version]) -> None:
    uses = {use for version in versions for use in version.board_uses}
    game = type(out.unit.layout.sample)
    others = [value for value in given if value.kind is not BOARD]
    is_keyed_by_state = (is_supplied(game.__hash__) or game.hash_is_injective) and not _reaches_board(others)
    if BoardUse.ASSIGNS in uses or {BoardUse.READS_STATE, BoardUse.CHANGES_PART} <= uses:
        fault = "may change a board, which Python then does only the first time"
    elif BoardUse.READS_STATE in uses and not is_keyed_by_state:
        fault = "reads attributes of the board that change, so Python may give an old answer"
    elif any(_may_change(value.kind, set()) for value in others):
        fault = "is given an object that changes, so Python may give an old answer"
    else:
        return
    raise Unsupported(f"{name}() is cached but {fault}; take its cache off, or give it only plain values")


def _reaches_board(values: Iterable[Value]) -> bool:
    return BOARD in kinds.reachable(value.kind for value in values)


def _may_change(kind: Type, seen: set[Node], is_hashed: bool = True) -> bool:
    """Where it `is_hashed`, the content of a container is a part of the cache's key."""
    if isinstance(kind, kinds.Box) or heap.is_iterator(kind):
        return True
    if isinstance(kind, Node):
        if kind in seen:
            return False
        seen.add(kind)
        own = python_class(kind.facts.kind)
        if own in (frozenset, bytes):  # whose lists change only while it is made
            items = [part.item for part in kind.inner if isinstance(part, Node)]
            return any(_may_change(item, seen, is_hashed) for item in items)
        is_hashed &= not shared_results.is_instance(kind) and own is not kinds.Cell
        if not is_hashed and own is not tuple and kinds.MUTATED in kind.facts.flags:
            return True
    return any(_may_change(part, seen, is_hashed) for part in kind.inner)


# The cache takes 1 for True and for 1.0, so the first of them to come decides for the others.


@dataclass
class _Calls:
    """What all the calls of one function have been seen to take, give and do."""

    arguments: _Classes = field(default_factory=set)
    results: _Classes = field(default_factory=set)
    tests_types: bool = False


def _check_classes(
    out: Emitter, cached: Any, name: str, given: Sequence[Value], result: Value, versions: set[Version]
) -> None:
    calls: _Calls = out.unit.tables.setdefault((_Calls, cached), _Calls())
    is_typed = cached.cache_parameters()["typed"]
    for place, value in enumerate(given):
        for path, kind in _classes_in(out, value.kind, (len(given), place), ()):
            is_apart = path == (len(given), place) and (is_typed or (len(given) == 1 and kind in (int, str)))
            if not is_apart:
                calls.arguments.add((path, kind))
    calls.results |= _classes_in(out, result.kind, (), ())
    calls.tests_types |= any(map(_tests_types, versions))
    if (pair := _confusable(calls.arguments)) and (calls.tests_types or _confusable(calls.results)):
        first, second = sorted(kind.__name__ for kind in pair)
        raise Unsupported(
            f"{name}() is given both {first} and {second} values, and its cache takes equal ones for the "
            "same; convert them to one type, or take its cache off"
        )


def _classes_in(out: Emitter, kind: Type, path: tuple[object, ...], outer: tuple[Node, ...]) -> _Classes:
    found: _Classes = set()
    for part in out.by_class(kind) if kind is not kinds.NEVER else ():
        found.add((path, python_class(out.class_of(part))))
        if isinstance(part, Const) and samples.items_of(part.value) is not None:
            found |= _classes_in(out, out.inference.stored(part), path, outer)
        elif isinstance(part, Tuple):
            for place, item in enumerate(part.items):
                found |= _classes_in(out, item, (*path, place), outer)
        elif isinstance(part, Node) and part not in outer:
            for name, item in part.facts.fields.items():
                found |= _classes_in(out, item, (*path, name), (*outer, part))
    return found


def _confusable(classes: _Classes) -> tuple[type, type] | None:
    """Two at the same path, whose instances may be equal."""
    for (path, first), (other_path, second) in itertools.combinations(sorted(classes, key=repr), 2):
        are_akin = any(issubclass(first, family) and issubclass(second, family) for family in _FAMILIES)
        if path == other_path and are_akin:
            return first, second
    return None


def _tests_types(version: Version) -> bool:
    if version.origin is not Origin.GAME:
        return False
    return any(
        each.op in ("match_class", "format")
        or (each.op in ("global", "attr") and each.arg in _TYPE_TESTS)
        or (each.op == "compare" and each.arg in ("is", "is not") and before[:2] != ("const", None))
        for before, each in itertools.pairwise(flow_of(version.body.code).instructions)
    )


# A result may be one of the game's constants, such as `KING = piece("K")`.


def _key(out: Emitter, arguments: Sequence[Value], keywords: Mapping[str, Value], is_typed: bool) -> Value:
    """As `functools` makes it."""
    parts = [*arguments, *[const(_KEYWORDS)] * bool(keywords)]
    parts += [part for name, value in keywords.items() for part in (const(name), value)]
    if is_typed:
        parts += [out.invoke(type, value) for value in (*arguments, *keywords.values())]
    if len(parts) != 1:
        return bundle(parts)
    return out.split(parts[0], lambda each: each if out.class_of(each.kind) in (int, str) else bundle([each]))


def _named_results(out: Emitter, cached: Any, result: Type) -> dict[Any, Any]:
    """The entries of Python's cache that hold a label. It is the same dict for as long as they are."""
    classes = {node.facts.kind for node in kinds.nodes_in(result) if shared_results.is_instance(node)}
    candidates = *out.inference.labels, *samples.constants_of(out.unit.layout.sample).values()
    labels = {id(each) for each in candidates if type(each) in classes}
    named = {key: value for key, value in _entries(cached) if _holds(value, labels, set())} if labels else {}
    known: dict[Any, Any] = out.unit.tables.setdefault((_named_results, cached, len(named)), named)
    return known


def _entries(cached: Any) -> Iterator[tuple[Any, Any]]:
    """With the keys as `_key` makes them. Python's own have a private object before the keywords."""
    mark = [part for part in gc.get_referents(cached) if type(part) is object][-1]
    for key, value in list(cache_entries(cached).items()):
        yield tuple(_KEYWORDS if each is mark else each for each in key) if type(key) is tuple else key, value


def _holds(value: Any, labels: Container[int], seen: set[int]) -> bool:
    if id(value) in labels or id(value) in seen:
        return id(value) in labels
    seen.add(id(value))
    is_data = isinstance(value, tuple | list | dict | set | frozenset) or samples.is_plain_class(type(value))
    return is_data and any(_holds(part, labels, seen) for part in gc.get_referents(value))
