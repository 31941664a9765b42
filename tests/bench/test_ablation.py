import itertools

import pytest

from parsearch import SearchError, search
from parsearch.bench.ablation import default_depth, measure
from parsearch.games.connect4 import Connect4
from tests.check.sound_games import Nim


def test_ordering_and_the_table_cut_connect4_at_an_equal_score():
    rows = measure(Connect4(), 10, seed=1, table_mb=16)
    assert {row.score for row in rows} == {search(Connect4(), depth=10, workers=1, table_mb=16).score}
    assert rows[0].cut == 0
    assert rows[0].evaluations > rows[1].evaluations
    assert rows[2].evaluations > rows[3].evaluations
    assert rows[3].cut == 1 - rows[3].evaluations / rows[0].evaluations
    assert rows[3].cut > 0.9


def test_rows_say_what_a_game_lacks():
    rows = measure(Nim(), 4)
    assert rows[1].missing == ("move_value",)
    assert rows[2].missing == ("__hash__", "__eq__", "clone")


def test_scores_that_differ_are_an_error():
    calls = itertools.count()

    class Drifts(Nim):
        def evaluate(self):
            return next(calls)

    with pytest.raises(SearchError, match="parsearch check"):
        measure(Drifts(40), 3)


def test_the_default_depth_follows_the_cost_and_stops_at_the_end_of_the_game():
    assert default_depth(Nim(5)) == 3
    assert 8 <= default_depth(Connect4()) <= 14
