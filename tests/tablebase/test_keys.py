"""Honest games whose attributes could be taken for something that they are not."""

import pytest

import parsearch
from parsearch import InputError, Repetition
from tests.tablebase import games

pytestmark = pytest.mark.usefixtures("unoptimised")


def summary_of(board, compile=False):
    base = parsearch.build_tablebase(board, workers=1, compile=compile)
    result = base.probe(board)
    return len(base), base.wins, base.losses, base.longest, result.outcome, result.plies


class Indirect(parsearch.Board):
    def __init__(self):
        self.places, self.turn = (0, 6), 0

    legal_moves, outcome = games.Ring.legal_moves, games.Ring.outcome

    def play(self, move):
        places = tuple((at + move * (who == self.turn)) % 12 for who, at in enumerate(self.places))
        vars(self).update(places=places, turn=1 - self.turn)


@parsearch.compiled
class Lazy(games.Ring):
    def __init__(self):
        super().__init__(12)
        self.gap = None

    def play(self, move):
        super().play(move)
        self.gap = None

    def outcome(self):
        if self.gap is None:
            self.gap = self.places[0] - self.places[1]
        return -1 if self.gap == 0 else None


class Marked(games.Ring):
    def play(self, move):
        super().play(move)
        if move == 4:
            self.has_leapt = None

    def outcome(self):
        return super().outcome() and (-1 if hasattr(self, "has_leapt") else 1)


class Flagged(games.Ring):
    def __init__(self):
        super().__init__(12)
        self.has_leapt = False

    def play(self, move):
        super().play(move)
        self.has_leapt |= move == 4

    def outcome(self):
        return super().outcome() and (-1 if self.has_leapt else 1)


def test_a_tuple_that_is_set_through_the_dict_is_no_option():
    assert summary_of(Indirect()) == summary_of(games.Ring(12))


@pytest.mark.parametrize("compile", [False, True])
def test_a_cache_that_the_rules_fill_hides_no_position(compile):
    assert summary_of(Lazy(), compile) == summary_of(games.Ring(12))


def test_a_missing_attribute_is_not_none():
    assert summary_of(Marked(12)) == summary_of(Flagged())


class Phased(parsearch.Board):
    """Each walks onto the ring first. Equality leaves out the counters, which the rules read."""

    repetition = Repetition()

    def __init__(self):
        self.places, self.turn, self.ply, self.entered = [-1, -2], 0, 0, 0

    def legal_moves(self):
        return [0, 3] if self.ply < 2 else [1, 2, 4][: 2 + self.turn]

    def play(self, move):
        self.places[self.turn] = move + self.turn if self.ply < 2 else (self.places[self.turn] + move) % 9
        self.turn, self.ply, self.entered = 1 - self.turn, self.ply + 1, min(2, self.ply + 1)

    def outcome(self):
        return -1 if self.places[0] == self.places[1] else None

    def reversible_plies(self):
        return self.ply - self.entered

    def __eq__(self, other):
        return (self.places, self.turn) == (other.places, other.turn)

    def __hash__(self):
        return hash((*self.places, self.turn))


class PhasedWithLimit(Phased):
    repetition = Repetition(ply_limit=60)

    def outcome(self):
        return super().outcome() or (0 if self.reversible_plies() >= 60 else None)


class PhasedByPlaces(games.Ring):
    def __init__(self):
        self.size, self.places, self.turn = 9, [-1, -2], 0

    def legal_moves(self):
        return [0, 3] if self.places[self.turn] < 0 else super().legal_moves()

    def play(self, move):
        self.places[self.turn] = self.turn if self.places[self.turn] < 0 else self.places[self.turn]
        super().play(move)


@pytest.mark.parametrize("game", [Phased, PhasedWithLimit])
def test_a_counter_that_other_rules_read_keeps_its_value(game):
    assert summary_of(game()) == summary_of(PhasedByPlaces())


class Nim(parsearch.Board):
    most = 2

    def __init__(self):
        self.left, self.turn = 8, 0

    def legal_moves(self):
        return range(1, min(self.most, self.left) + 1)

    def play(self, move):
        self.left, self.turn = self.left - move, 1 - self.turn

    def outcome(self):
        return None if self.left else -1


def test_a_board_that_overrides_its_class_is_another_game():
    base, board = parsearch.build_tablebase(Nim(), workers=1), Nim()
    board.most = 2
    assert base.probe(board).outcome == "win"
    board.most = 3
    with pytest.raises(InputError, match="other options: most is set on this board"):
        base.probe(board)
