"""An easyAI game's rules as a board's, in a form that runs both plain and compiled."""

from __future__ import annotations

from typing import Any, ClassVar

from parsearch.board.fields import Derived
from parsearch.board.protocol import Board


class EasyAIRules(Board):
    """Asks `is_over()` and `scoring()` once for a position, in that order."""

    game_class: ClassVar[type]
    score: ClassVar[staticmethod[[Any], float]]
    copies_itself: ClassVar[bool]

    _is_over: Derived[bool | None]
    _score: Derived[float | None]

    def __init__(self, game: Any) -> None:
        self.game = game
        self._enter_position()

    def _enter_position(self) -> None:
        self.turn = self.game.current_player - 1
        self._is_over = self._score = None

    def legal_moves(self) -> Any:
        self._has_ended()
        return self.game.possible_moves()

    def play(self, move: Any) -> None:
        self.game.make_move(move)
        self.game.switch_player()
        self._enter_position()

    def outcome(self) -> float | None:
        return self.evaluate() if self._has_ended() else None

    def _has_ended(self) -> bool:
        """Everything asks this first, since `is_over()` may leave a note on the game, such as the winner."""
        if self._is_over is None:
            self._is_over = bool(self.game.is_over())
        return self._is_over

    def evaluate(self) -> float:
        self._has_ended()
        if self._score is None:
            self._score = self.score(self.game)
        return self._score
