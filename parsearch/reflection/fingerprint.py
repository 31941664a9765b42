"""A digest of a game's code and of every constant that it reaches, to tell when it has changed."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Container, Hashable, Iterable
from types import FunctionType, ModuleType
from typing import Any

from parsearch.board.compiled import compiled_fields
from parsearch.reflection.content import read_content
from parsearch.reflection.installed import is_installed
from parsearch.reflection.walk import Fingerprint

__all__ = ["Fingerprint", "content_of", "fingerprint", "fingerprint_of", "walk_of_module"]

_WALKS_REMEMBERED = 64
_lock = threading.RLock()


class _RecentWalks:
    """A walk keeps its start alive, so a key may be made of ids."""

    def __init__(self) -> None:
        self._walks: OrderedDict[Hashable, Fingerprint] = OrderedDict()

    def current(self, key: Hashable, walk: Callable[[], Fingerprint]) -> Fingerprint:
        with _lock:
            known = self._walks.pop(key, None)
            self._walks[key] = found = known if known and known.is_current() else walk()
            if len(self._walks) > _WALKS_REMEMBERED:
                self._walks.popitem(last=False)
            return found


# Apart, since a game's table is emptied when its walk is forgotten.
_of_games, _of_things = _RecentWalks(), _RecentWalks()


def fingerprint(game: type) -> Fingerprint:
    """The fingerprint of `game` as it stands now."""
    return _of_games.current(id(game), lambda: _walk_game(game))


def fingerprint_of(things: Iterable[object]) -> str:
    """A digest of classes, functions, modules and constants, with all that they reach, libraries included.

    It is the same in every run. Their order counts, unless `things` is a set. Asking again about the very
    same objects costs only a check that nothing has changed.
    """
    start = frozenset(things) if isinstance(things, set | frozenset) else tuple(things)
    key = type(start), *map(id, start)
    return _of_things.current(
        key, lambda: Fingerprint(start, map(_home, start), enters_libraries=True)
    ).digest


def walk_of_module(module: ModuleType) -> Fingerprint:
    """For a module that a board holds."""
    return _of_things.current(id(module), lambda: Fingerprint(module))


def content_of(value: object, constants: Container[int] = ()) -> bytes:
    """Bytes that are equal for two values only if they, and the user's code in them, are alike.

    A part whose `id` is in `constants` must be the very same object.
    """
    data, parts = read_content(value)
    for place, part in enumerate(parts):
        if id(part) in constants:
            data += b" %d=%d" % (place, id(part))
        if isinstance(part, type) and not is_installed(part.__module__):
            data += fingerprint(part).local_digest.encode()
        elif isinstance(part, FunctionType) and (
            "<" in part.__qualname__ or not is_installed(part.__module__)
        ):
            data += Fingerprint(part).local_digest.encode()
        elif isinstance(part, ModuleType) and not is_installed(part.__name__):
            data += walk_of_module(part).local_digest.encode()
    return data


def _walk_game(game: Any) -> Fingerprint:
    if not isinstance(game, type):
        return Fingerprint(game)
    homes = [base.__module__ for base in game.__mro__]
    return Fingerprint(game, homes, enters_libraries=compiled_fields(game) is not None)


def _home(thing: object) -> str:
    if isinstance(thing, ModuleType):
        return thing.__name__
    return (thing if isinstance(thing, type | FunctionType) else type(thing)).__module__
