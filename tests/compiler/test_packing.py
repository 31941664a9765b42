"""Cells with few values take a bit or two of a key. Any other value must never be mistaken for one."""

import pytest

from parsearch import Board, compiled, solve
from parsearch.backends.native import prepare
from tests.oracle.board_minimax import minimax
from tests.search.grid_games import Dominoes

pytestmark = pytest.mark.usefixtures("unoptimised")


def program_for(board):
    return prepare.prepare(board, list(board.legal_moves()), None, "", None).program


def test_a_small_boards_entry_is_a_bitboard_games():
    assert program_for(Dominoes(7, 7)).sizes.entry == 2


@compiled
class Scattered(Board):
    """Six cells far apart in a large board take any mark. The score tells where each one lies."""

    scored = True

    def __init__(self):
        self.cells, self.turn = [" "] * 400, 0

    def legal_moves(self):
        return [(at, mark) for at in (0, 63, 64, 128, 256, 399) if self.cells[at] == " " for mark in "XO"]

    def play(self, move):
        self.cells[move[0]] = move[1]
        self.turn ^= 1

    def outcome(self):
        return None if self.legal_moves() else sum(at for at in range(400) if self.cells[at] == "X") % 23 - 11


def test_a_large_boards_key_is_a_digest_of_its_packed_cells():
    sizes = program_for(Scattered()).sizes
    assert (sizes.packed_bits, sizes.key, sizes.has_tail) == (2 * 400 + 1, 2, False)
    compiled_lines, plain_lines = (
        solve(Scattered(), all_moves=True, workers=1, compile=compile).lines for compile in (True, False)
    )
    assert {x.move: x.score for x in compiled_lines} == {x.move: x.score for x in plain_lines}


@compiled
class Surprise(Board):
    """Fill the cells from the left with 1 or 2. Only one way to begin allows larger numbers."""

    scored = True

    def __init__(self):
        self.cells, self.turn = [0] * 13, 0

    def legal_moves(self):
        return [1, 2, 5, 6] if self.cells[:11] == [2, 1] * 5 + [2] else [1, 2]

    def play(self, move):
        self.cells[self.cells.index(0)] = move
        self.turn ^= 1

    def outcome(self):
        if 0 in self.cells:
            return None
        return -sum(self.cells[0::2]) - sum(self.cells[1::2])


def test_a_number_that_no_sample_had_widens_the_program():
    assert program_for(Surprise()).sizes.packed_bits == 2 * 13 + 1
    result = solve(Surprise(), workers=1)
    assert result.score == minimax(Surprise(), 13)[1]
    assert program_for(Surprise()).sizes.packed_bits == 0


@compiled
class Marks(Board):
    """Cells of several kinds, beside a set, which is not packed. Each line ends in its own score."""

    scored = True

    def __init__(self):
        self.cells, self.seen, self.turn = [[None, None], [None, None], [None, None]], set(), 0

    def legal_moves(self):
        return [(y, x, k) for y in range(3) for x in range(2) for k in range(2) if self.cells[y][x] is None]

    def play(self, move):
        y, x, kind = move
        self.cells[y][x] = "XO"[self.turn] if kind else True
        self.seen.add(y + kind)
        self.turn ^= 1

    def outcome(self):
        total = len(self.seen)
        for row in self.cells[:2]:
            for cell in row:
                if cell is None:
                    return None
                total = (5 * total + (1 if cell == "X" else 2 if cell == "O" else 4)) % 23
        return total - 11


def test_packed_cells_beside_a_set():
    sizes = program_for(Marks()).sizes
    assert sizes.packed_bits and sizes.has_tail
    assert solve(Marks(), workers=1).score == solve(Marks(), workers=1, compile=False).score
