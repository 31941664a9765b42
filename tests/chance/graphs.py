"""Random game graphs with chance nodes, extra turns and transpositions, and their unpruned expectiminimax."""

import copy
import functools
import math
import random
from fractions import Fraction

from parsearch import Board, compiled

WIDTH, LAYERS, MOST_EDGES = 4, 9, 4
RUNNING = 99.0


class Graph(Board):
    """A place has up to four edges, which are events if they have weights. It has the table's keys."""

    def __init__(self, seed, cycles=False):
        chance = random.Random(seed)
        scores = chance.choice([(-1, 0, 1), (-1, 1), (-1, -0.3, 0.1, 0.7, 1), (0, 0, 0.25, 1), (0.5, 1)])
        weights = chance.choice([(1,), (1, 2, 5), (0.1, 0.3, 0.7), (1 / 36, 1 / 18), (1e-9, 3, 4000)])
        chance_odds, end_odds = chance.choice((0.2, 0.45, 0.7)), chance.choice((0.03, 0.15))
        guesses = chance.choice([(0,), (-0.5, 0, 0.5), (-1, -0.7, 0.1, 0.2, 0.9, 1)])
        self.outcomes, self.guesses, self.targets, self.swaps, self.weights, self.noisy = (
            [],
            [],
            [],
            [],
            [],
            [],
        )
        for place in range(WIDTH * LAYERS):
            layer, count = place // WIDTH, chance.randint(1, MOST_EDGES)
            is_end = layer == LAYERS - 1 or (layer > 0 and chance.random() < end_odds)
            is_chance = chance.random() < chance_odds
            later = range(WIDTH * (layer + 1), min(WIDTH * (layer + 3), WIDTH * LAYERS)) or [0]
            targets = [chance.choice(later) for _ in range(count)]
            if cycles and not is_chance and chance.random() < 0.4:
                targets[0] = chance.randrange(place + 1)
            self.outcomes.append(float(chance.choice(scores)) if is_end else RUNNING)
            self.guesses.append(float(chance.choice(guesses)))
            self.targets.append(targets)
            self.swaps.append([int(chance.random() < (0.3 if is_chance else 0.7)) for _ in targets])
            self.weights.append([float(chance.choice(weights)) * is_chance for _ in targets])
            self.noisy.append(int(targets[-1] > place and chance.random() < 0.4))
        self.place = self.turn = self.facing = 0

    def chances(self):
        if self.weights[self.place][0] > 0:
            for edge in self.edges():
                yield ("roll", edge), self.weights[self.place][self.slot_of(edge)]

    def legal_moves(self):
        assert self.weights[self.place][0] == 0
        return self.edges()

    def play(self, move):
        slot = self.slot_of(move if isinstance(move, int) else move[1])
        self.turn ^= self.swaps[self.place][slot]
        self.facing ^= slot & 1
        self.place = self.targets[self.place][slot]

    def outcome(self):
        return None if self.outcomes[self.place] == RUNNING else self.outcomes[self.place]

    def evaluate(self):
        return self.guesses[self.place]

    def edges(self):
        return list(range(len(self.targets[self.place])))

    def slot_of(self, edge):
        """The other facing has the edges in reverse, and so the terms of a mean too."""
        return len(self.targets[self.place]) - 1 - edge if self.facing else edge

    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return hash(self) == hash(other)

    def __hash__(self):
        return (self.place * 2 + self.facing) * 2 + self.turn


class Ranged(Graph):
    score_range = (-1, 1)
    hash_is_injective = True

    def move_value(self, move):
        return self.targets[self.place][self.slot_of(move)] % 3

    def symmetries(self):
        return (1, 2, 3)

    def transform(self, symmetry):
        self.facing ^= symmetry & 1
        self.turn ^= symmetry >> 1

    def transform_move(self, move, symmetry):
        return len(self.targets[self.place]) - 1 - move if symmetry & 1 else move


class Undone(Graph):
    """It has no table."""

    score_range = (-1, 2.5)
    __eq__, __hash__ = object.__eq__, object.__hash__
    past = ()

    def play(self, move):
        self.past = self.place, self.turn, self.facing, self.past
        super().play(move)

    def undo(self, move):
        self.place, self.turn, self.facing, self.past = self.past


class Noisy(Graph):
    def noisy_moves(self):
        return [edge for edge in self.legal_moves() if self.is_noisy(edge)]

    def is_noisy(self, edge):
        return self.noisy[self.place] and self.slot_of(edge) == len(self.targets[self.place]) - 1


@compiled
class CompiledRanged(Ranged):
    pass


@compiled
class CompiledNoisy(Noisy):
    pass


def after(board, move):
    child = board.clone()
    child.play(move)
    return child


class Oracle:
    """In fractions, and remembering positions only to save time."""

    def __init__(self, start):
        self.start, self._value, self._worst = (
            start,
            functools.cache(self._value),
            functools.cache(self._worst),
        )

    def value(self, board, depth):
        return self._value(board.place, board.facing, depth)

    def of_move(self, board, move, depth):
        return self._of_edge(board, move, lambda child: self.value(child, depth - 1))

    def is_sure(self, board, move, outcome):
        """Whether the dice cannot take a win's score from `move`, or improve on a loss's with any."""
        return self.can_force(board, move, outcome, self.value(board, math.inf))

    def can_force(self, board, move, outcome, value):
        low = self._of_edge(board, move, lambda child: self._luck(child, int(child.turn != board.turn)))
        high = self._luck(board, 1)
        return {"win": low >= value > 0, "loss": high <= value < 0, "draw": low == high == 0}[outcome]

    def _at(self, place, facing):
        board = self.start.clone()
        board.place, board.facing, board.turn = place, facing, 0
        return board

    @staticmethod
    def _of_edge(board, move, value_of):
        child = board if move is None else after(board, move)
        return value_of(child) if child.turn == board.turn else -value_of(child)

    def _value(self, place, facing, depth):
        board = self._at(place, facing)
        if board.outcome() is not None:
            return Fraction(board.outcome())
        chances = list(board.chances())
        if depth <= 0:
            noisy = [] if chances else board.noisy_moves()
            return max([Fraction(board.evaluate()), *(self.of_move(board, move, 1) for move in noisy)])
        if not chances:
            return max(self.of_move(board, move, depth) for move in board.legal_moves())
        total = sum(Fraction(weight) * self.of_move(board, event, depth + 1) for event, weight in chances)
        return total / sum(Fraction(weight) for _, weight in chances)

    def _luck(self, board, is_lucky):
        return self._worst(board.place, board.facing, is_lucky)

    def _worst(self, place, facing, is_lucky):
        board = self._at(place, facing)
        if board.outcome() is not None:
            return board.outcome()
        events = [event for event, _ in board.chances()]
        values = [
            self._of_edge(board, move, lambda child: self._luck(child, is_lucky ^ child.turn))
            for move in events or board.legal_moves()
        ]
        return min(values) if events and not is_lucky else max(values)
