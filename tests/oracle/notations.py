"""How a board writes a graph's levels as scores, and its move numbers as moves."""

import math
import sys

from tests.oracle.graphs import LAST_LAYER, TOP_LEVEL

# The size of each level. A compiled board can use only the first four.
SCALES = {
    "small": tuple(range(LAST_LAYER + 1)),
    "tens": (0, 10, 20, 30, 40),
    "limit_scores": (0, 1, 4096, 999_999, 1_000_000),
    "float_scores": (0.0, 0.1, 0.3, 0.1 + 0.2, 2.5),
    "huge_floats": (0, 1e18 / 3, 1e30, 3e30, 1e31),
    "extreme_floats": (0, math.ulp(0), 1, sys.float_info.max, math.inf),
    "huge_ints": (0, 2**53, 2**53 + 1, 2**73 - 1, 2**73),
}
SIZES = tuple(SCALES.values())
INT_SIZES = SIZES[:3]
FLOAT_SIZES = tuple(tuple(map(float, sizes[: TOP_LEVEL + 1])) for sizes in SIZES[:4])

# The wide ones are the ends of the range, and numbers that a short digest is likely to confuse.
INT_MOVES = ((0, 1, 2, 3, 4, 5), (0, 4093, -(2**63), 2**63 - 1, -1, 2**32))


def score_of(level, scale):
    return SCALES[scale][level] if level >= 0 else -SCALES[scale][-level]


class Pawn:
    """Like any ordinary object it is told from its twins by identity alone."""

    def __init__(self, side):
        self.side = side


PAWNS = tuple(Pawn("white") for _ in range(6))


class Jump:
    """Made anew for every list of moves, with no equality and no text."""

    def __init__(self, number):
        self.number = number


class TextMoves:
    def move_for(self, number):
        return "abcdef"[number]

    def number_of(self, move):
        return "abcdef".index(move)


class ListMoves:
    def move_for(self, number):
        return [number // 2, number % 2]

    def number_of(self, move):
        return 2 * move[0] + move[1]


class FreshMoves:
    def move_for(self, number):
        return Jump(number)

    def number_of(self, move):
        return move.number


class TwinMoves:
    def move_for(self, number):
        return PAWNS[number]

    def number_of(self, move):
        return PAWNS.index(move)


class HeldTwins:
    def move_for(self, number):
        return PAWNS[number // 2], number % 2

    def number_of(self, move):
        return 2 * PAWNS.index(move[0]) + move[1]


OBJECT_MOVES = {
    "text_moves": TextMoves,
    "list_moves": ListMoves,
    "fresh_moves": FreshMoves,
    "twin_moves": TwinMoves,
    "held_twins": HeldTwins,
}
