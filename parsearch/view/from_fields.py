"""A picture of a board with no drawing. Lists are tiles, sets of points are stones, and the rest is text."""

from __future__ import annotations

import enum
import math
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from parsearch.board.picture import Picture
from parsearch.board.protocol import Board
from parsearch.reflection.value_kinds import is_array, is_record, state_of
from parsearch.view.from_text import FAINT, INK, PLAYER_COLOURS, draw_stone

Point = tuple[int, int]

_TILE = "#fbf6e9"
_SQUARE = re.compile(r"([a-z])([1-9]\d?)", re.IGNORECASE)
_LONGEST_SIDE, _ROW = 40, 16  # tiles
_LINE, _MOST_LINES = 36, 12


def picture_of_fields(board: Board, colours: Mapping[str, str], points: set[Point]) -> Picture:
    """`points` are those that have been seen so far, and it adds to them."""
    grids, stones, notes = list[list[list[Any]]](), dict[Point, tuple[str, str]](), []
    for name, value in state_of(board).items():
        if name.startswith("_") or name == "turn":
            continue
        if (found := _as_stones(value)) is not None:
            stones |= found
        elif grid := _as_grid(value):
            grids.append(grid)
        else:
            notes.append(f"{name}: {_as_text(value) or 'none'}")
    points.update(stones)
    lines = [line for note in notes for line in textwrap.wrap(note, _LINE, max_lines=3)][:_MOST_LINES]
    left, high = (min((point[axis] for point in points), default=0) for axis in (0, 1))
    across = max((x - left + 1 for x, _ in points), default=0)
    down = max((y - high + 1 for _, y in points), default=0)
    width = 0.6 + max(across, 5 if lines else 3, *(len(row) for grid in grids for row in grid))
    picture = Picture(width, 0.6 + down + sum(len(grid) + 0.2 for grid in grids) + 0.45 * len(lines))
    picture.cell(-1, -1)  # with one cell declared, the notes lie in none

    for point in sorted(points):
        x, y = (width - across + 1) / 2 + point[0] - left, 0.8 + point[1] - high
        _draw_tile(picture, x, y, *stones.get(point, ("", None)))
    top = 0.3 + down
    for grid in grids:
        for row, items in enumerate(grid):
            for column, text in enumerate(map(_as_text, items)):
                _draw_tile(
                    picture, (width - len(items) + 1) / 2 + column, top + 0.6 + row, text, colours.get(text)
                )
        top += len(grid) + 0.2
    for place, line in enumerate(lines):
        picture.label(width / 2, top + 0.3 + 0.45 * place, line, INK, size=0.25)
    return picture


def _draw_tile(picture: Picture, x: float, y: float, text: str, colour: str | None) -> None:
    picture.cell(x, y)
    picture.box(x, y, 0.92, 0.92, _TILE, outline=FAINT, rounding=0.12)
    if colour:
        draw_stone(picture, x, y, text[:2], colour, radius=0.36)
    elif text not in ("", "."):
        size = min(0.45, 1.4 / len(text[:14]))
        picture.label(x, y, text[:14], FAINT if text == "0" else INK, size=size)


def _as_stones(value: Any) -> dict[Point, tuple[str, str]] | None:
    """Each one's mark and colour, from a set or a dict of points, or from a set for each player."""
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    stones = {}
    for part, colour in zip(value, PLAYER_COLOURS, strict=True) if is_pair else [(value, INK)]:
        if not isinstance(part, set | frozenset | dict):
            return None
        for place in part:
            if (point := _as_point(place)) is None:
                return None
            stones[point] = (_as_text(part[place]), "") if isinstance(part, dict) else ("", colour)
    return stones


def _as_point(place: Any) -> Point | None:
    """Of a square such as "a1", or of a row and a column."""
    if isinstance(place, str) and (found := _SQUARE.fullmatch(place)):
        place = -int(found[2]), ord(found[1].lower()) - ord("a")
    is_pair = isinstance(place, tuple) and len(place) == 2
    is_near = is_pair and all(type(each) is int and abs(each) < _LONGEST_SIDE for each in place)
    return (place[1], place[0]) if is_near else None


def _as_grid(value: Any) -> list[list[Any]]:
    """A pair is more likely a count for each player."""
    value = value.tolist() if is_array(type(value)) else value
    if not isinstance(value, list | tuple) or not 0 < len(value) <= _LONGEST_SIDE * _ROW:
        return []
    if all(isinstance(row, list | tuple) and 2 < len(row) <= _LONGEST_SIDE for row in value):
        return [list(row) for row in value[:_LONGEST_SIDE]]
    if len(value) < 3 or any(isinstance(item, list | tuple | set | frozenset | dict) for item in value):
        return []
    side = math.isqrt(len(value))
    width = side if side > 2 and side * side == len(value) else _ROW
    return [list(value[first : first + width]) for first in range(0, len(value), width)]


def _as_text(value: Any) -> str:
    if isinstance(value, set | frozenset):
        return " ".join(sorted(map(_as_text, value)))
    kind: type = type(value)
    if is_record(kind) and not any("__str__" in vars(base) for base in kind.__mro__[:-1]):
        return _as_piece(state_of(value))
    text = "" if value is None else value.name if isinstance(value, enum.Enum) else str(value)
    return re.sub(r" at 0x\w+", "", text).strip()


def _as_piece(fields: Mapping[str, Any]) -> str:
    """Where it has words, its numbers are more likely its place."""
    words = [_as_text(value) for value in fields.values() if isinstance(value, str | enum.Enum)]
    numbers = [str(value) for value in fields.values() if type(value) is int]
    return " ".join([*(words or numbers), *(name for name, value in fields.items() if value is True)]) or "?"
