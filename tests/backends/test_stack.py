"""Compiled code never overflows the stack. The cases have their own process, which a failure would end."""

import re

import pytest

from tests.parallel.processes import run

GAME = """
import parsearch
from parsearch.backends.native import kernel
from parsearch.parallel import worker

worker.STACK_BYTES, kernel.SEARCH_STACK_BYTES = 16 << 20, 14 << 20  # as on Windows, which has the least

@parsearch.compiled
class Corridor(parsearch.Board):
    steps: int
    echoes: int
    turn: int
    walls: list[parsearch.Int8]

    def __init__(self, steps, echoes=0):
        self.steps, self.echoes, self.turn, self.walls = steps, echoes, 0, [0] * 8100

    def legal_moves(self):
        ahead = self.clone()
        ahead.walls[self.steps % 8100] = 1
        yield ahead.walls[self.steps * 7 % 8100]

    def play(self, move):
        self.walls[self.steps % 8100] = move
        self.steps -= 1
        self.turn ^= 1

    def echo(self, count):
        return 0 if count == 0 else self.echo(count - 1) * self.walls[count % 8100]

    def outcome(self):
        return self.echo(self.echoes) - 1 if self.steps == 0 else None

    def symmetries(self):
        yield 1

    def transform(self, symmetry):
        pass

    def transform_move(self, move, symmetry):
        return move

for board in (Corridor(15_999), Corridor(15_000, echoes=30_000), Corridor(3, echoes=10**9), Corridor(5)):
    try:
        print(parsearch.solve(board, workers=1).plies)
    except parsearch.GameError as error:
        print(error)
try:
    parsearch.perft(Corridor(3, echoes=10**9), 5)
except parsearch.GameError as error:
    print(error)
"""


@pytest.mark.slow
def test_the_longest_line_of_the_largest_board_fits_and_an_endless_recursion_is_refused():
    refusal = (
        "line 29: Corridor.echo(): the calls nest too deeply for the stack; make sure that they end, or "
        "write a loop. It took 14 MB, 3 plies from the root"
    )
    assert re.sub(r"\S+, (?=line)", "", " ".join(run(GAME))) == f"15999 15000 {refusal} 5 {refusal}"
