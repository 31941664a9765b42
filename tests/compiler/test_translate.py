"""What compiles must give Python's answer; what does not must say where, and what to change."""

import enum
import functools
import random
import textwrap

import numpy as np
import pytest

from parsearch import Board, GameError, HashableArray, compiled
from parsearch.backends.native.prepare import layout_of
from tests.compiler.one_method import compile_method

DEBUG = False
STEPS = [(0, 1), (1, 0), (1, -1)]
RAGGED = ((1,), (2, 3), ())
CORNERS = {0, 2, 70}
WEIGHTS = {1: 3}
total = 0


class Piece(enum.IntEnum):
    MAN = 1
    KING = 2


@functools.cache
def doubled(number):
    return 2 * number


def two_from(number):
    yield number
    yield number + 1


def scaled(number, factor=2, *, extra=3):
    return number * factor + extra


def triangle(number):
    return number + triangle(number - 1) if number > 0 else 0


class Fields(Board):
    row: list[int]
    grid: list[list[int]]
    hashed: HashableArray
    array: np.ndarray
    SIZE = 3

    def __init__(self):
        self.turn, self.row, self.grid = 0, [3, 1, 0, 2, 5], [[1, 2, 0], [0, 1, 2]]
        self.hashed, self.array = HashableArray([[1, 2], [3, 0]]), np.array([[1, 0, 2], [2, 2, 1]])
        self.unannotated = 1

    @property
    def other(self):
        return 1 - self.turn

    @classmethod
    def size(cls):
        return cls.SIZE


def board_with(body):
    """The body starts on line 4 of game.py."""
    names = dict(globals(), random=random, compiled=compiled)
    source = "@compiled\nclass Game(Fields):\n    def probe(self, n):\n" + textwrap.indent(body, " " * 8)
    exec(compile(source, "game.py", "exec"), names)
    return names["Game"]()


@pytest.mark.parametrize(
    "body",
    [
        "return n // 3 * 100 + n % 3 + 7 // n + divmod(n, -2)[1] + n**2 + int(n / 2) + (n >> 1)",
        "return (n > 0) - (n < 0) + ~(n > 1) + ~n + (0 < n < 3) + abs(n).bit_length()",
        "return self.row[n] + self.grid[1][n] + self.array[n, 0] + self.hashed[n, 1] + self.hashed[1][n]",
        "self.hashed[n, 0] += 60 * n\nself.row[0], self.row[n] = self.row[n], self.row[0]\nreturn 0",
        "return sum(self.row) + sum(two_from(n)) * max(two_from(n)) + min(self.grid[0]) + max(1, n, 2)",
        "return min(range(n))",
        "return any(self.row) + 2 * all(self.row) + 4 * all(two_from(n)) + 8 * any((n, 0))",
        "return (n in self.row) + 2 * (n in CORNERS) + 4 * (n in (1, 2)) + 8 * self.grid[1].count(n)",
        "for cell in reversed(self.row):\n    n = 7 * n + cell\nreturn n",
        "t = 0\nfor i in reversed(range(9, n, -2)):\n    t = 3 * t + i\nreturn t",
        "for i, (up, right) in enumerate(STEPS):\n    n += i * up - right\nreturn n + len(RAGGED[n % 3])",
        "return self.hashed.shape[0] * self.array.shape[1] + self.other + self.SIZE + Piece.KING * n",
        "return scaled(n) + scaled(n, extra=1) * scaled(*(n, 5)) + doubled(n) + triangle(n)",
        "for mask in (n, 2):\n    if found := mask & doubled(n):\n        return found & -found\nreturn 0",
        "twin = self.clone()\ntwin.row[0] = n\nreturn twin.row[0] - self.row[0]",
        "if DEBUG:\n    print(n)\nif n < 0:\n    raise ValueError(f'bad {n}')\nreturn n",
    ],
)
def test_compiled_code_does_what_python_does(body):
    board = board_with(body)
    run, layout = compile_method(board), layout_of(board)
    for number in (-7, -2, -1, 0, 1, 2, 3, 70):
        twin = board.clone()
        try:
            expected = twin.probe(number), layout.pack(twin)
        except (IndexError, ValueError, ZeroDivisionError, GameError):
            assert run(number)[0] is None
        else:
            assert run(number) == expected


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("moves = [n, n]", "cannot build a list"),
        ("n = len(sorted(self.row))", "cannot build a list"),
        ("n = any(cell for cell in self.row)", "write a for loop"),
        ("n = sum(self.grid)", "one dimension"),
        ("n = self.row[1:][0]", "slice"),
        ("n = self.row[n / 2]", "use //"),
        ("self.row.append(n)", "size is fixed"),
        ("self.row[0] = n / 2", "holds ints"),
        ("self.turn = n / 2", "use //"),
        ("self.grid[0] = self.grid[1]", "one by one"),
        ("n = self.array.sum()", "loop"),
        ("n = (self.array == n).any()", "loop over its cells"),
        ("n = self.hashed.clone()[0, 0]", "only a board"),
        ("n = self.unannotated", "`unannotated: int`"),
        ("self.new = n", "`new: int`"),
        ("self.SIZE = n", "is a constant"),
        ("STEPS[0][0] = n", "is a constant"),
        ("global total; total = n", "keep the value in a field"),
        ("n = WEIGHTS[n]", "a dict"),
        ("n = super().other", "Base.method(self)"),
        ("n = self.size()", "plain method"),
        ("n = type(self).SIZE", "self.NAME"),
        ("n = Piece(n)", "cannot make a Piece"),
        ("n = bin(n).count('1')", "bit_count"),
        ("n = random.randrange(3)", "no random numbers"),
        ("n = np.random.randint(3)", "no random numbers"),
        ("print(n)", "--plain"),
        ("n = nowhere", "not defined"),
        ("n += 0x1_0000_0000_0000_0000", "more than 64 bits"),
    ],
)
def test_a_refusal_names_the_line_and_the_cure(mistake, advice):
    with pytest.raises(GameError) as refusal:
        compile_method(board_with(f"n += 1\n{mistake}\nreturn n"))
    message = str(refusal.value)
    assert message.startswith("game.py, line 5: Game.probe() cannot be compiled: ")
    assert advice in message
    assert "\n" not in message
