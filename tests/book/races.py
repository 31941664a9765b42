"""Small games for the tests of books. Their text is edited as an author would edit a file."""

import textwrap

from parsearch import solve

RACE = """
import parsearch

STEPS = (1, 2, 4)


def is_over(board):
    return board.total >= board.goal


class Race(parsearch.Board):
    def __init__(self, goal=20):
        self.goal, self.total, self.turn = goal, 0, 0
        self.weight, self.mark = 3, "#"

    def legal_moves(self):
        return list(STEPS)

    def play(self, move):
        self.total += move
        self.turn = 1 - self.turn

    def outcome(self):
        return self.loss() if is_over(self) else None

    def loss(self):
        return -1

    def evaluate(self):
        return self.weight * self.lead()

    def lead(self):
        return self.total % 3

    def __str__(self):
        return self.mark * self.total
"""

WITH_TABLE = """
    def clone(self):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __eq__(self, other):
        return (self.total, self.turn) == (other.total, other.turn)

    def __hash__(self):
        return self.total
"""


def class_from(text, *edits, module="race"):
    """`edits` are pairs: a piece of the text, and what takes its place."""
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    names = {"__name__": module}
    exec(textwrap.dedent(text), names)
    return names["Race"]


def solved(board, book, **options):
    return solve(board, **{"book": book, "workers": 1, "table_mb": 8, "seed": 0} | options)
