"""Small games without a mistake."""

import random

from parsearch import Board, Derived

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
MIRROR = (2, 1, 0, 5, 4, 3, 8, 7, 6)


class Nim(Board):
    def __init__(self, stones=12):
        self.stones, self.turn = stones, 0

    def legal_moves(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return -1 if self.stones == 0 else None


class Noughts(Board):
    def __init__(self):
        self.cells, self.turn = [0] * 9, 0

    def legal_moves(self):
        return [cell for cell in range(9) if not self.cells[cell]]

    def play(self, move):
        self.cells[move] = self.turn + 1
        self.turn ^= 1

    def undo(self, move):
        self.cells[move] = 0
        self.turn ^= 1

    def outcome(self):
        cells = self.cells
        if any(cells[a] and cells[a] == cells[b] == cells[c] for a, b, c in LINES):
            return -1
        return 0 if all(cells) else None

    def clone(self):
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self), cells=self.cells.copy())
        return twin

    def __eq__(self, other):
        return (self.cells, self.turn) == (other.cells, other.turn)

    def __hash__(self):
        return hash(tuple(self.cells))

    def symmetries(self):
        return [1]

    def transform(self, symmetry):
        self.cells = [self.cells[cell] for cell in MIRROR]

    def transform_move(self, move, symmetry):
        return MIRROR[move]


# Unusual ones


class CachesItsMoves(Nim):
    def legal_moves(self):
        self.cache = list(super().legal_moves())
        return self.cache


class TurnFollowsFromCells(Noughts):
    turn: Derived[int]
    __hash__ = Noughts.__hash__

    def __eq__(self, other):
        return self.cells == other.cells


class KnowsItsValue(Nim):
    def score_bounds(self, target):
        return (1, 1) if self.stones % 4 else (-1, -1)

    def solving_moves(self):
        return [self.stones % 4 or 1]


class SortsItsHeaps(Board):
    def __init__(self):
        self.heaps, self.turn = [3, 1, 2], 0

    def legal_moves(self):
        return [[heap, take] for heap in range(3) for take in range(1, self.heaps[heap] + 1)]

    def play(self, move):
        self.heaps[move[0]] -= move[1]
        self.turn ^= 1

    def outcome(self):
        return None if any(self.heaps) else -1

    def symmetries(self):
        return [1]

    def transform(self, symmetry):
        self.heaps.sort()

    def transform_move(self, move, symmetry):
        return [sorted(range(3), key=self.heaps.__getitem__).index(move[0]), move[1]]


class StartsAtRandom(Nim):
    def __init__(self):
        super().__init__(random.SystemRandom().randrange(1 << 60))

    def outcome(self):
        return -1 if self.stones % 5 == 0 else None


class Hoard(Nim):
    """Each stone that a player takes is a point."""

    scored = True

    def __init__(self):
        super().__init__()
        self.lead = 0

    def play(self, move):
        super().play(move)
        self.lead = -self.lead - move

    def outcome(self):
        return self.lead if self.stones == 0 else None

    def reset_lead(self):
        lead, self.lead = self.lead, 0
        return lead
