"""Checkers as pygame tutorials write it: mutable pieces on a grid, and a path of squares as the move."""

import parsearch

ROWS, COLS = 8, 8
RED, WHITE = (255, 0, 0), (255, 255, 255)


class Piece:
    def __init__(self, row, col, color):
        self.row = row
        self.col = col
        self.color = color
        self.king = False

    def move(self, row, col):
        self.row, self.col = row, col
        if row == (0 if self.color == RED else ROWS - 1):
            self.king = True

    @property
    def directions(self):
        up, down = [(-1, -1), (-1, 1)], [(1, -1), (1, 1)]
        if self.king:
            return up + down
        return up if self.color == RED else down


class Checkers(parsearch.Board):
    def __init__(self):
        self.board = []
        for row in range(ROWS):
            self.board.append([])
            for col in range(COLS):
                if (row + col) % 2 == 1 and row not in (3, 4):
                    self.board[row].append(Piece(row, col, WHITE if row < 3 else RED))
                else:
                    self.board[row].append(0)
        self.turn = 0

    @property
    def color(self):
        return RED if self.turn == 0 else WHITE

    def get_all_pieces(self, color):
        return [piece for row in self.board for piece in row if piece != 0 and piece.color == color]

    @staticmethod
    def on_board(row, col):
        return 0 <= row < ROWS and 0 <= col < COLS

    def jumps(self, piece, path, skipped=None):
        skipped = skipped or []
        row, col = path[-1]
        found = []
        for dr, dc in piece.directions:
            r, c = row + 2 * dr, col + 2 * dc
            if not self.on_board(r, c):
                continue
            over, landing = self.board[row + dr][col + dc], self.board[r][c]
            if over and over.color != piece.color and over not in skipped and landing in (0, piece):
                found.extend(self.jumps(piece, [*path, (r, c)], skipped=[*skipped, over]))
        if not found and len(path) > 1:
            found.append(tuple(path))
        return found

    def noisy_moves(self):
        moves = []
        for piece in self.get_all_pieces(self.color):
            moves += self.jumps(piece, [(piece.row, piece.col)])
        return moves

    def legal_moves(self):
        moves = self.noisy_moves()
        if moves:
            return moves
        for piece in self.get_all_pieces(self.color):
            for dr, dc in piece.directions:
                r, c = piece.row + dr, piece.col + dc
                if self.on_board(r, c) and self.board[r][c] == 0:
                    moves.append(((piece.row, piece.col), (r, c)))
        return moves

    def play(self, move):
        (row, col), *rest = move
        piece = self.board[row][col]
        self.board[row][col] = 0
        for r, c in rest:
            if abs(r - piece.row) == 2:
                self.board[(r + piece.row) // 2][(c + piece.col) // 2] = 0
            piece.move(r, c)
        self.board[piece.row][piece.col] = piece
        self.turn = 1 - self.turn

    def outcome(self):
        if not self.legal_moves():
            return -1
        return None

    def evaluate(self):
        def material(color):
            return sum(1.5 if piece.king else 1 for piece in self.get_all_pieces(color))

        score = material(RED) - material(WHITE)
        return score if self.color == RED else -score
