"""Gardner's 5x5 chess: a hierarchy of pieces, a dict for the board, and legality tested by play and undo."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum

import parsearch

SIZE = 5
STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))


class Color(Enum):
    WHITE = 0
    BLACK = 1

    @property
    def other(self):
        return Color.BLACK if self is Color.WHITE else Color.WHITE


@dataclass(frozen=True)
class Move:
    start: tuple[int, int]
    end: tuple[int, int]
    promotion: str | None = None


class Piece(ABC):
    value = 0

    def __init__(self, color):
        self.color = color

    @abstractmethod
    def targets(self, board, x, y): ...

    def moves(self, board, square):
        return [Move(square, end) for end in self.targets(board, *square)]


class Slider(Piece):
    reach = SIZE

    def targets(self, board, x, y):
        for dx, dy in self.directions:
            for step in range(1, self.reach + 1):
                end = x + dx * step, y + dy * step
                if not all(0 <= i < SIZE for i in end):
                    break
                other = board.get(end)
                if other is None or other.color != self.color:
                    yield end
                if other is not None:
                    break


class Rook(Slider):
    value, directions = 500, STRAIGHT


class Bishop(Slider):
    value, directions = 320, DIAGONAL


class Queen(Slider):
    value, directions = 900, STRAIGHT + DIAGONAL


class King(Slider):
    reach, directions = 1, STRAIGHT + DIAGONAL


class Knight(Slider):
    value, reach = 300, 1
    directions = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))


class Pawn(Piece):
    value = 100

    def targets(self, board, x, y):
        y += 1 if self.color == Color.WHITE else -1
        if (x, y) not in board:
            yield x, y
        for end in (x - 1, y), (x + 1, y):
            if end in board and board[end].color is self.color.other:
                yield end

    def moves(self, board, square):
        moves = super().moves(board, square)
        if moves and moves[0].end[1] in {0, SIZE - 1}:
            return [Move(m.start, m.end, promotion=letter) for m in moves for letter in "QN"]
        return moves


PROMOTIONS = {"Q": Queen, "N": Knight}


class MiniChess(parsearch.Board):
    def __init__(self):
        self.board, self.history, self.turn = {}, [], 0
        for x, kind in enumerate([Rook, Knight, Bishop, Queen, King]):
            self.board[x, 0], self.board[x, 1] = kind(Color.WHITE), Pawn(Color.WHITE)
            self.board[x, 4], self.board[x, 3] = kind(Color.BLACK), Pawn(Color.BLACK)

    def in_check(self, color):
        king = next(at for at, p in self.board.items() if isinstance(p, King) and p.color == color)
        return any(king in p.targets(self.board, *at) for at, p in self.board.items() if p.color != color)

    def legal_moves(self):
        color, legal = Color(self.turn), []
        for square, piece in sorted(self.board.items()):
            if piece.color == color:
                for move in piece.moves(self.board, square):
                    self.play(move)
                    if not self.in_check(color):
                        legal.append(move)
                    self.undo(move)
        return legal

    def play(self, move):
        piece = self.board.pop(move.start)
        self.history.append((piece, self.board.get(move.end)))
        self.board[move.end] = PROMOTIONS[move.promotion](piece.color) if move.promotion else piece
        self.turn ^= 1

    def undo(self, move):
        self.board[move.start], captured = self.history.pop()
        if captured:
            self.board[move.end] = captured
        else:
            del self.board[move.end]
        self.turn ^= 1

    def outcome(self):
        if self.legal_moves():
            return None
        return -1 if self.in_check(Color(self.turn)) else 0

    def evaluate(self):
        return sum(p.value if p.color.value == self.turn else -p.value for p in self.board.values())
