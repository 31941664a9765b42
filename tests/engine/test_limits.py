"""Starting, limiting and stopping searches."""

import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from parsearch import Engine, InputError, search
from parsearch.engine.analysis import live_effort
from parsearch.games.connect4 import Connect4
from tests.parallel.processes import wait_until
from tests.parallel.walks import CompiledWalk, Walk, WideWalk, after, assert_right

both_ways = pytest.mark.parametrize("game", [WideWalk, CompiledWalk])


@both_ways
def test_analysis_gives_every_depth_in_turn(engine, game):
    results = list(engine.analyse(game(), depth=5))
    assert len(results) == 5
    for depth, result in enumerate(results, start=1):
        assert_right(result, game(), depth)


@both_ways
def test_leaving_the_loop_stops_the_analysis(engine, game):
    analysis = engine.analyse(game())
    for result in analysis:
        if result.depth == 3:
            break
    assert analysis.result().depth >= 3


def test_a_forgotten_analysis_does_not_block_its_threads_next_search(engine):
    engine.analyse(WideWalk())
    assert_right(engine.search(Walk(), depth=3), Walk(), 3)


@both_ways
def test_another_thread_can_stop_a_search_at_its_last_finished_depth(engine, game):
    with ThreadPoolExecutor() as threads:
        depth = 0
        while depth == 0:  # a stop may come before the first depth
            waiting = threads.submit(engine.search, game(), depth=1000, seed=1)
            wait_until(lambda waiting=waiting: engine.stop() or waiting.done())
            depth = waiting.result().depth
    again = engine.search(game(), depth=depth, seed=1)
    assert (waiting.result().move, waiting.result().score) == (again.move, again.score)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stop_before_any_worker_has_started(workers):
    with Engine(workers) as engine:
        analysis = engine.analyse(WideWalk())
        analysis.stop()
        assert analysis.result().move in range(1, 5)
        assert_right(engine.search(WideWalk(), depth=3), WideWalk(), 3)


@both_ways
def test_a_limit_on_nodes_is_used_and_kept(engine, game):
    result = engine.search(game(), nodes=5000)
    assert 5000 <= result.nodes <= 5000 + 10 and result.depth >= 4


@both_ways
def test_a_limit_on_time_is_used(engine, game):
    assert engine.search(game(), time=0.05).seconds >= 0.05


def test_a_limit_may_be_any_kind_of_number():
    with Engine(1, table_mb=1, table_plies=2**80) as engine:
        assert engine.search(CompiledWalk(), time=np.float32(0.03125)).seconds >= 0.03125
        with pytest.raises(InputError, match="time must be"):
            engine.search(CompiledWalk(), time=np.float32("inf"))


@both_ways
@pytest.mark.parametrize("limit", [{"nodes": 1}, {"time": 1e-9}])
def test_there_is_a_move_before_depth_one(engine, game, limit):
    result = engine.search(game(), **limit)
    assert result.depth == 0 or "time" in limit  # a quick worker may still beat the clock's thread
    assert (result.outcome, result.pv[0]) == (None, result.move)
    assert result.move in range(1, 5)


def test_a_solve_that_runs_out_of_time_gives_true_bounds(engine):
    result = engine.solve(Connect4(), time=0.1)
    lowest, highest = result.bounds
    assert lowest <= 1 <= highest  # the first player wins with the last stone
    assert result.outcome is None and result.move in list(Connect4().legal_moves())
    assert engine.solve(CompiledWalk(length=4), time=200).bounds is None


def test_search_each_keeps_the_order(engine):
    boards = [game(salt) for salt in range(6) for game in (Walk, WideWalk, CompiledWalk)]
    for board, result in zip(boards, engine.search_each(iter(boards), depth=4), strict=True):
        assert_right(result, board, 4)


def test_solve_each_keeps_the_order(engine):
    lengths = [9, 0, 1, 8, 2, 7]
    results = engine.solve_each(CompiledWalk(length=length) for length in lengths)
    expected = [("win" if length % 2 else "loss", length) for length in lengths]
    assert [(result.outcome, result.plies) for result in results] == expected


def test_each_reads_an_endless_source_lazily_and_can_be_left(engine):
    salts = itertools.count()
    results = engine.search_each(map(Walk, salts), depth=2)
    assert_right(next(results), Walk(0), 2)
    results.close()
    wait_until(lambda: all(thread.name != "parsearch reader" for thread in threading.enumerate()))
    assert next(salts) < 200


def test_each_answers_the_boards_before_a_bad_one(engine):
    results = engine.search_each([Walk(), None], depth=2)
    assert_right(next(results), Walk(), 2)
    with pytest.raises(InputError, match="not a board"):
        next(results)


@pytest.mark.slow
def test_two_threads_share_an_engine_beside_a_second_engine(engine):
    def ask(asked, game):
        for salt in range(15):
            assert_right(asked.search(game(salt), depth=4), game(salt), 4)

    with Engine(2) as other, ThreadPoolExecutor(3) as threads:
        list(threads.map(ask, [engine, engine, other], [Walk, CompiledWalk, WideWalk]))


class UndoneWalk(Walk):
    def __init__(self):
        super().__init__()
        self.past = []

    def play(self, move):
        self.past.append(self.place)
        super().play(move)

    def undo(self, move):
        self.place, self.turn = self.past.pop(), self.turn ^ 1

    def clone(self):
        twin = super().clone()
        twin.past = self.past.copy()
        return twin


@pytest.mark.parametrize("game", [UndoneWalk, CompiledWalk])
def test_the_callers_board_is_never_changed_and_may_change(engine, game):
    board = after(game(), 2)
    with engine.analyse(board) as analysis:
        wait_until(lambda: live_effort(analysis).nodes > 100)
        assert vars(board) == vars(after(game(), 2))
    analysis = engine.analyse(board, depth=5)
    board.play(1)
    assert_right(analysis.result(), after(game(), 2), 5)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("depth", value) for value in (0, -1, 2.5, "3", True, 10**9)),
        *(("time", value) for value in (0, -1, math.nan, math.inf, 10**400, "1")),
        *(("workers", value) for value in (0, -1, 1.5, 100_000)),
        *(("table_mb", value) for value in (-1, math.nan, math.inf, 10**9, "64")),
        *(("nodes", 0), ("multipv", 0), ("multipv", None), ("seed", "a"), ("table_plies", -1)),
    ],
)
def test_a_limit_that_makes_no_sense_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        search(Walk(), **{name: value})
