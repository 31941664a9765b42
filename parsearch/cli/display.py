"""Boards and messages on a terminal. A game's or a user's text is never read as markup."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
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

    drawing = str(board)
    if "\x1b[" in drawing:  # it colours itself
        return Text.from_ansi(drawing)
    text = Text(printable(drawing))
    for character, name in board.colours.items():
        with contextlib.suppress(ColorParseError):
            colour = Color.parse(_WEB_COLOURS.get(name.lower(), name))
            text.highlight_words([character], Style(color=colour, bold=True))
    return text


def draw(board: Board) -> None:
    """Print the board, in colour on a terminal."""
    from rich.console import Console

    Console(soft_wrap=True).print(board_text(board))


def shows_progress() -> bool:
    """Ask outside `status_line`, which puts its own stream in the terminal's place."""
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextlib.contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Gives the function that rewrites a terminal's last line. What is printed meanwhile goes above it."""
    if not shows_progress():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True, soft_wrap=True)
    shares_screen = sys.stdout.isatty() and os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=shares_screen) as live:
        console.show_cursor()  # or a killed run would leave it hidden

        def show(text: str) -> None:
            if text != str(live.renderable):  # someone may be typing positions
                live.update(Text(printable(text), no_wrap=True, overflow="ellipsis"), refresh=True)

        yield show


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
