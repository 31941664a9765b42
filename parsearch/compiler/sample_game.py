"""A game that needs the many kinds of code that the compiler writes, by which to try an unknown llvmlite."""

from __future__ import annotations

import math

from parsearch.board.compiled import compiled
from parsearch.board.protocol import Board

_STEPS = (1, 7, 8, 9)


def _pairs(stones: int) -> int:
    found = 0
    for direction in range(4):
        found |= stones & stones >> (_STEPS[direction] & 15)
    return found


@compiled
class Sample(Board):
    def __init__(self) -> None:
        self.heaps, self.taken, self.turn = [3, 4, 5], {(0, 0.5)}, 0
        self.touched = [False] * 3

    def legal_moves(self) -> list[tuple[int, int]]:
        return [(place, take) for place, heap in enumerate(self.heaps) for take in range(1, heap + 1)]

    def play(self, move: tuple[int, int]) -> None:
        self.heaps[move[0]] -= move[1]
        self.taken.add((move[0], move[1] / 2))
        self.touched[move[0]], self.turn = True, 1 - self.turn

    def outcome(self) -> int | None:
        return None if any(self.heaps) else -1

    def evaluate(self) -> float:
        total = sum(self.heaps)
        bits = _pairs(total).bit_count() + abs((total << 70) // -3).bit_length()
        return max(bits, total) + math.floor(math.sqrt(total)) + abs(math.sin(total))
