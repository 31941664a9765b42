"""Gomoku on a dict keyed by coordinates, with the rules in a base class and a table of shapes."""

from collections import defaultdict

import parsearch

DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1)]
SHAPES = {(4, 2): 10_000, (4, 1): 500, (3, 2): 400, (3, 1): 40, (2, 2): 30, (2, 1): 4}


class InARow:
    size = 3
    needed = 3

    def __init__(self):
        self.stones = {}
        self.winner = None
        self.last_move = None
        self.turn = 0

    def is_free(self, x, y):
        return x in range(self.size) and y in range(self.size) and (x, y) not in self.stones

    def run(self, x, y, dx, dy):
        player, length = self.stones[x, y], 0
        while self.stones.get((x + length * dx, y + length * dy)) == player:
            length += 1
        return length

    def play(self, move):
        if not self.is_free(*move):
            raise ValueError(f"{move} is not free")
        self.stones[move] = player = "XO"[self.turn]
        self.last_move = move
        for dx, dy in DIRECTIONS:
            if self.run(*move, dx, dy) + self.run(*move, -dx, -dy) - 1 >= self.needed:
                self.winner = player
        self.turn = (self.turn + 1) % 2

    def outcome(self):
        if self.winner:
            return -1
        return 0 if len(self.stones) == self.size**2 else None


class Gomoku(InARow, parsearch.Board):
    needed = 5

    def __init__(self, size=11):
        super().__init__()
        self.size = size

    def legal_moves(self):
        if not self.stones:
            return [(self.size // 2, self.size // 2)]
        near = {(x + dx, y + dy) for x, y in self.stones for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        return [point for point in near if self.is_free(*point)]

    def move_value(self, move):
        if self.last_move is None:
            return 0
        return -max(abs(a - b) for a, b in zip(move, self.last_move, strict=True))

    def evaluate(self):
        totals = defaultdict(int)
        for (x, y), player in self.stones.items():
            for dx, dy in DIRECTIONS:
                if self.stones.get((x - dx, y - dy)) == player:
                    continue
                length = self.run(x, y, dx, dy)
                open_ends = self.is_free(x - dx, y - dy) + self.is_free(x + length * dx, y + length * dy)
                totals[player] += SHAPES.get((length, open_ends), 0)
        me, you = ("X", "O") if self.turn == 0 else ("O", "X")
        return totals[me] - int(1.2 * totals[you])
