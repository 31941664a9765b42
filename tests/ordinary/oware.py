"""Oware, a mancala, with slices and __slots__, and its own clone, equality and hash."""

import copy
from itertools import cycle, islice

import parsearch


class Oware(parsearch.Board):
    __slots__ = ("captured", "moves_left", "pits", "turn")
    scored = True

    def __init__(self, seeds=4):
        self.pits = [seeds] * 12  # the mover's are the first six
        self.captured = (0, 0)
        self.moves_left = 100
        self.turn = 0

    def clone(self):
        other = copy.copy(self)
        other.pits = self.pits[:]
        return other

    def _key(self):
        return tuple(self.pits), self.captured, self.moves_left, self.turn

    def __eq__(self, other):
        if not isinstance(other, Oware):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self):
        return hash(self._key())

    def legal_moves(self):
        moves = [i for i, seeds in enumerate(self.pits[:6]) if seeds]
        if not any(self.pits[6:]):  # a starving opponent must be fed
            moves = list(filter(lambda i: i + self.pits[i] >= 6, moves))
        return moves

    def play(self, move):
        pits = self.pits
        seeds, pits[move] = pits[move], 0
        others = [*range(move + 1, 12), *range(move)]
        for last in islice(cycle(others), seeds):
            pits[last] += 1
        first = last + 1
        while first > 6 and pits[first - 1] in (2, 3):
            first -= 1
        taken = sum(pits[first : last + 1])
        if taken == sum(pits[-6:]):  # a grand slam takes nothing
            taken = 0
        else:
            pits[first : last + 1] = [0] * (last + 1 - first)
        mine, theirs = self.captured
        self.captured = (mine + taken, theirs)[::-1]
        self.pits = pits[6:] + pits[:6]
        self.moves_left -= 1
        self.turn ^= 1

    def outcome(self):
        if max(self.captured) <= 24 and self.moves_left and self.legal_moves():
            return None
        return self.captured[0] + sum(self.pits[:6]) - self.captured[1] - sum(self.pits[6:])

    def evaluate(self):
        return self.captured[0] - self.captured[1] + (sum(self.pits[:6]) - sum(self.pits[6:])) / 10
