"""Small plain games for the command line's tests, which also load this file by its path."""

import enum
import os
import time

from parsearch import Board


class Nim(Board):
    """Whoever takes the last stone wins, so the mover loses exactly at a multiple of `most + 1`."""

    def __init__(self, stones=10, most=3):
        if stones < 0:
            raise ValueError("stones must not be negative")
        self.stones, self.most, self.turn = stones, most, 0

    def legal_moves(self):
        return range(1, min(self.most, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return -1 if self.stones == 0 else None


class Heap(Nim):
    """Reads its own positions: the number of stones, then perhaps the most to take."""

    def read_position(self, text):
        self.stones, self.most = map(int, [*text.split(), "3"][:2])


class Awkward(Nim):
    """Its moves look like the other parts of a record."""

    def legal_moves(self):
        return range(1, 10)

    def outcome(self):
        return -1 if self.stones < -200 else None

    def format_move(self, move):
        return ["(0, 1)", "1-0", "*", "2.", 'a "b"', "{c}", "%d", "$1", "e\\"][move - 1]


class Faulty(Heap):
    def play(self, move):
        if self.stones == 7:
            raise ZeroDivisionError("the rules are at fault")
        super().play(move)


class Unplayable(Nim):
    def play(self, move):
        raise ValueError("the rules are at fault")


class Gated(Heap):
    """A worker process does not answer a heap of 9 until the file `gate` exists."""

    def __init__(self, gate: str):
        super().__init__()
        self.gate, self.maker = gate, os.getpid()

    def play(self, move):
        while self.stones == 9 and os.getpid() != self.maker and not os.path.exists(self.gate):
            time.sleep(0.01)
        super().play(move)


class Endless(Board):
    """Too wide to finish. It makes the file `sign` once its search is past the first depths."""

    scored = True

    def __init__(self, sign: str):
        self.sign, self.path, self.turn = sign, (), 0

    def legal_moves(self):
        return range(6)

    def play(self, move):
        self.path += (move,)
        self.turn ^= 1
        if len(self.path) == 5 and not os.path.exists(self.sign):
            open(self.sign, "w").close()

    def outcome(self):
        return hash(self.path) % 7 - 3 if len(self.path) == 60 else None

    def score_bounds(self, target):
        return -3, 3


class Boundless(Nim):
    def evaluate(self):
        return float("inf")


class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2


class Options(Nim):
    def __init__(
        self,
        size: int = 1,
        rate: float = 1,
        wrap=False,
        name: str = "",
        heaps: tuple[int, ...] = (),
        limit: "int | None" = 5,
        side=Side.LEFT,
        free=None,
    ):
        super().__init__()
        self.given = size, rate, wrap, name, heaps, limit, side, free
