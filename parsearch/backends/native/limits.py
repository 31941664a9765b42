"""Holds a plain board to the limits of a compiled search."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from parsearch.backends.native.program import MAX_MOVES
from parsearch.backends.plain.hooks import checked_score, no_moves
from parsearch.board.chance import has_chance
from parsearch.board.protocol import Board, counts_margins
from parsearch.errors import GameError
from parsearch.search.score import LARGEST_FLOAT, SMALLEST_FLOAT, FloatScale, Scale

_NARROW, _WIDE = Scale(scored=True), FloatScale(scored=True)


def check_moves(game: type, method: str, moves: Sequence[Any]) -> None:
    if not moves and method != "noisy_moves":
        raise no_moves(game, method)
    if len(moves) > MAX_MOVES:
        raise GameError(
            f"{game.__name__}.{method}() gave {len(moves):,} moves, and a compiled game may have "
            f"{MAX_MOVES:,} in a position; split a move into steps that keep the turn, or drop @compiled"
        )


def check_score(board: Board) -> None:
    """Refuse a score that even the widest program would have to round."""
    if not _WIDE.holds(score := score_of(board)) and not has_chance(type(board)):
        method = "evaluate" if board.outcome() is None else "outcome"
        raise GameError(
            f"{type(board).__name__}.{method}() returned {score}, and a compiled game's scores are ints "
            f"within 2**53, or floats of a size from {SMALLEST_FLOAT:.2g} to {LARGEST_FLOAT:.2g}, 0 or "
            "infinite; scale or round them, or drop @compiled"
        )


def needs_wide_scores(board: Board) -> bool:
    return not _NARROW.holds(score_of(board)) and not has_chance(type(board))  # which always has them


def score_of(board: Board) -> float:
    """The score that a search takes from this position; 0 for a result of which only the sign counts."""
    game, outcome = type(board), board.outcome()
    if outcome is None:
        return checked_score(game, "evaluate", board.evaluate())
    result = checked_score(game, "outcome", outcome)
    return result if counts_margins(game) else 0
