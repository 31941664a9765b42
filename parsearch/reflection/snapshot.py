"""Notes what some objects hold, to tell whether that has changed, and to put it back."""

from __future__ import annotations

import array
import copy
import itertools
import operator
from collections import deque
from collections.abc import Iterable, Iterator
from types import CellType
from typing import Any, TypeAlias

from parsearch.reflection.anatomy import cell_value
from parsearch.reflection.installed import package_of
from parsearch.reflection.value_kinds import is_array, is_atom, is_cell_array, is_record, state_of
from parsearch.reflection.walk import ABSENT, Fingerprint

Place: TypeAlias = tuple[Any, str | None]
"""An object; or a class or a module's globals, with the name of one variable."""

_CONTAINERS = (list, dict, set, deque, bytearray)


def can_change(part: object) -> bool:
    """As far as a snapshot can tell."""
    kind = type(part)
    if isinstance(part, (*_CONTAINERS, CellType, array.array)) or is_array(kind) or is_cell_array(kind):
        return True
    home = kind.__module__
    is_foreign = package_of(home) in ("parsearch", "logging", "threading") and "games" not in home
    return is_record(kind) and kind is not object and not is_foreign and not is_atom(part)


def places_of(walk: Fingerprint) -> Iterator[Place]:
    """All on a walk that its code could change."""
    yield from ((part, None) for part in walk.data if can_change(part))
    assigned = walk.assigned
    yield from ((kind, name) for kind in walk.classes for name in assigned & vars(kind).keys())
    for function, reading in walk.readings.items():
        yield from ((function.__globals__, name) for name in reading.rebound)
        yield from ((cell, None) for cell in function.__closure__ or ())
    for names, name, _ in walk.bindings.values():
        if name in assigned and isinstance(names, dict):
            yield names, name


class Snapshot:
    """It is shallow: the parts of a part are places of their own."""

    def __init__(self, places: Iterable[Place]) -> None:
        self.places = list(places)
        self._saved = [(place, copy.copy(_content(*place))) for place in self.places]

    def changed_places(self) -> list[Place]:
        return [place for place, _ in self._changes()]

    def restore(self) -> None:
        for place, saved in self._changes():
            _put_back(*place, saved)

    def _changes(self) -> Iterator[tuple[Place, Any]]:
        return ((place, saved) for place, saved in self._saved if _differ(_content(*place), saved))


def _is_buffer(part: object) -> bool:
    return is_array(type(part)) or isinstance(part, array.array)


def _content(part: Any, name: str | None) -> Any:
    if name is not None:
        return [(part if isinstance(part, dict) else vars(part)).get(name, ABSENT)]
    if isinstance(part, CellType):
        return [cell_value(part, ABSENT)]
    if isinstance(part, dict):
        return dict(part) if type(part) is not dict else part
    if isinstance(part, _CONTAINERS):
        return list(part) if type(part) is not list else part
    return part if _is_buffer(part) else state_of(part)


def _differ(now: Any, saved: Any) -> bool:
    if _is_buffer(now):
        return bool(now.tobytes() != saved.tobytes())
    ours, theirs = (
        itertools.chain(each, each.values()) if type(each) is dict else each for each in (now, saved)
    )
    return len(now) != len(saved) or not all(map(operator.is_, ours, theirs))


def _put_back(part: Any, name: str | None, saved: Any) -> None:
    if name is not None or isinstance(part, CellType):
        if isinstance(part, dict):
            part.pop(name) if saved[0] is ABSENT else part.update({name: saved[0]})
        else:
            name = name or "cell_contents"
            delattr(part, name) if saved[0] is ABSENT else setattr(part, name, saved[0])
    elif _is_buffer(part):
        part[... if is_array(type(part)) else slice(None)] = saved
    elif isinstance(part, _CONTAINERS):
        part.clear()
        part.update(saved) if isinstance(part, dict | set) else part.extend(saved)
    else:
        for added in state_of(part).keys() - saved.keys():
            object.__delattr__(part, added)
        for attribute, value in saved.items():
            object.__setattr__(part, attribute, value)
