"""Warns that a solve is about to prove something of a game that rolls dice."""

from __future__ import annotations

import copy
import time
import warnings
import weakref
from typing import Any

from parsearch.board.protocol import Board, defines
from parsearch.engine.root import Root
from parsearch.identity.random_calls import PROVING_HOOKS, Detector, Draw

_POSITIONS = 40
_PROCESSOR_SECONDS, _CLOCK_SECONDS = 0.02, 0.25

_clean_solves: weakref.WeakKeyDictionary[type, int] = weakref.WeakKeyDictionary()
_shown: dict[Any, Any] = {}  # the warnings module's record


class RandomGameWarning(RuntimeWarning):
    """A game's rules draw random numbers, so what a solve says of it is no proof."""


class RandomGameWatch:
    """One engine's. It warns once for each game."""

    def __init__(self) -> None:
        self._games: weakref.WeakSet[type] = weakref.WeakSet()

    def check(self, root: Root) -> None:
        # A compiled game cannot draw.
        if not root.request.solve or root.compiled or not root.moves or root.game in self._games:
            return
        # Only a game's 1st, 2nd, 4th, 8th... solve pays for a look.
        count = _clean_solves[root.game] = _clean_solves.get(root.game, 0) + 1
        if count.bit_count() == 1 and (draw := _find(root.board, root.request.time, seed=count)):
            _clean_solves[root.game] = 0
            self._games.add(root.game)
            message = f"{draw}, so this solve proves nothing; {draw.cure}"
            warnings.warn_explicit(message, RandomGameWarning, *draw.site[:2], registry=_shown)


def _find(board: Board, seconds: float | None, seed: int) -> Draw | None:
    if defines(type(board), "undo"):  # the search may never rely on its clone(), so neither can this
        try:
            board = copy.deepcopy(board)
        except Exception:
            return None
    detector = Detector(board, PROVING_HOOKS, seed)
    if not detector.may_be_random:
        return None
    processor_limit = time.thread_time() + _PROCESSOR_SECONDS
    clock_limit = time.perf_counter() + min(_CLOCK_SECONDS, seconds / 10 if seconds else _CLOCK_SECONDS)
    return detector.find(
        _POSITIONS, lambda: time.thread_time() > processor_limit or time.perf_counter() > clock_limit
    )
