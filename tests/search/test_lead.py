"""`reset_lead`: positions that differ only in the points won so far share their proofs."""

import copy
import random

import pytest

from parsearch import Board, Engine, GameError, compiled, solve
from parsearch.bench.simulation import simulate
from parsearch.engine.request import Request
from parsearch.games.kalah import Kalah
from tests.oracle.board_minimax import exact
from tests.sampling import quick_one_in, slow

pytestmark = pytest.mark.usefixtures("unoptimised")


class Coins(Board):
    """Take one or two coins from an end of the row. A coin worth 0 earns another turn."""

    scored = True

    def __init__(self, seed, unit=1, lead=0, count=9):
        chance = random.Random(seed)
        self.coins, self.unit = tuple(chance.randint(-2, 4) for _ in range(count)), unit
        self.left, self.right, self.lead, self.turn = 0, count, lead, 0

    def legal_moves(self):
        return [1, -1, 2, -2] if self.right - self.left > 2 else [1]

    def play(self, move):
        start = self.left if move > 0 else self.right + move
        self.lead += sum(self.coins[start : start + abs(move)])
        self.left, self.right = self.left + max(move, 0), self.right + min(move, 0)
        if self.coins[start] != 0:
            self.lead, self.turn = -self.lead, 1 - self.turn

    def outcome(self):
        return self.lead + self.unit * (self.left % 3 - 1) if self.left == self.right else None

    def evaluate(self):
        return self.lead

    def reset_lead(self):
        lead, self.lead, self.turn = self.lead, 0, 0
        return lead

    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return vars(self) == vars(other)

    def __hash__(self):
        return ((self.lead * 32 + self.left) * 32 + self.right) * 2 + self.turn


class InjectiveCoins(Coins):
    hash_is_injective = True

    def worth_storing(self):
        return self.left % 3 != 1


@compiled
class CompiledCoins(Coins):
    pass


class CoinsWithoutTheHook(Coins):
    reset_lead = Board.reset_lead


@pytest.mark.parametrize("workers", [1, slow(2)])
@pytest.mark.parametrize(
    ("game", "unit"), [(Coins, 1), (InjectiveCoins, 0.25), (CompiledCoins, 1), (CompiledCoins, 0.25)]
)
def test_solves_agree_with_unpruned_minimax_whatever_lead_the_table_saw_before(game, unit, workers):
    with Engine(workers, 8) as engine:
        for seed in range(6):
            for lead in (0, 3, -999_000, -2):
                board = game(seed, unit, lead)
                _, margin = exact(board)
                assert engine.solve(board).score == engine.search(board, depth=9).score == margin


@pytest.mark.parametrize("game", quick_one_in(3, [Coins, InjectiveCoins, CompiledCoins]))
def test_many_workers_share_bounds_between_leads(game):
    for seed in range(4):
        board = game(seed, count=16)
        found = simulate(board, Request(solve=True, seed=0), 8, 8 << 20).line
        expected = solve(CoinsWithoutTheHook(seed, count=16), workers=1, seed=0)
        assert (found.score, found.move) == (expected.score, expected.move)


def test_it_saves_most_nodes():
    with_it, without = (solve(game(0, count=16), workers=1, seed=0) for game in (Coins, CoinsWithoutTheHook))
    assert with_it.nodes < without.nodes / 2


def test_a_book_keeps_each_position_with_its_own_lead(tmp_path):
    with Engine(1, 8, book=tmp_path / "book") as engine:
        assert engine.solve(Kalah(4, 4)).score == 2
        for move in range(4):
            board = Kalah(4, 4)
            board.play(move)
            assert engine.solve(board, weak=True).score == solve(board, workers=1, weak=True).score


@pytest.mark.parametrize("game", [Coins, CompiledCoins])
def test_a_lead_beyond_the_limit_is_refused(game):
    with pytest.raises(GameError, match=r"reset_lead\(\) returned .* within 1,000,000"):
        solve(game(0, lead=5_000_000), workers=1)
