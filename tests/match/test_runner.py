import math
import random

import pytest

from parsearch import AlphaBetaMemoryPlayer, InputError, Player, RandomPlayer
from parsearch.match.elo import estimate
from parsearch.match.runner import Side, openings, play_pairs
from tests.players.pile import Pile


class Perfect(Player):
    def choose_move(self, board):
        return board.stones % 4 or 1


class TakesOne(Player):
    def choose_move(self, board):
        return 1


def played(first, second, **options):
    options = {"pairs": 5, "opening_plies": 2, "max_plies": 100, "seed": 0} | options
    return list(play_pairs([first, second], **options))


def test_a_pair_plays_one_opening_from_both_seats():
    pairs = played(Side(Pile, Perfect()), Side(Pile, Perfect()))
    assert len({first.moves[:2] for first, _ in pairs}) == 5
    for first, second in pairs:
        assert (first.seat, second.seat, first.moves) == (0, 1, second.moves)
        assert first.points == ((13 - sum(map(int, first.moves[:2]))) % 4 != 0) == 1 - second.points


def test_points_go_to_the_first_side_in_either_seat():
    for players, points in (((Perfect(), TakesOne()), 1), ((TakesOne(), Perfect()), 0)):
        (pair,) = played(*(Side(lambda: Pile(14), player) for player in players), pairs=1, opening_plies=0)
        assert [game.points for game in pair] == [points, points]


def test_a_long_game_is_cut_off_as_a_draw():
    side = Side(lambda: Pile(1000), RandomPlayer(0))
    for game in played(side, side, pairs=1, max_plies=9)[0]:
        assert (game.points, game.end, len(game.moves)) == (0.5, "ply cap", 9)


def test_a_side_whose_clock_runs_out_loses():
    with AlphaBetaMemoryPlayer(clock=1e-9, increment=5) as player:
        (pair,) = played(Side(Pile, player), Side(Pile, TakesOne()), pairs=1)
    assert [(game.points, game.end) for game in pair] == [(0, "clock")] * 2


def test_sides_with_different_rules_are_refused():
    with pytest.raises(InputError, match="disagree"):
        played(Side(Pile, TakesOne()), Side(lambda: Pile(20), TakesOne()))


def test_openings_leave_the_game_running():
    assert openings(lambda: Pile(3), 10, 2, random.Random(0)) == [(0, 0)]
    with pytest.raises(InputError, match="shorter openings"):
        openings(lambda: Pile(3), 10, 3, random.Random(0))


def test_three_points_in_four_are_191_elo():
    assert estimate([0.75] * 10).difference == pytest.approx(190.85, abs=0.01)


def test_a_clean_sweep_has_one_finite_limit():
    won, lost = estimate([1] * 20), estimate([0] * 20)
    assert won.difference == won.high == math.inf
    assert 150 < won.low < estimate([1] * 200).low
    assert (lost.difference, lost.low, lost.high) == (-math.inf, -math.inf, pytest.approx(-won.low))


def test_level_pairs_give_a_narrower_interval_than_the_same_games_in_won_and_lost_pairs():
    assert 0 < estimate([0.5] * 40).high < estimate([0, 1] * 20).high / 2


@pytest.mark.parametrize("weights", [(1, 2, 4, 2, 1), (0, 1, 8, 3, 1), (1, 0, 1, 1, 12)])
def test_the_interval_holds_the_truth_about_95_times_in_100(weights):
    chance, shares = random.Random(0), (0, 0.25, 0.5, 0.75, 1)
    mean = sum(share * weight for share, weight in zip(shares, weights, strict=True)) / sum(weights)
    truth = 400 * math.log10(mean / (1 - mean))
    results = [estimate(chance.choices(shares, weights, k=100)) for _ in range(500)]
    assert 465 <= sum(result.low <= truth <= result.high for result in results) <= 496
