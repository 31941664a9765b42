"""What reading a file gives."""

from __future__ import annotations

from dataclasses import dataclass

from parsearch.board.protocol import Board
from parsearch.positions.expected import Expected


@dataclass(frozen=True, eq=False)
class Entry:
    line: int
    position: str
    board: Board
    expected: Expected
    name: str | None = None
    game: int | None = None
    """Its record's place in the file, from 1."""
    ply: int | None = None
    """Where every position of a game is wanted: the moves before this one."""
    played: str | None = None
    """And the move that a player made here."""


@dataclass(frozen=True)
class Diagnostic:
    """Why a line is bad, or how one was understood."""

    line: int
    message: str
    is_error: bool = True
