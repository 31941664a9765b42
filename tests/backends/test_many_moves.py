"""A compiled node with many moves takes them from a heap, in the order that a scan would give."""

import pytest

from parsearch import Board, compiled, search
from parsearch.bench.lockstep import Lockstep
from parsearch.engine.request import Request

pytestmark = pytest.mark.usefixtures("unoptimised")


@compiled
class Wide(Board):
    """No two moves have the same `move_value`, so the plain backend's sort gives the one right order."""

    def __init__(self, width):
        self.width, self.code, self.turn = width, 0, 0

    def legal_moves(self):
        return range(self.width)

    def play(self, move):
        self.code = (self.code * 31 + move + 1) % 1_000_003
        self.turn ^= 1

    def outcome(self):
        return None

    def evaluate(self):
        return self.code * 7919 % 1009

    def move_value(self, move):
        return (move * 37 + self.code) % 1013


@pytest.mark.parametrize("width", [66, 67, 75, 139, 300])
def test_the_order_is_the_plain_backends(width):
    native, plain = (
        search(Wide(width), depth=2, seed=0, workers=1, table_mb=0, compile=c) for c in (True, False)
    )
    assert (native.move, native.score, native.nodes) == (plain.move, plain.score, plain.nodes)


def test_postponed_moves_are_not_lost():
    alone, team = (Lockstep(n, 1 << 20).answer(Wide(150), Request(depth=3, seed=0)) for n in (1, 4))
    assert (team.lines[0].move, team.lines[0].score) == (alone.lines[0].move, alone.lines[0].score)
    assert team.adopted > 0
