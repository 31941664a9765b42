"""A hash that boards share if they have one `LooseForm`, quick enough to look for repetitions."""

from __future__ import annotations

import enum
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection
from typing import Any

from parsearch.reflection.value_kinds import is_array, is_atom, is_cell_array, is_record, state_of

_DEEPEST = 6  # a part may hold itself
_LEVELS_AN_INSTANCE = 3  # pieces that refer to each other would multiply
_PLAIN = frozenset({int, bool, str, bytes, type(None)})
_SEQUENCES = frozenset({list, tuple, deque, bytearray})
_DICTS = (dict, defaultdict, Counter, OrderedDict)
_ABSENT = object()
_are_plain = _PLAIN.issuperset


def loose_hash(board: object, left_out: Collection[str]) -> int:
    return hash(_attributes(board, type(board), _DEEPEST, left_out))


def _attributes(record: object, game: type, levels: int, left_out: Collection[str] = ()) -> object:
    """One that only repeats its class's default is as good as absent."""
    pairs = []
    for name, value in state_of(record).items():
        if name not in left_out:
            frozen, default = _frozen(value, game, levels), getattr(type(record), name, _ABSENT)
            if default is _ABSENT or frozen != _frozen(default, game, levels):
                pairs.append((name, frozen))
    return frozenset(pairs)


def _frozen(value: Any, game: type, levels: int) -> object:
    """Something hashable. What lies too deep, or cannot be read quickly, counts as None."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind in _SEQUENCES or (isinstance(value, tuple) and hasattr(kind, "_fields")):
        return tuple(_each(value, game, levels))
    if kind is set or kind is frozenset:
        return frozenset(_each(value, game, levels))
    if isinstance(value, (int, float)):
        return value + 0 if value == value else None
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, enum.Enum):
        return value._name_
    if kind in _DICTS:
        pairs = zip(_each(value, game, levels), _each(value.values(), game, levels), strict=True)
        return frozenset([pair for pair in pairs if pair[1] != 0])  # a Counter overlooks those
    if is_array(kind):
        return _frozen(value.ravel().tolist(), game, levels)
    if is_atom(value):
        is_number = kind.__module__ == "numpy" and type(value.item()) is not kind
        return _frozen(value.item(), game, levels) if is_number else None
    if is_cell_array(kind):
        return _frozen(value.__getstate__()[1], game, levels)
    if is_record(kind) and kind is not game and levels >= _LEVELS_AN_INSTANCE:
        return _attributes(value, game, levels - _LEVELS_AN_INSTANCE)
    return None


def _each(items: Collection[Any], game: type, levels: int) -> Collection[Any]:
    if not levels:
        return ()
    if _are_plain(map(type, items)):
        return items
    return [item if type(item) in _PLAIN else _frozen(item, game, levels - 1) for item in items]
