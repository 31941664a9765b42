"""The bundled games' pictures. Each is drawn from plain rows of marks or numbers, the top row first."""

import math
from collections.abc import Iterator, Sequence

from parsearch import Picture

_FRAME = 0.5  # around a grid, for its letters and numbers
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_WOOD, _DARK_WOOD, _PALE_WOOD = "#e3bf85", "#5b3a22", "#f2dfbb"
_BLACK, _WHITE, _RED, _BLUE = "#23211f", "#faf6ec", "#cf3f35", "#2b66b8"
_SHADOW = "#00000040"
_CHESSMEN = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_NO_EMOJI = "\N{VARIATION SELECTOR-15}"
_SEEDS = ("#e9d8a6", "#94d2bd", "#ee9b00", "#f4f1de", "#e07a5f")
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def chess(ranks: Sequence[str]) -> Picture:
    picture = Picture(9, 9, _DARK_WOOD)
    for x, y, is_dark, mark in _grid(picture, ranks, _PALE_WOOD):
        picture.box(x, y, 1, 1, "#b58460" if is_dark else "#efdab6")
        if mark != ".":
            fill, outline = (_WHITE, _BLACK) if mark.isupper() else (_BLACK, "#d9cdb8")
            picture.label(x, y, _CHESSMEN[mark.lower()] + _NO_EMOJI, fill, size=0.95, outline=outline)
    return picture


def draughts(marks: Sequence[str]) -> Picture:
    """`marks` are those of the squares 1 to 32."""
    picture = Picture(8.6, 8.6, _DARK_WOOD)
    picture.box(4.3, 4.3, 8, 8, "#efdab6")
    for place, mark in enumerate(marks):
        row = place // 4
        x, y = 0.8 + place % 4 * 2 + (row + 1) % 2, 0.8 + row
        picture.cell(x, y, name=str(place + 1))
        picture.box(x, y, 1, 1, "#6d8f62")
        picture.label(x - 0.37, y - 0.39, place + 1, "#e6efd9", size=0.17)
        if mark != ".":
            _counter(picture, x, y, _BLACK if mark in "bB" else _WHITE)
        if mark.isupper():
            picture.label(x, y - 0.02, _CHESSMEN["q"] + _NO_EMOJI, "#d9a520", size=0.5)
    return picture


def othello(rows: Sequence[str]) -> Picture:
    picture = Picture(9, 9.7, "#22302a")
    for x, y, _, mark in _grid(picture, rows, "#b9cfc2", counts_down=True):
        picture.box(x, y, 1, 1, "#2b8457", outline="#1b5638")
        if mark != ".":
            _stone(picture, x, y, _BLACK if mark == "X" else _WHITE)
    for x, mark, colour in ((3.3, "X", _BLACK), (5.1, "O", _WHITE)):
        picture.disc(x, 9.25, 0.22, colour, outline="#b9cfc2")
        picture.label(x + 0.6, 9.25, "".join(rows).count(mark), _WHITE, size=0.4)
    return picture


def connect4(rows: Sequence[Sequence[str]]) -> Picture:
    width, height = len(rows[0]), len(rows)
    picture = Picture(width + 0.5, height + 0.9, "#1f57b5")
    for column in range(width):
        x = column + 0.75
        picture.cell(x, height / 2 + 0.25, 1, height, name=str(column + 1))
        picture.label(x, height + 0.53, column + 1, "#c9dbfa", size=0.3)
        for row, marks in enumerate(rows):
            picture.disc(x, row + 0.75, 0.41, "#eef2f9", outline="#17448f")
            if marks[column] != ".":
                _counter(picture, x, row + 0.75, "#e0392f" if marks[column] == "X" else "#f7c51e", 0.4)
    return picture


def mnk(rows: Sequence[Sequence[str]]) -> Picture:
    """Noughts and crosses on paper, or on a larger board, stones on the crossings."""
    width, height = len(rows[0]), len(rows)
    has_stones = min(width, height) > 6
    picture = Picture(width + 1, height + 1, _WOOD if has_stones else "#fbf7ec")
    first, thickness = (1.0, 0.03) if has_stones else (1.5, 0.04)
    start = first if has_stones else 0.6
    for column in range(width - (not has_stones)):
        ends = [(first + column, start), (first + column, height + 1 - start)]
        picture.line(ends, _DARK_WOOD, thickness=thickness)
    for row in range(height - (not has_stones)):
        picture.line(
            [(start, first + row), (width + 1 - start, first + row)], _DARK_WOOD, thickness=thickness
        )
    for x, y, _, mark in _grid(picture, rows, "#8a6f52"):
        if has_stones and mark != ".":
            _stone(picture, x, y, _BLACK if mark == "X" else _WHITE)
        elif mark == "X":
            for lean in (-0.25, 0.25):
                picture.line([(x - lean, y - 0.25), (x + lean, y + 0.25)], _RED, thickness=0.1)
        elif mark == "O":
            picture.disc(x, y, 0.32, _BLUE)
            picture.disc(x, y, 0.22, "#fbf7ec")
    return picture


def einstein(rows: Sequence[Sequence[str]], die: str) -> Picture:
    """A cube is its player's letter and its number."""
    picture = Picture(6, 6.5, "#3d4452")
    for x, y, _, mark in _grid(picture, rows, "#cfd5e0"):
        fill = {2: "#f4cfc8", 10: "#c9dbf5"}.get(round(x + y), "#f6f1e4")  # the two corners
        picture.box(x, y, 0.95, 0.95, fill, rounding=0.08)
        if mark[0] != " ":
            picture.box(x, y + 0.04, 0.68, 0.68, _SHADOW, rounding=0.14)
            picture.box(x, y, 0.68, 0.68, _RED if mark[0] == "x" else _BLUE, rounding=0.14)
            picture.label(x, y, mark[1], _WHITE, size=0.44)
    picture.label(3, 6.15, die, _WHITE, size=0.26)
    return picture


