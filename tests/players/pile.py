import copy

from parsearch import Board


class Pile(Board):
    """Whoever takes the last stone wins, so a multiple of four is lost."""

    def __init__(self, stones=13, players=()):
        self.stones, self.turn, self.players = stones, 0, players

    def legal_moves(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return None if self.stones else -1

    def clone(self):
        return copy.copy(self)

    def __hash__(self):
        return self.stones

    def __eq__(self, other):
        return (self.stones, self.turn) == (other.stones, other.turn)
