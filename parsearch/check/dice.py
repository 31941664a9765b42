"""Checks for a game with chance."""

from __future__ import annotations

from parsearch.backends.plain.hooks import checked_score
from parsearch.board.chance import chances_of, declared_range
from parsearch.board.protocol import Board, defines
from parsearch.check.subject import Position, outcome_of, refusals_as

_UNUSED = ("score_bounds", "solving_moves", "reset_lead", "plies_to_end", "play_null_move")


def check_chances(position: Position) -> None:
    board = position.copy()
    game, outcome = type(board), outcome_of(board)
    if outcome is None:
        with refusals_as("chances"):
            chances_of(board)
    method, score = ("evaluate", board.evaluate()) if outcome is None else ("outcome", outcome)
    if isinstance(score, int | float) and score == score:  # another check tells what is no number
        with refusals_as("range"):
            checked_score(game, method, score)


def notes_on_chance(game: type[Board]) -> list[str]:
    notes = [f"{name}() is not used in a game with chance." for name in _UNUSED if defines(game, name)]
    if declared_range(game) is None:
        notes.append(
            "With a score_range, such as (-1, 1), a search would prune more, and stop at a sure win."
        )
    return notes
