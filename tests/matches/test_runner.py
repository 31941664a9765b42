import math
import os
import random
import threading

import numpy as np
import pytest

from parsearch import (
    AlphaBetaMemoryPlayer,
    AlphaBetaPlayer,
    GameError,
    InputError,
    MatchResult,
    Player,
    RandomPlayer,
    match,
)
from parsearch.games.connect4 import Connect4
from parsearch.games.mnk import TicTacToe
from parsearch.matches.elo import estimate
from parsearch.matches.playing import Pair, Played, Side
from parsearch.matches.runner import openings, play_pairs
from tests.players.pile import Pile


class Perfect(Player):
    def choose_move(self, board):
        return board.stones % 4 or 1


class TakesOne(Player):
    def choose_move(self, board):
        return 1


def played(first, second, **options):
    options = {"pairs": 5, "opening_plies": 2, "max_plies": 100, "seed": 0, "jobs": 1} | options
    return [pair.games for _, pair in play_pairs([first, second], **options)]


def test_a_pair_plays_one_opening_from_both_seats():
    pairs = played(Side(Pile(), Perfect()), Side(Pile(), Perfect()))
    assert len({first.moves[:2] for first, _ in pairs}) == 5
    for first, second in pairs:
        assert (first.seat, second.seat, first.moves) == (0, 1, second.moves)
        assert first.points == ((13 - sum(map(int, first.moves[:2]))) % 4 != 0) == 1 - second.points


def test_points_go_to_the_first_side_in_either_seat():
    for players, points in (((Perfect(), TakesOne()), 1), ((TakesOne(), Perfect()), 0)):
        (pair,) = played(*(Side(Pile(14), player) for player in players), pairs=1, opening_plies=0)
        assert [game.points for game in pair] == [points, points]


def test_a_long_game_is_cut_off_as_a_draw():
    side = Side(Pile(1000), RandomPlayer(0))
    for game in played(side, side, pairs=1, max_plies=9)[0]:
        assert (game.points, game.end, len(game.moves)) == (0.5, "ply cap", 9)


def test_a_side_whose_clock_runs_out_loses():
    with AlphaBetaMemoryPlayer(clock=1e-9, increment=5) as player:
        (pair,) = played(Side(Pile(), player), Side(Pile(), TakesOne()), pairs=1)
    assert [(game.points, game.end) for game in pair] == [(0, "clock")] * 2


def test_sides_with_different_rules_are_refused():
    with pytest.raises(InputError, match="disagree"):
        played(Side(Pile(), TakesOne()), Side(Pile(20), TakesOne()))


def test_openings_leave_the_game_running():
    assert openings(Pile(3), 10, 2, random.Random(0)) == [(0, 0)]
    with pytest.raises(InputError, match="shorter openings"):
        openings(Pile(3), 10, 3, random.Random(0))


def test_match_reports_the_first_players_share_and_the_lengths():
    result = match(Pile(14), Perfect(), TakesOne(), pairs=1, opening_plies=0)
    assert (result.score, result.wins, result.first_player_score) == (1, 2, 0.5)
    assert (result.min_plies, result.mean_plies, result.max_plies) == (7, 7.5, 8)


def test_match_tells_a_designer_of_fairness_draws_and_branching():
    def played(seat, points, name):
        return Played(seat, points, "rules", (name,))

    wins = {n: Pair((played(0, 1, f"a{n}"), played(1, 0, f"b{n}")), 0, ((2, 4), (6,))) for n in range(12)}
    draws = {
        12 + n: Pair((played(0, 0.5, f"{n}"), played(1, 0.5, f"{n}")), 0, ((9,), (9,))) for n in range(4)
    }
    result = MatchResult.of(wins | draws)
    assert (result.first_player_score, result.draw_share, result.branching) == (26 / 28, 4 / 28, 180 / 40)
    margin = 1.96 * math.sqrt(0.11 / 20)  # with the four imagined pairs, 14 are won, 4 drawn and 2 lost
    assert (result.first_player_low, result.first_player_high) == pytest.approx(
        (0.8 - margin, 0.8 + margin), abs=1e-4
    )
    assert "92.9% of 28 distinct games (95% interval: 65.5% to 94.5%)" in str(result)

    whole = match(
        TicTacToe(),
        AlphaBetaPlayer(9, compile=False),
        AlphaBetaPlayer(9, compile=False),
        pairs=1,
        opening_plies=1,
        jobs=1,
    )
    assert (whole.draw_share, whole.branching) == (1, 5)


def test_a_game_between_sides_that_are_alike_counts_once():
    result = match(Pile(41), AlphaBetaPlayer(2), AlphaBetaPlayer(2), pairs=6, opening_plies=2, jobs=1)
    assert (result.games, result.distinct_games, result.score) == (12, 6, 0.5)


def test_repeating_a_pair_does_not_narrow_the_interval():
    once, often = (match(Pile(14), Perfect(), TakesOne(), pairs=pairs, opening_plies=0) for pairs in (1, 50))
    assert (often.games, often.distinct_games, often.elo_low) == (100, 2, once.elo_low)


def test_other_processes_play_the_same_games():
    here, spread = (
        match(Pile(41), AlphaBetaPlayer(3), RandomPlayer(), pairs=6, seed=3, jobs=jobs) for jobs in (1, 2)
    )
    assert here == spread


@pytest.mark.slow
def test_a_match_by_nodes_repeats_whatever_its_players_have_played_before():
    with (
        AlphaBetaMemoryPlayer(nodes=60, compile=False) as a,
        AlphaBetaMemoryPlayer(nodes=30, compile=False) as b,
    ):
        first, *others = (match(Connect4(), a, b, pairs=3, jobs=jobs) for jobs in (1, 1, 2))
    assert others == [first, first]


def test_a_players_own_error_comes_back_from_another_process():
    class Fails(Player):
        def choose_move(self, board):
            raise KeyError(os.getpid())

    with pytest.raises(KeyError) as raised:
        match(Pile(41), Fails(), Perfect(), jobs=2)
    assert raised.value.args != (os.getpid(),)


def test_what_cannot_be_pickled_plays_here_unless_jobs_are_asked_for():
    board = Pile(players=threading.Lock())
    assert match(board, RandomPlayer(), RandomPlayer(), pairs=2).games == 4
    with pytest.raises(InputError, match="use jobs=1"):
        match(board, RandomPlayer(), RandomPlayer(), jobs=2)


def test_an_illegal_move_and_what_is_no_player_are_refused():
    class Cheats(Player):
        def choose_move(self, board):
            return board.stones

    with pytest.raises(InputError, match=r"Cheats.choose_move\(\) returned"):
        match(Pile(41), Cheats(), Perfect())
    with pytest.raises(InputError, match="two Players"):
        match(Pile(), Perfect, Perfect())


def test_moves_and_seeds_may_be_numpys():
    class Arrays(Pile):
        def legal_moves(self):
            return [np.array([0, take]) for take in super().legal_moves()]

        def play(self, move):
            super().play(int(move[1]))

    class TakesMost(Player):
        def choose_move(self, board):
            return board.legal_moves()[-1]

    assert match(Arrays(41), TakesMost(), RandomPlayer(np.int64(1)), pairs=1, seed=np.int64(1)).games == 2


@pytest.mark.parametrize("opening_plies", [0, 4])
def test_a_running_game_without_a_move_is_refused(opening_plies):
    class Stuck(Pile):
        def legal_moves(self):
            return [1] * (self.stones > 11)

    with pytest.raises(GameError, match="gave no move"):
        match(Stuck(), RandomPlayer(), RandomPlayer(), opening_plies=opening_plies, jobs=1)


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
