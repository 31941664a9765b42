"""Which object is which, for a compiled position's key in a tablebase."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import forget_marks, lasting_code, mark_of
from parsearch.search.probing.tokens import THE_BOARD, Tokens


@dataclass(frozen=True)
class NativeIdentities:
    def forget_marks(self, board: Board) -> None:
        forget_marks()

    def mark_of(self, value: Any, mark: int) -> int:
        return mark_of(value, mark)

    def write_by_name(self, value: Any, tokens: Tokens) -> bool:
        code = THE_BOARD if isinstance(value, Board) else lasting_code(value)
        if code != 0:
            tokens.put_code(code)
        return code != 0
