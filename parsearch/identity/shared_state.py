"""Refuses a game whose moves on one copy of a board show on another, and puts back what they changed.

Copies share whatever lies in the class, in a module or in a closure, and what a `clone()` leaves shared. Most
changes to those are to caches. So a change is judged by whether the game plays differently after it.
"""

from __future__ import annotations

import inspect
import sys
import weakref
from collections.abc import Iterable
from types import FrameType
from typing import Any

from parsearch.board.protocol import Board
from parsearch.board.repetition import without_history
from parsearch.errors import GameError
from parsearch.identity.behaviour import trace
from parsearch.reflection.anatomy import CACHED_FUNCTION
from parsearch.reflection.bytecode import nested_code
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.parts import parts_of
from parsearch.reflection.snapshot import Place, Snapshot, can_change, places_of
from parsearch.reflection.value_kinds import per_class
from parsearch.reflection.walk import Fingerprint

_FIRST_LOOK, _FIRST_SECONDS = range(2, 40), 0.002
_CLOSE_LOOK, _CLOSE_SECONDS = range(20, 300), 0.01
_HARMLESS_REMEMBERED = 4096

_checked_walks: weakref.WeakSet[Fingerprint] = weakref.WeakSet()


class SharedStateWatch:
    """For one game, while its code stays the same."""

    def __init__(self, game: type[Board], *, with_evaluation: bool = True) -> None:
        self._walk, self._with_evaluation = fingerprint(game), with_evaluation
        self._harmless = _harmless_places(game)
        self._of_board: list[Place] = []
        self._before = Snapshot(())
        self._board: Board | None = None

    def begin(self, board: Board) -> None:
        """Before a search from `board`."""
        is_first, self._board = self._board is None, without_history(board)
        ours, theirs = (parts_of(each, indirect=True) for each in (self._board, self._board.clone()))
        shared = set(map(id, theirs)).difference(self._walk.objects)
        of_board = self._unjudged((part, None) for part in ours if id(part) in shared and can_change(part))
        if is_first or of_board or self._of_board:
            self._before, self._of_board = (
                Snapshot(self._unjudged(places_of(self._walk)) + of_board),
                of_board,
            )
        if is_first or of_board:
            trace(self._board, _FIRST_LOOK, _FIRST_SECONDS)
            self.check()

    def check(self) -> None:
        """Before anything is believed that a search has found."""
        before = self._before
        if not (changed := before.changed_places()):
            return
        assert self._board is not None
        after = Snapshot(before.places)
        if self._plays_differently(before, after):
            try:
                raise GameError(_explanation(self._board, before))
            finally:
                before.restore()
        after.restore()
        if len(self._harmless) > _HARMLESS_REMEMBERED:
            self._harmless.clear()
        self._harmless |= {(id(part), name): part for part, name in changed}
        self._before = Snapshot(self._unjudged(before.places))

    def _unjudged(self, places: Iterable[Place]) -> list[Place]:
        return [(part, name) for part, name in places if (id(part), name) not in self._harmless]

    def _plays_differently(self, before: Snapshot, after: Snapshot) -> bool:
        assert self._board is not None
        for with_evaluation in {False, self._with_evaluation}:
            before.restore()
            first = trace(self._board, _CLOSE_LOOK, _CLOSE_SECONDS, with_evaluation=with_evaluation)
            if not before.changed_places() and CACHED_FUNCTION in map(type, self._walk.objects.values()):
                return False  # a function that runs only once has set something up
            again = []
            for snapshot in (after, before):
                snapshot.restore()
                again.append(trace(self._board, range(first.plies), with_evaluation=with_evaluation))
            if first != again[0] and first == again[1]:  # or else it draws random numbers
                return True
        return False


@per_class
def _harmless_places(game: type) -> dict[tuple[int, str | None], object]:
    return {}


def refuse_shared_state(board: Board) -> None:
    """Before the caller's own process plays on copies of `board`. Each state of its code is tried once."""
    if (walk := constants_of(type(board)).walk) not in _checked_walks:
        SharedStateWatch(type(board), with_evaluation=False).begin(board)
        _checked_walks.add(walk)


def _explanation(board: Board, before: Snapshot) -> str:
    """With the line that first makes a change, if random games get there."""
    lines: list[str] = []
    found: list[str] = []

    def watch(frame: FrameType, event: str, _: object) -> Any:
        if event == "call":
            is_game = frame.f_code in codes
            return watch if is_game and not found else None
        if lines and not found and before.changed_places():
            found.append(lines[-1])
        lines[:] = [f"{frame.f_code.co_filename}, line {frame.f_lineno}: this"]
        return watch

    codes = {
        code for function in fingerprint(type(board)).readings for code in nested_code(function.__code__)
    }
    before.restore()
    usual = sys.gettrace()
    sys.settrace(watch)
    try:
        trace(board, _CLOSE_LOOK, _CLOSE_SECONDS)
    finally:
        sys.settrace(usual)
    culprit = found[0] if found else f"{place_of_code(type(board).play)}: the game"
    return (
        f"{culprit} changes something that all copies of a {type(board).__name__} share, such as a list of "
        "its class or a global, so a move on one shows on the others; make it anew in __init__, and let "
        "clone() copy it"
    )


def place_of_code(function: Any) -> str:
    code = inspect.unwrap(function).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}"
