"""A small game that never ends, variants that misbehave, and unpruned minimax to judge the answers."""

import copy
import os
import time

from parsearch import Board, compiled


class Walk(Board):
    """Lines meet often, and every place has a score of its own. Equality leaves `salt` out."""

    place: int
    salt: int
    turn: int

    def __init__(self, salt=1):
        self.place, self.salt, self.turn = 0, salt, 0

    def legal_moves(self):
        return range(1, 5)

    def play(self, move):
        self.place += move * move * (1 + 40 * self.turn)
        self.turn ^= 1

    def outcome(self):
        return None

    def evaluate(self):
        return (self.place + self.salt) ** 2 * 7919 % 1009 - 504

    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return (self.place, self.turn) == (other.place, other.turn)

    def __hash__(self):
        return hash((self.place, self.turn))


class WideWalk(Walk):
    """Lines hardly ever meet, so that each depth takes longer and the table keeps growing."""

    def play(self, move):
        self.place = (self.place * 5 + move) % 1_000_000_007
        self.turn ^= 1


class Trap(Walk):
    """Calls `spring()` in a position a few plies down."""

    def __init__(self, spring):
        super().__init__()
        self.spring = spring

    def evaluate(self):
        if self.place > 150:
            self.spring()
        return super().evaluate()


@compiled
class CompiledWalk(Board):
    """A `WideWalk`, until `mistake` makes it break one of a compiled game's limits a few plies down."""

    MODULUS = 1009

    place: int
    salt: int
    plies: int
    length: int
    mistake: int
    cells: list[int]
    turn: int

    def __init__(self, salt=1, *, length=-1, mistake=0):
        self.place = self.plies = self.turn = 0
        self.salt, self.length, self.mistake, self.cells = salt, length, mistake, [0, 0]

    def errs(self, mistake):
        return self.mistake == mistake and self.plies >= 2

    def legal_moves(self):
        count = 70_000 if self.errs(TOO_MANY_MOVES) else 0 if self.errs(NO_MOVES) else 4
        return range(1, 2 if self.errs(NARROW) else 1 + count)

    def play(self, move):
        self.place = (self.place * 5 + move) % 1_000_000_007
        self.plies += 1
        self.turn ^= 1

    def outcome(self):
        return -1 if self.plies == self.length else None

    def evaluate(self):
        if self.errs(HUGE_SCORE):
            return (1 << 53) + 1
        if self.errs(BAD_INDEX):
            return self.cells[self.plies]
        return (self.place + self.salt) * (self.place + self.salt) % self.MODULUS * 7919 % 1009 - 504


TOO_MANY_MOVES, NO_MOVES, HUGE_SCORE, BAD_INDEX, NARROW = range(1, 6)


def minimax(board, depth):
    """For a game that neither ends nor gives extra turns within `depth`."""
    if depth == 0:
        return board.evaluate()
    return max(-minimax(after(board, move), depth - 1) for move in board.legal_moves())


def after(board, move):
    board = board.clone()
    board.play(move)
    return board


def assert_right(result, board, depth):
    assert (result.score, result.depth) == (minimax(board, depth), depth)
    assert -minimax(after(board, result.move), depth - 1) == result.score


def hang():
    while True:
        time.sleep(0.01)


def once(marker, action):
    """`action`, in only the first process that gets to it."""

    def spring():
        try:
            os.mkdir(marker)
        except FileExistsError:
            return
        action()

    return spring
