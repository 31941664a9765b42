"""The game on the page: its positions, the one that is shown, and a side line that can be left again."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.protocol import Board
from parsearch.engine.root import check_turn, snapshot
from parsearch.positions.loading import START_WORDS
from parsearch.positions.replay import Replay
from parsearch.positions.saving import points_of
from parsearch.view.naming import name_of


@dataclass(eq=False)
class Step:
    board: Board
    text: str = ""
    """Of the move that led here."""
    score: dict[str, Any] | None = None
    """The latest that an analysis has found, for player 0."""

    def __post_init__(self) -> None:
        check_turn(self.board)
        self.points = points_of(self.board)
        self.is_chance_next = self.points is None and is_chance_next(self.board)

    @functools.cached_property
    def moves(self) -> list[Any]:
        """Or the events. The page names one by its place, and a game need not list them in one order."""
        return options_of(self.board) if self.points is None else []

    def after(self, move: Any) -> Step:
        board = snapshot(self.board)
        board.play(move)
        return Step(board, name_of(self.board, move))


class History:
    def __init__(self, played: Replay) -> None:
        boards = [*(ply.before for ply in played.plies), played.board]
        self.start = "" if played.start.lower() in START_WORDS else played.start
        self.steps = list(map(Step, boards, ["", *(ply.text for ply in played.plies)]))
        self.shown = len(played.plies)
        self._left: tuple[list[Step], int] | None = None

    @property
    def step(self) -> Step:
        return self.steps[self.shown]

    @property
    def is_at_end(self) -> bool:
        return self.shown == len(self.steps) - 1

    @property
    def is_aside(self) -> bool:
        return self._left is not None

    @property
    def game(self) -> list[Step]:
        """Without any side line."""
        return self._left[0] if self._left else self.steps

    def play(self, move: Any) -> None:
        """The game goes on from the position that is shown."""
        self.steps = [*self.steps[: self.shown + 1], self.step.after(move)]
        self.shown, self._left = self.shown + 1, None

    def try_line(self, moves: tuple[Any, ...], plies: int) -> None:
        """Show the position after so many of these moves, and keep the game as it is."""
        steps = self.steps[: self.shown + 1]
        for move in moves:
            steps.append(steps[-1].after(move))
        if [step.text for step in steps] != [step.text for step in self.steps[: len(steps)]]:
            self._left, self.steps = self._left or (self.steps, self.shown), steps
        self.shown += plies

    def go_back_to_game(self) -> None:
        if self._left is not None:
            (self.steps, self.shown), self._left = self._left, None

    def take_back_to(self, place: int) -> None:
        self.steps, self.shown, self._left = self.steps[: place + 1], place, None
