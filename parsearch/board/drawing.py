"""Default pictures of a board, for terminals and notebooks."""

import html
from collections.abc import Mapping

from parsearch.reflection.value_kinds import state_of


def list_fields(board: object) -> str:
    """The board's own `repr` if it has one, else its public attributes."""
    if type(board).__repr__ is not object.__repr__:
        return repr(board)
    fields = state_of(board).items()
    shown = ", ".join(f"{name}={value!r}" for name, value in fields if not name.startswith("_"))
    return f"{type(board).__name__}({shown})"


def as_html(text: str, colours: Mapping[str, str]) -> str:
    """`text` as preformatted HTML, with the characters in `colours` coloured."""

    def paint(character: str) -> str:
        safe = html.escape(character)
        if character not in colours:
            return safe
        return f'<b style="color:{html.escape(colours[character])}">{safe}</b>'

    return f'<pre style="line-height:1.25">{"".join(map(paint, text))}</pre>'
