"""`Picture`: a board as a few shapes. It holds numbers, colours and text, and never markup."""

from __future__ import annotations

import functools
import html
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from parsearch.errors import GameError

_COLOUR = re.compile(r"#?\w+|(rgb|hsl)a?\([\d\s.,%/]+\)", re.ASCII)
_OUTLINE = 0.035
_NOTEBOOK_PIXELS = 48  # for a unit


class Shape(NamedTuple):
    """An element of SVG. Its `place` and its `paint` are the attributes."""

    tag: str
    centre: tuple[float, float]
    place: tuple[tuple[str, object], ...]
    paint: tuple[tuple[str, object], ...]
    text: str = ""

    def element(self) -> tuple[str, dict[str, str], str]:
        return self.tag, {name: str(value) for name, value in self.place + self.paint}, self.text


class Cell(NamedTuple):
    """A part of a picture that can be clicked, by its centre and its size."""

    x: float
    y: float
    width: float
    height: float
    name: str = ""


class Picture:
    """What `Board.as_picture` returns. Make a square of the board about one unit wide.

    `x` runs to the right and `y` down, and they give a shape's centre. Later shapes cover earlier ones.
    Colours are those of CSS, such as "gold" and "#2a6f4e".
    """

    def __init__(self, width: float, height: float, background: str = "#f3e9d2") -> None:
        if not (0 < width < math.inf and 0 < height < math.inf):
            raise GameError(f"a Picture cannot be {width!r} by {height!r}; give two positive numbers")
        self.width, self.height = float(width), float(height)
        self.shapes: list[Shape] = []
        self.cells: list[Cell] = []
        self.box(width / 2, height / 2, width, height, background, rounding=min(width, height) / 40)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        *,
        outline: str = "none",
        rounding: float = 0,
    ) -> None:
        corner = ("x", x - width / 2), ("y", y - height / 2)
        paint = (*_paint(fill, outline), ("width", width), ("height", height), ("rx", rounding))
        self.shapes.append(Shape("rect", (x, y), corner, paint))

    def disc(self, x: float, y: float, radius: float, fill: str, *, outline: str = "none") -> None:
        paint = (*_paint(fill, outline), ("r", radius))
        self.shapes.append(Shape("circle", (x, y), (("cx", x), ("cy", y)), paint))

    def polygon(self, points: Iterable[tuple[float, float]], fill: str, *, outline: str = "none") -> None:
        self._add_points("polygon", points, _paint(fill, outline))

    def line(self, points: Iterable[tuple[float, float]], colour: str, *, thickness: float = 0.05) -> None:
        ends = ("stroke-linecap", "round"), ("stroke-linejoin", "round")
        self._add_points("polyline", points, _paint("none", colour, thickness) + ends)

    def label(
        self, x: float, y: float, text: object, colour: str, *, size: float = 0.5, outline: str = "none"
    ) -> None:
        font = ("font-size", size), ("text-anchor", "middle"), ("paint-order", "stroke"), ("dy", "0.35em")
        paint = _paint(colour, outline, size / 16) + font
        self.shapes.append(Shape("text", (x, y), (("x", x), ("y", y)), paint, str(text)))

    def cell(self, x: float, y: float, width: float = 1, height: float = 1, *, name: str = "") -> None:
        """A place to click. A move is clicked on the cells in which it changes a shape.

        If its text holds the names of some of those, it is clicked on them alone.
        """
        self.cells.append(Cell(x, y, width, height, str(name)))

    def cell_at(self, x: float, y: float) -> Cell | None:
        """In a picture that declares none, each unit square is a cell."""
        if not self.cells:
            return Cell(math.floor(x) + 0.5, math.floor(y) + 0.5, 1, 1)
        around = (c for c in self.cells if abs(x - c.x) <= c.width / 2 and abs(y - c.y) <= c.height / 2)
        return min(around, key=lambda cell: math.dist((x, y), (cell.x, cell.y)), default=None)

    def as_svg(self) -> str:
        parts = []
        for tag, attributes, text in map(Shape.element, self.shapes):
            written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
            parts.append(f"<{tag}{written}>{html.escape(text)}</{tag}>")
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'width="{self.width * _NOTEBOOK_PIXELS:.0f}" font-family="sans-serif">{"".join(parts)}</svg>'
        )

    _repr_html_ = as_svg

    def _add_points(
        self, tag: str, points: Iterable[tuple[float, float]], paint: tuple[tuple[str, object], ...]
    ) -> None:
        corners = list(points)
        if not corners:
            raise GameError("a line or a polygon of a Picture has no points; give it (x, y) pairs")
        x, y = (sum(each) / len(corners) for each in zip(*corners, strict=True))
        place = " ".join(f"{across:.4f},{down:.4f}" for across, down in corners)
        self.shapes.append(Shape(tag, (x, y), (("points", place),), paint))


def is_colour(text: object) -> bool:
    """Never a `url()`, which a browser would fetch."""
    return isinstance(text, str) and _COLOUR.fullmatch(text) is not None


@functools.lru_cache(maxsize=256)
def _paint(fill: str, outline: str, thickness: float = _OUTLINE) -> tuple[tuple[str, object], ...]:
    for colour in (fill, outline):
        if not is_colour(colour):
            raise GameError(f"{colour!r:.40} is no colour for a Picture; write it like 'gold' or '#2a6f4e'")
    return ("fill", fill), ("stroke", outline), ("stroke-width", thickness)
