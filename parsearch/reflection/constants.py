"""The objects that a game's code names, such as `KING = Piece("K")`, and that a copy of a board keeps.

What the methods of a search name, or get from a cache, must stay itself, or `cell is KING` would be false in
a copy. If a move changes such an object after all, `identity.shared_state` refuses the game.

What only a constructor or the drawing names may be copied without harm. It stays if no move can change it.
"""

from __future__ import annotations

import builtins
import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

from parsearch.reflection.anatomy import CACHED_FUNCTION
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.form import is_code
from parsearch.reflection.installed import is_installed
from parsearch.reflection.parts import cache_entries, parts_of
from parsearch.reflection.reach import SET_UP, Reach, own_bases, special_names
from parsearch.reflection.value_kinds import is_array, is_atom, is_frozen, is_record, per_class, state_of
from parsearch.reflection.walk import ABSENT, Fingerprint

_DRAWING = ("__str__", "as_picture", "_repr_html_")
_NOTATION = ("format_move", "parse_move", "read_position", "record_move")
_NOT_SEARCHED = SET_UP | {"clone", *_DRAWING, *_NOTATION}
_MOVERS = ("play", "undo", "transform", "reset_lead", "play_null_move")
_BUILDERS = (*SET_UP, "__new__", "__setstate__", "__setattr__", "__delattr__", "__getstate__")
_SETS_ANY_NAME = frozenset({"setattr", "delattr", "vars", "__dict__", "__setattr__"})
_CONTAINERS = (list, dict, set, deque)
_TABLES_REMEMBERED = 64

_final_tables: dict[int, tuple[object, list[object]]] = {}


class Constants:
    """Of one game. It is worked out when it is first needed."""

    def __init__(self, game: type) -> None:
        self.has_containers = False
        """Whether the code tells a list or dict by its identity."""
        self._game = game
        self._walk: Fingerprint | None = None
        self._by_id: dict[int, object] = {}
        self._keys: dict[int, object] = {}
        self._variables: list[tuple[Mapping[str, Any], str, object]] = []
        self._cache_sizes: dict[int, tuple[Any, int]] = {}

    def by_id(self) -> Mapping[int, object]:
        """Quick enough for each copy. It notices a variable that is bound anew, and a cache's growth."""
        if self._walk is None or any(
            names.get(name, ABSENT) is not old for names, name, old in self._variables
        ):
            self.refresh()
        for cache, size in list(self._cache_sizes.values()):
            self._read_news(cache, size)
        return self._by_id

    @property
    def cache_keys(self) -> Mapping[int, object]:
        """By `id`, the key under which a cache holds each of them."""
        self.by_id()  # which reads what the caches have gained
        return self._keys

    @property
    def walk(self) -> Fingerprint:
        """As of the last `refresh`, which each search begins with. That spares checking it again."""
        return self._walk or fingerprint(self._game)

    def __contains__(self, key: object) -> bool:
        return key in self.by_id()

    def refresh(self) -> None:
        """Notice any change."""
        if (walk := fingerprint(self._game)) is self._walk:
            return
        records = {id(each): each for each in walk.objects.values() if self._may_be_constant(each)}
        used = self._searched(walk, has_records=bool(records))
        containers = {id(each): each for each in _compared_containers(used)}
        kept = containers | {key: each for key, each in records.items() if key in used.objects}
        if unsure := [each for key, each in records.items() if key not in kept]:
            kept |= _unchanging(unsure, Reach.of(self._game, _MOVERS, walk.classes), walk)
        caches: list[Any] = [each for each in used.objects.values() if type(each) is CACHED_FUNCTION]
        caches += [cache for cache, _ in used.caches.values() if isinstance(cache, dict)]
        rebound = {name for each in walk.readings.values() for name in each.rebound | each.set_on_others}
        self._variables = [
            (names, name, value)
            for names, name, value in walk.bindings.values()
            if name not in rebound
            and not is_code(value)
            and not is_atom(value)
            and (value is not ABSENT or not hasattr(builtins, name))
        ]
        self._cache_sizes, self._keys = {id(each): (each, 0) for each in caches}, {}
        self._walk, self._by_id, self.has_containers = walk, kept, bool(containers)

    def _searched(self, walk: Fingerprint, *, has_records: bool) -> Reach:
        """What a search may run. Most games have nothing to find there, and are spared the walk."""
        has_cache = CACHED_FUNCTION in map(type, walk.objects.values())
        if not (has_records or has_cache or any(x.filled or x.identities for x in walk.readings.values())):
            return Reach.of(self._game, ())
        inherited = (base for base in self._game.__mro__[:-1] if base not in own_bases(self._game))
        hooks = special_names(self._game).union(*map(vars, inherited)) - _NOT_SEARCHED
        return Reach.of(self._game, hooks, walk.classes, never=None)

    def _may_be_constant(self, value: object) -> bool:
        kind = type(value)
        is_own = (
            kind is object or not is_installed(kind.__module__) or kind.__module__ == self._game.__module__
        )
        is_copied_plainly = is_record(kind) and not hasattr(kind, "__deepcopy__")
        return is_own and is_copied_plainly and not isinstance(value, self._game) and value is not ABSENT

    def _read_news(self, cache: Any, old_size: int) -> None:
        size = len(cache) if isinstance(cache, dict) else cache.cache_info().misses
        if size != old_size:
            self._cache_sizes[id(cache)] = cache, size
            entries = cache if isinstance(cache, dict) else cache_entries(cache)
            count = size - old_size if size > old_size else size
            for key, value in list(itertools.islice(reversed(entries.items()), count)):
                if self._may_be_constant(value):
                    self._by_id[id(value)], self._keys[id(value)] = value, key


