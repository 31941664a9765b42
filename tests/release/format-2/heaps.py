"""A compiled game with annotated fields."""

from typing import Final

import parsearch
from parsearch import Derived, Int8

WEIGHT = 3


@parsearch.compiled
class Heaps(parsearch.Board):
    most: Final[int]
    heaps: list[Int8]
    left: Derived[int]

    def __init__(self, most=3):
        self.most, self.heaps, self.left, self.turn = most, [2, 3, 5], 10, 0

    def legal_moves(self):
        for place, heap in enumerate(self.heaps):
            for take in range(1, min(heap, self.most) + 1):
                yield 10 * (place + 1) + take

    def play(self, move):
        self.heaps[move // 10 - 1] -= move % 10
        self.left -= move % 10
        self.turn ^= 1

    def outcome(self):
        return None if self.left else -1

    def evaluate(self):
        return WEIGHT * (self.left % 2)
