"""Unpruned minimax through a board's own methods, for any game.

A worth is (class, size): losses -1, heuristic scores and draws 0, wins 1.
"""

import math

from tests.oracle.minimax import QUIET_PLIES


def after(board, move):
    child = board.clone()
    child.play(move)
    return child


def worth_of_move(board, move, depth, ply=0):
    child = after(board, move)
    kind, size = minimax(child, depth - 1, ply + 1)
    return (kind, size) if child.turn == board.turn else (-kind, -size)


def minimax(board, depth, ply=0):
    outcome = board.outcome()
    if outcome is not None:
        sign = (outcome > 0) - (outcome < 0)
        return sign, outcome if board.scored else -sign * ply
    if depth <= -QUIET_PLIES:
        return 0, board.evaluate()
    if depth > 0 or board.is_forcing():
        return max(worth_of_move(board, move, depth, ply) for move in board.legal_moves())
    noisy = [worth_of_move(board, move, depth, ply) for move in board.noisy_moves()]
    return max([(0, board.evaluate()), *noisy])


def exact(board):
    return minimax(board, math.inf)


def worth_of(line, board):
    """A result's value, in the terms of `minimax`."""
    sign = {"win": 1, "loss": -1}.get(line.outcome, 0)
    return sign, line.score if board.scored or sign == 0 else -sign * line.plies


def end_of(board, moves):
    """The board after `moves`, each of which must be legal."""
    for move in moves:
        assert board.outcome() is None
        assert move in list(board.legal_moves())
        board = after(board, move)
    return board
