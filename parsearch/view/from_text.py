"""A picture from a board's `__str__`. Dots, bars and the players' letters become points, lines and stones."""

from __future__ import annotations

import re
import statistics
import unicodedata
from collections.abc import Mapping

from parsearch.board.picture import Cell, Picture
from parsearch.board.protocol import Board, defines

INK, FAINT = "#3b342b", "#b3a488"
PLAYER_COLOURS = ("#cf3f35", "#2b66b8")

_ESCAPES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_WORD = re.compile(r"[aeiu][a-z]{3}")
_STROKES = {"|": [(0, 1)], "-": [(1, 0)], "+": [(0, 1), (1, 0)]}
_WIDEST, _TALLEST = 160, 100  # characters


class TextPicture(Picture):
    """Each character is a cell. The `pitch` is its width."""

    def __init__(self, rows: list[str], pitch: float, colours: Mapping[str, str]) -> None:
        super().__init__((max(map(len, rows)) - 1) * pitch + 2, len(rows) + 1)
        self._rows, self._pitch = rows, pitch
        has_letters_in_margin = _is_alphabet("".join(row.lstrip()[:1] for row in rows))
        for y, row in enumerate(rows, 1):
            if pitch == 1 and _WORD.search(row):  # which would be spaced out
                self.label(self.width / 2, y, row.strip(), INK, size=0.6)
                continue
            is_heading = _is_alphabet(row)
            for column, mark in enumerate(row):
                if mark != " ":
                    is_label = is_heading or (has_letters_in_margin and not row[:column].strip())
                    self._draw(row, column, y, None if is_label else colours.get(mark))

    def cell_at(self, x: float, y: float) -> Cell | None:
        row, column = "".join(self._rows[round(y) - 1 : round(y)]), round((x - 1) / self._pitch)
        return Cell(round(x, 3), round(y, 3), self._pitch if _beside(row, column).strip() else 1, 1)

    def _is_between_blanks(self, column: int, y: int) -> bool:
        above_and_below = self._rows[y - 2 : y + 1 : 2] if 1 < y < len(self._rows) else []
        return (
            bool(above_and_below) and not "".join(row[column : column + 1] for row in above_and_below).strip()
        )

    def _draw(self, row: str, column: int, y: int, colour: str | None) -> None:
        x, mark, beside = 1 + column * self._pitch, row[column], _beside(row, column)
        is_in_word = self._pitch < 1 and any(map(str.isalnum, beside))
        if mark == "." and not is_in_word:
            self.disc(x, y, 0.11, FAINT)
        elif mark in _STROKES and not is_in_word:
            for across, down in _STROKES[mark]:
                wide = across * self._pitch * (0.9 if beside.isspace() else 0.5)
                high = down * (0.9 if self._is_between_blanks(column, y) else 0.5)
                ends = [(x - wide, y - high), (x + wide, y + high)]
                self.line(ends, colour or INK, thickness=0.2 * self._pitch - 0.04)
        elif colour and mark.isalpha() and not is_in_word:
            draw_stone(self, x, y, mark, colour, radius=0.44)
        else:
            self.label(x, y, mark, colour or INK, size=0.6)


def draw_stone(picture: Picture, x: float, y: float, mark: str, colour: str, *, radius: float) -> None:
    picture.disc(x, y, radius, colour, outline="#00000040")
    picture.label(x, y, mark, "white", size=radius * (1.1 if len(mark) < 2 else 0.8), outline="#00000040")


def rows_of(board: Board) -> list[str]:
    """None for a board without a drawing. A wide character takes two columns."""
    text = _ESCAPES.sub("", str(board)).expandtabs().strip("\r\n")
    if not text.strip() or not (defines(type(board), "__str__") or "\n" in text):
        return []
    text = "".join(mark + " " * (unicodedata.east_asian_width(mark) in ("W", "F")) for mark in text)
    return [row[:_WIDEST] for row in text.splitlines()[:_TALLEST]]


def pitch_for(rows: list[str]) -> float:
    """So that squares are square, whether or not the drawing puts spaces between them."""
    return 1.0 if rows and statistics.median(map(len, rows)) <= 1.4 * len(rows) else 0.5


def _beside(row: str, column: int) -> str:
    padded = f" {row} "
    return padded[column : column + 1] + padded[column + 2 : column + 3]


def _is_alphabet(text: str) -> bool:
    return "abc" in text.lower().replace(" ", "")
