"""Games for networks, and networks for them that need no training."""

import random
from collections import Counter, deque
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from parsearch import Board, Derived, Evaluation, HashableArray, compiled
from parsearch.backends.plain.network import PlainNetwork
from parsearch.network.learned import network_for
from parsearch.training import fitting
from parsearch.training.survey import survey

SAMPLE = Path(__file__).parents[1] / "release" / "1.0.0" / "jumble.eval"
"""Of `Jumble`, whose fields must therefore stay as they are."""


class Suit(Enum):
    CUPS = 1
    COINS = 2


class Square(NamedTuple):
    row: int
    column: int


@dataclass(frozen=True)
class Piece:
    suit: Suit
    rank: int


class Purse:
    def __init__(self):
        self.coins, self.debt, self.last, self.tokens = 0, 0.0, None, []


class Crown:
    def __init__(self):
        self.metal, self.points = "gold", 5


CROWN = Crown()


@compiled
class Jumble(Board):
    """It has a field of every kind that a network can read."""

    plies: Derived[int]

    def __init__(self, size=5):
        self.size, self.turn, self.plies, self.log = size, 0, 0, []
        self.cells = [None] * size
        self.grid = np.zeros((2, size), np.int8)
        self.array, self.data = HashableArray((2, size)), bytearray(size)
        self.walls, self.marks, self.owners, self.counts = set(), frozenset(), {}, Counter()
        self.purses, self.recent = [Purse(), Purse()], deque(maxlen=2)
        self.king, self.bits, self.flag, self.holder, self.text = (
            Square(0, 0),
            1 << 100,
            False,
            None,
            "..x..o..x.",
        )

    def legal_moves(self):
        return range(self.size)

    def play(self, move):
        turn, purse = self.turn, self.purses[self.turn]
        self.cells[move] = (
            None if self.cells[move] else Piece(Suit.CUPS if turn else Suit.COINS, self.plies % 3)
        )
        self.grid[turn, move] += 1
        self.array[turn, move] ^= 1
        self.data[move] = turn + 1
        self.walls ^= {("hv"[turn], move)}
        self.marks = self.marks | {"abcdefgh"[move]}
        self.owners[Square(turn, move)] = "XO"[turn]
        self.counts[move] += 1
        purse.coins, purse.debt, purse.last = purse.coins + move, purse.debt - move / 4, move
        purse.tokens = [*purse.tokens[-1:], move]
        self.recent.append(move)
        self.king, self.flag = Square(turn, move), not self.flag
        self.bits ^= 1 << (20 * move + turn)
        self.holder, self.text = CROWN if move == 1 else None, "..x..o..x." if move % 2 else "x.o..o..x."
        self.log.append(move)
        self.turn, self.plies = turn if move == 2 else 1 - turn, self.plies + 1

    def outcome(self):
        lead = self.purses[self.turn].coins - self.purses[1 - self.turn].coins
        return lead if abs(lead) > 7 or self.plies == 12 else None

    def evaluate(self):
        return self.purses[self.turn].debt / 3


@compiled
class Ring(Board):
    """Its hash and its symmetry are right for the rules, and leave out what a network reads in `last`."""

    hash_is_injective = True

    def __init__(self):
        self.cells, self.last, self.turn = [0] * 7, -1, 0

    def legal_moves(self):
        return [cell for cell in range(7) if not self.cells[cell]]

    def play(self, move):
        self.cells[move], self.last, self.turn = self.turn + 1, move, 1 - self.turn

    def outcome(self):
        cells = self.cells
        if any(cells[at - 2] == cells[at - 1] == cells[at] != 0 for at in range(7)):
            return -1
        return 0 if all(cells) else None

    def __hash__(self):
        return sum(mark << 2 * cell for cell, mark in enumerate(self.cells))

    def symmetries(self):
        yield 1

    def transform(self, symmetry):
        self.cells.reverse()
        self.last = -1 if self.last < 0 else 6 - self.last

    def transform_move(self, move, symmetry):
        return 6 - move


def random_evaluation(board, seed=0):
    blank, owner = survey(board, random.Random(0), seconds=0)
    weights = np.random.default_rng(seed).normal(0, 0.2, len(fitting.weights_of(blank))).astype(np.float32)
    return Evaluation(fitting.with_weights(blank, weights), owner)


def scored_by(evaluation, board):
    """A copy of the board whose own `evaluate()` is the network's, for unpruned minimax."""
    network, game = PlainNetwork(network_for(evaluation, board)), type(board)

    class Scored(game):
        def evaluate(self):
            return network.score(self, network.static_input(game.evaluate(self)))

    twin = board.clone()
    twin.__class__ = Scored
    return twin


def random_positions(start, count, seed=0):
    chance, board = random.Random(seed), start.clone()
    while count > 0:
        board = board.clone()
        board.play(chance.choice(list(board.legal_moves())))
        if board.outcome() is None:
            count -= 1
            yield board
        else:
            board = start
