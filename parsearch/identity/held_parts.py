"""Refuses a move that holds a part of its board, such as a pile, and so cannot be played on a copy."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked
from parsearch.errors import GameError
from parsearch.identity.shared_state import place_of_code
from parsearch.reflection.form import Form
from parsearch.reflection.parts import parts_of
from parsearch.reflection.snapshot import Snapshot, can_change
from parsearch.reflection.value_kinds import are_values, is_array, state_of
from parsearch.reflection.walk import ABSENT

_REMEMBERED = 1 << 16
_MOVES_A_LOOK = 8
_PATIENCE = 8  # the looks grow rarer by one part in so many; ten times as slowly once a move has held a part


class MoveWatch:
    def __init__(self) -> None:
        self.values: set[Any] = set()
        """Moves that are plain values, and so need no look."""
        self._positions = self._next_look = 0
        self._patience, self._rng = _PATIENCE, random.Random(0)

    def look_at(self, board: Board, moves: Sequence[Any]) -> None:
        if are_values(moves):
            if len(self.values) > _REMEMBERED:
                self.values.clear()
            self.values.update(moves)
            return
        self._positions += 1
        if self._positions >= self._next_look:
            for move in self._rng.sample(moves, min(len(moves), _MOVES_A_LOOK)):
                if not _check_move(board, move):
                    self._patience = 10 * _PATIENCE
            self._next_look = self._positions + 1 + self._positions // self._patience


def _check_move(board: Board, move: Any) -> bool:
    """Refuses a move that works only on the very board that offered it. True if it holds no part of that."""
    parts = parts_of(move, indirect=True)
    parts += [part.base for part in parts if is_array(type(part))]  # a row is a view of its grid
    held = {id(part) for part in parts if can_change(part) or type(part) is object}
    if not held:
        return True
    twin, ours = board.clone(), parts_of(board)
    if (held - set(map(id, parts_of(twin)))).isdisjoint(map(id, ours)):
        return True
    play, before = untracked(type(board), "play"), Snapshot((part, None) for part in ours if can_change(part))
    name = _form(board, move)
    own = next((each for each in options_of(twin) if _form(twin, each) == name), ABSENT)
    if own is ABSENT:
        return False
    play(twin, own)
    try:
        play(child := board.clone(), move)
        is_same = not before.changed_places() and _form(child) == _form(twin)
    except Exception:  # such as that it does not find the part among the copy's
        is_same = False
    before.restore()
    if not is_same:
        raise GameError(
            f"{place_of_code(type(board).legal_moves)}: a move holds a part of its board, and so cannot be "
            "played on a copy; let it hold that part's index or name instead"
        )
    return False


def _form(board: Board, move: Any = None) -> str:
    """The move is written after its board, so that it names the parts that it holds by their numbers."""
    return Form(board).of([state_of(board), move])
