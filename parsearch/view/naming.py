"""What the page calls a move and a player."""

from __future__ import annotations

from typing import Any

from parsearch.board.drawing import list_fields
from parsearch.board.notation import has_address
from parsearch.board.protocol import Board, defines


def name_of(board: Board, move: Any) -> str:
    """An object without a text of its own shows its fields, and not its address."""
    text = str(board.format_move(move))
    return list_fields(move) if has_address(text) else text


def player_names(board: Board) -> list[str]:
    """Those of the game's records, such as White and Black."""
    if not defines(type(board), "record_tags"):
        return ["First player", "Second player"]
    return list(board.record_tags(("", "")))[:2]
