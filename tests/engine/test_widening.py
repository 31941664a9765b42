"""A search that meets a score too wide for its program goes on with a wider one."""

import threading

import pytest

from parsearch import Engine, GameError, SearchError, perft, search, solve
from parsearch.backends.native import prepare
from parsearch.bench.lockstep import Lockstep
from parsearch.engine import runs
from parsearch.engine.request import Request
from tests.engine.drift import Drift, start_narrow, widths_of
from tests.engine.test_interrupts import RUNS, Interrupter, is_idle
from tests.oracle.board_minimax import exact, minimax, worth_of
from tests.parallel.processes import wait_until

pytestmark = pytest.mark.usefixtures("unoptimised")


@pytest.fixture(autouse=True)
def _narrow(monkeypatch, tmp_path):
    start_narrow(monkeypatch, tmp_path)


@pytest.fixture
def slow_compile(monkeypatch):
    """Two events: the wider compile sets the first, and waits for the second."""
    has_begun, may_end, usual = threading.Event(), threading.Event(), prepare.prepare

    def held(board, moves, widths=None, *more):
        if widths is not None:
            has_begun.set()
            may_end.wait()
        return usual(board, moves, widths, *more)

    monkeypatch.setattr(prepare, "prepare", held)
    yield has_begun, may_end
    may_end.set()


def facts(result):
    return [(line.move, repr(line.score), line.outcome, line.plies) for line in result.lines]


def assert_right(result, board, depth):
    assert worth_of(result.lines[0], board) == minimax(board, depth)
    assert facts(result) == facts(search(board, depth=depth, seed=0, workers=1, compile=False))


@pytest.mark.parametrize("power", [-30, -1, 6, 18, 30])
def test_a_search_gives_the_plain_answer(engine, power):
    board = Drift(floats_from=4, power=power)
    assert_right(engine.search(board, depth=5, seed=0), board, 5)
    assert widths_of(Drift()).scores


def test_small_scores_stay_narrow(engine):
    assert_right(engine.search(Drift(floats_from=0, power=2), depth=5, seed=0), Drift(0, power=2), 5)
    assert not widths_of(Drift()).scores


def test_a_wide_program_solves_and_counts(engine):
    engine.search(Drift(floats_from=1), depth=1)
    for board in (Drift(length=5), Drift(length=6)):
        result = engine.solve(board, all_moves=True, seed=0)
        assert worth_of(result, board) == exact(board)
        assert facts(result) == facts(solve(board, all_moves=True, seed=0, workers=1, compile=False))
    assert perft(Drift(), 3) == 64


@pytest.mark.parametrize("power", [-60, 60])
def test_a_score_that_would_be_rounded_is_refused(engine, power):
    with pytest.raises(GameError, match=r"evaluate\(\) returned .*e[-+]\d+, and a compiled game's scores"):
        engine.search(Drift(floats_from=3, power=power), depth=4)
    assert not widths_of(Drift()).scores


def test_an_analysis_shows_each_depth_once(engine):
    board = Drift(floats_from=4)
    results = list(engine.analyse(board, depth=6, seed=0))
    assert [result.depth for result in results] == [1, 2, 3, 4, 5, 6]
    for result in results:
        assert_right(result, board, result.depth)


def test_a_series(engine):
    boards = [Drift(floats_from=ply) for ply in (9, 2, 3, 9, 4, 1)]
    for board, result in zip(boards, engine.search_each(boards, depth=4, seed=0), strict=True):
        assert_right(result, board, 4)


def test_lockstep():
    board = Drift(floats_from=4)
    assert_right(Lockstep(3, 1 << 20, turn_nodes=8).answer(board, Request(depth=6, seed=0)), board, 6)


def test_a_limit_of_time_leaves_out_the_compile(engine, slow_compile):
    has_begun, may_end = slow_compile
    analysis = engine.analyse(Drift(floats_from=2), depth=4, time=600)
    first = analysis._run.job
    has_begun.wait()
    may_end.set()
    assert analysis.result().depth == 4
    second = analysis._run.job
    assert second.earlier_seconds == first.last.effort.seconds > 0
    assert second.seconds == 600 - second.earlier_seconds


@pytest.mark.parametrize("stops_all", [False, True])
def test_a_stop_does_not_wait_for_the_compile(engine, slow_compile, stops_all):
    has_begun, may_end = slow_compile
    board = Drift(floats_from=4, length=500)
    analysis, queued = (
        engine._dispatcher.start(board, Request(seed=0), eager=eager) for eager in (True, False)
    )
    has_begun.wait()
    wait_until(lambda: is_idle(engine))
    for stoppable in [engine] if stops_all else [analysis, queued]:
        stoppable.stop()
    for result in (analysis.result(), queued.result()):
        assert result.depth == 3
        assert_right(result, board, 3)
    may_end.set()
    assert_right(engine.search(board, depth=4, seed=0), board, 4)
    wait_until(lambda: is_idle(engine))


def test_closing_ends_a_search_that_waits_for_the_compile(slow_compile):
    with Engine(1, table_mb=1) as engine:
        analysis = engine.analyse(Drift(floats_from=1))
        slow_compile[0].wait()
    with pytest.raises(SearchError, match="closed"):
        analysis.result()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.slow
def test_ctrl_c_at_each_line(engine):
    board, interrupter, narrow = Drift(floats_from=2, length=500), Interrupter(RUNS), prepare._widths.copy()

    def leave_an_endless_analysis():
        with engine.analyse(board) as analysis:
            while next(analysis).depth < 3:
                pass

    right = facts(search(board, depth=3, seed=0, workers=1, compile=False))
    while interrupter.run(leave_an_endless_analysis):
        assert facts(engine.search(board, depth=3, seed=0)) == right
        wait_until(lambda: is_idle(engine))
        prepare._widths.update(narrow)
    assert any(file == runs.__file__ for (file, _), _ in interrupter.done)


def test_random_games_choose_the_wider_program_at_once(monkeypatch):
    monkeypatch.setattr(prepare, "_widths", {})
    assert widths_of(Drift(floats_from=7)).scores


def test_a_later_run_finds_the_wider_program_on_disk(engine, monkeypatch):
    engine.search(Drift(floats_from=2), depth=2)
    prepare.accept(Drift(), prepare.prepare(Drift(), ()).program)  # it may have come from memory
    monkeypatch.setattr(prepare, "_widths", {})
    assert widths_of(Drift()).scores