def kalah(rows: tuple[list[int], list[int]], stores: tuple[int, int], turn: int) -> Picture:
    """Each player's holes in the order of sowing, and their stores. Player 0 has the lower row."""
    holes = len(rows[0])
    picture = Picture(holes + 2.6, 3.5, "#a9713d")
    for player, row in enumerate(rows):
        x = 0.7 if player else holes + 1.9
        picture.box(x, 1.75, 0.95, 2.05, _DARK_WOOD, rounding=0.47)
        _seeds(picture, x, 1.75, stores[player], 2.3)
        picture.label(x, 0.47 if player else 3.03, stores[player], _WHITE, size=0.34)
        for hole, seeds in enumerate(row):
            x, y, outwards = (holes + 0.8 - hole, 1.2, -1) if player else (hole + 1.8, 2.3, 1)
            if player == turn:
                picture.cell(x, y, name=str(hole + 1))
            picture.disc(x, y, 0.45, _DARK_WOOD)
            _seeds(picture, x, y, seeds, 1)
            picture.label(x, y + 0.68 * outwards, seeds, _WHITE, size=0.28)
            picture.label(x, y + outwards, f"hole {hole + 1}", _DARK_WOOD, size=0.16)
    return picture


def ur(tracks: Sequence[Sequence[int]], rosettes: Sequence[int], turn: int, roll: int | None) -> Picture:
    """The gap in each side row holds the pieces that wait, and those that are home."""
    picture = Picture(8.6, 4.4, "#1d2b4d")
    for player in (1 - turn, turn):
        for square in range(16):
            is_shared = 5 <= square <= 12
            x = 0.8 + (square - 5 if is_shared else 4 - square if square < 5 else 20 - square)
            y = 1.8 if is_shared else 0.8 if player else 2.8
            if player == turn:
                picture.cell(x, y, name=str(square))
            if square in (0, 15):
                picture.label(
                    x, y + (-0.55 if player else 0.55), "home" if square else "start", _WOOD, size=0.18
                )
            elif not (is_shared and player == turn):
                _ur_square(picture, x, y, square in rosettes)
            if count := tracks[player][square]:
                _counter(picture, x, y, _BLACK if player else _WHITE, 0.33)
                if square in (0, 15):
                    picture.label(x, y, count, _WHITE if player else _BLACK, size=0.28)
    for die in range(4 * (roll is not None)):
        x = 3.25 + 0.7 * die
        picture.polygon([(x, 3.6), (x + 0.3, 4.12), (x - 0.3, 4.12)], "#9a3b2e", outline=_WOOD)
        if roll is not None and die < roll:
            picture.disc(x, 3.94, 0.09, _WHITE)
    return picture


def _ur_square(picture: Picture, x: float, y: float, is_rosette: bool) -> None:
    picture.box(x, y, 0.94, 0.94, "#e8d3a6", rounding=0.05)
    for petal in range(8 if is_rosette else 4):
        angle = math.tau * (petal / 8 if is_rosette else petal / 4 + 1 / 8)
        colour = _RED if is_rosette and petal % 2 else _BLUE
        picture.disc(
            x + 0.3 * math.cos(angle), y + 0.3 * math.sin(angle), 0.11 if is_rosette else 0.04, colour
        )
    picture.disc(x, y, 0.13 if is_rosette else 0.04, "#d9a520" if is_rosette else _BLUE)


def _grid(
    picture: Picture, rows: Sequence[Sequence[str]], ink: str, *, counts_down: bool = False
) -> Iterator[tuple[float, float, bool, str]]:
    """Labels the frame, and declares cells such as a1. Gives each one's centre, shade and mark."""
    size = min(0.28, 0.1 + len(rows) / 45)
    for column in range(len(rows[0])):
        picture.label(column + 1, len(rows) + 1.5 * _FRAME, _LETTERS[column], ink, size=size)
    for row, marks in enumerate(rows):
        number = row + 1 if counts_down else len(rows) - row
        picture.label(_FRAME / 2, row + 1, number, ink, size=size)
        for column, mark in enumerate(marks):
            picture.cell(column + 1, row + 1, name=f"{_LETTERS[column]}{number}")
            yield column + 1, row + 1, (row + column) % 2 == 1, mark


def _stone(picture: Picture, x: float, y: float, colour: str, radius: float = 0.42) -> None:
    picture.disc(x, y + 0.04, radius, _SHADOW)
    picture.disc(x, y, radius, colour)


def _counter(picture: Picture, x: float, y: float, colour: str, radius: float = 0.37) -> None:
    _stone(picture, x, y, colour, radius)
    picture.disc(x, y, 0.72 * radius, "none", outline="#ffffff50" if colour == _BLACK else "#00000028")


def _seeds(picture: Picture, x: float, y: float, count: int, stretch: float) -> None:
    """In a spiral, which tightens to stay within its hole."""
    spacing = min(0.115 / stretch**0.4, 0.33 / math.sqrt(count + 1))
    for seed in range(count):
        distance, angle = spacing * math.sqrt(seed + 0.5), seed * _GOLDEN_ANGLE
        across, down = distance * math.cos(angle), stretch * distance * math.sin(angle)
        picture.disc(x + across, y + down, 0.085, _SEEDS[seed % len(_SEEDS)])
