import copy
import pickle
import time

import psutil
import pytest

from parsearch import (
    AlphaBetaMemoryPlayer,
    AlphaBetaPlayer,
    HumanPlayer,
    InputError,
    ParallelPlayer,
    RandomPlayer,
    search,
)
from parsearch.games.connect4 import Connect4
from parsearch.players import searching
from tests.players.pile import Pile


@pytest.mark.parametrize(
    ("kind", "options", "workers", "table"),
    [
        (AlphaBetaPlayer, {}, 1, False),
        (AlphaBetaMemoryPlayer, {}, 1, True),
        (ParallelPlayer, {"workers": 2}, 2, True),
    ],
)
def test_a_searching_player_wins_a_won_game(kind, options, workers, table):
    with kind(depth=11, **options) as player:
        board, other = Pile(11, players=[player]), RandomPlayer(seed=1)
        while board.outcome() is None:
            before = board.stones
            move = (other if board.turn else player).choose_move(board)
            assert board.stones == before
            assert board.turn or move == before % 4
            board.play(move)
    result = player.last_result
    assert (result.outcome, result.workers, result.table) == ("win", workers, table)


def test_workers_start_at_the_first_move_and_end_with_the_player():
    before = set(psutil.Process().children())
    with ParallelPlayer(depth=2, workers=2) as player:
        assert set(psutil.Process().children()) <= before
        player.choose_move(Pile(5))
        started = set(psutil.Process().children()) - before
        assert len(started) >= 2
    assert sum(worker.is_running() for worker in started) <= len(started) - 2


def test_the_table_is_kept_even_when_the_board_refers_to_its_players():
    with AlphaBetaMemoryPlayer(depth=12, clock=1000, seed=0) as player:
        other = RandomPlayer(seed=0)
        board = Pile(40, players=[player, other])
        player.choose_move(board)
        first = player.last_result.nodes
        other.choose_move(board)
        player.choose_move(board)
        assert player.last_result.nodes < first / 2


def test_copies_share_a_player_and_pickles_hold_only_its_settings():
    with AlphaBetaMemoryPlayer(depth=3) as player:
        player.choose_move(Pile(9))
        players = [player, RandomPlayer(), HumanPlayer()]
        assert copy.deepcopy(Pile(9, players)).players == players
        with pickle.loads(pickle.dumps(player)) as twin:
            assert (twin.depth, twin.last_result) == (3, None)
            assert twin.choose_move(Pile(2)) == 2


@pytest.mark.parametrize("workers", [1, 2])
def test_pondering_changes_no_move_at_a_fixed_depth(workers):
    board, other = Connect4(5, 4), RandomPlayer(seed=3)
    with ParallelPlayer(depth=4, seed=7, ponder=True, workers=workers, compile=False) as player:
        while board.outcome() is None:
            move = (other if board.turn else player).choose_move(board)
            if board.turn == 0:
                alone = search(board, depth=4, seed=7, workers=1, compile=False)
                assert (move, player.last_result.score) == (alone.move, alone.score)
                time.sleep(0.005 * board.stones)
            board.play(move)


def test_pondering_does_the_work_of_an_expected_move():
    nodes = {}
    for ponder in (False, True):
        board = Connect4()
        with AlphaBetaMemoryPlayer(depth=5, seed=0, ponder=ponder, compile=False) as player:
            player.choose_move(board)
            for move in player.last_result.pv[:2]:
                board.play(move)
            if ponder:
                player._activity.pondering.result()
            player.choose_move(board)
            nodes[ponder] = player.last_result.nodes
    assert nodes[True] < nodes[False] / 2


def test_the_clock_is_charged_and_wound_back(monkeypatch):
    ticks = iter([100, 103])
    monkeypatch.setattr(searching, "perf_counter", lambda: next(ticks))
    with AlphaBetaMemoryPlayer(clock=60, increment=1) as player:
        assert player.choose_move(Pile(6)) == 2
        assert player.remaining == 58
        player.new_game()
        assert player.remaining == 60


def test_an_empty_clock_still_gives_a_move():
    with AlphaBetaMemoryPlayer(clock=1e6, compile=False) as player:
        player.remaining = 0
        assert player.choose_move(Connect4()) in range(7)


def test_a_random_player_follows_its_seed():
    def moves(seed):
        player = RandomPlayer(seed)
        return [player.choose_move(Pile(9)) for _ in range(30)]

    assert moves(1) == moves(1) != moves(2)
    assert set(moves(1)) == {1, 2, 3}


def test_a_person_is_asked_again_after_an_illegal_move(monkeypatch, capsys):
    answers = iter(["7", "", "2"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    assert HumanPlayer().choose_move(Pile(9)) == 2
    assert capsys.readouterr().out.count("not a legal move") == 2


@pytest.mark.parametrize("player", [RandomPlayer(), HumanPlayer(), AlphaBetaPlayer(depth=1)])
def test_a_finished_game_has_no_move(player):
    with pytest.raises(InputError, match="game is over"):
        player.choose_move(Pile(0))


@pytest.mark.parametrize(
    "options",
    [
        {"depth": 0},
        {"time": -1},
        {"clock": 0},
        {"increment": 1},
        {"workers": 0},
        {"scoring": 3},
        {"ponder": True, "table_mb": 0},
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InputError, match=next(iter(options))):
        ParallelPlayer(**options)
