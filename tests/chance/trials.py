"""Puts questions about random graphs to several engines. scripts/stress/chance.py runs many."""

import contextlib
import math
import random

from parsearch.bench.lockstep import Lockstep
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.search.query import Method
from tests.chance.graphs import Oracle, after

FINE = Method(split_nodes=2, cheap_nodes=1)  # so that small trees are shared, and go into a book


@contextlib.contextmanager
def askers(is_compiled):
    """Each takes a board and a request, and gives the lines. All keep their tables."""
    with contextlib.ExitStack() as stack:
        engines = [Dispatcher(1, 0, compile=False), Dispatcher(1, 1), Dispatcher(2, 2)]
        for engine in engines:
            stack.callback(engine.close)
        teams = [
            Lockstep(n, 1 << 20, compile=is_compiled, shared_bytes=1 << 16, turn_nodes=3) for n in (2, 5)
        ]
        yield [
            *(
                lambda board, request, each=each: each.start(board, request).result().lines
                for each in engines
            ),
            *(lambda board, request, each=each: each.answer(board, request).lines for each in teams),
        ]


def positions(game, seed):
    board, chance = game(seed), random.Random(seed)
    for _ in range(3):
        if board.outcome() is None:
            yield board
            board = after(
                board, chance.choice([event for event, _ in board.chances()] or board.legal_moves())
            )


def requests(seed):
    chance = random.Random(seed)
    for depth in chance.sample(range(1, 8), 2):
        yield Request(depth=depth, multipv=chance.choice((1, 1, 3)), seed=seed, method=FINE)
    yield Request(solve=True, all_moves=chance.random() < 0.3, seed=seed, method=FINE)
    yield Request(solve=True, time=1000, seed=seed, method=FINE)


def check_graph(game, seed, ask_each):
    """Returns the outcomes that were called certain."""
    oracle, outcomes = Oracle(game(seed)), []
    for board in positions(game, seed):
        for request in requests(seed):
            answers = [[(x.move, x.score, x.outcome) for x in ask(board, request)] for ask in ask_each]
            assert all(each == answers[0] for each in answers), (seed, request, answers)
            check_lines(oracle, board, answers[0], request.depth or math.inf)
            outcomes.append(answers[0][0][2])
    return outcomes


def check_lines(oracle, board, lines, depth):
    is_chance = bool(list(board.chances()))
    moves = [] if is_chance else board.legal_moves()
    values = sorted((oracle.of_move(board, move, depth) for move in moves), reverse=True)
    for (move, score, _), value in zip(lines, values or [oracle.value(board, depth)], strict=False):
        assert (move is None) == is_chance
        assert abs(score - value) < 1e-14
        assert is_chance or abs(oracle.of_move(board, move, depth) - value) < 1e-14
    move, _, outcome = lines[0]
    if outcome is not None and depth == math.inf:
        assert oracle.is_sure(board, move, outcome)
    elif outcome is not None:  # deeper down, there may be even more to win
        assert oracle.can_force(board, move, outcome, lines[0][1])
