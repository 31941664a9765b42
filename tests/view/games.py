"""Small games for the page."""

import random

import parsearch


class Textbook(parsearch.Board):
    """The leaves' moves are named by their values."""

    LEAVES = ((3, 12, 8), (2, 4, 6), (14, 5, 2))
    scored = True

    def __init__(self):
        self.path, self.turn = [], 0

    def legal_moves(self):
        return self.LEAVES["ABC".index(self.path[0])] if self.path else "ABC"

    def play(self, move):
        self.path.append(move)
        self.turn = 1 - self.turn

    def outcome(self):
        return self.path[1] if len(self.path) == 2 else None


class Undrawn(parsearch.Board):
    """Noughts and crosses with no `__str__`."""

    LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))

    def __init__(self):
        self.cells, self.turn = [None] * 9, 0

    def legal_moves(self):
        return [place for place, mark in enumerate(self.cells) if mark is None]

    def play(self, move):
        self.cells[move] = "XO"[self.turn]
        self.turn = 1 - self.turn

    def outcome(self):
        if any(all(self.cells[place] == "OX"[self.turn] for place in line) for line in self.LINES):
            return -1
        return None if None in self.cells else 0


class Shuffled(Undrawn):
    def legal_moves(self):
        moves = super().legal_moves()
        random.shuffle(moves)
        return moves


MARKUP = '<img src=x onerror="document.title=1">'


class Unruly(parsearch.Board):
    """Its text looks like markup, and two of its moves fail."""

    def __init__(self):
        self.played, self.turn = [], 0

    def legal_moves(self):
        return [MARKUP, "raise", "exit"]

    def play(self, move):
        if move == "raise":
            raise KeyError(MARKUP)
        if move == "exit":
            raise SystemExit("the game has left")
        self.played.append(move)
        self.turn = 1 - self.turn

    def outcome(self):
        return 0 if len(self.played) > 3 else None

    def as_picture(self):
        picture = parsearch.Picture(12, 2)
        picture.label(6, 1, f"</text>{MARKUP}", "black")
        return picture
