"""Rows whose cells may stand in quotes."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator

from parsearch.positions.text_lines import Line, Lines

SEPARATORS = " \t,;|"

_QUOTED_CELL = re.compile(r"""(?:^|([\t,;|]) *| )(["'])(?>(?:(?!\2).|\2\2){0,4096})\2(?: *([\t,;|])| |$)""")


def split_cells(row: str, delimiter: str, quote: str = '"') -> list[str]:
    try:
        cells = next(csv.reader([row], delimiter=delimiter, quotechar=quote, skipinitialspace=True), [])
    except csv.Error:  # a cell of over 128 kB
        return [row]
    return [cell.strip() for cell in cells]


def unquoted(row: str) -> tuple[list[str], str]:
    """The cells of a row without a header, and their delimiter, which stands beside its first quotes."""
    if (cell := _QUOTED_CELL.search(row)) is None:
        return [row], " "
    delimiter = cell[1] or cell[3] or " "
    return split_cells(row, delimiter, cell[2]), delimiter


def rest_of_row(start: str, lines: Lines, delimiters: str) -> list[str]:
    """The next lines, if they close a quoted cell that `start` leaves open."""
    as_commas, taken = str.maketrans(dict.fromkeys(delimiters, ",")), list[Line]()

    def texts() -> Iterator[str]:
        yield start.translate(as_commas)
        for line in lines:
            taken.append(line)
            yield line.text.translate(as_commas) + "\n"

    try:
        next(csv.reader(texts(), skipinitialspace=True, strict=True))
    except csv.Error:  # a stray quote spoils only its own line
        lines.put_back(*taken)
        return []
    return [line.text for line in taken]
