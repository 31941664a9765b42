"""A picture of a board with no drawing. Lists are tiles, sets of points are stones, and the rest is text."""

from __future__ import annotations

import enum
import itertools
import math
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from parsearch.board.notation import has_address, without_addresses
from parsearch.board.picture import Picture
from parsearch.board.protocol import Board
from parsearch.reflection.value_kinds import is_array, is_record, state_of
from parsearch.view.from_text import FAINT, INK, PLAYER_COLOURS, draw_stone

Point = tuple[int, int]

_TILE = "#fbf6e9"
_SQUARE = re.compile(r"([a-z])([1-9]\d?)", re.IGNORECASE)
_PLACE_FIELDS = ("x", "y", "r", "c", "row", "col", "column", "pos", "position", "square")
_LONGEST_SIDE, _ROW = 40, 16  # tiles
_LINE, _MOST_LINES = 40, 12


class _Stone(str):
    """By its colour."""


class FieldPictures:
    """Remembers the points and the sides that it has seen, so that one picture is like the next."""

    def __init__(self) -> None:
        self.points: set[Point] = set()
        self._sides: dict[str, str] = {}
        self._spare_colours = itertools.chain(PLAYER_COLOURS, itertools.repeat(INK))

    def __call__(self, board: Board, colours: Mapping[str, str]) -> Picture:
        grids, stones, notes = list[list[list[Any]]](), dict[Point, Any](), []
        for name, value in state_of(board).items():
            if name.startswith("_") or name == "turn":
                continue
            if (found := _as_stones(value)) is not None:
                stones |= found
            elif grid := _as_grid(value):
                grids.append(grid)
            else:
                notes.append(f"{name}: {_as_text(value) or 'none'}")
        self.points.update(stones)
        lines = [line for note in notes for line in textwrap.wrap(note, _LINE, max_lines=2)][:_MOST_LINES]
        left, high = (min((point[axis] for point in self.points), default=0) for axis in (0, 1))
        across = max((x - left + 1 for x, _ in self.points), default=0)
        down = max((y - high + 1 for _, y in self.points), default=0)
        width = 0.6 + max(across, 5 if lines else 3, *(len(row) for grid in grids for row in grid))
        picture = Picture(width, 0.6 + down + sum(len(grid) + 0.2 for grid in grids) + 0.4 * len(lines))
        picture.cell(-1, -1)  # with one cell declared, the notes lie in none

        for point in sorted(self.points):
            x, y = (width - across + 1) / 2 + point[0] - left, 0.8 + point[1] - high
            self._draw_tile(picture, x, y, stones.get(point), colours)
        top = 0.3 + down
        for grid in grids:
            for y, items in enumerate(grid):
                for x, item in enumerate(items):
                    self._draw_tile(picture, (width - len(items) + 1) / 2 + x, top + 0.6 + y, item, colours)
            top += len(grid) + 0.2
        for place, line in enumerate(lines):
            picture.label(width / 2, top + 0.25 + 0.4 * place, line, INK, size=0.21)
        return picture

    def _draw_tile(self, picture: Picture, x: float, y: float, item: Any, colours: Mapping[str, str]) -> None:
        picture.cell(x, y)
        picture.box(x, y, 0.92, 0.92, _TILE, outline=FAINT, rounding=0.12)
        text = _as_text(item)[:14]
        if isinstance(item, _Stone):
            draw_stone(picture, x, y, "", str(item), radius=0.36)
        elif _is_piece(item):
            draw_stone(picture, x, y, *self._mark_and_colour(item), radius=0.36)
        elif text in colours:
            draw_stone(picture, x, y, text[:2], colours[text], radius=0.36)
        elif text not in ("", "."):
            picture.label(x, y, text, FAINT if text == "0" else INK, size=min(0.45, 1.15 / len(text)))

    def _mark_and_colour(self, piece: Any) -> tuple[str, str]:
        """Its first field is taken for its side. Its class and its other fields give the mark."""
        fields = [(name, value) for name, value in state_of(piece).items() if name not in _PLACE_FIELDS]
        side = _as_text(fields[0][1]) if fields else ""
        if side not in self._sides:
            self._sides[side] = next(self._spare_colours)
        marks = [
            name.removeprefix("is_") if value is True else _as_text(value)
            for name, value in fields[1:]
            if value
        ]
        kind = type(piece).__name__.replace("Piece", "")
        return "".join(each[:2].title() for each in (kind, *marks))[:3], self._sides[side]


def _is_piece(value: Any) -> bool:
    """An object with no text of its own."""
    kind: type = type(value)
    return is_record(kind) and not any("__str__" in vars(base) for base in kind.__mro__[:-1])


def _as_stones(value: Any) -> dict[Point, Any] | None:
    """What stands on each point, from a set or a dict of points, or from each player's collection."""
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    stones = {}
    for part, colour in zip(value, PLAYER_COLOURS, strict=True) if is_pair else [(value, INK)]:
        if not isinstance(part, set | frozenset | dict) and not (is_pair and isinstance(part, list)):
            return None
        for place in part:
            if (point := _as_point(place)) is None:
                return None
            stones[point] = part[place] if isinstance(part, dict) else _Stone(colour)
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
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_as_text, value[:_LINE]))})" if value else ""
    if _is_piece(value) and has_address(repr(value)):
        return type(value).__name__
    text = "" if value is None else value.name if isinstance(value, enum.Enum) else str(value)
    return without_addresses(text).strip()
