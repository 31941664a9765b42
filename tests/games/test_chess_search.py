"""Searching chess: mates, and draws that depend on the path."""

import math

import pytest

from parsearch import Engine
from parsearch.board.repetition import without_history
from parsearch.games.chess import Chess
from parsearch.search.constants import QUIET_PLIES

MATE = 100_000
PATH_DEPENDENT = [
    "7k/8/6K1/8/8/8/8/6R1 b - - 96 80",
    "7k/8/5K2/8/8/8/8/R7 w - - 97 80",
    "7k/8/5K2/8/8/8/8/R7 w - - 98 80",
    "7k/8/5K2/8/8/8/P7/R7 w - - 98 80",
    "7k/8/5K2/8/8/8/8/R7 w - - 0 1 Rb1 Kg8 Ra1 Kh8 Rb1 Kg8",
    "7k/8/5K2/8/8/8/8/R7 w - - 0 1 Rb1 Kg8 Ra1 Kh8 Rb1 Kg8 Ra1",
    "k7/p7/8/8/8/8/8/7K w - - 0 1 Kg1 Kb8 Kh1 Ka8 Kg1",
    "6k1/6p1/8/7Q/8/8/rr6/6K1 w - - 0 1 Qe8+ Kh7 Qh5+ Kg8 Qe8+",
]


@pytest.fixture(scope="module")
def engines():
    with Engine(1, 8) as alone, Engine(1, 0) as tableless, Engine(2, 8) as team:
        yield alone, tableless, team


def minimax(board, depth, ply=0):
    """No pruning and no table. A depth below 0 counts the plies of quiescence, which ignores repetition."""
    outcome = (board if depth >= 0 else without_history(board)).outcome()
    if outcome is not None:
        return outcome * (MATE - ply)
    if depth == -QUIET_PLIES:
        return board.evaluate()
    may_stand = depth <= 0 and not board.is_forcing()
    best = board.evaluate() if may_stand else -math.inf
    for move in board.noisy_moves() if may_stand else board.legal_moves():
        child = board.clone()
        child.play(move)
        best = max(best, -minimax(child, depth - 1, ply + 1))
    return best


def value_of(result):
    return result.score if result.plies is None else result.score * (MATE - result.plies)


@pytest.mark.parametrize(
    ("fen", "outcome", "plies"),
    [
        ("r1bqk1nr/ppp4p/2n5/3pp1p1/P2P4/B1P1P1P1/2P2P1P/R2QKBR1 w Qkq - 0 12", "win", 5),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - -", "win", 3),  # by zugzwang
        ("7k/8/6K1/8/8/8/8/R7 b - -", "loss", 2),
    ],
)
def test_mates_are_found_at_their_distance(engines, fen, outcome, plies):
    for engine in engines:
        result = engine.search(Chess(fen), depth=7)
        assert (result.outcome, result.plies) == (outcome, plies)


@pytest.mark.parametrize("position", PATH_DEPENDENT)
def test_scores_equal_minimax_where_the_path_matters(engines, position):
    expected = minimax(Chess(position), 3)
    assert [value_of(engine.search(Chess(position), depth=3)) for engine in engines] == [expected] * 3


@pytest.mark.parametrize("position", PATH_DEPENDENT)
def test_the_table_and_the_workers_change_no_answer(engines, position):
    results = [engine.search(Chess(position), depth=7, seed=5) for engine in engines]
    assert len({(result.move, value_of(result)) for result in results}) == 1


@pytest.mark.parametrize("limit", [{"depth": 5}, {"nodes": 50_000}])
def test_a_stored_mate_does_not_outlast_the_fifty_moves(engines, limit):
    results = [
        engines[0].search(Chess(f"7k/8/5K2/8/8/8/8/R7 w - - {clock} 80"), **limit) for clock in (0, 98, 97)
    ]
    assert [value_of(result) for result in results] == [MATE - 3, 0, MATE - 3]


def test_a_lost_game_is_saved_by_perpetual_check(engines):
    board = Chess("6k1/6p1/8/7Q/8/8/rq6/7K w - - 0 1 Qe8+ Kh7 Qh5+ Kg8")
    result = engines[0].search(board, depth=6)
    assert (board.format_move(result.move), result.score) == ("h5e8", 0)


@pytest.mark.parametrize("fen", ["8/8/8/4k3/8/8/8/KQ6 w - -", "8/8/8/4k3/8/8/8/KR6 w - -"])
def test_a_bare_king_is_mated(engines, fen):
    board = Chess(fen)
    while board.outcome() is None:
        board.play(engines[0].search(board, depth=6, seed=0).move)
    assert (board.outcome(), board.turn) == (-1, 1)
