"""Tablebases against the oracle, and against published values."""

import random

import pytest

import parsearch
from parsearch.board.repetition import with_history
from parsearch.games.chess import Chess
from parsearch.games.ur import Ur
from parsearch.tablebase import rounds, steps, sweeps
from tests.tablebase import games, graphs, oracle

pytestmark = pytest.mark.usefixtures("unoptimised")
PLAIN = {"workers": 1, "compile": False}


@pytest.fixture
def finely_shared(monkeypatch):
    monkeypatch.setattr(rounds, "_SMALL_SECONDS", 0)
    monkeypatch.setattr(rounds, "_LEAST_SWEPT", 2)
    monkeypatch.setattr(steps, "_SMALL", 0)
    monkeypatch.setattr(sweeps, "_SMALL", 0)


@pytest.mark.parametrize("game", [graphs.Endless, graphs.Margins])
def test_graphs_with_cycles_and_extra_turns(game):
    for seed in range(4):
        oracle.check_graph(game, seed, 12, **PLAIN)


def test_dice_and_play_that_never_ends():
    for seed in range(3, 9):
        oracle.check_dice(seed, 4 + seed % 9, **PLAIN)


@pytest.mark.usefixtures("finely_shared")
@pytest.mark.parametrize("workers", [pytest.param(2, marks=pytest.mark.slow), 3])
def test_several_workers_agree_with_the_oracle(workers):
    oracle.check_graph(graphs.Margins, workers, 400, workers=workers)
    oracle.check_dice(workers + 4, 12, workers=workers, compile=False)


@pytest.mark.parametrize(
    ("game", "seed"),
    [
        (graphs.Threefold, 10),
        (graphs.TwofoldMargins, 13),
        (graphs.Limited, 10),
        (graphs.Limited, 13),
        (graphs.LimitedMargins, 18),
    ],
)
def test_the_history_and_the_limit_are_respected(game, seed):
    """With these seeds, they change some value."""
    oracle.check_history(game, seed, 4 + seed % 7, **PLAIN)


def test_every_kind_of_field_tells_positions_apart():
    """Compiled code reads what plain Python has built too, and the other way round."""
    whole = parsearch.build_tablebase(games.Menagerie(), workers=1)
    assert len(whole) == 2**games.Menagerie.SWITCHES
    board = games.Menagerie()
    for move in range(games.Menagerie.SWITCHES):
        board.play(move)
        assert whole.probe(board).outcome == "draw"
    for first in range(0, games.Menagerie.SWITCHES, 4):
        assert len(parsearch.build_tablebase(games.Menagerie(range(first, first + 4)), **PLAIN)) == 16


@pytest.mark.slow  # the manual has it too
def test_ur_with_two_pieces_has_its_published_value():
    base = parsearch.build_tablebase(Ur(2), workers=1)
    result = base.probe(Ur(2))
    assert (1 + result.score) / 2 == pytest.approx(0.51857, abs=5e-6)
    assert result.bounds[0] < result.score < result.bounds[1]
    assert 0 < base.error <= 1e-9


def rook_ending(clock):
    return Chess(f"8/8/8/8/8/2k5/1R6/K7 w - - {clock} 1")


def check_the_longest_mate_takes_sixteen_moves(base):
    assert base.longest == base.probe(rook_ending(0)).plies == 31


def check_a_mate_that_comes_too_late_is_no_win(base):
    assert [base.probe(rook_ending(clock)).outcome for clock in (69, 70)] == ["win", "draw"]


def check_a_player_mates_as_fast_as_it_can(base):
    board, rng, plies = rook_ending(0), random.Random(0), 0
    with parsearch.AlphaBetaPlayer(1, tablebase=base) as player:
        while board.outcome() is None:
            left = base.probe(board).plies
            board.play(
                player.choose_move(board) if board.turn == 0 else rng.choice(list(board.legal_moves()))
            )
            assert base.probe(board).plies < left
            plies += 1
    assert (board.outcome(), board.turn) == (-1, 1)


def check_a_compiled_search_finds_the_way_into_it(base):
    board = Chess("8/8/8/8/8/2k5/8/KR4n1 w - - 40 1")
    assert base.probe(board) is None
    result = parsearch.search(board, depth=1, tablebase=base, workers=1)
    after = with_history(board)
    after.play(result.move)
    assert result.compiled and board.format_move(result.move) == "b1g1"
    assert (result.outcome, result.plies) == ("win", 1 + base.probe(after).plies)


@pytest.mark.slow
def test_king_and_rook_against_king():
    base = parsearch.build_tablebase(rook_ending(0), workers=1)
    check_the_longest_mate_takes_sixteen_moves(base)
    check_a_mate_that_comes_too_late_is_no_win(base)
    check_a_player_mates_as_fast_as_it_can(base)
    check_a_compiled_search_finds_the_way_into_it(base)


def test_a_count_of_plies_is_not_taken_for_the_order_of_a_dict():
    assert parsearch.search(rook_ending(69), depth=1, **PLAIN).move
