"""The classes, constants and functions that random programs use, and the board that they change."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import NamedTuple

import parsearch

MASK = (1 << 64) - 1
PRIMES = [2, 3, 5, 7, 11]
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
WEIGHTS = {"a": 0.5, "b": -1.25, "x": 3.0, "o": 0.1, "king": 1e3}
TOP_BITS = (0, 5, 1 << 40, 1 << 63, MASK, 0x9E37_79B9_7F4A_7C15, (1 << 63) - 1, 1 << 31, 0xFF << 56)
EDGES = ((1, ~0x0101_0101_0101_0101), (-1, ~0x8080_8080_8080_8080), (8, MASK))
CORNERS = frozenset({0, 2, 6, 8})


class Colour(Enum):
    RED = "a"
    GREEN = "b"
    BLUE = "x"

    @property
    def following(self):
        return Colour.GREEN if self is Colour.RED else Colour.BLUE if self is Colour.GREEN else Colour.RED


class Rank(IntEnum):
    LOW = 0
    MIDDLE = 1
    HIGH = 5


class Point(NamedTuple):
    x: int
    y: int = 0

    def moved(self, dx=0, dy=1):
        return Point(self.x + dx, self.y + dy)


@dataclass(frozen=True, order=True)
class Card:
    value: int
    suit: str = "x"


@dataclass
class Bag:
    weight: float = 0.0
    items: list = field(default_factory=list)


class Piece:
    bonus = 1

    def __init__(self, health, colour=Colour.RED):
        self.health = health
        self.colour = colour

    def __eq__(self, other):
        return isinstance(other, Piece) and (self.health, self.colour) == (other.health, other.colour)

    def __repr__(self):
        return f"{type(self).__name__}({vars(self)})"

    @property
    def alive(self):
        return self.health > 0

    def hit(self, damage=1):
        self.health -= damage
        return self.health

    def worth(self):
        return self.health + self.bonus


class King(Piece):
    bonus = 10

    def worth(self):
        return 2 * super().worth()


class Foul(Exception):
    pass


class Offside(Foul):
    def __init__(self, distance):
        super().__init__(f"by {distance > 0}")
        self.distance = distance


def checked(value, is_fair):
    if not is_fair:
        raise Foul
    return value


def same(value):
    return value


def choose(first, second, *, early=True):
    return first if early else second


def total(*numbers, start=0):
    for number in numbers:
        start += number
    return start


def push(items, item):
    items.append(item)
    return items


def twice(items):
    for item in items:
        yield item
        yield item


def paths(depth, path=()):
    if depth <= 0:
        yield path
        return
    for step in (0, 1):
        yield from paths(depth - 1, (*path, step))


class Table(parsearch.Board):
    def __init__(self):
        self.turn = 0
        self.count = 3
        self.ratio = 0.75
        self.flag = False
        self.mark = "x"
        self.row = "x.o,12"
        self.last = None
        self.colour = Colour.GREEN
        self.spot = Point(1, 2)
        self.trail = (4, 1)
        self.cells = [3, -1, 4, 1]
        self.grid = [[1, 2], [0, -3], [5, 5]]
        self.slots = [None, "o", None]
        self.seen = {1, 4}
        self.owners = {(0, 1): "a", (2, 2): "b"}
        self.queue = deque([2, 7])
        self.tally = Counter({"a": 2, "x": 1})
        self.groups = defaultdict(list, {1: [2]})
        self.hand = [Card(3), Card(1, "o")]
        self.pieces = [Piece(2), King(5, Colour.BLUE)]

    def legal_moves(self):
        return [0, 1]

    def play(self, move):
        self.count += move
        self.cells.append(move)
        self.turn = 1 - self.turn

    def outcome(self):
        return None

    @property
    def spread(self):
        return max(self.cells, default=0) - min(self.cells, default=0)

    @staticmethod
    def clamp(value, low=-4, high=9):
        return max(low, min(high, value))

    def tick(self):
        """Shows the order in which operands are evaluated, and how often."""
        self.count += 1
        return self.count

    def rows(self):
        yield from self.grid


class Bitboards(Table):
    bits: parsearch.UInt64
    words: list[parsearch.UInt64]
    keys: list[int]

    def __init__(self):
        super().__init__()
        self.bits, self.words = 0xF00D_0000_8000_0001, [1 << 63, MASK, 0, 6]
        self.keys, self.setting = [0, -1, 7], 0x7F7F_7F7F_7F7F_7F7F


FIELD_KINDS = {
    "count": "int",
    "ratio": "float",
    "flag": "bool",
    "mark": "label",
    "row": "label",
    "last": "optional[int]",
    "colour": "Colour",
    "spot": "Point",
    "trail": "tuple[int]",
    "cells": "list[int]",
    "grid": "list[list[int]]",
    "slots": "list[optional[label]]",
    "seen": "set[int]",
    "owners": "dict[pair[int,int],label]",
    "queue": "deque[int]",
    "tally": "Counter[label]",
    "groups": "groups[int,int]",
    "hand": "list[Card]",
    "pieces": "list[Piece]",
}
