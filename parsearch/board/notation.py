"""The default way to read moves and positions: by comparing text with the legal moves' own text."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.playable import Playable
from parsearch.board.repetition import untracked
from parsearch.errors import InputError

_WORD = re.compile(r"[^\s,;]+")
_ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")
_MOVES_SHOWN = 20


def has_address(text: str) -> bool:
    """As the text of an object without a `__repr__` does. It means nothing in another process."""
    return _ADDRESS.search(text) is not None


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def match_move(board: Playable, text: str) -> Any:
    """The legal move written as `text`, in any case unless case tells two moves apart."""
    text = text.strip()
    if has_ended(board):
        raise InputError(f"{_quote(text)} comes after the end of the game; remove it")
    moves = options_of(board)
    names = list(map(board.format_move, moves))
    matches = {text} if text in names else {name for name in names if _squeeze(name) == _squeeze(text)}
    if len(matches) == 1:
        return moves[names.index(matches.pop())]
    shown = " ".join(names[:_MOVES_SHOWN]) + (" ..." if len(names) > _MOVES_SHOWN else "")
    what = "an event of chance, which moves next" if is_chance_next(board) else "a legal move"
    raise InputError(f"{_quote(text)} is not {what}; choose from: {shown}")


def play_moves(board: Playable, text: str) -> None:
    """Play the moves in `text`, which spaces, commas, semicolons or nothing may separate."""
    played = 0
    while word := _WORD.search(text):
        played, text = played + 1, text[word.start() :]
        try:
            move, length = first_move(board, text)
        except InputError as error:
            raise InputError(f"move {played}: {error}") from None
        board.play(move)
        text = text[length:]


def has_ended(board: Playable) -> bool:
    """Not by repetition: that draw is claimed, and people play on past it."""
    return untracked(type(board), "outcome")(board) is not None


def first_move(board: Playable, text: str) -> tuple[Any, int]:
    """The move with which `text` begins, and the length of its text, which may hold separators."""
    if (word := _WORD.match(text)) is None:
        raise InputError(f"{_quote(text)} is not a move")
    if has_ended(board):
        raise InputError(f"{_quote(word[0])} comes after the end of the game; remove it")
    length = len(word[0])
    moves = {board.format_move(move): move for move in options_of(board)}
    fitting = [name for name in moves if name and text[: len(name)].lower() == name.lower()]
    sizes = set(map(len, fitting))
    if sizes and max(sizes) >= length:
        length = max(sizes)
    elif word[0].isdigit() and all(len(name) == 1 for name in moves):
        length = 1
    elif fitting and not (word[0].isdigit() and length <= max(map(len, moves))):
        # Where "12" is a move, an illegal "11" is refused, and not read as "1" and "1".
        with contextlib.suppress(ValueError):  # another spelling of one move
            return board.parse_move(word[0]), length
        if len(sizes) > 1:
            options = " or ".join(sorted(fitting))
            raise InputError(f"{_quote(word[0])} could begin with {options}; put spaces between the moves")
        length = sizes.pop()
    name = text[:length]
    if name in moves:
        return moves[name], length
    try:
        return board.parse_move(name), length
    except ValueError as error:
        raise InputError(str(error) or f"{_quote(name)} is not a legal move") from None


def _squeeze(text: str) -> str:
    return "".join(text.lower().split())


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")
