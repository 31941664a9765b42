"""Connect Four on bitboards.

Each column takes `height + 1` bits, lowest cell first. The spare bit keeps lines from running over the top.
A move is a column from 0; people read and write it from 1.
"""

import re
from collections.abc import Iterator
from typing import ClassVar, Final

from parsearch import Board, Derived, InputError, Picture, UInt64, compiled

from . import pictures

_NO_BOUND = 99
_PLAYERS = {"x": 0, "o": 1, "1": 0, "2": 1}
_MIRROR_UNTIL = 10  # stones; later, a position's mirror image hardly ever arises in the same search


@compiled
class Connect4(Board):
    """Connect Four: drop a stone in a column; four in a line win."""

    rules_id = "connect4-1"
    scored = True
    hash_is_injective = True
    colours: ClassVar = {"X": "red", "O": "gold"}

    width: Final[int]
    height: Final[int]
    bottom: Final[int]
    cells: Final[int]
    top_rows: Final[int]  # the top row, and every second one below it

    own: UInt64  # the mover's stones
    filled: UInt64
    stones: Derived[int]
    turn: Derived[int]

    def __init__(self, width: int = 7, height: int = 6) -> None:
        if width < 1 or height < 1 or width * (height + 1) > 64:
            raise InputError(
                f"a board of width {width} and height {height} does not fit: both must be 1 or more, "
                "and width * (height + 1) at most 64"
            )
        self.width, self.height = width, height
        self.bottom = sum(1 << column * (height + 1) for column in range(width))
        self.cells = self.bottom * ((1 << height) - 1)
        self.top_rows = sum(self.bottom << row for row in range(height - 1, -1, -2))
        self.own = self.filled = self.stones = self.turn = 0

    def __hash__(self) -> int:
        return self.own + self.filled

    # The rules

    def legal_moves(self) -> Iterator[int]:
        playable = self._playable()
        for column in range(self.width):
            if playable & self._column(column):
                yield column

    def play(self, move: int) -> None:
        self.own ^= self.filled
        self.filled |= self._playable() & self._column(move)
        self.stones += 1
        self.turn ^= 1

    def outcome(self) -> int | None:
        if self._fours(self.own ^ self.filled):
            return -self._score_of_win(self.stones)
        return 0 if self.stones == self.width * self.height else None

    # Searching

    def evaluate(self) -> int:
        """Cells that would complete a four count most, then stones near the middle."""
        other = self.own ^ self.filled
        threats = self._winning_cells(self.own).bit_count() - self._winning_cells(other).bit_count()
        score = 16 * threats
        for column in range(self.width):
            lead = (self.own & self._column(column)).bit_count() - (other & self._column(column)).bit_count()
            score += lead * self._centrality(column)
        return score

    def move_value(self, move: int) -> int:
        cell = self._playable() & self._column(move)
        if cell & self._winning_cells(self.own):
            return 1 << 20
        against = self._winning_cells(self.own ^ self.filled)
        if cell & against:
            return 1 << 19
        threats = self._winning_cells(self.own | cell) & ~(against << 1)  # one over theirs comes too late
        return 64 * threats.bit_count() + self._centrality(move)

    def symmetries(self) -> Iterator[int]:
        if self.stones <= _MIRROR_UNTIL:
            yield 1

    def transform(self, symmetry: int) -> None:
        self.own, self.filled = self._mirrored(self.own), self._mirrored(self.filled)

    def transform_move(self, move: int, symmetry: int) -> int:
        return self.width - 1 - move

    # Solving

    def score_bounds(self, target: int) -> tuple[int, int]:
        stones = self.stones & 127  # which shows compiled code that no sum below can overflow
        if self._winning_cells(self.own) & self._playable():
            score = self._score_of_win(stones + 1)
            return score, score
        if not self._safe_cells():
            score = -self._score_of_win(stones + 2)
            return score, score
        lowest, highest = -self._score_of_win(stones + 4), self._score_of_win(stones + 3)
        return lowest, min(highest, self._most_against_follow_up()) if highest > target else highest

    def _most_against_follow_up(self) -> int:
        """The mover's best if the opponent only ever answers on top of the mover's stone.

        That gives the opponent every second cell. The lowest cells of columns with an odd number left
        are answered with each other, and are counted here as the mover's.
        """
        other, empty, playable = self.own ^ self.filled, self.cells & ~self.filled, self._playable()
        threats = self._winning_cells(other) & ~playable
        theirs = empty & self.top_rows & ~playable
        if empty.bit_count() & 1:
            # One cell is over, so the answers need a column that never fills: one with a threat to wait for.
            waiting = threats & ~self.top_rows
            if not waiting:
                return _NO_BOUND
            column = self._column(((waiting & -waiting) - 1).bit_count() // (self.height + 1))
            theirs = theirs & ~column | empty & column & ~self.top_rows & ~playable
        fatal = threats & theirs
        unreached = self._above(fatal)
        if self._fours(self.own | empty & ~theirs & ~unreached):
            return _NO_BOUND
        if fatal:
            return -self._score_of_win(self.width * self.height - unreached.bit_count())
        return -1 if self._fours(other | theirs) else 0

    def _above(self, cells: int) -> int:
        """Every cell that lies over one of `cells`."""
        with_top = cells | self.cells + self.bottom
        return self.cells & ~(with_top ^ with_top - self.bottom)

    def solving_moves(self) -> Iterator[int]:
        playable = self._playable()
        cells = self._winning_cells(self.own) & playable or self._safe_cells() or playable
        while cells:
            yield ((cells & -cells) - 1).bit_count() // (self.height + 1)
            cells &= cells - 1

    def plies_to_end(self, score: int) -> int:
        winner = self.turn if score > 0 else 1 - self.turn
        last = self.width * self.height + 2 - 2 * abs(score)
        return last - (last + winner + 1) % 2 - self.stones

    # Bitboards

    def _column(self, column: int) -> int:
        return (1 << self.height) - 1 << (column * (self.height + 1) & 63)  # the mask spares two checks

    def _centrality(self, column: int) -> int:
        return min(column, self.width - 1 - column)

    def _playable(self) -> int:
        return self.filled + self.bottom & self.cells

    def _score_of_win(self, stones: int) -> int:
        """For a game that ends with this many stones: 1, and 1 more for each that the winner has left."""
        return max(0, self.width * self.height + 2 - stones) >> 1

    def _fours(self, stones: int) -> int:
        fours = 0
        for step in (1, self.height, self.height + 1, self.height + 2):
            pairs = stones & stones >> step
            fours |= pairs & pairs >> 2 * step
        return fours

    def _winning_cells(self, stones: int) -> int:
        """The empty cells that would give `stones` a four."""
        cells = stones << 1 & stones << 2 & stones << 3
        for step in (self.height, self.height + 1, self.height + 2):
            before = stones << step & stones << 2 * step
            after = stones >> step & stones >> 2 * step
            cells |= before & (stones << 3 * step | stones >> step) | after & (
                stones >> 3 * step | stones << step
            )
        return cells & self.cells & ~self.filled

    def _safe_cells(self) -> int:
        """The playable cells after which the opponent cannot win at once."""
        playable, threats = self._playable(), self._winning_cells(self.own ^ self.filled)
        urgent = playable & threats
        if urgent & urgent - 1:
            return 0
        return (urgent or playable) & ~(threats >> 1)

    def _mirrored(self, stones: int) -> int:
        image, stride = 0, self.height + 1
        for column in range(self.width):
            image |= (stones >> column * stride & self._column(0)) << (self.width - 1 - column) * stride
        return image

    # Text

    def format_move(self, move: int) -> str:
        return str(move + 1)

    def parse_move(self, text: str) -> int:
        name = text.strip()
        if name == "0":
            raise InputError(f"there is no column 0: columns count from 1 to {self.width}; add 1 to each")
        if name in map(str, range(1, self.width + 1)) and not self._playable() & self._column(int(name) - 1):
            raise InputError(f"column {name} is full; choose another")
        return int(super().parse_move(text))

    def read_position(self, text: str) -> None:
        """Moves, after a board if there is one: a drawing, x, o and b by columns, or 0, 1 and 2 by rows."""
        size, text = self.width * self.height, text.strip().lower()
        if found := re.match(r"(?![-_]+$)[\s|/]*+(?>(?:[xob._-][\s|/,]*+){2,})", text):
            marks = re.findall(r"[xob._-]", found[0])
            legend = r"[\s|]*".join(map(str, range(1, self.width + 1)))
            self._set_up(
                marks, by_columns="b" in marks or ("," in found[0].rstrip(", ") and set(marks) <= set("xo"))
            )
            text = re.sub(rf"^{legend}[\s|]*", "", text[found.end() :])
        elif found := re.match(rf"[\s\[]*+(?:[012][\s,\[\]]*+){{{size}}}", text):
            if "0" in found[0] or "[" in found[0] or self.width > 2:  # else they may be moves
                self._set_up(re.findall(r"\d", found[0]), by_columns=False)
                text = text[found.end() :]
        elif re.fullmatch(r"\[[012\s,\[\]]*|0[\s,]*0[012\s,]*", text):
            self._set_up(re.findall(r"\d", text), by_columns=False)
        super().read_position(text)

    def _set_up(self, marks: list[str], *, by_columns: bool) -> None:
        if len(marks) != self.width * self.height:
            raise InputError(
                f"the board has {len(marks)} cells, not {self.width} by {self.height}; check it, or set the "
                "width and the height"
            )
        stones = [0, 0]
        for place, mark in enumerate(marks):
            column, row = divmod(place, self.height)
            if not by_columns:
                column, row = place % self.width, self.height - 1 - place // self.width
            if mark in _PLAYERS:
                stones[_PLAYERS[mark]] |= 1 << column * (self.height + 1) + row
        filled, turn = stones[0] | stones[1], stones[0].bit_count() - stones[1].bit_count()
        if floating := filled & ~(filled << 1 | self.bottom):
            column = (floating.bit_length() - 1) // (self.height + 1) + 1
            raise InputError(f"a stone in column {column} has none beneath it; check the order of the cells")
        if turn not in (0, 1):
            raise InputError("the first player (X or 1) must have as many stones as the other, or one more")
        if self._fours(stones[turn]):
            raise InputError("the player to move has four in a line already; take back the moves after that")
        self.own, self.filled, self.stones, self.turn = stones[turn], filled, filled.bit_count(), turn

    def _marks(self) -> list[list[str]]:
        first = self.own if self.turn == 0 else self.own ^ self.filled

        def mark(column: int, row: int) -> str:
            cell = 1 << column * (self.height + 1) + row
            return "X" if first & cell else "O" if self.filled & cell else "."

        return [[mark(column, row) for column in range(self.width)] for row in reversed(range(self.height))]

    def as_picture(self) -> Picture:
        return pictures.connect4(self._marks())

    def __str__(self) -> str:
        size, rows = len(str(self.width)), self._marks()
        rows.append([str(column + 1) for column in range(self.width)])
        return "\n".join(" ".join(item.rjust(size) for item in row) for row in rows)
