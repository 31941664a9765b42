"""Workers that are stopped, or hang in the game's code: no search waits for them for ever."""

import contextlib
import os
import signal
import time

import psutil
import pytest

from parsearch import Engine
from parsearch.engine.analysis import live_effort
from parsearch.parallel import job, scheduler
from parsearch.parallel.messages import Progress
from parsearch.parallel.pool import Pool
from tests.parallel.processes import posix_only, wait_until, watched_engine
from tests.parallel.walks import CompiledWalk, Trap, Walk, WideWalk, assert_right, hang, once

pytestmark = pytest.mark.timeout(60)

POLL_NODES = 500  # more than a worker searches between two looks at its control block


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    monkeypatch.setattr(job, "STALL_SECONDS", 0.1)
    monkeypatch.setattr(scheduler, "WATCH_SECONDS", 0.05)


def stop_self():
    os.kill(os.getpid(), signal.SIGSTOP)


def loaded_workers(engine, workers, board):
    """In the order in which they get work, once each has the game."""
    engine.search(board, nodes=100)
    return sorted(workers(), key=lambda worker: (worker.create_time(), worker.pid))


@pytest.mark.parametrize(
    ("game", "stopped", "nodes"),
    [(WideWalk, 0, 1), (WideWalk, 1, 2), (WideWalk, 0, 5000), (CompiledWalk, 1, 5000)],
)
def test_another_worker_spends_a_stopped_workers_nodes(game, stopped, nodes):
    with watched_engine(2) as (engine, workers):
        loaded_workers(engine, workers, game())[stopped].suspend()
        result = engine.search(game(), nodes=nodes)
    assert nodes <= result.nodes <= nodes + POLL_NODES
    assert result.move in range(1, 5) and (result.depth >= 4 or nodes < 5000)


@pytest.mark.parametrize("stall", [hang, pytest.param(stop_self, marks=posix_only)])
def test_only_the_rest_of_a_share_is_handed_over(tmp_path, stall):
    calls, spring = iter(range(10**6)), once(str(tmp_path / "stalled"), stall)
    with Engine(2, table_mb=0) as engine:
        result = engine.search(Trap(lambda: next(calls) > 600 and spring()), nodes=10_000)
    assert (tmp_path / "stalled").exists()
    assert 10_000 <= result.nodes <= 10_000 + POLL_NODES


@pytest.mark.parametrize("seconds", [0.5, None])
def test_reports_that_are_unread_when_a_search_ends_still_count(monkeypatch, seconds):
    """As when the workers take every core from the threads that read their pipes."""
    on_message = Pool._on_message

    def read_late(pool, link, message):
        if isinstance(message, Progress) and (running := pool._scheduler.job_of(link)):
            while not (running.is_stopping or running.is_over):
                time.sleep(0.001)
        return on_message(pool, link, message)

    monkeypatch.setattr(Pool, "_on_message", read_late)
    monkeypatch.setattr(scheduler, "_LAST_REPORT_SECONDS", 30)
    with Engine(2, table_mb=0) as engine, engine.analyse(WideWalk(), time=seconds) as analysis:
        if seconds is None:
            wait_until(lambda: live_effort(analysis).nodes > 5000)
            analysis.stop()
        assert analysis.result().depth >= 3


def test_a_worker_that_wakes_up_does_not_spend_its_share_as_well():
    with watched_engine(2) as (engine, workers):
        stopped = loaded_workers(engine, workers, WideWalk())[0]
        stopped.suspend()
        analysis = engine.analyse(WideWalk(), nodes=40_000)
        wait_until(lambda: live_effort(analysis).nodes > 20_100)
        with contextlib.suppress(psutil.NoSuchProcess):
            stopped.resume()
        assert 40_000 <= analysis.result().nodes <= 40_000 + POLL_NODES


class SlowToArrive(Walk):
    """Makes no progress for a while in each worker that it is sent to."""

    def __init__(self):
        super().__init__()
        self.process = os.getpid()

    def __setstate__(self, state):
        vars(self).update(state, process=os.getpid())
        if state["process"] != self.process:
            time.sleep(0.4)


def test_a_game_that_is_merely_slow_is_not_handed_on_for_ever():
    with Engine(2) as engine:
        engine.search(SlowToArrive(), nodes=2)
        assert engine.search(SlowToArrive(), nodes=1).nodes >= 1


def test_a_position_whose_worker_hangs_comes_before_later_ones(tmp_path):
    boards = [Trap(once(str(tmp_path / "hung"), hang))]
    boards += [Trap(once(str(tmp_path / str(later)), lambda: time.sleep(0.1))) for later in range(100)]
    with watched_engine(2) as (engine, workers):
        loaded_workers(engine, workers, Trap(int))
        assert_right(next(engine.search_each(boards, depth=4)), Walk(), 4)
    assert (tmp_path / "hung").exists() and not (tmp_path / "99").exists()


@pytest.mark.parametrize("limit", [{"depth": 4}, {"depth": 4, "nodes": 10_000}])
@pytest.mark.slow
def test_workers_that_stay_stopped_are_replaced(monkeypatch, limit):
    monkeypatch.setattr(scheduler, "STOPPED_SECONDS", 0.2)
    with watched_engine(2) as (engine, workers):
        for worker in loaded_workers(engine, workers, Walk()):
            worker.suspend()
        assert_right(engine.search(Walk(), **limit), Walk(), 4)


def test_a_worker_that_is_stopped_as_it_starts_holds_up_nothing(monkeypatch):
    monkeypatch.setattr(scheduler, "START_SECONDS", 0.5)
    with watched_engine(2) as (engine, workers):
        workers()[0].suspend()
        assert engine.search(WideWalk(), nodes=1000).nodes >= 1000
