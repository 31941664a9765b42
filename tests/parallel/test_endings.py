"""However a program or an engine ends, nothing is left behind and nothing warns."""

import gc
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from parsearch import Engine, SearchError
from tests.parallel.processes import is_alive, linux_only, posix_only, run, start, wait_until, watched_engine
from tests.parallel.walks import Walk, WideWalk, assert_right

SEARCHING = """
    import sys
    from parsearch import Engine
    from tests.parallel.walks import *

    engine = Engine(2)
    engine.search({game}(), nodes=100)
    try:
        analysis = engine.analyse({game}())
        print("searching")
        {ending}
    except KeyboardInterrupt:
        sys.exit(130)
"""


def blocks_of(process):
    return {area.path for area in process.memory_maps() if area.path.startswith("/dev/shm")}


@linux_only
@pytest.mark.parametrize(
    ("game", "send", "number", "status"),
    [
        ("WideWalk", "killpg", "SIGINT", 130),
        ("CompiledWalk", "killpg", "SIGINT", 130),
        ("CompiledWalk", "kill", "SIGTERM", -15),
        ("WideWalk", "kill", "SIGKILL", -9),
    ],
)
def test_a_signal_leaves_nothing(game, send, number, status):
    with start(SEARCHING.format(game=game, ending="analysis.result()")) as program:
        assert program.stdout.readline() == "searching\n"
        workers = psutil.Process(program.pid).children(recursive=True)
        blocks = blocks_of(workers[0])
        assert len(workers) == 2 and len(blocks) == 1
        workers[0].suspend()  # so that it cannot notice anything by itself
        getattr(os, send)(program.pid, getattr(signal, number))
        assert program.communicate(timeout=120) == ("", "") and program.returncode == status
    wait_until(lambda: not any(map(is_alive, workers)))
    assert not os.path.exists(blocks.pop().removesuffix(" (deleted)"))


@pytest.mark.parametrize("ending", ["pass", "import os; os._exit(0)"])
def test_an_engine_that_is_never_closed_leaves_nothing(ending):
    # Workers inherit standard error, so the output only ends when they have.
    assert run(SEARCHING.format(game="WideWalk", ending=ending)) == ["searching"]


@posix_only
def test_ctrl_c_while_the_workers_start_is_not_theirs_to_hear():
    code = """
        import os, signal, time
        from parsearch import Engine
        from tests.parallel.walks import Walk, assert_right

        signal.signal(signal.SIGINT, lambda *_: None)
        with Engine(2) as engine:
            analysis = engine.analyse(Walk(), depth=4)
            for _ in range(50):
                os.killpg(0, signal.SIGINT)
                time.sleep(0.005)
            assert_right(analysis.result(), Walk(), 4)
    """
    run(code)


@posix_only
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_interrupts_at_random_moments_leave_the_engine_usable(workers):
    run(f"""
        import random, signal
        from parsearch import Engine
        from tests.parallel.walks import WideWalk, assert_right

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        chance = random.Random(1)
        with Engine({workers}) as engine:
            engine.search(WideWalk(), depth=2)
            for _ in range(100):
                try:
                    signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-6, 1e-3))
                    engine.search(WideWalk(), depth=100)
                except KeyboardInterrupt:
                    pass
            assert_right(engine.search(WideWalk(), depth=4), WideWalk(), 4)
    """)


@linux_only
def test_closing_gives_everything_back():
    gc.collect()
    me = psutil.Process()
    files, blocks, threads = me.num_fds(), blocks_of(me), threading.active_count()
    with watched_engine(2) as (engine, workers):
        engine.search(Walk(), depth=3)
        assert blocks_of(me) > blocks
    assert not workers() and blocks_of(me) <= blocks
    assert me.num_fds() <= files and threading.active_count() <= threads


def test_a_dropped_engine_ends_its_workers_whichever_thread_collects_it():
    others = set(psutil.Process().children())
    thresholds = gc.get_threshold()
    with Engine(1) as busy:
        cycle = [Engine(2), Engine(1)]
        cycle.append(cycle)
        workers = set(psutil.Process().children()) - others
        analysis = busy.analyse(WideWalk())
        del cycle
        gc.set_threshold(10, 1, 1)
        try:
            wait_until(lambda: not any(map(is_alive, workers)))
        finally:
            gc.set_threshold(*thresholds)
        analysis.stop()
        assert len(workers) == 2
        assert_right(busy.search(Walk(), depth=3), Walk(), 3)


@pytest.mark.parametrize("workers", [1, 2])
def test_closing_ends_another_threads_search(workers):
    with ThreadPoolExecutor() as threads, Engine(workers) as engine:
        waiting = threads.submit(engine.analyse(WideWalk()).result)
        engine.close()
        with pytest.raises(SearchError, match="closed"):
            waiting.result()
        with pytest.raises(SearchError, match="closed"):
            engine.search(Walk(), depth=1)
