"""A long solve's use of the evaluation saves nodes, and changes no answer."""

from parsearch import Board, compiled, solve
from parsearch.games.kalah import Kalah


def kalah_with(trust):
    """Without the game's own order of moves. In a smaller game, two workers' luck can outweigh the gain."""
    members = {"move_value": Board.move_value, "solves_with_evaluation": trust}
    return compiled(type("Unordered", (Kalah,), members))(holes=6, seeds=2)


def test_a_game_without_move_values_gets_it_unasked():
    declined = solve(kalah_with(False), workers=1, seed=0)
    assert declined.score == 6  # the published value
    for workers in (1, 2):
        usual = solve(kalah_with(None), workers=workers, seed=0)
        assert (usual.score, usual.move) == (declined.score, declined.move)
        assert usual.nodes < declined.nodes / 2