constants_of = per_class(Constants)


def records_in_final(value: object) -> list[object]:
    """The instances that a `Final` field is or holds. It may be a large table, and so is read only once."""
    known = _final_tables.get(id(value))
    if known is None:
        if len(_final_tables) >= _TABLES_REMEMBERED:
            _final_tables.clear()
        records = [part for part in parts_of(value) if is_record(type(part))]
        known = _final_tables[id(value)] = value, records
    return known[1]


def _compared_containers(used: Reach) -> Iterator[object]:
    for function, reading in used.readings.items():
        for first, *attributes in reading.identities:
            value = function.__globals__.get(first)
            for name in attributes:
                value = vars(value).get(name) if isinstance(value, type | ModuleType) else None
            if isinstance(value, _CONTAINERS) or is_array(type(value)):
                yield value


def _unchanging(records: Iterable[object], moves: Reach, whole: Fingerprint) -> dict[int, object]:
    """Those of the records that the code of the moves cannot change."""
    readings = {
        function: each for function, each in moves.readings.items() if function.__name__ not in _BUILDERS
    }
    declared = {name for each in whole.readings.values() for name in each.set_on_self}
    assigned = {name for each in readings.values() for name in each.set_on_others}
    adds_attributes = not assigned <= declared or any(
        each.names & _SETS_ANY_NAME for each in readings.values()
    )

    def may_be_set(record: object) -> bool:
        kind = type(record)
        if kind is object or is_frozen(kind):
            return False
        methods = [f for f, each in readings.items() if each.set_on_self and not _is_of_other_class(f, kind)]
        return adds_attributes or bool(methods) or any(hasattr(record, name) for name in assigned)

    def stays(name: str, value: Any) -> bool:
        """A list or dict stays only if the moves do no more than loop over it, or test `in`."""
        parts = [
            part
            for part in parts_of(value)
            if not (is_code(part) or is_atom(part) or isinstance(part, tuple | frozenset))
        ]
        if any(is_record(type(part)) and may_be_set(part) for part in parts):
            return False
        if all(is_record(type(part)) for part in parts):
            return True
        is_flat = isinstance(value, _CONTAINERS) and len(parts) == 1
        is_used = any(name in (each.handled if is_flat else each.names) for each in readings.values())
        return not is_used and not moves.finds_any_name

    return {
        id(record): record
        for record in records
        if not may_be_set(record) and all(itertools.starmap(stays, state_of(record).items()))
    }


def _is_of_other_class(function: Any, kind: type) -> bool:
    home = function.__qualname__.rpartition(".")[0]
    is_method = bool(home) and not home.endswith("<locals>")
    return is_method and all(base.__qualname__ != home for base in kind.__mro__)
