"""A plain game's moves may be any values, in any order."""

import dataclasses
import enum
import random

import pytest

from tests.parallel.walks import WideWalk, after, assert_right


class Step:
    """With neither equality nor a text of its own."""

    def __init__(self, size):
        self.size = size


@dataclasses.dataclass
class Stride:
    size: int


Pace = enum.IntEnum("Pace", "CRAWL WALK TROT RUN")
TOKENS = [object() for _ in range(4)]
STEPS = [Step(size) for size in range(1, 5)]

KINDS = {  # how to make the moves, and how to read one
    "strings from a set": (lambda: {"a", "bb", "ccc", "dddd"}, len),
    "lists": (lambda: [[0] * size for size in range(1, 5)], len),
    "sets": (lambda: [set("wxyz"[:size]) for size in range(1, 5)], len),
    "dicts": (lambda: [{"size": size} for size in range(1, 5)], lambda move: move["size"]),
    "objects": (lambda: map(Step, range(1, 5)), lambda move: move.size),
    "dataclasses": (lambda: map(Stride, range(1, 5)), lambda move: move.size),
    "members of an enum": (lambda: Pace, int),
    "constants": (lambda: STEPS, lambda move: STEPS.index(move) + 1),
    "bare tokens": (lambda: TOKENS, lambda move: TOKENS.index(move) + 1),
}


@pytest.mark.parametrize("kind", KINDS)
def test_answers_and_lines_are_right(engine, kind):
    make, read = KINDS[kind]
    is_shuffled = kind != "bare tokens"  # only their places tell those apart

    class Game(WideWalk):
        def legal_moves(self):
            moves = list(make())
            return random.sample(moves, len(moves)) if is_shuffled else moves

        def play(self, move):
            super().play(read(move))

    board = Game()
    result = engine.search(board, depth=6)
    assert_right(result, board, 6)
    for move in result.pv:
        assert type(move) is type(next(iter(make())))
        board = after(board, move)
    assert len(result.pv) == 6 and board.evaluate() == result.score
