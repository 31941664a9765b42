"""A compiled game repeats a position just when Python's equality says so."""

import functools
from collections import Counter

import pytest

import parsearch
from parsearch import Board, GameError, Repetition, compiled
from tests.oracle.board_minimax import minimax, worth_of

pytestmark = pytest.mark.usefixtures("unoptimised")


def assert_scores(board, scores):
    with parsearch.Engine(1) as engine:
        for depth, score in scores.items():
            result = engine.search(board, depth=depth)
            assert (result.compiled, result.score) == (True, score)
            assert worth_of(result, board) == minimax(board, depth)


class Shuffle(Board):
    """The mover, who is behind, can only draw by repetition. A move puts its piece last in the dict."""

    repetition = Repetition(draw_at=2)

    def __init__(self):
        self.lead = 5
        self.turn, self.pieces, self.clock = 0, {(0, "a"): 0, (1, "a"): 1}, 0

    def legal_moves(self):
        return [(place, "b" if place == "a" else "a") for side, place in self.pieces if side == self.turn]

    def play(self, move):
        self.pieces[self.turn, move[1]] = self.pieces.pop((self.turn, move[0]))
        self.turn ^= 1

    def outcome(self):
        return None

    def evaluate(self):
        return self.lead if self.turn else -self.lead


@compiled
class Reordered(Shuffle):
    def __init__(self):
        super().__init__()
        self.pieces = dict(reversed(self.pieces.items()))


@compiled
class Counted(Shuffle):
    def play(self, move):
        super().play(move)
        self.clock += 1

    def __eq__(self, other):
        return (self.turn, self.pieces) == (other.turn, other.pieces)

    def __hash__(self):
        return hash(frozenset(self.pieces))


class Piece:
    is_lifted = False


@compiled
class Disguised(Shuffle):
    """After four plies it is equal to the start, but each of these is kept otherwise than it was."""

    def __init__(self):
        super().__init__()
        self.hand, self.piece, self.swing = Counter(), Piece(), -0.0

    @functools.cached_property
    def worth(self):
        return self.lead

    def play(self, move):
        self.hand["pawn"] += -self.worth if self.turn else self.worth
        self.swing += -1.5 if self.turn else 1.5
        self.piece.is_lifted = not self.piece.is_lifted
        super().play(move)


@pytest.mark.parametrize("game", [Reordered, Counted, Disguised])
def test_the_start_comes_up_again_after_four_plies(game):
    assert_scores(game(), {3: -5, 4: 0})


def test_a_position_from_before_a_setting_changed_does_not_come_up_again():
    board = Reordered()
    for _ in range(2):
        board.play(board.legal_moves()[0])
    assert_scores(board, {2: 0})
    board.lead = 9
    assert_scores(board, {2: -9})


class ByText(Board):
    repetition = Repetition(draw_at=2)
    place: int
    turn: int
    plies: int

    def __init__(self):
        self.place = self.turn = self.plies = 0

    def legal_moves(self):
        return [0]

    def play(self, move):
        self.place, self.turn = (self.place + 1) % 4, 1 - self.turn

    def outcome(self):
        return None

    def evaluate(self):
        return 7

    def __eq__(self, other):
        return f"{self.place / 2} {self.turn}" == f"{other.place / 2} {other.turn}"

    def __hash__(self):
        return self.place


def test_nothing_stands_in_for_an_equality_that_cannot_be_compiled():
    @compiled
    class Clocked(ByText):
        """Equality sees the first cell of `cells`, but not the clock in the second."""

        cells: list[int]

        def __init__(self):
            super().__init__()
            self.cells = [0, 0]

        def play(self, move):
            super().play(move)
            self.cells[1] += 1

        def __eq__(self, other):
            return self.cells[0] == other.cells[0] and super().__eq__(other)

        __hash__ = ByText.__hash__

    assert parsearch.search(Clocked(), depth=4, workers=1, compile=False).score == 0
    with pytest.raises(GameError, match=r"ByText.__eq__\(\): .*text"):
        parsearch.search(Clocked(), depth=4, workers=1)
