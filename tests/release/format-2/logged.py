"""A plain game whose equality overlooks its log of moves."""

import parsearch

STEPS = (1, 3, 4)
WEIGHT = 3


class Logged(parsearch.Board):
    def __init__(self, goal=17):
        self.goal, self.total, self.turn, self.log = goal, 0, 0, []

    def legal_moves(self):
        return [step for step in STEPS if self.total + step <= self.goal]

    def play(self, move):
        self.total += move
        self.log.append(move)
        self.turn = 1 - self.turn

    def outcome(self):
        return -1 if self.total == self.goal else None

    def evaluate(self):
        return WEIGHT * (self.total % 3)

    def clone(self):
        twin = Logged(self.goal)
        twin.total, twin.turn, twin.log = self.total, self.turn, self.log.copy()
        return twin

    def __eq__(self, other):
        return (self.total, self.turn) == (other.total, other.turn)

    def __hash__(self):
        return 2 * self.total + self.turn
