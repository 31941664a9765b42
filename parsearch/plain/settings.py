"""Tells whether two boards of one class belong to the same game, so that they can share a table.

Authors often leave a board's settings, such as its size or the weights of its evaluation, out of equality.
"""

from __future__ import annotations

import random
from typing import Any

from parsearch.board.fingerprint import content_of
from parsearch.board.protocol import Board

_TRIAL_PLIES = 12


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
            self._learn(board, self._last)
        return differing <= self._changed_by_play

    def _learn(self, board: Board, start: dict[str, bytes]) -> None:
        board, chance = board.clone(), random.Random(0)
        for _ in range(_TRIAL_PLIES):
            moves = list(board.legal_moves()) if board.outcome() is None else []
            if not moves:
                return
            board.play(chance.choice(moves))
            self._changed_by_play |= _differing(start, _contents(board))


def _contents(board: Board) -> dict[str, bytes]:
    state: Any = object.__getstate__(board) or {}
    if isinstance(state, tuple):  # the attributes in a dict, and those in slots
        state = {**(state[0] or {}), **state[1]}
    return {name: content_of(value) for name, value in state.items()}


def _differing(first: dict[str, bytes], second: dict[str, bytes]) -> set[str]:
    return {name for name in first.keys() | second.keys() if first.get(name) != second.get(name)}
