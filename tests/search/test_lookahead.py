"""A long solve's use of the evaluation saves nodes, and changes no answer."""

import pytest

from parsearch import Board, solve
from parsearch.games.kalah import Kalah


def kalah_with(trust):
    """Plain, and without the game's own order of moves."""
    members = {"move_value": Board.move_value, "solves_with_evaluation": trust}
    return type("Unordered", (Kalah,), members)(holes=4, seeds=2)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_game_without_move_values_gets_it_unasked(workers):
    declined, usual = (solve(kalah_with(trust), workers=workers, seed=0) for trust in (False, None))
    assert (usual.score, usual.move) == (declined.score, declined.move)
    assert usual.score == 6  # the published value
    assert usual.nodes < declined.nodes
