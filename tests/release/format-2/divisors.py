"""A game that keeps a memo on its board, and takes a rule from another file."""

import divisor_rules

import parsearch

WEIGHT = 3


class Divisors(parsearch.Board):
    """Subtract a proper divisor."""

    def __init__(self, number=12):
        self.number, self.turn, self.memo = number, 0, {}

    def legal_moves(self):
        if self.number not in self.memo:
            self.memo[self.number] = [each for each in range(1, self.number) if self.number % each == 0]
        return self.memo[self.number]

    def play(self, move):
        self.number -= move
        self.turn = 1 - self.turn

    def outcome(self):
        return divisor_rules.AT_ONE if self.number == 1 else None

    def evaluate(self):
        return WEIGHT * (self.number % 3)

    def __eq__(self, other):
        return (self.number, self.turn) == (other.number, other.turn)

    def __hash__(self):
        return self.number
