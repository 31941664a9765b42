"""Every earlier position counts towards a repetition, however long the game has been."""

import pytest

from parsearch import Board, Engine, Repetition, compiled

pytestmark = pytest.mark.usefixtures("unoptimised")


@compiled
class Loop(Board):
    """On the last square, the mover can only resign or close the loop. The first square wins."""

    repetition = Repetition(draw_at=2, shortest_cycle=4)

    def __init__(self, squares):
        self.squares, self.square, self.result, self.turn, self.colour = squares, 0, 0, 0, 0

    def legal_moves(self):
        return [0, 1] if self.square in (0, self.squares - 1) else [0]

    def play(self, move):
        if move == 1:
            self.result = -1 if self.square == 0 else 1
        self.square, self.turn = (self.square + 1) % self.squares, 1 - self.turn

    def outcome(self):
        return self.result or None

    def evaluate(self):
        return self.colour


def on_the_last_square(squares):
    board = Loop(squares)
    for _ in range(squares - 1):
        board.play(0)
    return board


@pytest.mark.parametrize("compile", [False, True])
def test_a_history_of_any_length_counts(compile):
    with Engine(1, compile=compile) as engine:
        for squares in (4, 1026, 8, 2200, 1024):
            result = engine.solve(on_the_last_square(squares))
            assert (result.move, result.outcome, result.compiled) == (0, "draw", compile)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize(("colours", "outcome"), [((0, 1, 1, 0), "draw"), ((1, 0, 0, 0), "loss")])
def test_positions_with_other_settings_keep_their_places_but_never_come_back(compile, colours, outcome):
    board = Loop(4)
    for board.colour in colours[:3]:
        board.play(0)
    board.colour = colours[3]
    with Engine(1, compile=compile) as engine:
        assert engine.solve(board).outcome == outcome
