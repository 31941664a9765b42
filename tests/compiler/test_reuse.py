"""A program is used again only for a board that it really fits."""

from array import array

import numpy as np
import pytest

import parsearch
from parsearch import UInt64, compiled
from tests.check.sound_games import Nim

pytestmark = pytest.mark.usefixtures("unoptimised")


def assert_as_plain(*boards, depth=2):
    """One after the other, so that each meets the programs of those before it."""
    fast, plain = (
        [parsearch.search(board, depth=depth, workers=1, seed=1, compile=flag).score for board in boards]
        for flag in (True, False)
    )
    assert fast == plain
    assert len(set(plain)) > 1


class Rule:
    def __init__(self, bonus):
        self.bonus = bonus


RULES = [Rule(2), Rule(3)]
chosen = None


@compiled
class Ruled(Nim):
    def __init__(self, rule):
        super().__init__()
        self.rule = rule

    def evaluate(self):
        return self.rule.bonus + RULES[0].bonus


def test_a_constant_is_not_named_after_a_variable_that_the_game_never_reads(monkeypatch):
    scores = []
    for rule in RULES:
        monkeypatch.setitem(globals(), "chosen", rule)
        scores.append(parsearch.search(Ruled(rule), depth=2, workers=1).score)
    assert scores == [4, 5]


@compiled
class Aliased(Nim):
    def __init__(self, shares):
        super().__init__()
        self.cells, self.tokens = [0, 0], (object(), object())
        self.prices, self.owner = (
            self.cells if shares == "cells" else [0, 0],
            self.tokens[0] if shares == "token" else object(),
        )

    def play(self, move):
        super().play(move)
        self.cells[self.turn] += 1

    def evaluate(self):
        return sum(self.prices) + 10 * (self.owner is self.tokens[0])


def test_attributes_that_are_one_object_in_a_later_board():
    assert_as_plain(Aliased(None), Aliased("cells"), Aliased("token"), Aliased(None))


@compiled
class Celled(Nim):
    def __init__(self, cells):
        super().__init__()
        self.cells = cells

    def play(self, move):
        super().play(move)
        self.cells[0] += 1

    def evaluate(self):
        return int(self.cells[0] + self.cells[1])


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.slow
def test_an_array_of_another_type():
    assert_as_plain(
        Celled(np.array([100, 100], np.int8)),
        Celled(np.array([100, 100], np.uint8)),
        Celled(bytearray(b"dd")),
    )
    with pytest.raises(OverflowError):
        parsearch.search(Celled(array("b", [126, 0])), depth=2, workers=1)


@compiled
class TopBit(Nim):
    taken: UInt64 = 0

    def legal_moves(self):
        return [2 if self.taken == 0 else 1 << 63]

    def play(self, move):
        self.taken |= move


def test_a_move_with_the_top_bit_of_a_bitboard_comes_back_positive():
    assert parsearch.search(TopBit(), depth=2, workers=1).pv == (2, 1 << 63)
