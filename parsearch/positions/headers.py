"""Lines that hold no position: a title, or the names of the columns."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass

from parsearch.errors import InputError
from parsearch.positions.cells import split_cells
from parsearch.positions.expected import SIGNS, Expected
from parsearch.positions.shapes import EMPTY_CELL, Reading, as_puzzle, read_value

_ROLES = {
    **dict.fromkeys(("position", "positions", "pos", "moves", "sequence", "fen", "board"), "position"),
    **dict.fromkeys(("pgn", "pdn", "movetext", "san", "uci", "epd", "obf"), "notation"),
    **dict.fromkeys(("score", "value", "expected", "result", "outcome", "count", "leaves"), "value"),
    **dict.fromkeys(("bm", "best", "bestmove"), "best"),
    "puzzleid": "puzzle",
}
_OF_PUZZLES = {"puzzleid", "rating", "themes"}  # beside FEN and Moves, in Lichess's layout


@dataclass(frozen=True)
class Header:
    delimiter: str
    roles: tuple[str | None, ...]
    remark: str | None = None

    def read(self, row: str) -> Reading | None:
        """The row's cells by their names; None if it is to be read as a line without a header."""
        cells = [cell.strip("'") if cell[:1] == "'" else cell for cell in split_cells(row, self.delimiter)]
        if len(self.roles) == 1 or len(cells) != len(self.roles):
            is_plain = self.roles in (("position",), ("position", "value")) and any(cells[:2])
            if is_plain or len(cells) == 1 or self.delimiter == " ":
                return None
            if any(cells[len(self.roles) :]):
                raise InputError("it has more cells than the header; put quotes around one with separators")
        named = dict(reversed(list(zip(self.roles, cells, strict=False))))
        if not named.get("position"):
            raise InputError(EMPTY_CELL)
        if "solution" in self.roles:
            return as_puzzle(named.get("puzzle", ""), named["position"], named.get("solution", ""))
        text = named.get("value", "")
        value = read_value(text if self.delimiter == "," else text.replace(",", ".")) if text else Expected()
        if value is None:
            raise InputError(f"{text!r:.40} is not a value; write a number, win, draw or loss")
        return Reading(
            named["position"], dataclasses.replace(value, best=tuple(named.get("best", "").split()))
        )


def read_header(row: str) -> Header | None:
    """A header has a column for the position, and with spaces between the names no column but known ones."""
    if re.search(r"\d\d|/", row):
        return None
    delimiter = next((mark for mark in "\t;,|" if mark in row.strip()), " ")
    names = [re.sub(r"[\s_'\"-]", "", cell.lower()) for cell in split_cells(row, delimiter)]
    roles = [_ROLES.get(name) for name in names]
    if "position" not in roles:
        roles = ["position" if role == "notation" else role for role in roles]
    if "position" not in roles or (delimiter == " " and None in roles):
        return None
    if {"fen", "moves"} <= set(names) and _OF_PUZZLES & set(names):
        roles[names.index("moves")] = "solution"
    first, *others = (name for name, role in zip(names, roles, strict=True) if role == "position")
    remark = f"the position is read from the column {first!r}, and not from {others[0]!r}" if others else None
    return Header(delimiter, tuple(roles), remark)


def looks_like_title(text: str) -> bool:
    """Whether `text` is words or a ruled line, rather than a position with a mistake in it."""
    if re.fullmatch(r"[-=_*+|~: ]{3,}", text):
        return True
    if re.search(r"(/[^\s/]+){3}|\S{40}", text):
        return False
    words = re.findall(r"\b[^\W\d_]{3,20}\b", text.lower())
    return any(
        len(set(word)) > 2 and re.search(r"[aeiouy]|[^a-z]", word) and word not in SIGNS for word in words
    )
