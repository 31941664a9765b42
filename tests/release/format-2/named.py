"""A game with a name for its rules."""

import parsearch

MOST = 2
WEIGHT = 3


class Named(parsearch.Board):
    rules_id = "take-two"

    def __init__(self):
        self.left, self.turn = 10, 0

    def legal_moves(self):
        return range(1, min(self.left, MOST) + 1)

    def play(self, move):
        self.left -= move
        self.turn = 1 - self.turn

    def outcome(self):
        return -1 if self.left == 0 else None

    def evaluate(self):
        return WEIGHT * (self.left % 2)
