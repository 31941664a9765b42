"""Amazons on 5x5 in a functional style: named tuples with methods, itertools and a territory count."""

import itertools as it
import math
from collections import deque, namedtuple
from typing import NamedTuple

import parsearch

N = 5


class Square(NamedTuple):
    row: int
    col: int

    def __add__(self, other):
        return Square(self.row + other.row, self.col + other.col)

    @property
    def inside(self):
        return 0 <= self.row < N and 0 <= self.col < N


Move = namedtuple("Move", "source target arrow")
STEPS = [Square(*d) for d in it.product((-1, 0, 1), repeat=2) if any(d)]


def ray(square, step):
    while (square := square + step).inside:
        yield square


def reach(square, blocked):
    rays = (it.takewhile(lambda s: s not in blocked, ray(square, step)) for step in STEPS)
    return it.chain.from_iterable(rays)


class Amazons(parsearch.Board):
    def __init__(self):
        self.queens = ([Square(0, 1), Square(1, 4)], [Square(4, 3), Square(3, 0)])
        self.arrows = set()
        self.turn = 0

    def blocked(self):
        return self.arrows | set(it.chain(*self.queens))

    def legal_moves(self):
        for queen in self.queens[self.turn]:
            blocked = self.blocked() - {queen}
            for target in reach(queen, blocked):
                yield from (Move(queen, target, arrow=arrow) for arrow in reach(target, blocked))

    def play(self, move):
        mine = self.queens[self.turn]
        mine[mine.index(move.source)] = move.target
        self.arrows.add(move.arrow)
        self.turn = 1 - self.turn

    def outcome(self):
        return -1 if next(self.legal_moves(), None) is None else None

    def distances(self, player):
        blocked = self.blocked()
        distance = dict.fromkeys(self.queens[player], 0)
        frontier = deque(distance)
        while frontier:
            here = frontier.popleft()
            for there in reach(here, blocked):
                if there not in distance:
                    distance[there] = distance[here] + 1
                    frontier.append(there)
        return distance

    def evaluate(self):
        mine, theirs = map(self.distances, (self.turn, 1 - self.turn))
        score = 0
        for square in mine.keys() | theirs.keys():
            a, b = mine.get(square, math.inf), theirs.get(square, math.inf)
            score += (a < b) - (a > b)
        return score
