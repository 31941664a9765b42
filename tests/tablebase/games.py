"""Small games that go round in circles. The files in tests/release/tablebase-1 rest on their rules."""

import enum
from collections import deque
from dataclasses import dataclass

import numpy as np

import parsearch
from parsearch import HashableArray, Repetition

NEIGHBOURS = [[1, 5], [0, 2, 6], [1, 3], [2, 4, 6], [3, 5], [4, 0, 6], [1, 3, 5]]


@parsearch.compiled
class Hunt(parsearch.Board):
    """Three hounds and a hare on a ring with a hub. Who cannot move loses."""

    repetition = Repetition(draw_at=3, shortest_cycle=4)

    def __init__(self, cells="hhhr..."):
        self.cells, self.turn = list(cells), 0

    def legal_moves(self):
        own = [at for at in range(7) if self.cells[at] == "hr"[self.turn]]
        return [(at, to) for at in own for to in NEIGHBOURS[at] if self.cells[to] == "."]

    def play(self, move):
        at, to = move
        self.cells[at], self.cells[to], self.turn = ".", self.cells[at], 1 - self.turn

    def outcome(self):
        return None if self.legal_moves() else -1


@parsearch.compiled
class Ring(parsearch.Board):
    """No rule ends it. Both step on round a ring, and who lands on the other wins."""

    def __init__(self, size=30):
        self.size, self.places, self.turn = size, [0, size // 2], 0

    def legal_moves(self):
        return [1, 2, 4][: 2 + self.turn]

    def play(self, move):
        self.places[self.turn] = (self.places[self.turn] + move) % self.size
        self.turn = 1 - self.turn

    def outcome(self):
        return -1 if self.places[0] == self.places[1] else None


class Colour(enum.Enum):
    RED, BLUE = 1, 2


class Token:
    """Two of these look alike."""


LEFT, RIGHT = Token(), Token()


@dataclass
class Piece:
    steps: int


@dataclass(frozen=True)
class Square:
    x: int
    colour: Colour


@parsearch.compiled
class Menagerie(parsearch.Board):
    """Each move switches one field of its own kind, so a key that overlooks any field loses positions."""

    SWITCHES = 12

    def __init__(self, only=tuple(range(SWITCHES))):
        self.only, self.turn = list(only), 0
        self.members, self.counts, self.queue = {(0, 1), (2, 3)}, {"a": 1, "b": 2}, deque([1, 2])
        self.array, self.cells = np.zeros((2, 2), np.int8), HashableArray((2, 2))
        self.text, self.share, self.bits = "a rather long text", 0.5, 1
        self.square, self.token = Square(1, Colour.RED), LEFT
        self.pieces = [Piece(0), Piece(0)]
        self.chosen, self.mixed = self.pieces[0], [None, 300, "x", -1, True]

    def legal_moves(self):
        return self.only

    def play(self, move):
        if move == 0:
            self.members ^= {(2, 3), (3, 2)}
        elif move == 1:
            self.counts["a"], self.counts["b"] = self.counts["b"], self.counts["a"]
        elif move == 2:
            self.queue.rotate()
        elif move == 3:
            self.array[1, 0] = 1 - self.array[1, 0]
        elif move == 4:
            self.cells[0, 1] = 1 - self.cells[0, 1]
        elif move == 5:
            self.text = "a rather long test" if self.text == "a rather long text" else "a rather long text"
        elif move == 6:
            self.share = -self.share
        elif move == 7:
            self.bits ^= 1 << 50
        elif move == 8:
            self.square = Square(1, Colour.BLUE if self.square.colour is Colour.RED else Colour.RED)
        elif move == 9:
            self.token = RIGHT if self.token is LEFT else LEFT
        elif move == 10:
            self.chosen = self.pieces[self.chosen is self.pieces[0]]
        else:
            self.mixed[1], self.mixed[3] = self.mixed[3], self.mixed[1]
        self.turn = 1 - self.turn

    def outcome(self):
        return -1 if self.chosen.steps < 0 else None
