"""Lines that hold no position: a title, or the names of the columns."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass

from parsearch.errors import InputError
from parsearch.positions.expected import SIGNS, Expected
from parsearch.positions.shapes import EMPTY_CELL, Reading, read_value

_ROLES = {
    **dict.fromkeys(("position", "positions", "pos", "moves", "sequence", "fen", "board"), "position"),
    **dict.fromkeys(("score", "value", "expected", "result", "outcome", "count", "leaves"), "value"),
    **dict.fromkeys(("bm", "best", "bestmove"), "best"),
    "puzzleid": "puzzle",
}
_OF_PUZZLES = {"puzzleid", "rating", "themes"}  # beside FEN and Moves, in Lichess's layout
_PUZZLE = re.compile(r"(\w+),([^,]+),([^,]+),\d+,\d+,-?\d+,\d+,")


@dataclass(frozen=True)
class Header:
    delimiter: str
    roles: tuple[str | None, ...]
    remark: str | None = None

    def read(self, line: str) -> Reading | None:
        """The row's cells by their names; None if it has not one for each."""
        if "solution" in self.roles:  # its last columns are often left off
            cells = _cells(line, self.delimiter)
            cells += [""] * (len(self.roles) - len(cells))
        elif len(cells := _cells(line, self.delimiter)) != len(self.roles):
            cells = _cells(line.strip(), self.delimiter)
        if len(self.roles) < 2 or len(cells) != len(self.roles):
            return None
        named = dict(reversed(list(zip(self.roles, cells, strict=True))))
        if not named.get("position"):
            raise InputError(EMPTY_CELL)
        if "solution" in named:
            return _as_puzzle(named.get("puzzle", ""), named["position"], named["solution"])
        value = Expected()
        if text := named.get("value"):
            read = read_value(text if self.delimiter == "," else text.replace(",", "."))
            if read is None:
                raise InputError(f"{text!r:.40} is not a value; write a number, win, draw or loss")
            value = read
        best = tuple(named.get("best", "").split())
        return Reading(named["position"], Expected(score=value.score, outcome=value.outcome, best=best))


def read_header(line: str) -> Header | None:
    """A header has a column for the position, and with spaces between the names no column but known ones."""
    if re.search(r"\d\d|/", line):
        return None
    delimiter = next((mark for mark in "\t;,|" if mark in line), " ")
    names = [re.sub(r"[\s_'\"-]", "", cell.lower()) for cell in _cells(line, delimiter)]
    roles = [_ROLES.get(name) for name in names]
    if "position" not in roles or (delimiter == " " and None in roles):
        return None
    if {"fen", "moves"} <= set(names) and _OF_PUZZLES & set(names):
        roles[names.index("moves")] = "solution"
    first, *others = (name for name, role in zip(names, roles, strict=True) if role == "position")
    remark = f"the position is read from the column {first!r}, and not from {others[0]!r}" if others else None
    return Header(delimiter, tuple(roles), remark)


def read_puzzle(line: str) -> Reading | None:
    """A row of Lichess's puzzles, in a file without their header."""
    row = _PUZZLE.match(line.strip())
    return _as_puzzle(*row.groups()) if row and " " in row[2] and " " in row[3] else None


def _as_puzzle(name: str, start: str, solution: str) -> Reading:
    """The first move is the opponent's, which sets the puzzle."""
    moves = solution.split()
    if len(moves) < 2:
        raise InputError("a puzzle's moves are the opponent's and then the answer; give at least those two")
    return Reading(f"{start} {moves[0]}", Expected(best=(moves[1],)), name)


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


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    cells = [cell.strip() for cell in cells]
    return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell for cell in cells]
