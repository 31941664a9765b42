"""Connect Four on a NumPy array, with slices for the lines and a table of weights."""

import numpy as np

import parsearch

ROWS, COLUMNS = 6, 7
WEIGHTS = np.array(
    [
        [3, 4, 5, 7, 5, 4, 3],
        [4, 6, 8, 10, 8, 6, 4],
        [5, 8, 11, 13, 11, 8, 5],
        [5, 8, 11, 13, 11, 8, 5],
        [4, 6, 8, 10, 8, 6, 4],
        [3, 4, 5, 7, 5, 4, 3],
    ]
)


def has_four(line):
    return any(line[start : start + 4].all() for start in range(len(line) - 3))


class ConnectFour(parsearch.Board):
    def __init__(self):
        self.grid = np.zeros((ROWS, COLUMNS), dtype=np.int8)
        self.last = None
        self.turn = 0

    @property
    def stone(self):
        return 1 if self.turn == 0 else -1

    def legal_moves(self):
        return np.flatnonzero(self.grid[0] == 0)

    def play(self, move):
        row = np.max(np.where(self.grid[:, move] == 0)[0])
        self.grid[row, move] = self.stone
        self.last = row, move
        self.turn = 1 - self.turn

    def outcome(self):
        if self.last is None:
            return None
        row, column = self.last
        theirs = self.grid == -self.stone
        lines = [
            theirs[row],
            theirs[:, column],
            theirs.diagonal(column - row),
            np.fliplr(theirs).diagonal(COLUMNS - 1 - column - row),
        ]
        if any(has_four(line) for line in lines):
            return -1
        return 0 if np.all(self.grid != 0) else None

    def evaluate(self):
        return np.sum(self.grid * WEIGHTS) * self.stone
