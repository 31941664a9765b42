"""Warns that a solve is about to prove something of a game that rolls dice."""

from __future__ import annotations

import copy
import time
import warnings
import weakref
from typing import Any

from parsearch.board.protocol import Board, defines
from parsearch.engine.randomness import SOLVING_HOOKS, Detector, Finding, may_be_random
from parsearch.engine.root import Root

_POSITIONS = 40
_PROCESSOR_SECONDS, _CLOCK_SECONDS = 0.02, 0.25

_clean_solves: weakref.WeakKeyDictionary[type, int] = weakref.WeakKeyDictionary()
_shown: dict[Any, Any] = {}  # the warnings module's record


class RandomGameWarning(RuntimeWarning):
    """A game's rules draw random numbers, so what a solve says of it is no proof."""


class RandomGameWatch:
    """One engine's. It warns once for each random call."""

    def __init__(self) -> None:
        self._games: weakref.WeakSet[type] = weakref.WeakSet()
        self._messages: set[str] = set()

    def check(self, root: Root) -> None:
        # A compiled game cannot draw.
        if not root.request.solve or root.compiled or not root.moves or root.game in self._games:
            return
        # Only a game's 1st, 2nd, 4th, 8th... solve pays for a look.
        count = _clean_solves[root.game] = _clean_solves.get(root.game, 0) + 1
        if count.bit_count() > 1 or not (finding := _find(root.board, root.request.time, seed=count)):
            return
        _clean_solves[root.game] = 0
        self._games.add(root.game)
        message = f"{finding}, so this solve proves nothing; {finding.cure}"
        if message not in self._messages:
            self._messages.add(message)
            site = finding.draw.site
            warnings.warn_explicit(message, RandomGameWarning, site.file, site.line, registry=_shown)


def _find(board: Board, seconds: float | None, seed: int) -> Finding | None:
    if not may_be_random(board):
        return None
    if defines(type(board), "undo"):  # the search may never rely on its clone(), so neither can this
        try:
            board = copy.deepcopy(board)
        except Exception:
            return None
    detector = Detector(board, SOLVING_HOOKS, seed)
    processor_limit = time.thread_time() + _PROCESSOR_SECONDS
    clock_limit = time.perf_counter() + min(_CLOCK_SECONDS, seconds / 10 if seconds else _CLOCK_SECONDS)
    return detector.find(
        _POSITIONS, lambda: time.thread_time() > processor_limit or time.perf_counter() > clock_limit
    )
