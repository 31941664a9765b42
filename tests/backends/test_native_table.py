"""The compiled table under pressure: too small, and growing."""

import pytest

from parsearch import search, solve
from parsearch.games.connect4 import Connect4
from parsearch.games.kalah import Kalah
from parsearch.games.othello import Othello


@pytest.mark.parametrize(("board", "depth"), [(Connect4(), 15), (Othello(), 11)])
def test_size_changes_the_work_but_not_the_answer(board, depth):
    tiny, fixed, growing = (
        search(board, depth=depth, seed=0, workers=1, table_mb=mb) for mb in (0.01, 2, 256)
    )
    assert len({(result.move, result.score) for result in (tiny, fixed, growing)}) == 1
    assert max(growing.nodes, fixed.nodes) < tiny.nodes


def test_a_table_grows_when_the_search_needs_it():
    fixed, growing = (solve(Kalah(5, 4), seed=0, workers=1, table_mb=mb) for mb in (2, 256))
    assert fixed.score == growing.score == 10
    assert growing.nodes < 0.9 * fixed.nodes
