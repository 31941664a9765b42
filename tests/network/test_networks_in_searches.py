"""The promise holds with a network: its score for a position is one number, however the search gets there."""

import pytest

from parsearch import Engine, search, solve
from parsearch.backends.native import build
from tests.network.games import Jumble, Ring, random_evaluation, random_positions, scored_by
from tests.oracle.board_minimax import minimax, worth_of, worth_of_move

pytestmark = pytest.mark.usefixtures("unoptimised")


@pytest.mark.parametrize(("game", "depth"), [(Jumble, 2), (Ring, 4)])
def test_every_engine_gives_the_minimax_value_and_one_move(game, depth):
    evaluation, boards = random_evaluation(game()), list(random_positions(game(), 8))
    truths, moves = [minimax(scored_by(evaluation, board), depth) for board in boards], set()
    for workers, compile in ((1, True), (1, False), (2, True)):
        with Engine(workers, 4, compile=compile, evaluation=evaluation) as engine:
            results = [engine.search(board, depth=depth, seed=1) for board in boards]
        assert list(map(worth_of, results, boards)) == truths
        moves.add(tuple(result.move for result in results))
    (chosen,) = moves
    assert worth_of_move(scored_by(evaluation, boards[0]), chosen[0], depth) == truths[0]
    assert len(set(truths)) > 3


def test_new_weights_need_no_new_compile(monkeypatch):
    first = search(Ring(), depth=2, workers=1, evaluation=random_evaluation(Ring(), seed=1))
    monkeypatch.delattr(build, "build")
    second = search(Ring(), depth=2, workers=1, evaluation=random_evaluation(Ring(), seed=2))
    assert second.compiled
    assert first.score != second.score


def test_a_solve_is_the_same_with_an_evaluation():
    evaluation = random_evaluation(Ring())
    with Engine(1, compile=False, evaluation=evaluation) as engine:
        for board in random_positions(Ring(), 6):
            engine.search(board, depth=3)
            ours, usual = engine.solve(board, seed=0), solve(board, seed=0, workers=1, compile=False)
            assert (ours.outcome, ours.plies, ours.move) == (usual.outcome, usual.plies, usual.move)
