"""Workers must tell apart moves that differ only in which of several like objects they hold."""

import copy
import dataclasses

import pytest

from parsearch import Board, Engine
from parsearch.bench.lockstep import Lockstep
from parsearch.engine.request import Request
from tests.sampling import slow

DEPTH = 5


class Counter:
    """All alike, and told apart by identity."""


@dataclasses.dataclass(frozen=True)
class EqualCounter:
    """All equal too."""


COUNTERS = [Counter() for _ in range(4)]


class Push:
    def __init__(self, counter, step):
        self.counter, self.step = counter, step


class Track(Board):
    """Four counters that look the same. They are the class's, the board's, or made by the first move."""

    COUNTERS = COUNTERS

    def __init__(self, counters, new_counter=None):
        self.counters, self.new_counter, self.places, self.turn = counters, new_counter, (0,) * 4, 0

    def legal_moves(self):
        return [Push(counter, step) for counter in self.counters for step in (1, 2)] or ["set up"]

    def play(self, move):
        self.turn ^= 1
        if move == "set up":
            self.counters = [self.new_counter() for _ in range(4)]
        else:
            moved = (counter is move.counter for counter in self.counters)
            self.places = tuple(at + move.step * is_it for at, is_it in zip(self.places, moved, strict=True))

    def outcome(self):
        return None

    def evaluate(self):
        return (
            sum(
                at * factor for at, factor in zip(self.places, (7919, 104729, 1299709, 15485863), strict=True)
            )
            ** 2
            % 211
        )

    def clone(self):
        return copy.copy(self)


class UndoneTrack(Track):
    def play(self, move):
        if move != "set up":
            move.before = self.places
        super().play(move)

    def undo(self, move):
        self.turn ^= 1
        if move == "set up":
            self.counters = []
        else:
            self.places = move.before


def minimax(board, depth):
    if depth == 0:
        return board.evaluate()
    values = []
    for move in board.legal_moves():
        child = board.clone()
        child.play(move)
        values.append(-minimax(child, depth - 1))
    return max(values)


SENT = [COUNTERS, [Counter() for _ in range(4)], [EqualCounter() for _ in range(4)]]


@pytest.mark.parametrize("game", [Track, slow(UndoneTrack)])
@pytest.mark.parametrize("counters", SENT, ids=["the class's", "the board's", "equal"])
def test_objects_that_all_workers_have_are_told_apart_and_shared(game, counters):
    board = game(counters)
    answer = Lockstep(3, 0).answer(board, Request(depth=DEPTH, seed=0))
    assert answer.lines[0].score == minimax(board, DEPTH)
    assert answer.adopted > 8 * DEPTH  # more than the root's moves could give


@pytest.mark.parametrize("game", [Track, UndoneTrack])
@pytest.mark.parametrize("new_counter", [Counter, EqualCounter, object, list])
def test_objects_that_a_move_makes_are_not_mixed_up(game, new_counter):
    board = game([], new_counter)
    answer = Lockstep(3, 0).answer(board, Request(depth=DEPTH, seed=0))
    assert answer.lines[0].score == minimax(board, DEPTH)


@pytest.mark.slow
def test_in_worker_processes():
    with Engine(workers=2) as engine:
        engine.search(Track(COUNTERS), time=0.5)  # until both have started
        for board in (*map(Track, SENT), Track([], Counter)):
            assert engine.search(board, depth=DEPTH).score == minimax(board, DEPTH)
