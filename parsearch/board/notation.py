"""The default way to read moves and positions: by comparing text with the legal moves' own text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from parsearch.errors import InputError

if TYPE_CHECKING:
    from parsearch.board.protocol import Board

_SEPARATORS = re.compile(r"[\s,;]*")
_MOVES_SHOWN = 20


def match_move(board: Board, text: str) -> Any:
    """The legal move written as `text`, in any case unless case tells two moves apart."""
    text = text.strip()
    if board.outcome() is not None:
        raise InputError(f"{_quote(text)} comes after the end of the game; remove it")
    written = [(board.format_move(move), move) for move in board.legal_moves()]
    matches = [move for name, move in written if name == text]
    matches = matches or [move for name, move in written if _squeeze(name) == _squeeze(text)]
    if matches:
        return matches[0]
    names = [name for name, _ in written]
    shown = " ".join(names[:_MOVES_SHOWN]) + (" ..." if len(names) > _MOVES_SHOWN else "")
    raise InputError(f"{_quote(text)} is not a legal move; choose from: {shown}")


def play_moves(board: Board, text: str) -> None:
    """Play the moves in `text`, which spaces, commas, semicolons or nothing may separate."""
    rest, played = _skip_separators(text), 0
    while rest:
        played += 1
        try:
            length = _first_move_length(board, rest)
            board.play(board.parse_move(rest[:length]))
        except ValueError as error:
            raise InputError(f"move {played}: {error}") from None
        rest = _skip_separators(rest[length:])


def _first_move_length(board: Board, text: str) -> int:
    """How many characters at the start of `text` make up one move."""
    word = re.split(r"[\s,;]", text, maxsplit=1)[0]
    if board.outcome() is not None:
        return len(word)
    names = {board.format_move(move) for move in board.legal_moves()}
    fitting = [name for name in names if name and text[: len(name)].lower() == name.lower()]
    whole = [name for name in fitting if len(name) >= len(word)]
    if whole:
        return max(map(len, whole))
    if not fitting or _parses(board, word):
        return 1 if word.isdigit() and {len(name) for name in names} == {1} else len(word)
    if len({len(name) for name in fitting}) > 1:
        options = " or ".join(sorted(fitting))
        raise InputError(f"{_quote(word)} could begin with {options}; put spaces between the moves")
    return len(fitting[0])


def _parses(board: Board, word: str) -> bool:
    try:
        board.parse_move(word)
    except ValueError:
        return False
    return True


def _skip_separators(text: str) -> str:
    return _SEPARATORS.sub("", text, count=1)


def _squeeze(text: str) -> str:
    return "".join(text.lower().split())


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")
