"""Hexapawn, with its position and its rules in as many kinds of object as an author might use."""

import enum
from dataclasses import dataclass

import parsearch

WEIGHT = 3
NEIGHBOURS = {}


class Side(enum.Enum):
    WHITE = 1
    BLACK = -1


@dataclass(frozen=True)
class Move:
    start: tuple
    end: tuple

    def __str__(self):
        return "".join(f"{'abcd'[column]}{row + 1}" for column, row in (self.start, self.end))


class Piece:
    def __init__(self, side, home):
        self.side, self.home = side, home


class Geometry:
    sideways = (-1, 1)

    def __init__(self, width, height):
        self.width, self.height = width, height

    def beside(self, column):
        if column not in NEIGHBOURS:
            NEIGHBOURS[column] = [column + step for step in self.sideways]
        return [each for each in NEIGHBOURS[column] if 0 <= each < self.width]


WHITE_PAWN, BLACK_PAWN = Piece(Side.WHITE, 0), Piece(Side.BLACK, 2)
PAWNS = (WHITE_PAWN, BLACK_PAWN)


def reaches(last):
    def is_through(piece, row):
        return row == last - piece.home

    return is_through


class Pawns(parsearch.Board):
    def __init__(self, width=3):
        self.geometry, self.turn = Geometry(width, 3), 0
        self.is_through = reaches(self.geometry.height - 1)
        self.cells = {(column, pawn.home): pawn for pawn in PAWNS for column in range(width)}

    def legal_moves(self):
        moves = []
        for (column, row), piece in sorted(self.cells.items()):
            if piece is PAWNS[self.turn]:
                ahead = row + piece.side.value
                ends = [(column, ahead)] * ((column, ahead) not in self.cells)
                for other in self.geometry.beside(column):
                    if self.cells.get((other, ahead)) is PAWNS[1 - self.turn]:
                        ends.append((other, ahead))
                moves += [Move((column, row), end) for end in ends]
        return moves

    def play(self, move):
        self.cells[move.end] = self.cells.pop(move.start)
        self.turn = 1 - self.turn

    def outcome(self):
        is_through = any(self.is_through(piece, row) for (_, row), piece in self.cells.items())
        return -1 if is_through or not self.legal_moves() else None

    def evaluate(self):
        return WEIGHT * sum(1 if piece is PAWNS[self.turn] else -1 for piece in self.cells.values())
