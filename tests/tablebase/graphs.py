"""Random games that go round in circles. A graph is a setting, so one compile serves all of a class's."""

import itertools
import random

import parsearch
from parsearch import Derived, Repetition

RUNNING, LIMIT = 99, 3


class Graph(parsearch.Board):
    """The second half of the nodes mirrors the first, with the players swapped."""

    clock: Derived[int]

    def __init__(self, seed=0, size=6, most_moves=3):
        rng = random.Random(seed)
        movers = [rng.randrange(2) if rng.random() < 0.3 else node % 2 for node in range(size)]
        results = [self.draw_result(rng) if node and rng.random() < 0.2 else RUNNING for node in range(size)]
        results[-1] = self.draw_result(rng)
        stages = sorted(
            rng.randrange(1 + seed % 3) for _ in range(size)
        )  # a move to a later one resets the clock
        targets = [
            [
                rng.choice([other for other in range(size) if stages[other] >= stages[node]])
                + size * (self.is_mirrored and rng.random() < 0.5)
                for _ in range(rng.randint(1, most_moves))
            ]
            for node in range(size)
        ]
        room = 12 if size <= 12 else 40 if size <= 40 else 400  # lists of one length fit one program
        for row, filler in ((movers, 0), (results, 0), (stages, 0), (targets, [0])):
            row += [filler] * (room + 1 - size)
        targets = [[each + (each >= size) * (room + 1 - size) for each in row] for row in targets]
        targets[-1], size = [0, 0], room + 1
        self.size, self.stages, self.results = size, stages * 2, results * 2
        self.movers = movers + [1 - mover for mover in movers]
        self.targets = targets + [[(each + size) % (2 * size) for each in row] for row in targets]
        self.weights = [rng.randrange(4) * self.has_dice * (rng.random() < 0.5) for _ in range(size)] * 2
        self.node, self.turn, self.clock = 0, movers[0], 0

    is_mirrored = has_dice = False

    def draw_result(self, rng):
        return rng.randint(-3, 3) if self.scored or self.has_dice else rng.choice([-1, -1, 1, 1, 0])

    def legal_moves(self):
        return range(len(self.targets[self.node]))

    def play(self, move):
        target = self.targets[self.node][move]
        self.clock = self.clock + 1 if self.stages[target] == self.stages[self.node] else 0
        self.node, self.turn = target, self.movers[target]

    def outcome(self):
        return None if self.results[self.node] == RUNNING else self.results[self.node]


@parsearch.compiled
class Endless(Graph):
    pass


@parsearch.compiled
class Margins(Graph):
    scored = is_mirrored = True

    def symmetries(self):
        return (1,)

    def transform(self, symmetry):
        self.node, self.turn = (self.node + self.size) % (2 * self.size), 1 - self.turn


@parsearch.compiled
class Dice(Graph):
    has_dice, score_range = True, (-3, 3)

    def chances(self):
        if self.weights[self.node]:
            for move in range(len(self.targets[self.node])):
                yield move, self.weights[self.node] + move


class Counting(Graph):
    def reversible_plies(self):
        return self.clock


@parsearch.compiled
class Threefold(Counting):
    repetition = Repetition(draw_at=3)


@parsearch.compiled
class TwofoldMargins(Counting):
    repetition, scored = Repetition(draw_at=2), True


@parsearch.compiled
class Limited(Counting):
    """As in chess, a game that ends just at the limit counts, but here only at every other node."""

    repetition = Repetition(draw_at=3, ply_limit=LIMIT)

    def outcome(self):
        result = self.results[self.node]
        if self.clock >= LIMIT and (result == RUNNING or self.node % 2):
            return 0
        return None if result == RUNNING else result


@parsearch.compiled
class LimitedMargins(Limited):
    scored = True


def at(start, node):
    board = start.clone()
    board.node, board.turn = node, board.movers[node]
    return board


def reachable(start):
    nodes = [start.node]
    for node in nodes:
        if start.results[node] == RUNNING:
            nodes += [each for each in dict.fromkeys(start.targets[node]) if each not in nodes]
    return nodes


def short_of_endings(start):
    """The start's children, and from those the nodes that arise while nobody has a win in one."""

    def gain(node, target):
        result = 0 if start.results[target] == RUNNING else start.results[target]
        return result if start.movers[target] == start.movers[node] else -result

    nodes = list(dict.fromkeys([start.node, *start.targets[start.node]]))
    for node in itertools.islice(nodes, 1, None):
        gains = {target: gain(node, target) for target in start.targets[node]}
        if start.results[node] == RUNNING and max(gains.values()) <= 0:
            nodes += [each for each in gains if gains[each] == 0 and each not in nodes]
    return nodes


def after_some_moves(start, rng, most):
    board = start.clone()
    for _ in range(rng.randint(0, most)):
        before = board.clone()
        board.play(rng.choice(board.legal_moves()))
        if board.outcome() is not None:
            return before
    return board
