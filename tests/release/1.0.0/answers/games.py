"""Small games that bring out every field of the commands' JSON."""

import _thread
import itertools

from parsearch import Board


class Pile(Board):
    """Take one to three; whoever takes the last one wins."""

    def __init__(self, size=6):
        self.turn, self.size = 0, size

    def legal_moves(self):
        return range(1, min(3, self.size) + 1)

    def play(self, move):
        self.turn, self.size = 1 - self.turn, self.size - move

    def outcome(self):
        return None if self.size else -1

    def read_position(self, text):
        self.size = int(text)


class Stuck(Pile):
    def outcome(self):
        return None


class Interrupting(Pile):
    """Presses Ctrl-C once a few depths are finished."""

    evaluations = itertools.count()

    def __init__(self):
        super().__init__(1000)

    def evaluate(self):
        if next(self.evaluations) == 500:
            _thread.interrupt_main()
        return 0
