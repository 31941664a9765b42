"""`GridSymmetries`: the mirror images and turns of a game on a grid, from one line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from parsearch.errors import GameError

DECLARED = "_grid_symmetries"
"""The class keeps the line's arguments here, where an edit shows as one of its rules."""

# The bits of an image's number, in the order in which they are carried out.
_TRANSPOSED, _LEFT_RIGHT, _TOP_BOTTOM = 4, 1, 2

IMAGES = {
    "left-right": _LEFT_RIGHT,
    "top-bottom": _TOP_BOTTOM,
    "half-turn": _LEFT_RIGHT | _TOP_BOTTOM,
    "diagonal": _TRANSPOSED,
    "clockwise": _TRANSPOSED | _LEFT_RIGHT,
    "anticlockwise": _TRANSPOSED | _TOP_BOTTOM,
    "antidiagonal": _TRANSPOSED | _LEFT_RIGHT | _TOP_BOTTOM,
}


class GridSymmetries:
    """Assign it to `symmetries` in a game's class, which then has that method and `transform`.

    `grids` names the attributes that hold the cells, with spaces between. Each is a list of rows or an array
    of two dimensions. With `width`, a number or an attribute's name, each is one flat list of all the rows.
    `lines` names lists with an item for each row or column, which every image reverses.
    """

    def __init__(self, grids: str, *images: str, width: int | str | None = None, lines: str = "") -> None:
        for image in images or [None]:
            if image not in IMAGES:
                raise GameError(f"GridSymmetries needs the grid's name, and then any of: {', '.join(IMAGES)}")
        self._grids, self._lines = tuple(str(grids).split()), tuple(str(lines).split())
        self._images, self._width = tuple(dict.fromkeys(IMAGES[image] for image in images)), width
        if not self._grids or (self._lines and len(self._images) > 1):
            raise GameError("GridSymmetries needs a grid's name, and with `lines` takes one image only")

    def install(self, game: type) -> None:
        if "transform" in vars(game):
            raise GameError(
                f"{game.__name__} has GridSymmetries, which supplies transform(); delete your own"
            )
        for method in self.methods():
            setattr(game, method.__name__, method)
        setattr(game, DECLARED, (self._grids, self._images, self._width, self._lines))

    def methods(self) -> tuple[Callable[[Any], Iterator[int]], Callable[[Any, int], None]]:
        """They hold only constants, so that they compile."""
        grids, lines, images, given = self._grids, self._lines, self._images, self._width
        is_flat, width_name = given is not None, given if isinstance(given, str) else ""
        swap = _swap_in_flat_list if is_flat else _swap_in_rows

        def width_of(board: Any, cells: Any) -> Any:
            return len(cells[0]) if not is_flat else getattr(board, width_name) if width_name else given

        def height_of(board: Any, cells: Any) -> Any:
            return len(cells) // width_of(board, cells) if is_flat else len(cells)

        def symmetries(board: Any) -> Iterator[int]:
            is_square = True
            for name in grids:
                cells = getattr(board, name)
                is_square &= width_of(board, cells) == height_of(board, cells)
            for image in images:
                if is_square or not image & _TRANSPOSED:
                    yield image

        def transform(board: Any, symmetry: int) -> None:
            for name in grids:
                cells = getattr(board, name)
                _turn(cells, height_of(board, cells), width_of(board, cells), symmetry, swap)
            for name in lines:
                cells = getattr(board, name)
                _turn(cells, 1, len(cells), _LEFT_RIGHT, _swap_in_flat_list)

        return symmetries, transform


def is_declared(method: Callable[..., Any]) -> bool:
    """Whether it comes from a `GridSymmetries`."""
    return getattr(method, "__module__", None) == __name__


def _turn(cells: Any, height: int, width: int, image: int, swap: Callable[..., None]) -> None:
    """Cell by cell, so that compiled rows stay where they are."""
    if image & _TRANSPOSED:
        for row in range(height):
            for column in range(row):
                swap(cells, width, row, column, column, row)
    if image & _LEFT_RIGHT:
        for row in range(height):
            for column in range(width // 2):
                swap(cells, width, row, column, row, width - 1 - column)
    if image & _TOP_BOTTOM:
        for row in range(height // 2):
            for column in range(width):
                swap(cells, width, row, column, height - 1 - row, column)


def _swap_in_rows(cells: Any, width: int, row: int, column: int, to_row: int, to_column: int) -> None:
    cells[row][column], cells[to_row][to_column] = cells[to_row][to_column], cells[row][column]


def _swap_in_flat_list(cells: Any, width: int, row: int, column: int, to_row: int, to_column: int) -> None:
    here, there = row * width + column, to_row * width + to_column
    cells[here], cells[there] = cells[there], cells[here]
