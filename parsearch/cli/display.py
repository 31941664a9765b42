"""Boards and messages on a terminal. A game's or a user's text is never read as markup."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from parsearch.board.protocol import Board

if TYPE_CHECKING:
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WEB_COLOURS = {"gold": "gold1", "orange": "orange1", "gray": "grey58", "grey": "grey58", "brown": "orange4"}
_WEB_COLOURS |= {"pink": "pink1", "silver": "grey74", "teal": "dark_cyan", "crimson": "red3"}


def board_text(board: Board) -> Text:
    """`str(board)` in `board.colours`. A colour that terminals lack is left out."""
    from rich.color import Color, ColorParseError
    from rich.style import Style
    from rich.text import Text

    styles = {}
    for character, name in board.colours.items():
        with contextlib.suppress(ColorParseError):
            styles[character] = Style(color=Color.parse(_WEB_COLOURS.get(name.lower(), name)), bold=True)
    drawing = str(board)
    if "\x1b[" in drawing:  # it colours itself
        return Text.from_ansi(drawing)
    text = Text()
    for character in printable(drawing):
        text.append(character, styles.get(character))
    return text


def draw(board: Board) -> None:
    """Print the board, in colour on a terminal."""
    from rich.console import Console

    Console(soft_wrap=True).print(board_text(board))


def printable(text: str) -> str:
    """`text` without the characters that would command a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str) -> None:
    """A result, on standard output."""
    print(printable(text), flush=True)


def say_table(rows: Sequence[Sequence[str]], align: Callable[[str, int], str]) -> None:
    """`align` is for the columns after the first."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        say("  ".join([first.ljust(widths[0]), *map(align, rest, widths[1:])]).rstrip())


def tell(message: str) -> None:
    """Anything that is not a result, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)
