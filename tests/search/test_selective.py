"""A selective search gives up the exact score, and nothing else. The oracle's random games try it too."""

import random

import pytest

from parsearch import AlphaBetaMemoryPlayer, Board, Engine, GameError, compiled, search
from parsearch.search.selective.futility import MARGIN_WORDS, FutilityMargins, gap_of
from tests.oracle.board_minimax import exact, minimax, worth_of, worth_of_move

TECHNIQUES = ("reductions", "margins", "late_moves", "null_moves")


@compiled
class Thicket(Board):
    """Wide enough for every technique. Its key leaves out the turn, so a null move forges a position."""

    hash_is_injective = True

    def __init__(self, seed=0, plies=40, unit=1):
        self.seed, self.last, self.unit = seed, plies, unit
        self.ply = self.spot = self.turn = 0

    def noise(self, salt):
        mixed = (
            (self.seed * 7919 + self.ply * 104729 + (self.spot + 200) * 1299709 + salt) * 48271 % 2147483647
        )
        return mixed * mixed % 1000003

    def legal_moves(self):
        return range(9)

    def play(self, move):
        self.spot = max(-40, min(-self.spot - move + 4 + self.noise(move) % 5 - 2, 40))
        self.ply, self.turn = self.ply + 1, 1 - self.turn

    def outcome(self):
        if self.ply == self.last or self.noise(10) % 23 == 0:
            return self.noise(11) % 5 - 2
        return None

    def evaluate(self):
        return self.unit * (self.spot + self.noise(12) % 3)

    def play_null_move(self):
        self.turn = 1 - self.turn
        return True

    def __hash__(self):
        return self.ply * 100 + self.spot + 50


@pytest.mark.parametrize("compile", [True, False])
def test_what_it_calls_proven_is_true_and_exact_searches_after_it_stay_exact(compile):
    proofs, differences = 0, 0
    with Engine(1, 1, compile=compile) as engine, Engine(1, 1) as solver:
        for seed in range(150 if compile else 25):
            board = Thicket(seed, plies=9)
            if board.outcome() is not None:
                continue
            truths = {line.move: line.outcome for line in solver.solve(board, all_moves=True).lines}
            for depth in (3, 6, 8, 11):
                guess = engine.search(board, depth=depth, multipv=3, selective=True, seed=seed)
                assert all(line.outcome in (None, truths[line.move]) for line in guess.lines)
                scores = [line.score for line in guess.lines if line.outcome is None]
                assert scores == sorted(scores, reverse=True)
                proofs += guess.outcome is not None
            ours, fresh = (each.search(board, depth=6, seed=0) for each in (engine, solver))
            assert (ours.score, ours.outcome, ours.move) == (fresh.score, fresh.outcome, fresh.move)
            differences += engine.search(board, depth=6, selective=True, seed=seed).score != ours.score
    assert proofs > 10
    assert differences > 0


def test_unpruned_minimax_agrees():
    with Engine(1, 1) as engine:
        for seed in range(1, 5):
            board = Thicket(seed, plies=4)
            proof = engine.search(board, nodes=10**9, selective=True)
            assert worth_of(proof, board) == exact(board)
            board.last = 40
            engine.search(board, depth=9, selective=True)
            result = engine.search(board, depth=3)
            assert worth_of(result, board) == minimax(board, 3) == worth_of_move(board, result.move, 3)


def nodes_of(board, **options):
    return search(board, depth=7, seed=0, workers=1, table_mb=0, compile=False, **options).nodes


def test_each_technique_can_be_turned_off():
    def without(names):
        return type("Partly", (Thicket,), {"selective_without": names, "outcome": lambda board: None})(
            1, plies=99
        )

    counts = [nodes_of(without(names), selective=True) for names in ((), *TECHNIQUES, TECHNIQUES)]
    assert len(set(counts)) == len(counts)
    assert 2 * counts[0] < counts[-1]
    with pytest.raises(GameError, match="choose from: reductions"):
        nodes_of(without(["pruning"]))


def test_a_margin_settles_at_the_same_gap_in_any_unit():
    for unit in (1e-6, 1, 1e9):
        margins, chance = FutilityMargins([0] * MARGIN_WORDS), random.Random(0)
        for _ in range(20_000):
            gap = chance.uniform(0, 400)
            if not margins.is_beyond(gap_of(gap * unit), 1, 0):
                margins.learn(gap_of(gap * unit), 1, 0, has_misled=chance.gauss(0, 50) > gap)
        assert margins.is_beyond(gap_of(160 * unit), 1, 0)
        assert not margins.is_beyond(gap_of(50 * unit), 1, 0)


@pytest.mark.parametrize(
    ("options", "is_selective"),
    [
        ({"nodes": 99}, True),
        ({"time": 0.01}, True),
        ({"clock": 0.5}, True),
        ({"nodes": 99, "selective": False}, False),
        ({"depth": 2, "time": 9}, False),
        ({"depth": 2, "selective": True}, True),
    ],
)
def test_it_is_a_players_default_unless_there_is_a_depth(options, is_selective):
    with AlphaBetaMemoryPlayer(compile=False, **options) as player:
        player.choose_move(Thicket(1))
        assert player.last_result.selective is is_selective
    assert not search(Thicket(1), nodes=99, workers=1, compile=False).selective
