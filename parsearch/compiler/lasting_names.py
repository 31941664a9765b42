"""Codes for a game's constants that outlast a run, and are the same in plain and in compiled code.

Tablebases keep them, so how they are made is part of that format.
"""

from __future__ import annotations

import hashlib
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler import names, samples
from parsearch.identity import rules
from parsearch.reflection.constants import records_in_final
from parsearch.reflection.form import is_code

CODE_BITS = 50


def code_of_name(name: str) -> int:
    """Only for names in a game's code, of which there are few. It is never 0."""
    digest = hashlib.sha256(name.encode(errors="replace")).digest()
    return int.from_bytes(digest) % ((1 << CODE_BITS) - 1) + 1


class LastingNames:
    def __init__(self, board: Board) -> None:
        self.in_rules, self._elsewhere = rules.Names(rules.Rules.of(board)), names.Names(board)
        finals = [record for value in samples.final_values(board) for record in records_in_final(value)]
        self._finals = {id(record): f"final {place}" for place, record in enumerate(finals)}

    def is_constant(self, value: Any) -> bool:
        return id(value) in self._elsewhere.constants

    def code_of(self, value: Any) -> int:
        """0 for what counts by its content."""
        if not (is_code(value) or self.is_constant(value)) or samples.items_of(value) is not None:
            return 0
        return code_of_name(self._finals.get(id(value)) or self.in_rules(value) or self._elsewhere.of(value))
