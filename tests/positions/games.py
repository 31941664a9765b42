"""Small plain games for the command line's tests, which also load this file by its path."""

import enum
import os
import random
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


class Dozen(Nim):
    """Its moves 1 and 2 are not the move 12."""

    def __init__(self):
        super().__init__(50, 12)


class Awkward(Nim):
    """Its moves look like the other parts of a record."""

    def legal_moves(self):
        return range(1, 10)

    def outcome(self):
        return -1 if self.stones < -200 else None

    def format_move(self, move):
        return ["(0, 1)", "1-0", "*", "2.", 'a "b"', "{c}", "%d", "$1", "e\\"][move - 1]


class Steer(Board):
    """Its moves 0 and -1 look like the result 0-1."""

    def __init__(self):
        self.played, self.turn = (), 0

    def legal_moves(self):
        return [-1, 0, 1, 2, "-", "x", "--", "1/2", "a\N{EN DASH}b"]

    def play(self, move):
        self.played, self.turn = (*self.played, move), 1 - self.turn

    def outcome(self):
        return None


class Babble(Steer):
    """`seed` draws its moves' texts, and says where one is forced or gives another turn."""

    PIECES = (
        *(
            "0",
            "1",
            "2",
            "-",
            "-1",
            "1-0",
            "0-1",
            "1/2",
            "*",
            "1.",
            "2...",
            ".",
            "x",
            "--",
            "Z0",
            "e.p.",
            "!",
        ),
        *("{", "}", "(", ")", "[", "]", "(;", ";", ",", "$1", "%", "#", "//", '/FEN "', '[Event "', "a", "A"),
        *(
            " ",
            "  ",
            "\t",
            "\n",
            "\r",
            "\0",
            '"',
            "'",
            "\\",
            "\\n",
            "é",
            "\N{EN DASH}",
            "\u201c",
            "\U0001f3b2",
            "",
        ),
    )

    def __init__(self, seed=0, label=""):
        super().__init__()
        rng, self.seed = random.Random(seed), seed
        self.texts = sorted(
            {"".join(rng.choices(self.PIECES, k=rng.choice((0, 1, 1, 1, 2, 3)))) for _ in range(6)}
        )

    def legal_moves(self):
        rng = random.Random(self.seed * 1000 + len(self.played))
        return rng.sample(self.texts, min(len(self.texts), rng.choice((1, 4, 6))))

    def play(self, move):
        self.played, self.turn = (*self.played, move), (self.turn + len(move) + 1) % 2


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
