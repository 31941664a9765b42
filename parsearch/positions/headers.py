"""Lines that hold no position: a title, or the names of the columns."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass

from parsearch.errors import InputError
from parsearch.positions.expected import SIGNS, Expected
from parsearch.positions.shapes import Reading, read_value

_ROLES = {
    **dict.fromkeys(("position", "positions", "pos", "moves", "sequence", "fen", "board"), "position"),
    **dict.fromkeys(("score", "value", "expected", "result", "outcome", "count", "leaves"), "value"),
    **dict.fromkeys(("bm", "best", "bestmove"), "best"),
}


@dataclass(frozen=True)
class Header:
    delimiter: str
    roles: tuple[str | None, ...]

    def read(self, line: str) -> Reading | None:
        """The row's cells by their names; None if it has not one for each."""
        cells = _cells(line, self.delimiter)
        if len(self.roles) < 2 or len(cells) != len(self.roles):
            return None
        named = dict(reversed(list(zip(self.roles, cells, strict=True))))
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
    roles = [_ROLES.get(re.sub(r"[\s_'\"-]", "", cell.lower())) for cell in _cells(line, delimiter)]
    if "position" not in roles or (delimiter == " " and None in roles):
        return None
    return Header(delimiter, tuple(roles))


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
