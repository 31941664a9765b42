"""The m,n,k-games: k in a row on m columns and n rows, from tic-tac-toe to gomoku.

A move is `row * m + column`, both from 0; people read and write it as `b2`, with a1 at the bottom left.
A *window* is a run of k cells. It is *open* to a player while it holds none of the other's stones.
The size is in ordinary fields, so one compile serves every size.
"""

import re
from collections.abc import Iterator
from typing import ClassVar

from parsearch import Board, Derived, InputError, Int8, Int16, Picture, compiled

from . import pictures

_SIDE = 15
_LETTERS = "abcdefghijklmno"

# Where each direction's lines begin among all lines, after the rows
_COLUMNS, _RISING, _FALLING, _LINES = _SIDE, 2 * _SIDE, 4 * _SIDE - 1, 6 * _SIDE - 2

_UP_TO_SIDE = 15  # a mask that changes nothing, but shows the compiler that a shift cannot overflow

# A symmetry is a sum of these
_MIRROR, _FLIP, _TRANSPOSE = 1, 2, 4
_SYMMETRY_UNTIL = 3  # stones; later, building the images costs more than they save

_WORTH = (0, 1024, 128, 16, 2, *[1] * (_SIDE - 4))  # of an open window, by the stones that it lacks
_DECISIVE = 500_000


