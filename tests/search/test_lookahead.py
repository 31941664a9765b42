"""A long solve's use of the evaluation saves nodes, and changes no answer."""

from contextlib import closing

import pytest

from parsearch import Board, compiled, solve
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.games.kalah import Kalah
from parsearch.search.query import Method


def unordered_kalah():
    """Without the game's own order of moves. In a smaller game, two workers' luck can outweigh the gain."""
    return compiled(type("Unordered", (Kalah,), {"move_value": Board.move_value}))(holes=6, seeds=2)


@pytest.mark.slow
def test_a_game_without_move_values_gets_it_unasked():
    with closing(Dispatcher(1)) as dispatcher:
        request = Request(solve=True, seed=0, method=Method(deepening=False))  # so it learns no order either
        declined = dispatcher.start(unordered_kalah(), request).result()
    assert declined.score == 6  # the published value
    for workers in (1, 2):
        usual = solve(unordered_kalah(), workers=workers, seed=0)
        assert (usual.score, usual.move) == (declined.score, declined.move)
        assert usual.nodes < declined.nodes / 2
