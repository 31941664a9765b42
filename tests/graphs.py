"""Random game graphs, full of transpositions, ties and extra turns, and unpruned minimax to judge them."""

import copy
import math

from parsearch import Board, Derived, Repetition, compiled

PLACES = 6  # in each layer; few, so that lines keep meeting


def dice(seed, place, salt, sides):
    bits = (seed * 7919 + place * 104729 + salt * 15485863) % 2147483647
    for _ in range(2):
        bits = (bits * bits + 12345) % 2147483647
    return bits // 16 % sides


class Graph(Board):
    """Moves lead one or two layers on, so a position also comes up at different plies."""

    seed: int
    layers: int
    place: int
    turn: int

    def __init__(self, seed, layers=9):
        self.seed, self.layers, self.place, self.turn = seed, layers, 0, seed % 2

    def legal_moves(self):
        for move in range(2 + dice(self.seed, self.place, 1, 3)):
            yield move

    def play(self, move):
        layer = self.place // PLACES + 1 + (dice(self.seed, self.place, 10 + move, 5) == 0)
        if dice(self.seed, self.place, 20 + move, 4) != 0:
            self.turn ^= 1
        self.place = layer * PLACES + dice(self.seed, self.place, 30 + move, PLACES)

    def outcome(self):
        if self.place // PLACES >= self.layers or (
            self.place > 0 and dice(self.seed, self.place, 2, 12) == 0
        ):
            return dice(self.seed, self.place, 3 + self.turn, 7) // 2 * 2 - 2
        return None

    def evaluate(self):
        return dice(self.seed, self.place, 5 + self.turn, 5) - 2


class TabledGraph(Graph):
    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return (self.place, self.turn) == (other.place, other.turn)  # the seed is left out on purpose

    def __hash__(self):
        return hash((self.place, self.turn))

    def move_value(self, move):
        return dice(self.seed, self.place, 40 + move, 2)


class ConstantHashGraph(TabledGraph):
    def __hash__(self):
        return 7


class UndoGraph(Graph):
    hash_is_injective = True

    def __init__(self, seed, layers=9):
        super().__init__(seed, layers)
        self.past = []

    def __hash__(self):
        return 2 * self.place + self.turn

    def play(self, move):
        self.past.append((self.place, self.turn))
        super().play(move)

    def undo(self, move):
        self.place, self.turn = self.past.pop()


class FloatGraph(TabledGraph):
    scored = True

    def outcome(self):
        result = super().outcome()
        return None if result is None else result * 0.1

    def evaluate(self):
        return super().evaluate() * 1e18 / 3  # far above any margin, which must win all the same


@compiled
class CompiledGraph(Graph):
    def move_value(self, move):
        return dice(self.seed, self.place, 40 + move, 2)


@compiled
class ScoredGraph(Graph):
    """With quiescence and with bounds, which hold because every margin is within them."""

    scored = True

    def noisy_moves(self):
        for move in self.legal_moves():
            if dice(self.seed, self.place, 50 + move, 4) == 0:
                yield move

    def is_forcing(self):
        return dice(self.seed, self.place, 7, 6) == 0

    def score_bounds(self, target):
        return -4, 4


@compiled
class CyclicGraph(Board):
    """Most moves stay in their layer and can go round in circles. Eight such plies in a row draw too."""

    repetition = Repetition(draw_at=2, ply_limit=8)

    seed: int
    place: int
    turn: int
    quiet: Derived[int]

    def __init__(self, seed, layers=None):
        self.seed, self.place, self.turn, self.quiet = seed, 0, 0, 0

    def legal_moves(self):
        return range(3)

    def play(self, move):
        advances = dice(self.seed, self.place, 10 + move, 4) == 0
        self.place = (self.place // PLACES + advances) * PLACES + dice(self.seed, self.place, 30 + move, 3)
        self.quiet = 0 if advances else self.quiet + 1
        self.turn ^= 1

    def outcome(self):
        if self.place // PLACES >= 3:
            return dice(self.seed, self.place, 3 + self.turn, 3) - 1
        return 0 if self.quiet >= 8 else None

    def evaluate(self):
        return dice(self.seed, self.place, 5 + self.turn, 9) - 4

    def reversible_plies(self):
        return self.quiet


@compiled
class ThreefoldGraph(CyclicGraph):
    repetition = Repetition(draw_at=3, shortest_cycle=2, ply_limit=8)


# A worth is (class, size): losses -1, heuristic scores and draws 0, wins 1.


def after(board, move):
    child = board.clone()
    child.play(move)
    return child


def worth_of_move(board, move, depth, ply=0):
    child = after(board, move)
    kind, size = minimax(child, depth - 1, ply + 1)
    return (kind, size) if child.turn == board.turn else (-kind, -size)


def minimax(board, depth, ply=0):
    outcome = board.outcome()
    if outcome is not None:
        sign = (outcome > 0) - (outcome < 0)
        return sign, outcome if board.scored else -sign * ply
    if depth > 0 or board.is_forcing():
        return max(worth_of_move(board, move, depth, ply) for move in board.legal_moves())
    return max([(0, board.evaluate()), *(worth_of_move(board, move, 0, ply) for move in board.noisy_moves())])


def exact(board):
    return minimax(board, math.inf)


def worth_of(line, board):
    """A result's value, in the terms of `minimax`."""
    sign = {"win": 1, "loss": -1}.get(line.outcome, 0)
    return sign, line.score if board.scored or sign == 0 else -sign * line.plies


def end_of(board, moves):
    """The board after `moves`, each of which must be legal."""
    for move in moves:
        assert board.outcome() is None
        assert move in list(board.legal_moves())
        board = after(board, move)
    return board