@compiled
class MNK(Board):
    """Place a stone on any empty cell of m columns and n rows; k in a line win."""

    rules_id = "mnk-1"
    colours: ClassVar = {"X": "red", "O": "blue"}

    m: Int8
    n: Int8
    k: Int8
    turn: Int8
    rows: list[list[Int16]]  # [player][row]: a bit for each stone

    stones: Derived[int]
    lines: Derived[list[list[Int16]]]  # the same for every row, column and diagonal
    open_windows: Derived[list[list[Int16]]]  # [player][stones lacking]: how many there are
    threats: Derived[list[list[Int16]]]  # [player][row]: a bit for each empty cell that wins

    def __init__(self, m: int = 3, n: int = 3, k: int = 3) -> None:
        for name, size in (("m", m), ("n", n), ("k", k)):
            if type(size) is not int or not 1 <= size <= _SIDE:
                raise InputError(f"{name} must be a whole number from 1 to {_SIDE}, not {size!r}")
        self.m, self.n, self.k, self.turn = m, n, k, 0
        self.rows, self.lines, self.open_windows, self.threats = (
            [[0] * length, [0] * length] for length in (_SIDE, _LINES, _SIDE + 1, _SIDE)
        )
        self._clear()

    # The rules

    def legal_moves(self) -> Iterator[int]:
        for row in range(self.n):
            empty = (1 << self.m) - 1 & ~(self.rows[0][row] | self.rows[1][row])
            while empty:
                yield row * self.m + _lowest(empty)
                empty &= empty - 1

    def play(self, move: int) -> None:
        self._place(self.turn, move)
        self.turn ^= 1

    def outcome(self) -> int | None:
        if self.open_windows[1 - self.turn][0]:
            return -1
        return 0 if self.stones == self.m * self.n else None

    # Searching

    def evaluate(self) -> int:
        """Open windows count, steeply by how full they are, and the mover's for half as much again."""
        own, other = self.open_windows[self.turn], self.open_windows[1 - self.turn]
        if own[1]:
            return _DECISIVE
        if other[1] > 1 and self._count_threats(1 - self.turn) > 1:
            return -_DECISIVE
        score = 0
        for lacking in range(1, self.k):
            score += _WORTH[lacking] * (3 * own[lacking] - 2 * other[lacking])
        return max(1 - _DECISIVE, min(_DECISIVE - 1, score))

    def move_value(self, move: int) -> int:
        """Wins, then blocks, then the worth of the windows that the move fills or closes."""
        row, column = move // self.m, move % self.m
        if self.threats[self.turn][row] >> column & 1:
            return 2 * _DECISIVE
        if self.threats[1 - self.turn][row] >> column & 1:
            return _DECISIVE
        value, k = 0, self.k & _UP_TO_SIDE
        full, own_lines, other_lines = (1 << k) - 1, self.lines[self.turn], self.lines[1 - self.turn]
        for direction in range(4):
            line, _, first, last = self._span(direction, column, row)
            own, other = own_lines[line], other_lines[line]
            for start in range(first, last + 1):
                window = full << (start & _UP_TO_SIDE)
                if not other & window:
                    value += 3 * _WORTH[k - (own & window).bit_count()]
                if not own & window:
                    value += 2 * _WORTH[k - (other & window).bit_count()]
        return value

    def symmetries(self) -> range:
        count = 0 if self.stones > _SYMMETRY_UNTIL else 8 if self.m == self.n else 4
        return range(1, count)

    def transform(self, symmetry: int) -> None:
        before = self.rows[0].copy(), self.rows[1].copy()
        self._clear()
        for player in range(2):
            for row in range(self.n):
                stones = before[player][row]
                while stones:
                    self._place(player, self.transform_move(row * self.m + _lowest(stones), symmetry))
                    stones &= stones - 1

    def transform_move(self, move: int, symmetry: int) -> int:
        row, column = move // self.m, move % self.m
        if symmetry & _MIRROR:
            column = self.m - 1 - column
        if symmetry & _FLIP:
            row = self.n - 1 - row
        return column * self.m + row if symmetry & _TRANSPOSE else row * self.m + column

    # Solving

    def score_bounds(self, target: int) -> tuple[int, int]:
        own, other = self.turn, 1 - self.turn
        if self.open_windows[own][1]:
            return 1, 1
        if self.open_windows[other][1] > 1 and self._count_threats(other) > 1:
            return -1, -1
        return -int(self._may_win(other)), int(self._may_win(own))

    def solving_moves(self) -> Iterator[int]:
        """A win, else a block, else the cells in open windows: a stone elsewhere is no better than a pass."""
        for player in (self.turn, 1 - self.turn):
            if self.open_windows[player][1]:
                for row in range(self.n):
                    if self.threats[player][row]:
                        yield row * self.m + _lowest(self.threats[player][row])
                        return
        found, last = False, 0
        for move in self.legal_moves():
            last = move
            if self._is_live(move):
                found = True
                yield move
        if not found:
            yield last

    def _may_win(self, player: int) -> bool:
        """False where the other player can close every window, by the theorem of Erdős and Selfridge."""
        moves_first = int(player == self.turn)
        moves_left = (self.m * self.n - self.stones + moves_first) // 2
        potential = 0  # a window counts 2**-lacking, in units of 2**-k
        for lacking in range(1, min(self.k, moves_left) + 1):
            potential += self.open_windows[player][lacking] << self.k - lacking
        return potential << moves_first >= 1 << self.k

    def _count_threats(self, player: int) -> int:
        count = 0
        for row in range(self.n):
            count += self.threats[player][row].bit_count()
        return count

    def _is_live(self, move: int) -> bool:
        for direction in range(4):
            line, _, first, last = self._span(direction, move % self.m, move // self.m)
            for start in range(first, last + 1):
                window = (1 << self.k) - 1 << start
                if not (self.lines[0][line] & window and self.lines[1][line] & window):
                    return True
        return False

    # Windows

    def _span(self, direction: int, column: int, row: int) -> tuple[int, int, int, int]:
        """A line through a cell, its bit there, and where the first and last window over it start."""
        right, up = self.m - 1 - column, self.n - 1 - row
        if direction == 0:
            line, place, behind, ahead = row, column, column, right
        elif direction == 1:
            line, place, behind, ahead = _COLUMNS + column, row, row, up
        elif direction == 2:
            line, place = _RISING + _SIDE - 1 + column - row, column
            behind, ahead = min(column, row), min(right, up)
        else:
            line, place = _FALLING + column + row, column
            behind, ahead = min(column, up), min(right, row)
        reach = self.k - 1
        return line, place, place - min(behind, reach), place + min(ahead, reach) - reach

    def _place(self, player: int, move: int) -> None:
        row, column = move // self.m, move % self.m
        own_windows, other_windows = self.open_windows[player], self.open_windows[1 - player]
        k = self.k & _UP_TO_SIDE
        full, own_lines, other_lines = (1 << k) - 1, self.lines[player], self.lines[1 - player]
        for direction in range(4):
            line, place, first, last = self._span(direction, column, row)
            stone = 1 << (place & _UP_TO_SIDE)
            own, other = own_lines[line] | stone, other_lines[line]
            own_lines[line] = own
            for start in range(first, last + 1):
                window = full << (start & _UP_TO_SIDE)
                if own & window == stone:
                    other_windows[k - (other & window).bit_count()] -= 1
                if not other & window:
                    lacking = (window & ~own).bit_count()
                    own_windows[lacking + 1] -= 1
                    own_windows[lacking] += 1
                    if lacking == 1:
                        steps = _lowest(window & ~own) - place
                        gap_row = row + steps * (0, 1, 1, -1)[direction]
                        self.threats[player][gap_row] |= 1 << column + steps * (direction != 1)
        self.rows[player][row] |= 1 << column
        self.threats[0][row] &= ~(1 << column)
        self.threats[1][row] &= ~(1 << column)
        self.stones += 1

    def _clear(self) -> None:
        across, upward = max(0, self.m - self.k + 1), max(0, self.n - self.k + 1)
        self.stones = 0
        for player in range(2):
            lines = self.lines[player]
            for column in range(self.m):
                lines[_COLUMNS + column] = 0
            for diagonal in range(self.m + self.n - 1):
                lines[_RISING + _SIDE - self.n + diagonal] = lines[_FALLING + diagonal] = 0
            for row in range(self.n):
                lines[row] = self.rows[player][row] = 0
                self.threats[player][row] = (1 << self.m) - 1 if self.k == 1 else 0
            for lacking in range(self.k):
                self.open_windows[player][lacking] = 0
            self.open_windows[player][self.k] = across * self.n + upward * self.m + 2 * across * upward

    # Text

    def format_move(self, move: int) -> str:
        return f"{_LETTERS[move % self.m]}{move // self.m + 1}"

    def parse_move(self, text: str) -> int:
        name = text.strip().lower()
        cell = re.fullmatch(r"([a-o])([1-9][0-9]?)", name)
        if not cell or _LETTERS.index(cell[1]) >= self.m or int(cell[2]) > self.n:
            last = self.format_move(self.m * self.n - 1)
            raise InputError(f"{text.strip()[:20]!r} is not a cell; write one from a1 to {last}")
        column, row = _LETTERS.index(cell[1]), int(cell[2]) - 1
        if self.outcome() is not None:
            raise InputError(f"{name} comes after the end of the game; remove it")
        if self._mark(column, row) != ".":
            raise InputError(f"{name} is taken; choose an empty cell")
        return row * self.m + column

    def read_position(self, text: str) -> None:
        for count, word in enumerate(re.findall(r"[^\s,;][^\s,;0-9]*[0-9]*", text), start=1):
            try:
                self.play(self.parse_move(word))
            except InputError as error:
                raise InputError(f"move {count}: {error}") from None

    def _mark(self, column: int, row: int) -> str:
        return "X" if self.rows[0][row] >> column & 1 else "O" if self.rows[1][row] >> column & 1 else "."

    def as_picture(self) -> Picture:
        rows = reversed(range(self.n))
        return pictures.mnk([[self._mark(column, row) for column in range(self.m)] for row in rows])

    def __str__(self) -> str:
        margin = len(str(self.n))
        rows = [
            f"{row + 1:>{margin}} " + " ".join(self._mark(column, row) for column in range(self.m))
            for row in reversed(range(self.n))
        ]
        return "\n".join([*rows, " " * margin + " " + " ".join(_LETTERS[: self.m])])


@compiled
class TicTacToe(MNK):
    """Tic-tac-toe: three in a row on three by three."""

    def __init__(self) -> None:
        super().__init__(3, 3, 3)


def _lowest(bits: int) -> int:
    return ((bits & -bits) - 1).bit_count()
