"""2048 for two, on NumPy's default floats. One player slides the tiles, and the other adds them."""

import numpy as np

import parsearch

SLIDER = 0
CORNER = 0.7 ** np.add.outer(np.arange(4), np.arange(4))


def slide_left(row):
    tiles = row[row != 0]
    merged = []
    index = 0
    while index < len(tiles):
        is_pair = index + 1 < len(tiles) and tiles[index] == tiles[index + 1]
        merged.append(tiles[index] * 2 if is_pair else tiles[index])
        index += 2 if is_pair else 1
    return np.array(merged + [0.0] * (len(row) - len(merged)))


class Tiles(parsearch.Board):
    def __init__(self):
        self.grid = np.zeros((4, 4))
        self.grid[1, 1] = self.grid[2, 3] = 2
        self.turn = SLIDER

    def slid(self, direction):
        turned = np.rot90(self.grid, direction)
        return np.rot90(np.array([slide_left(row) for row in turned]), -direction)

    def legal_moves(self):
        if self.turn == SLIDER:
            return [
                direction for direction in range(4) if not np.array_equal(self.slid(direction), self.grid)
            ]
        return list(zip(*np.where(self.grid == 0), strict=True))

    def play(self, move):
        if self.turn == SLIDER:
            self.grid = self.slid(move)
        else:
            self.grid[move] = 2
        self.turn = 1 - self.turn

    def outcome(self):
        if self.grid.max() >= 2048:
            return 1 if self.turn == SLIDER else -1
        return None if self.legal_moves() else -1

    def evaluate(self):
        roughness = np.abs(self.grid[1:] - self.grid[:-1]).sum()
        score = (self.grid * CORNER).sum() + 4 * np.count_nonzero(self.grid == 0) - roughness / 2
        return int(10 * score) if self.turn == SLIDER else -int(10 * score)
