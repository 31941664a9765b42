import os
import signal
import sys
import threading
import types

import psutil
import pytest

from parsearch import Engine, SearchError
from parsearch.parallel import deaths, links, scheduler
from tests.parallel.processes import is_alive, posix_only, run, wait_until, watched_engine
from tests.parallel.walks import CompiledWalk, Trap, Walk, assert_right, hang, once


def kill_self():
    psutil.Process().kill()


def test_workers_killed_as_they_start_or_idle_are_replaced():
    with watched_engine(2) as (engine, workers):
        for salt in (1, 2):
            for worker in workers():
                worker.kill()
            assert_right(engine.search(Walk(salt), depth=5), Walk(salt), 5)
        wait_until(lambda: engine.search(Walk(), nodes=10) and len(workers()) == 2)


@pytest.mark.parametrize("limit", [{}, {"nodes": 100_000}, {"time": 200}])
def test_a_worker_killed_in_a_subtree_changes_no_answer(tmp_path, limit):
    with Engine(2) as engine:
        result = engine.search(Trap(once(str(tmp_path / "died"), kill_self)), depth=6, seed=1, **limit)
        assert (tmp_path / "died").exists()
        assert_right(result, Walk(), 6)
        assert result.move == engine.search(Walk(), depth=6, seed=1).move


@posix_only
@pytest.mark.parametrize(
    ("crash", "cause"),
    [
        (lambda: os._exit(3), "exit status 3"),
        (lambda: os.kill(os.getpid(), signal.SIGUSR1), "signal SIGUSR1"),
    ],
)
@pytest.mark.slow
def test_a_game_that_always_crashes_its_worker_gets_an_error(crash, cause):
    with Engine(2) as engine:
        with pytest.raises(SearchError, match=f"died 5 times, last with {cause}"):
            engine.search(Trap(crash), depth=6)
        assert_right(engine.search(Walk(), depth=4), Walk(), 4)


@posix_only
def test_macos_is_told_to_send_no_signal_for_a_dead_workers_pipe(monkeypatch):
    import fcntl

    calls = []
    monkeypatch.setattr(links, "sys", types.SimpleNamespace(**vars(sys) | {"platform": "darwin"}))
    monkeypatch.setitem(
        sys.modules, "fcntl", types.SimpleNamespace(**vars(fcntl) | {"fcntl": noting(fcntl.fcntl, calls)})
    )
    with Engine(2) as engine:
        assert_right(engine.search(Walk(), depth=3), Walk(), 3)
    assert calls == [("wb", 1), ("wb", 1)]


def noting(fcntl, calls):
    def call(file, command, argument):
        return calls.append((file.mode, argument)) if command == 73 else fcntl(file, command, argument)

    return call


@posix_only
def test_a_program_that_dies_of_sigpipe_outlives_its_workers():
    run("""
        import signal, psutil
        from parsearch import Engine
        from tests.parallel.walks import Walk, assert_right

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        with Engine(2) as engine:
            for _ in range(3):
                for worker in psutil.Process().children():
                    worker.kill()
                assert_right(engine.search(Walk(), depth=3), Walk(), 3)
    """)


def test_a_kill_is_not_counted_as_a_crash_but_many_are_an_error(monkeypatch):
    monkeypatch.setattr(deaths, "_KILLS_A_MINUTE", 5)
    with Engine(2) as engine, pytest.raises(SearchError, match=r"died 8 times, .*memory"):
        engine.search(Trap(kill_self), depth=6)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_time_limit_holds_when_the_game_hangs(workers):
    threads = threading.active_count()
    with Engine(workers) as engine:
        for _ in range(2):
            result = engine.search(Trap(hang), time=0.1)
            assert result.move in range(1, 5) and result.depth < 4
        assert_right(engine.search(Walk(), depth=4), Walk(), 4)
    wait_until(lambda: threading.active_count() <= threads)


def test_there_is_a_move_even_if_no_evaluation_ever_returns():
    board = Trap(hang)
    board.place = 1000
    with Engine(2) as engine:
        result = engine.search(board, time=0.05)
    assert (result.depth, result.pv) == (0, (result.move,)) and result.move in range(1, 5)


@posix_only
@pytest.mark.parametrize("game", [Walk, CompiledWalk])
@pytest.mark.slow
def test_stopped_workers_hold_up_nothing(game):
    with watched_engine(2) as (engine, workers):
        engine.search(game(), nodes=100)  # each worker takes a share, so both have loaded the game
        first, second = workers()
        first.suspend()
        assert_right(engine.search(game(), depth=5), game(), 5)
        second.suspend()
        assert engine.search(game(), time=0.05).move in range(1, 5)
        assert_right(engine.search(game(), depth=4), game(), 4)
    assert not is_alive(first) and not is_alive(second)


@posix_only
def test_a_time_limit_holds_when_no_worker_ever_starts(monkeypatch):
    monkeypatch.setattr(scheduler, "START_SECONDS", 0.1)
    with watched_engine(2) as (engine, workers):
        for worker in workers():
            worker.suspend()
        assert engine.search(Walk(), time=0.05).depth == 0


def test_workers_that_cannot_be_started_are_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    with pytest.raises(SearchError, match="could not be started"):
        Engine(2)
