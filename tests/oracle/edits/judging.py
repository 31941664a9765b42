"""Unpruned minimax, in which each line is replayed on a new board, so that nothing is copied or kept."""

import functools
from pathlib import Path

from tests.oracle.edits.source import files_of

_WIN = 1000


def minimax(new_board, moves, depth=None):
    """A win in p plies is worth `_WIN - p`."""
    board = new_board(moves)
    if (result := board.outcome()) is not None:
        return result * _WIN
    if depth == 0:
        return board.evaluate()
    return max(_worth_of_move(new_board, moves, move, depth) for move in board.legal_moves())


def _worth_of_move(new_board, moves, move, depth):
    value = -minimax(new_board, (*moves, move), depth and depth - 1)
    return value - 1 if value > _WIN / 2 else value + 1 if value < -_WIN / 2 else value


def worth_of_moves(case, edition, question):
    """By the same rules written as a literal, in a class that the engine never sees."""
    plain = case._replace(holder="literal", equality="default", backend="plain")
    return _worth_of_moves(files_of(plain, edition, Path())["race.py"], question)


@functools.cache
def _worth_of_moves(text, question):
    exec(text, names := {})

    def new_board(moves):
        board = names["Race"]()
        for move in moves:
            board.play(move)
        return board

    moves, depth = question
    return {move: _worth_of_move(new_board, moves, move, depth) for move in new_board(moves).legal_moves()}


def mistake_in(answer, worths):
    value = answer.score if answer.outcome is None else answer.score * (_WIN - answer.plies)
    if value == max(worths.values()) == worths.get(answer.move):
        return None
    return f"got {value} by the move {answer.move}, where the moves are worth {worths}"
