"""A game with a repetition rule: two tokens on a ring, and whoever lands on the other wins."""

import parsearch

WEIGHT = 3


class Chase(parsearch.Board):
    repetition = parsearch.Repetition(draw_at=2, shortest_cycle=4)

    def __init__(self, size=5):
        self.size, self.places, self.turn = size, (0, 2), 0

    def legal_moves(self):
        return [1, -1]

    def play(self, move):
        places = list(self.places)
        places[self.turn] = (places[self.turn] + move) % self.size
        self.places, self.turn = tuple(places), 1 - self.turn

    def outcome(self):
        return -1 if self.places[0] == self.places[1] else None

    def evaluate(self):
        return WEIGHT * (self.places[self.turn] % 2)

    def format_move(self, move):
        return "on" if move == 1 else "back"

    def __eq__(self, other):
        return (self.places, self.turn) == (other.places, other.turn)

    def __hash__(self):
        return hash((self.places, self.turn))
