"""`solve` in games that go round in circles."""

import time

import pytest

import parsearch
from parsearch.engine import runs
from parsearch.engine.tablebase_jobs import TablebaseJobs
from parsearch.games.ur import Ur
from parsearch.search.chance import deepening as with_chance
from parsearch.search.solving import solve
from parsearch.tablebase import endings
from tests.sampling import quick_one_in
from tests.tablebase import games, graphs, oracle

pytestmark = pytest.mark.usefixtures("unoptimised")

PLAIN = {"workers": 1, "compile": False}
WITH_RULES = [graphs.Threefold, graphs.TwofoldMargins, graphs.Limited, graphs.LimitedMargins]


@pytest.fixture
def builds(monkeypatch):
    """Those that were finished. Deepening hands over after its first depth."""
    finish, tables = TablebaseJobs.finish, []
    monkeypatch.setattr(runs, "FIRST_TURN_SECONDS", 0)
    monkeypatch.setattr(with_chance, "_ENDLESS_GAME_BUDGET", 1)
    monkeypatch.setattr(TablebaseJobs, "finish", lambda jobs: tables.append(finish(jobs)) or tables[-1])
    return tables


@pytest.mark.parametrize("game", quick_one_in(2, WITH_RULES))
def test_by_a_tablebase_it_agrees_with_the_whole_tree(game, builds):
    for seed in range(4):
        oracle.check_solves(game, seed, 10, **PLAIN)
    assert builds


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.slow
def test_a_solve_lists_nothing_beyond_a_win_in_one(compile, builds, monkeypatch):
    monkeypatch.setattr(endings, "LEAST_SHARE", 0)
    for seed in range(3):
        oracle.check_every_solve(graphs.Threefold, seed, 30, workers=1, compile=compile)
    builds.clear()
    graph = graphs.Threefold(3, 40)
    parsearch.solve(graph, all_moves=True, workers=1, compile=compile)
    assert builds[0].contents.positions == len(graphs.short_of_endings(graph)) < len(graphs.reachable(graph))


def test_a_cycle_below_the_root_is_a_draw_at_once(monkeypatch):
    monkeypatch.setattr(runs, "FIRST_TURN_SECONDS", None)
    for seed in range(10):
        oracle.check_solves(graphs.Threefold, seed, 4 + seed % 7, **PLAIN)
    result = parsearch.solve(graphs.Threefold(11, 12), **PLAIN)
    assert (result.outcome, result.depth) == ("draw", 4)  # the third occurrence takes 8


@pytest.mark.parametrize("game", [graphs.Threefold, graphs.TwofoldMargins])
@pytest.mark.slow
def test_a_seed_gives_one_move_by_either_route(game, builds, monkeypatch):
    for seed in range(6):
        question, moves = {"seed": seed, "weak": seed % 3 == 0, **PLAIN}, []
        for seconds in (0, None):
            monkeypatch.setattr(runs, "FIRST_TURN_SECONDS", seconds)
            moves.append(parsearch.solve(game(seed, 9), **question).move)
        assert moves[0] == moves[1]
    assert builds


def test_a_game_with_no_rule_on_repetition_is_solved_too(builds):
    base = parsearch.build_tablebase(games.Ring(), **PLAIN)
    boards = [games.Ring() for _ in range(3)]
    for move, board in enumerate(boards[1:], start=1):
        board.play(move)
    with parsearch.Engine(**PLAIN) as engine:
        for board, result in zip(boards, engine.solve_each(boards), strict=True):
            assert (result.outcome, result.plies) == (base.probe(board).outcome, base.probe(board).plies)
    assert len(builds) == 2  # the solves have shared one


def test_a_game_with_dice_gets_a_score_within_its_bounds(builds):
    graph = graphs.Dice(18, 8, 2)
    result = parsearch.solve(graph, **PLAIN)
    assert builds and result.progress is None
    assert result.bounds[0] - 1e-6 < oracle.by_strategies(graph)[0] < result.bounds[1] + 1e-6
    assert result.bounds[1] - result.bounds[0] < 1e-8


def test_a_short_mate_needs_no_tablebase(builds):
    board = games.Ring(10**6)
    board.places = [0, 2]
    assert parsearch.solve(board, **PLAIN).plies == 1 and not builds


@pytest.mark.parametrize("board", [games.Ring(10**6), Ur(7)], ids=["no rule", "dice"])
@pytest.mark.slow
def test_it_takes_all_of_its_time_and_then_stops(board, monkeypatch):
    monkeypatch.setattr(solve, "_ENDLESS_GAME_BUDGET", 1)
    result = parsearch.solve(board, time=0.8, **PLAIN)
    assert result.seconds >= 0.8 and result.progress is not None


def test_a_stop_ends_it_while_it_lists(builds):
    with parsearch.Engine(**PLAIN) as engine:
        analysis = engine._dispatcher.start(games.Ring(10**6), parsearch.engine.request.Request(solve=True))
        while not parsearch.engine.analysis.activity_of(analysis):
            time.sleep(0.01)
        engine.stop()
        assert analysis.result().outcome is None
        assert engine.solve(games.Hunt()).outcome is not None


def test_a_book_keeps_what_a_tablebase_has_answered(builds, tmp_path):
    first, again = (parsearch.solve(games.Hunt(), book=tmp_path / "hunt.book", **PLAIN) for _ in range(2))
    assert (again.outcome, again.plies, again.nodes) == (first.outcome, first.plies, 0)
    assert len(builds) == 1
