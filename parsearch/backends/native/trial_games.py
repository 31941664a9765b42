"""Random games in plain Python, and which of a game's code they run."""

from __future__ import annotations

import contextlib
import random
import sys
import time
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.identity.random_calls import PROVING_HOOKS, calls_at

_SEARCHED_HOOKS = (
    *(hook for hook in PROVING_HOOKS if hook != "undo"),
    *("evaluate", "noisy_moves", "is_forcing", "move_value", "worth_storing", "transform"),
)


class Effort(NamedTuple):
    """Random play ends with whichever comes first."""

    plies: int
    seconds: float
    least_plies: int = 2


_FOR_COVERAGE = Effort(300, 0.1)


def random_play(start: Board, effort: Effort) -> Iterator[tuple[Board, list[Any], list[Any]]]:
    """Each position, the moves that led to it, and the next one in a list, which is empty at a game's end."""
    rng, deadline = random.Random(0), time.perf_counter() + effort.seconds
    board, played = without_history(start), list[Any]()
    for ply in range(1, effort.plies + 1):
        move = []
        with contextlib.suppress(Exception):  # the game's mistake, which matters only if a search gets there
            move = [rng.choice(options_of(board))] if board.outcome() is None else []
        yield board, played, move
        if time.perf_counter() > deadline and ply >= effort.least_plies:
            return
        try:
            untracked(type(board), "play")(board, move[0])
            played = played + move
        except Exception:
            board, played = without_history(start), []


class Coverage:
    """The games are played again for each function that is asked about, which is seldom more than a few."""

    def __init__(self, start: Board) -> None:
        self._start = start
        self._offsets: dict[int, set[int]] = {}

    def is_reached(self, code: CodeType, offset: int) -> bool:
        if id(code) not in self._offsets:
            self._offsets[id(code)] = self._offsets_run(code)
        return offset in self._offsets[id(code)]

    def _offsets_run(self, code: CodeType) -> set[int]:
        offsets: set[int] = set()
        for board, _, move in random_play(self._start, _FOR_COVERAGE):
            with contextlib.suppress(Exception):  # as in `random_play`
                for call in calls_at(without_history(board), _SEARCHED_HOOKS, move):
                    twin = without_history(board)
                    with _tracing(code, offsets):
                        call(twin)
        return offsets


@contextlib.contextmanager
def _tracing(code: CodeType, offsets: set[int]) -> Iterator[None]:
    def trace(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code is not code:
            return None
        frame.f_trace_opcodes = True
        if event == "opcode":
            offsets.add(frame.f_lasti)
        return trace

    earlier = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # or Python 3.12 sends no such events
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(earlier)
