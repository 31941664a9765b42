"""Games with nothing but their rules."""

from parsearch import Board, compiled


@compiled
class Dominoes(Board):
    """Domineering: player 0 lays them upright, player 1 flat, and who cannot loses."""

    rules_id = "dominoes"

    def __init__(self, height=5, width=5):
        self.covered = [[False] * width for _ in range(height)]
        self.turn = 0

    def legal_moves(self):
        down, across = 1 - self.turn, self.turn
        for y in range(len(self.covered) - down):
            for x in range(len(self.covered[0]) - across):
                if not (self.covered[y][x] or self.covered[y + down][x + across]):
                    yield 10 * y + x

    def play(self, move):
        y, x = divmod(move, 10)
        self.covered[y][x] = self.covered[y + 1 - self.turn][x + self.turn] = True
        self.turn ^= 1

    def outcome(self):
        return None if any(True for _ in self.legal_moves()) else -1


class Noughts(Board):
    """Three in a row on one flat list."""

    def __init__(self, columns=3, rows=3):
        self.columns, self.cells, self.turn = columns, [0] * (rows * columns), 0

    def legal_moves(self):
        return [place for place, cell in enumerate(self.cells) if cell == 0]

    def play(self, move):
        self.cells[move] = self.turn + 1
        self.turn ^= 1

    def steps(self):
        return (0, 1), (1, 0), (1, 1), (1, -1)

    def holds(self, y, x):
        is_inside = 0 <= x < self.columns and y * self.columns + x < len(self.cells)
        return is_inside and self.cells[y * self.columns + x] == 2 - self.turn

    def outcome(self):
        for place in range(len(self.cells)):
            y, x = divmod(place, self.columns)
            for dy, dx in self.steps() if self.holds(y, x) else self.steps()[:0]:
                if self.holds(y + dy, x + dx) and self.holds(y + 2 * dy, x + 2 * dx):
                    return -1
        return None if 0 in self.cells else 0
