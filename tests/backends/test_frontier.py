"""The plain backend's short cut does just what the general move loop does."""

import itertools
import random

import pytest

from parsearch import Board, GameError, search
from parsearch.backends.plain import kernel
from parsearch.identity.shared_state import SharedStateWatch
from parsearch.search.constants import CODES
from parsearch.search.solving.searcher import SolvingSearcher
from tests.sampling import quick_one_in

MOVES = [*range(6), CODES - 3, CODES - 2]  # the last two share their codes with the first two
played = []


class Thicket(Board):
    """Full of ties, extra turns, transpositions and early ends."""

    def __init__(self, seed):
        self.seed, self.line, self.turn = seed, (), 0

    def key(self):
        return self.seed, tuple(sorted(self.line)), self.turn

    def dice(self, purpose):
        return random.Random(repr((self.key(), purpose)))

    def legal_moves(self):
        return self.dice("moves").sample(MOVES, 5)

    def play(self, move):
        self.line += (move,)
        self.turn ^= move != 3
        played.append(self.line)

    def outcome(self):
        return self.dice("end").choice([-2, 0, 1, *[None] * 30]) if len(self.line) > 1 else None

    def evaluate(self):
        return self.dice("score").randrange(-6, 7) / 2


class Stored(Thicket):
    def clone(self):
        return Board.clone(self)

    def __eq__(self, other):
        return self.key() == other.key()

    def __hash__(self):
        return hash(self.key())


class Undone(Stored):
    def undo(self, move):
        self.line = self.line[:-1]
        self.turn ^= move != 3
        played.append(self.line)


class Guided(Stored):
    def move_value(self, move):
        return move % 2


class Scored(Stored):
    scored = True

    def score_bounds(self, target):
        return -2, 2


class Unhashable(Stored):
    def legal_moves(self):
        return [[move] for move in super().legal_moves()]

    def play(self, move):
        super().play(move[0])


@pytest.fixture(autouse=True)
def only_the_search_plays(monkeypatch):
    monkeypatch.setattr(SharedStateWatch, "begin", lambda watch, board: None)
    monkeypatch.setattr(SharedStateWatch, "check", lambda watch: None)


def record(board, limit):
    played.clear()
    result = search(board, workers=1, table_mb=4, seed=0, **limit)
    return result.score, result.pv, result.nodes, result.evaluations, list(played)


@pytest.mark.parametrize("game", quick_one_in(2, [Thicket, Stored, Undone, Guided, Scored, Unhashable]))
def test_the_same_moves_are_played_in_the_same_order(game, monkeypatch):
    questions = list(itertools.product(range(6), ({"depth": 5}, {"nodes": 700})))
    short = [record(game(seed), limit) for seed, limit in questions]
    monkeypatch.setattr(kernel, "searcher_class", lambda traits: SolvingSearcher)
    assert short == [record(game(seed), limit) for seed, limit in questions]


@pytest.mark.parametrize("mistake", ["turn", "score"])
def test_a_mistake_at_any_leaf_is_named(mistake):
    class Faulty(Thicket):
        def play(self, move):
            super().play(move)
            if mistake == "turn" and self.line == self.faulty_line:
                self.turn = 2

        def evaluate(self):
            return [] if self.line == self.faulty_line else super().evaluate()

        def outcome(self):
            return None

    Faulty.faulty_line = None
    leaves = [line for line in record(Faulty(0), {"depth": 3})[-1] if len(line) == 3]
    for Faulty.faulty_line in leaves[::4]:
        with pytest.raises(GameError, match="set turn to 2" if mistake == "turn" else "must return a number"):
            record(Faulty(0), {"depth": 3})
