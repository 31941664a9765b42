"""Cached functions and weak containers, which pickle would send empty or not at all.

What they hold may be known by its identity, as when a factory makes one object of each kind.
"""

from __future__ import annotations

import functools
import gc
import weakref
from collections.abc import Iterable
from typing import Any

from parsearch.reflection.anatomy import CACHED_FUNCTION
from parsearch.reflection.parts import cache_entries

WEAK_DICTS = (weakref.WeakKeyDictionary, weakref.WeakValueDictionary)
WEAK_CONTAINERS = (weakref.WeakSet, *WEAK_DICTS)
CACHES = (CACHED_FUNCTION, *WEAK_CONTAINERS)

Entries = list[tuple[Any, Any]]


def contents_of(cache: Any) -> Iterable[Any]:
    if isinstance(cache, weakref.WeakSet):
        return list(cache)
    entries = cache_entries(cache) if isinstance(cache, CACHED_FUNCTION) else dict(cache)
    return [*entries, *entries.values()]


def sound_entries(function: Any) -> Entries:
    """All of them; or none if a key has changed since it was hashed, as a board does."""
    held = gc.get_referents(function)
    table = next(each for each in held if type(each) is dict and each is not vars(function))
    keys = set(map(_made_anew, table))
    is_sound = len(keys) == len(table) and all(key in table for key in keys)
    return list(cache_entries(function).items()) if is_sound else []


def _made_anew(key: object) -> object:
    """From Python 3.14 a tuple remembers its hash."""
    return tuple(map(_made_anew, key)) if type(key) is tuple else key


def new_cache(parameters: dict[str, Any], known: list[Any]) -> Any:
    """There is no way into a cache but by a call, so it first answers with what `fill` puts in `known`."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        return known.pop() if known else cache.__wrapped__(*arguments, **keywords)

    cache: Any = functools.lru_cache(**parameters)(call)
    return cache


def calls_of(function: Any, entries: Entries) -> list[tuple[Any, ...]]:
    """The arguments, keywords and result of each entry."""
    calls: list[tuple[Any, ...]] = []
    for key, result in entries:
        values, pairs = key if type(key) is tuple else (key,), ()
        mark = next((place for place, value in enumerate(values) if value is _keyword_mark()), None)
        if function.cache_parameters()["typed"]:  # a class for each value ends the key
            values = values[: len(values) // 2 if mark is None else (2 * len(values) - mark + 1) // 3]
        if mark is not None:
            values, pairs = values[:mark], values[mark + 1 :]
        calls.append((values, dict(zip(pairs[::2], pairs[1::2], strict=True)), result))
    return calls


def fill(cache: Any, _: str, filling: tuple[list[Any], list[tuple[Any, ...]]]) -> None:
    known, calls = filling
    for arguments, keywords, result in calls:
        known[:] = [result]
        cache(*arguments, **keywords)
    known.clear()


@functools.cache
def _keyword_mark() -> object:
    """What stands between the arguments and the keywords of a key."""
    probe: Any = functools.cache(dict)
    probe(keyword=0)
    return next(iter(cache_entries(probe)))[0]
