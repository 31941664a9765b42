"""A long solve's use of the evaluation saves nodes, and changes no answer."""

from parsearch import Board, solve
from parsearch.games.kalah import Kalah


def kalah_with(trust):
    """Plain, and without the game's own order of moves. A smaller game is too short to gain."""
    members = {"move_value": Board.move_value, "solves_with_evaluation": trust}
    return type("Unordered", (Kalah,), members)(holes=5, seeds=2)


def test_a_game_without_move_values_gets_it_unasked():
    declined = solve(kalah_with(False), workers=1, seed=0)
    assert declined.score == 2  # the published value
    for workers in (1, 2):
        usual = solve(kalah_with(None), workers=workers, seed=0)
        assert (usual.score, usual.move) == (declined.score, declined.move)
        assert usual.nodes < declined.nodes
