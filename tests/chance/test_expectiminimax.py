import math
from fractions import Fraction

import pytest

from parsearch import Engine, search
from parsearch.games.einstein import EinStein
from tests.chance import graphs
from tests.chance.graphs import Oracle, after
from tests.chance.trials import askers, check_graph
from tests.sampling import slow


@pytest.mark.parametrize(
    ("game", "seeds"),
    [
        (graphs.Graph, (1007, 1)),
        (graphs.Ranged, (2, 3)),
        slow(graphs.Undone, (4, 5)),
        slow(graphs.Noisy, (6, 7)),
        (graphs.CompiledRanged, range(4)),
    ],
)
def test_any_workers_and_any_table_give_one_answer_and_it_is_the_oracles(game, seeds):
    with askers(is_compiled=game is graphs.CompiledRanged) as ask_each:
        for seed in seeds:
            check_graph(game, seed, ask_each)


def test_a_solve_calls_a_result_certain_just_when_it_is():
    seen = set()
    with Engine(1, 1) as engine:
        for seed in range(120):
            board = graphs.Ranged(seed)
            result, oracle = engine.solve(board), Oracle(board)
            sure = [each for each in ("win", "draw", "loss") if oracle.is_sure(board, result.move, each)]
            assert [result.outcome] == (sure or [None])
            assert abs(result.score - oracle.value(board, math.inf)) < 1e-14
            seen.add(result.outcome)
    assert seen == {"win", "draw", "loss", None}


def test_the_bounds_of_a_game_with_cycles_hold_every_deeper_value():
    with Engine(1, 1) as engine:
        for seed in range(25):
            board = graphs.Ranged(seed, cycles=True)
            result = engine.solve(board, time=0.01)
            lowest, highest = result.bounds or (result.score, result.score)
            if result.bounds is not None and 0 < result.depth < 40:
                assert lowest - 1e-14 <= Oracle(board).value(board, 40) <= highest + 1e-14
            for depth in (3, 9):
                assert (
                    abs(engine.search(board, depth=depth).score - Oracle(board).value(board, depth)) < 1e-14
                )


def unpruned(board, depth):
    """The value and the nodes."""
    if board.outcome() is not None or depth == 0:
        return Fraction(board.evaluate() if board.outcome() is None else board.outcome()), 1
    chances = list(board.chances())
    children = [after(board, move) for move in [event for event, _ in chances] or board.legal_moves()]
    found = [unpruned(child, depth - (not chances)) for child in children]
    values = [
        value if child.turn == board.turn else -value
        for child, (value, _) in zip(children, found, strict=True)
    ]
    return sum(values) / len(values) if chances else max(values), 1 + sum(nodes for _, nodes in found)


def test_pruning_and_the_table_leave_under_a_third_of_the_nodes():
    board = EinStein()
    board.read_position("3 c5d4 6 e3d4 4")
    value, nodes = unpruned(board, 4)
    result = search(board, depth=4, workers=1)
    assert abs(result.score - value) < 1e-15
    assert result.nodes < nodes / 3
