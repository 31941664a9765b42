"""A board whose methods are given as text, and the things that they may name."""

import bisect  # noqa: F401
import collections  # noqa: F401
import copy
import dataclasses
import enum
import functools
import heapq  # noqa: F401
import itertools  # noqa: F401
import math  # noqa: F401
import operator  # noqa: F401
import pickle  # noqa: F401
import queue  # noqa: F401
import random  # noqa: F401
import textwrap
import typing
from array import array

from parsearch import Board, HashableArray, Int8, compiled  # noqa: F401

DEBUG = False
MASK = (1 << 64) - 1
STEPS = [(0, 1), (1, 0), (1, -1)]
RAGGED = ((1,), (2, 3), ())
CORNERS = {0, 2, 70}
SCATTERED = [{8 * (k * k % step) for k in range(step // 2)} for step in range(3, 30)]
SCATTERED[-1] -= {0, 8}
WEIGHTS = {1: 3, 2: 0.5}
NAMES = {f"n{number}": number for number in range(20)}
OPTIONS = {"extra": 0}
WALL = object()
MAP = " " + ".#" * 200
total = 0


class Rank(enum.IntEnum):
    MAN = 1
    KING = 2


@dataclasses.dataclass
class Piece:
    rank: Rank
    moves: int = 0


@dataclasses.dataclass(frozen=True)
class Spot:
    x: int
    y: int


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


class TooFar(Exception):
    def __init__(self, distance):
        self.distance = distance


def check_below(number, limit):
    if number >= limit:
        raise TooFar(number - limit)


class Ledger:
    """Its copies forget their notes, and share their rates."""

    def __init__(self, entries):
        self.entries, self.notes, self.rates = entries, [], [1]

    def __deepcopy__(self, memo):
        twin = memo[id(self)] = type(self).__new__(type(self))
        twin.entries, twin.notes, twin.rates = copy.deepcopy(self.entries, memo), [], self.rates
        return twin


class Counting:
    def __init__(self):
        self.count, self.step = 0, self.add

    def add(self, number):
        self.count += number


class Mark(str):
    __slots__ = ()


Row = typing.NewType("Row", int)


class Coin:
    def __init__(self, worth):
        self.worth = worth

    def __eq__(self, other):
        return self.worth == other.worth

    def __add__(self, other):
        return self.worth + other.worth


class FalseCoin(Coin):
    def __eq__(self, other):
        return False

    def __radd__(self, other):
        return other.worth


class Claims:
    def __init__(self, length):
        self.length = length

    def __len__(self):
        return self.length


class Believes(Claims):
    def __bool__(self):
        return self.length


class Wildcard:
    def __eq__(self, other):
        return True


class Clamped:
    def __set__(self, owner, value):
        vars(owner)["level"] = max(0, value)


class Gauge:
    level = Clamped()


class Unique:
    def __init__(self):
        self.count = 0

    def __deepcopy__(self, memo):
        return self


class Watched:
    def __getattribute__(self, name):
        return 0


class Scout:
    def __init__(self, board, place):
        self.board, self.place, self.friend = board, place, self

    def cell(self):
        return self.board.row[self.place]


class Fields(Board):
    narrow: list[Int8]
    flag: bool
    SIZE = 3
    SHARED = [0]  # noqa: RUF012

    def __init__(self):
        self.turn, self.row, self.grid = 0, [3, 1, 0, 2, 5], [[1, 2, 0], [0, 1, 2]]
        self.narrow, self.flag, self.cells = [1, 2], False, [WALL, None, "x"]
        self.piece = Piece(Rank.MAN)
        self.pieces = {(0, 0): self.piece, (1, 1): Piece(Rank.KING)}
        self.packed = self.same_packed = bytearray([1, 2, 3])
        self.scouts = [Scout(self, 0), Scout(self, 4)]
        self.counting, self.mark = Counting(), Mark("x")
        self.shorts = array("h", [4, -5])

    @property
    def other(self):
        return 1 - self.turn

    @classmethod
    def size(cls):
        return cls.SIZE

    def clones(self, count):
        for step in range(count):
            twin = self.clone()
            twin.row[0] += step
            yield twin


def board_with(*bodies):
    """The bodies become `probe_0(self, n)` and so on, in game.py. The first starts on line 4."""
    methods = [
        f"def probe_{number}(self, n):\n{textwrap.indent(body, '    ')}\n"
        for number, body in enumerate(bodies)
    ]
    names = dict(globals())
    exec(
        compile(
            "@compiled\nclass Game(Fields):\n" + textwrap.indent("".join(methods), "    "), "game.py", "exec"
        ),
        names,
    )
    return names["Game"]()
