"""Reversi on 6x6 as a beginner writes it: characters in lists, moves like "c4"."""

import parsearch

LETTERS, DIGITS = "abcdef", "123456"
CORNERS = ["a1", "a6", "f1", "f6"]


def to_name(x, y):
    return LETTERS[x] + DIGITS[y]


def from_name(name):
    return ord(name[0]) - ord("a"), int(name[1]) - 1


class Reversi(parsearch.Board):
    def __init__(self):
        self.board = [list(row) for row in ["......", "......", "..OX..", "..XO..", "......", "......"]]
        self.tile = "X"
        self.other_tile = "O"
        self.turn = 0

    def line_from(self, x, y, dx, dy):
        line = []
        x += dx
        y += dy
        while x >= 0 and x < 6 and y >= 0 and y < 6:
            line.append(self.board[y][x])
            x += dx
            y += dy
        return line

    def tiles_to_flip(self, x, y, tile, other_tile):
        flips = []
        for dx, dy in [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1]]:
            line = self.line_from(x, y, dx, dy)
            run = 0
            while run < len(line) and line[run] == other_tile:
                run += 1
            if line[run : run + 1] == [tile]:
                for i in range(1, run + 1):
                    flips.append([x + dx * i, y + dy * i])
        return flips

    def moves_for(self, tile, other_tile):
        moves = []
        for y in range(len(self.board)):
            for x in range(len(self.board[y])):
                if self.board[y][x] == "." and len(self.tiles_to_flip(x, y, tile, other_tile)) > 0:
                    moves.append(to_name(x, y))
        return moves

    def legal_moves(self):
        return self.moves_for(self.tile, self.other_tile) or ["pass"]

    def play(self, move):
        if move != "pass":
            x, y = from_name(move)
            for fx, fy in self.tiles_to_flip(x, y, self.tile, self.other_tile):
                self.board[fy][fx] = self.tile
            self.board[y][x] = self.tile
        self.tile, self.other_tile = self.other_tile, self.tile
        self.turn = 1 - self.turn

    def lead(self):
        cells = sum(self.board, [])  # noqa: RUF017
        return cells.count(self.tile) - cells.count(self.other_tile)

    def outcome(self):
        if self.moves_for("X", "O") == [] and self.moves_for("O", "X") == []:
            return self.lead()
        return None

    def evaluate(self):
        score = self.lead()
        for corner in CORNERS:
            x, y = from_name(corner)
            if self.board[y][x] == self.tile:
                score += 10
            elif self.board[y][x] == self.other_tile:
                score -= 10
        return score
