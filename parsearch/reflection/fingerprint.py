"""A digest of a game's code and of every constant that it reaches, to tell when it has changed."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Container, Hashable, Iterable
from types import FunctionType, ModuleType
from typing import Any

from parsearch.reflection.form import is_code, public_name
from parsearch.reflection.importable_names import AsImported
from parsearch.reflection.installed import is_installed
from parsearch.reflection.walk import Fingerprint

COMPILED_MARK = "_compiled_fields"
"""The attribute of a class that is compiled, together with the libraries that it uses."""

_WALKS_REMEMBERED = 64
_lock = threading.RLock()

_Walks = OrderedDict[Hashable, Fingerprint]
# Apart, since a game's table is emptied when its walk is forgotten.
_of_games, _of_things = _Walks(), _Walks()


def fingerprint(game: object) -> Fingerprint:
    """The fingerprint of a class, or of other code, as it stands now."""
    return _current(_of_games, id(game), lambda: walk_game(game, AsImported))


def fingerprint_of(things: Iterable[object]) -> str:
    """A digest of classes, functions, modules and constants, with all that they reach, libraries included.

    It is the same in every run. Their order counts, unless `things` is a set. Asking again about the very
    same objects costs only a check that nothing has changed.
    """
    start = frozenset(things) if isinstance(things, set | frozenset) else tuple(things)
    key = type(start), *map(id, start)
    walk = _current(_of_things, key, lambda: AsImported(start, map(_home, start), enters_libraries=True))
    return walk.digest


class ContentNames:
    """A `Namer` for one search: code by all that it reaches, and `constants` by their identity."""

    def __init__(self, constants: Container[int]) -> None:
        self._constants = constants
        self._known: dict[int, tuple[object, str]] = {}

    def __call__(self, value: Any) -> str | None:
        if not is_code(value):
            return f"{id(value):x}" if id(value) in self._constants else None
        if id(value) not in self._known:
            name = f"{public_name(value)}{id(value) if id(value) in self._constants else ''}"
            if isinstance(value, FunctionType):  # each board may have its own, so none is remembered
                name += Fingerprint(value).local_digest
            elif isinstance(value, type | ModuleType) and not is_installed(_home(value)):
                name += fingerprint(value).local_digest
            self._known[id(value)] = value, name
        return self._known[id(value)][1]


def _current(walks: _Walks, key: Hashable, walk: Callable[[], Fingerprint]) -> Fingerprint:
    """A walk keeps its start alive, so a key may be made of ids."""
    with _lock:
        known = walks.pop(key, None)
        walks[key] = found = known if known and known.is_current() else walk()
        if len(walks) > _WALKS_REMEMBERED:
            walks.popitem(last=False)
        return found


def walk_game(game: Any, if_compiled: type[Fingerprint] = Fingerprint) -> Fingerprint:
    if not isinstance(game, type):
        return Fingerprint(game)
    homes = [base.__module__ for base in game.__mro__]
    if COMPILED_MARK in vars(game):
        return if_compiled(game, homes, enters_libraries=True)
    return Fingerprint(game, homes)


def _home(thing: object) -> str:
    if isinstance(thing, ModuleType):
        return thing.__name__
    return (thing if isinstance(thing, type | FunctionType) else type(thing)).__module__
