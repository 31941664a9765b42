"""Tells whether two boards of one class belong to the same game, so that they can share a table.

Authors often leave a board's settings, such as its size or the weights of its evaluation, out of equality.
"""

from __future__ import annotations

import random
from types import SimpleNamespace
from typing import Any

from parsearch.board.protocol import Board
from parsearch.shipping.fingerprint import content_of, is_installed

_TRIAL_PLIES = 12
_LEVELS = 3
_RECORD_KEYS = 16  # a larger dict is more likely the cells of a board


class SettingsWatch:
    """Treats every attribute as a setting until it has seen a move change it."""

    def __init__(self) -> None:
        self._last: dict[str, bytes] | None = None
        self._changed_by_play: set[str] = set()

    def same_as_last(self, board: Board) -> bool:
        last, self._last = self._last, _contents(board)
        if last is None:
            return False
        differing = _differing(last, self._last)
        if not differing <= self._changed_by_play:
            self._learn(board.clone())
        return differing <= self._changed_by_play

    def _learn(self, board: Board) -> None:
        start, chance = _contents(board), random.Random(0)
        for _ in range(_TRIAL_PLIES):
            moves = list(board.legal_moves()) if board.outcome() is None else []
            if not moves:
                return
            board.play(chance.choice(moves))
            self._changed_by_play |= _differing(start, _contents(board))


def _contents(whole: Any, path: str = "", levels: int = _LEVELS) -> dict[str, bytes]:
    """By attribute, and within an attribute that is itself a record: it may hold settings beside state."""
    fields = _fields(whole) if levels else None
    if fields is None:
        return {path: content_of(whole)}
    contents = {path: content_of(type(whole))} if path else {}
    for name, value in fields.items():
        contents |= _contents(value, f"{path}.{name}", levels - 1)
    return contents


def _fields(whole: Any) -> dict[str, Any] | None:
    kind = type(whole)
    if kind is dict:
        return whole if len(whole) <= _RECORD_KEYS and all(type(key) is str for key in whole) else None
    is_record = kind is SimpleNamespace or not any(
        is_installed(base.__module__) for base in kind.__mro__[:-1]
    )
    if not isinstance(whole, Board) and (not is_record or kind.__module__ == "builtins"):
        return None
    state: Any = vars(whole) if kind is SimpleNamespace else object.__getstate__(whole) or {}
    return {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state  # a dict's, and slots


def _differing(first: dict[str, bytes], second: dict[str, bytes]) -> set[str]:
    return {name for name in first.keys() | second.keys() if first.get(name) != second.get(name)}
