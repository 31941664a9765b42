"""Games that no host can import, so that they must travel by value."""

import os
import time
from pathlib import Path

from parsearch import Board, compiled
from parsearch.games.connect4 import Connect4


@compiled
class Four(Connect4):
    def evaluate(self):
        return self._winning_cells(self.own).bit_count()


def four(moves):
    board = Four()
    for column in moves:
        board.play(board.parse_move(column))
    return board


class Maze(Board):
    """An endless tree of scattered scores.

    Given a folder, it signs in there with its Dask worker's process id, and crawls until a file `go` appears.
    """

    def __init__(self, state=1, folder=None):
        self.state, self.turn, self.folder = state, 0, folder and str(folder)

    def legal_moves(self):
        return range(4)

    def play(self, move):
        self.state = (self.state * 48271 + move * 7919 + 1) % 1_000_003
        self.turn ^= 1

    def outcome(self):
        return None

    def evaluate(self):
        if self.folder and not Path(self.folder, "go").exists():
            Path(self.folder, str(os.getppid())).touch()
            time.sleep(0.02)
        return self.state % 41 - 20

    def clone(self):
        twin = type(self)(self.state, self.folder)
        twin.turn = self.turn
        return twin


class Broken(Maze):
    def evaluate(self):
        raise KeyError("no such score")
