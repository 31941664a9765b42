"""Ctrl-C at each line in turn: the search stops, and the engine stays usable."""

import contextlib
import gc
import inspect
import linecache
import re
import sys
import threading
import weakref
from pathlib import Path

import psutil
import pytest

import parsearch
from parsearch import Engine, SearchError
from tests.parallel.processes import is_alive, wait_until
from tests.parallel.walks import CompiledWalk, Walk, WideWalk, assert_right
from tests.sampling import slow

pytestmark = [
    pytest.mark.timeout(120),
    pytest.mark.filterwarnings(
        "ignore::pytest.PytestUnraisableExceptionWarning"
    ),  # in a generator's finalizer
]

PACKAGE = str(Path(parsearch.__file__).parent)
RUNS = tuple(str(Path(PACKAGE, "engine", name)) for name in ("analysis", "interrupts", "runs"))
ENGINE = (
    *RUNS,
    *(str(Path(PACKAGE, "engine", name)) for name in ("dispatcher", "engine", "series")),
    str(Path(PACKAGE, "parallel")),
)
"""What starts and stops jobs. The rest only prepares them, and does so alike for every kind of question."""
ENDLESS = 1000


class Interrupter:
    """Raises `KeyboardInterrupt` at the first line of the package that it has not interrupted yet."""

    def __init__(self, source=PACKAGE, visits=2):
        """A line that runs often is interrupted at each of its first `visits`."""
        self.source, self.visits = source, visits
        self.done = set()
        self.error = None

    def run(self, action):
        """False if no line was left."""
        self.error, self.seen = None, {}
        tracer = sys.gettrace()
        sys.settrace(self.on_call)
        try:
            action()
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(tracer)
        return self.error is not None

    def on_call(self, frame, event, argument):
        return self.on_line if frame.f_code.co_filename.startswith(self.source) else None

    def on_line(self, frame, event, argument):
        if event == "line":
            line = frame.f_code.co_filename, frame.f_lineno
            visit = self.seen[line] = self.seen.get(line, 0) + 1
            if visit <= self.visits and (line, visit) not in self.done and not takes_a_lock(line):
                self.done.add((line, visit))
                self.error = KeyboardInterrupt()  # kept with its frames, as a notebook keeps it
                raise self.error
        return self.on_line


def takes_a_lock(line):
    """A tracer can also raise between a block and its lock's release, where Python handles no signal."""
    return re.match(r" *with \w*_lock\b", linecache.getline(*line))


@contextlib.contextmanager
def soon_stopped(engine):
    """Ends endless searches, but not one that is left running after the block."""

    def keep_stopping():
        while not is_over.wait(0.001):
            engine.stop()

    is_over, stopper = threading.Event(), threading.Thread(target=keep_stopping)
    stopper.start()
    try:
        yield
    finally:
        is_over.set()
        stopper.join()


def searched(engine):
    with soon_stopped(engine):
        engine.search(WideWalk(), depth=ENDLESS)


def solved(engine):
    engine.solve(CompiledWalk(length=3))


def each_left_early(engine):
    results = engine.search_each([CompiledWalk(length=1), CompiledWalk(), CompiledWalk()], depth=ENDLESS)
    next(results)
    results.close()


def each_in_turn(engine):
    with soon_stopped(engine):
        list(engine.search_each([CompiledWalk()], nodes=10**15))


def each_solved(engine):
    list(engine.solve_each([CompiledWalk(length=2)] * 2))


def analysed(engine):
    for _ in engine.analyse(CompiledWalk()):
        break


def analysed_twice(engine):
    engine.analyse(CompiledWalk())
    with engine.analyse(CompiledWalk()) as analysis:
        next(analysis)


def is_idle(engine):
    return not engine._dispatcher.workers._scheduler._jobs


@pytest.mark.parametrize(
    "action",
    [
        searched,
        solved,
        slow(each_left_early),
        each_in_turn,
        slow(each_solved),
        analysed,
        slow(analysed_twice),
    ],
)
def test_the_engine_stays_usable(engine, action):
    board = WideWalk() if action is searched else CompiledWalk()
    action(engine)  # so that compiling is not traced
    # Between them, these two prepare a plain game with its pickle, and a compiled one.
    is_thorough = (action, engine.workers) in ((searched, 2), (solved, 1))
    interrupter = Interrupter(visits=1) if is_thorough else Interrupter(ENGINE)
    while interrupter.run(lambda: action(engine)):
        # Its boards are read on another thread, which would wait for any lock that was left held.
        assert_right(next(engine.search_each([board], depth=2)), board, 2)
        wait_until(lambda: is_idle(engine))
    assert len(interrupter.done) > 50
    assert_right(engine.search(Walk(), depth=4), Walk(), 4)
    wait_until(lambda: all(thread.name != "parsearch reader" for thread in threading.enumerate()))


def on_an_engine_of_its_own(engine):
    parsearch.search(
        CompiledWalk(), depth=2, workers=1, table_mb=1
    )  # a pool's own thread starts any processes


def counted(engine):
    parsearch.perft(CompiledWalk(), 2)


@pytest.mark.parametrize("action", [each_solved, each_left_early, solved, on_an_engine_of_its_own, counted])
@pytest.mark.slow
def test_an_interrupt_within_pythons_own_threads_and_weak_references_reaches_the_caller(engine, action):
    arrived = []

    def noting():
        try:
            action(engine)
        except KeyboardInterrupt as error:
            arrived.append(error)

    action(engine)
    gc.collect()  # what other tests have left
    files = threading.__file__, weakref.__file__, inspect.getfile(weakref.WeakSet)
    interrupter = Interrupter(files)
    while interrupter.run(noting):
        assert arrived.pop() is interrupter.error
    assert_right(engine.search(Walk(), depth=4), Walk(), 4)


def test_an_interrupted_wait_for_an_analysis_can_be_repeated(engine):
    interrupter, is_interrupted = Interrupter(ENGINE), True
    while is_interrupted:
        analysis = engine.analyse(CompiledWalk(), depth=3)
        is_interrupted = interrupter.run(analysis.result)
        result = analysis.result()
        if result.depth:
            assert_right(result, CompiledWalk(), result.depth)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupted_close_leaves_the_engine_open_or_closed_and_can_be_repeated(workers):
    others, interrupter, is_interrupted = set(psutil.Process().children()), Interrupter(visits=1), True
    while is_interrupted:
        engine = Engine(workers, table_mb=1)
        is_interrupted = interrupter.run(engine.close)
        if workers == 1:  # the caller's side is the same for processes, which are slow to start
            with contextlib.suppress(SearchError):
                assert_right(engine.search(Walk(), depth=2), Walk(), 2)
        engine.close()
        wait_until(lambda: not any(map(is_alive, set(psutil.Process().children()) - others)))


def test_an_engine_that_is_interrupted_as_it_starts_leaves_no_thread():
    others, interrupter = set(threading.enumerate()), Interrupter(visits=1)
    while interrupter.run(lambda: Engine(1, table_mb=1).close()):
        pass
    gc.collect()
    wait_until(lambda: set(threading.enumerate()) <= others)
