"""The search behind the analysis takes each root move alone."""

from contextlib import closing

import pytest

from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.positions.loading import load_board


@pytest.mark.parametrize(
    ("game", "position", "depth"), [("kalah", "3", 4), ("tictactoe", "b2 b1", 7), ("einstein", "3", 2)]
)
def test_each_move_has_the_value_that_a_ranking_gives_it(game, position, depth):
    board, found = load_board(game, None, position), []
    for request in (Request(depth=depth, all_moves=True), Request(depth=depth, multipv=99)):
        with closing(Dispatcher(1, 1, compile=False)) as dispatcher:
            lines = dispatcher.start(board, request).result().lines
        found.append({line.move: (line.score, line.outcome, line.plies) for line in lines})
    assert found[0] == found[1] and set(found[0]) == set(board.legal_moves())
