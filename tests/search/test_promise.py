"""The promise: minimax's value and one move, whatever the workers, the table or the engine's past."""

import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.search.query import Method
from tests import graphs
from tests.graphs import end_of, exact, minimax, worth_of, worth_of_move

ACYCLIC = [
    graphs.Graph,
    graphs.TabledGraph,
    graphs.ConstantHashGraph,
    graphs.UndoGraph,
    graphs.FloatGraph,
    graphs.CompiledGraph,
    graphs.ScoredGraph,
]
CYCLIC = [graphs.CyclicGraph, graphs.ThreefoldGraph]
SEEDS = st.integers(0, 10**6)
seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def engines():
    """They serve every test, so all but the first searches meet a used engine."""
    setups = [
        (1, 4, True),
        (1, 0, True),
        (1, 0.001, True),
        (1, 4, False),
        (2, 4, True),
        (2, 0, False),
        (5, 0.01, True),
    ]
    with contextlib.ExitStack() as stack:
        made = [Dispatcher(workers, table_mb, compile=compile) for workers, table_mb, compile in setups]
        for engine in made:
            stack.callback(engine.close)
        yield made


def ask_all(engines, board, **question):
    """Every engine's result, and a fresh one's. Even the smallest subtrees are split."""
    request = Request(method=Method(split_nodes=0), seed=board.seed, **question)
    fresh = Dispatcher(1, 1)
    results = [engine.start(board, request).result() for engine in (*engines, fresh)]
    fresh.close()
    verdicts = {tuple((x.move, x.score, x.outcome, x.plies) for x in result.lines) for result in results}
    assert len(verdicts) == 1
    for result in results:
        end_of(board, result.pv)
    return results


@pytest.mark.parametrize("game", ACYCLIC + CYCLIC)
@seeded
@given(seed=SEEDS, depth=st.integers(1, 6))
def test_search_is_minimax(engines, game, seed, depth):
    board = game(seed)
    result = ask_all(engines, board, depth=depth)[0]
    assert worth_of(result, board) == minimax(board, depth) == worth_of_move(board, result.move, depth)


@pytest.mark.parametrize("game", ACYCLIC)
@seeded
@given(seed=SEEDS)
def test_solve_is_exact(engines, game, seed):
    board = game(seed, layers=7)
    truth = exact(board)
    for result in ask_all(engines, board, solve=True):
        assert worth_of(result, board) == truth
        end = end_of(board, result.pv)
        kind, size = minimax(end, 0, len(result.pv))
        assert end.outcome() is not None
        assert truth == ((kind, size) if end.turn == board.turn else (-kind, -size))
    weak = ask_all(engines, board, solve=True, weak=True)[0]
    assert weak.score == truth[0] == worth_of_move(board, weak.move, math.inf)[0]


@pytest.mark.parametrize("game", [graphs.TabledGraph, graphs.ScoredGraph])
@seeded
@given(seed=SEEDS, depth=st.integers(1, 5))
def test_every_line_is_exact(engines, game, seed, depth):
    board = game(seed, layers=6)
    for question, horizon in (
        ({"depth": depth, "multipv": 9}, depth),
        ({"solve": True, "all_moves": True}, math.inf),
    ):
        lines = ask_all(engines, board, **question)[0].lines
        worths = [worth_of_move(board, line.move, horizon) for line in lines]
        assert [worth_of(line, board) for line in lines] == worths == sorted(worths, reverse=True)
        assert sorted(line.move for line in lines) == list(board.legal_moves())


@pytest.mark.parametrize("game", CYCLIC)
@seeded
@given(seed=SEEDS, played=st.lists(st.integers(0, 2), max_size=6))
def test_repetitions_count_the_games_history(engines, game, seed, played):
    board = game(seed)
    for move in played:
        if graphs.after(board, move).outcome() is None:
            board.play(move)
    result = ask_all(engines, board, depth=6)[0]
    assert worth_of(result, board) == minimax(board, 6)


@pytest.mark.parametrize("game", [graphs.TabledGraph, graphs.CompiledGraph, graphs.ScoredGraph])
@seeded
@given(seed=SEEDS, depth=st.integers(2, 6))
def test_what_is_called_proven_is_true(engines, game, seed, depth):
    board = game(seed, layers=6)
    truth = ("draw", "win", "loss")[exact(board)[0]]
    for engine in engines:
        assert engine.start(board, Request(depth=depth)).result().outcome in (None, truth)
        finished = engine.start(board, Request(nodes=10**9)).result()  # ends only because it is settled
        assert worth_of(finished, board) == exact(board)
        assert finished.outcome == truth


def test_large_graphs_are_really_shared(engines):
    """Here a search lasts long enough for every worker to take part."""
    for seed in range(3):
        ask_all(engines[:1] + engines[4:5] + engines[6:], graphs.CompiledGraph(seed, layers=400), depth=60)
