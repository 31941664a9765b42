"""The names by which the plain kernel makes a book's keys."""

from typing import Any

from parsearch.board.protocol import Board
from parsearch.identity import positions

Leeway = positions.KeyScheme


class GameIdentity:
    def __init__(self, board: Board) -> None:
        self.board = board


class Keys(positions.Keys):
    def __init__(self, identity: GameIdentity, options: dict[str, Any], leeway: Leeway) -> None:
        super().__init__(leeway, identity.board)
        self.options, self.leeway = leeway.options, leeway
