"""Bagh-Chal: a graph of points, a phase, moves of two classes, a repetition rule and a cached helper."""

import functools
from dataclasses import dataclass
from enum import Enum, auto

import parsearch


class Animal(Enum):
    GOAT = auto()
    TIGER = auto()


@dataclass(frozen=True, slots=True)
class Drop:
    at: int


@dataclass(frozen=True, slots=True)
class Step:
    start: int
    end: int
    eats: int | None = None


@functools.cache
def links(point):
    """Each neighbour, with the point beyond it or None."""
    row, col = divmod(point, 5)
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    if point % 2 == 0:
        steps += [(1, 1), (1, -1), (-1, 1), (-1, -1)]

    def at(r, c):
        return 5 * r + c if 0 <= r < 5 and 0 <= c < 5 else None

    pairs = [(at(row + r, col + c), at(row + 2 * r, col + 2 * c)) for r, c in steps]
    return {near: far for near, far in pairs if near is not None}


class TigersAndGoats(parsearch.Board):
    repetition = parsearch.Repetition(draw_at=3, shortest_cycle=4)

    def __init__(self, goats=6):
        self.points = [Animal.TIGER if i in (0, 4, 20, 24) else None for i in range(25)]
        self.goats = {"in_hand": goats, "eaten": 0}
        self.turn = 0

    def __eq__(self, other):
        return (self.points, self.goats, self.turn) == (other.points, other.goats, other.turn)

    def __hash__(self):
        return hash((*self.points, self.goats["in_hand"], self.turn))

    def steps(self, animal):
        for start in (i for i, here in enumerate(self.points) if here is animal):
            for near, far in links(start).items():
                if not self.points[near]:
                    yield Step(start, near)
                elif far is None or self.points[far]:
                    continue
                elif (animal, self.points[near]) == (Animal.TIGER, Animal.GOAT):
                    yield Step(start, far, eats=near)

    def legal_moves(self):
        if self.turn == 0 and self.goats["in_hand"]:
            return [Drop(i) for i, here in enumerate(self.points) if here is None]
        return list(self.steps(Animal.TIGER if self.turn else Animal.GOAT))

    def play(self, move):
        match move:
            case Drop(at):
                self.points[at] = Animal.GOAT
                self.goats["in_hand"] -= 1
            case Step(start=start, end=end):
                self.points[start], self.points[end] = None, self.points[start]
                if move.eats is not None:
                    self.points[move.eats] = None
                    self.goats["eaten"] += 1
        self.turn = int(not self.turn)

    def outcome(self):
        if self.goats["eaten"] >= 3:
            return 1 if self.turn else -1
        return None if self.legal_moves() else -1

    def evaluate(self):
        score = 100 * self.goats["eaten"] + sum(1 for _ in self.steps(Animal.TIGER))
        return score if self.turn else -score
