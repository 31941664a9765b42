"""A subclass of a bundled game: a full board is the first player's loss."""

from parsearch.games.mnk import MNK

WEIGHT = 3


class NoDraws(MNK):
    def __init__(self):
        super().__init__(3, 2, 3)

    def outcome(self):
        result = super().outcome()
        return -1 if result == 0 else result

    def score_bounds(self, target):
        return -1, 1

    def solving_moves(self):
        return self.legal_moves()

    def evaluate(self):
        return WEIGHT * self.stones
