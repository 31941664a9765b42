"""Boards and messages on a terminal. A game's or a user's text is never read as markup."""

from __future__ import annotations

import contextlib
import re
import sys
from typing import TYPE_CHECKING

from parsearch.board.protocol import Board

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WEB_COLOURS = {"gold": "gold1", "orange": "orange1", "gray": "grey58", "grey": "grey58", "brown": "orange4"}
_WEB_COLOURS |= {"pink": "pink1", "silver": "grey74", "teal": "dark_cyan", "crimson": "red3"}


def _console() -> Console:
    """A rich console that prints strings as they are."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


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
    _console().print(board_text(board))


def printable(text: str) -> str:
    """`text` without the characters that would command a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def complain(message: str) -> None:
    """An error, on standard error."""
    tell(f"error: {message}")


def tell(message: str) -> None:
    """Anything that is not a result, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)
