"""Go on 5x5: flood fill, a set of earlier positions for superko, None for a pass and a float komi."""

import parsearch

EMPTY, BLACK, WHITE = 0, 1, -1
PASS = None


class SmallGo(parsearch.Board):
    scored = True

    def __init__(self, size=5, komi=6.5):
        self.size = size
        self.komi = komi
        self.grid = [[EMPTY for _ in range(size)] for _ in range(size)]
        self.seen = {self.snapshot(self.grid)}
        self.passes = 0
        self.turn = 0

    @staticmethod
    def snapshot(grid):
        return tuple(tuple(row) for row in grid)

    def neighbours(self, r, c):
        around = [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]
        return [(y, x) for y, x in around if 0 <= y < self.size and 0 <= x < self.size]

    def flood(self, grid, r, c):
        """The connected points of one colour, and the colours that border them."""
        group, border, stack = {(r, c)}, set(), [(r, c)]
        while stack:
            for y, x in self.neighbours(*stack.pop()):
                if grid[y][x] != grid[r][c]:
                    border.add(grid[y][x])
                elif (y, x) not in group:
                    group.add((y, x))
                    stack.append((y, x))
        return group, border

    def place(self, r, c):
        colour = WHITE if self.turn else BLACK
        grid = [row.copy() for row in self.grid]
        grid[r][c] = colour
        for y, x in self.neighbours(r, c):
            if grid[y][x] == -colour:
                group, border = self.flood(grid, y, x)
                if EMPTY not in border:
                    for gy, gx in group:
                        grid[gy][gx] = EMPTY
        is_suicide = EMPTY not in self.flood(grid, r, c)[1]
        return None if is_suicide or self.snapshot(grid) in self.seen else grid

    def legal_moves(self):
        moves = []
        for point in range(self.size * self.size):
            r, c = divmod(point, self.size)
            if self.grid[r][c] == EMPTY and self.place(r, c):
                moves.append((r, c))
        moves.append(PASS)
        return moves

    def play(self, move):
        if move is PASS:
            self.passes += 1
        else:
            self.grid = self.place(*move)
            self.seen.add(self.snapshot(self.grid))
            self.passes = 0
        self.turn = 1 - self.turn

    def evaluate(self):
        score, visited = sum(map(sum, self.grid)) - self.komi, set()
        for r, row in enumerate(self.grid):
            for c, stone in enumerate(row):
                if stone == EMPTY and (r, c) not in visited:
                    region, border = self.flood(self.grid, r, c)
                    visited |= region
                    if len(border) == 1:
                        score += border.pop() * len(region)
        return -score if self.turn else score

    def outcome(self):
        return self.evaluate() if self.passes >= 2 else None
