"""How a compiled game reaches a host, whose processor may not run the client's machine code."""

from __future__ import annotations

from typing import NamedTuple

from parsearch.backends.native import cache, prepare
from parsearch.backends.native.program import Program
from parsearch.board.protocol import Board
from parsearch.errors import GameError
from parsearch.shipping.shipper import Receiver, Shipper


class CompiledGame(NamedTuple):
    program: Program
    built_with: bytes
    source: tuple[bytes, bytes] | GameError
    """The packed class and a packed board, or why they cannot be had."""

    @classmethod
    def of(cls, program: Program, board: Board) -> CompiledGame:
        try:
            shipper = Shipper(type(board))
            return cls(program, cache.engine_digest(), (shipper.packed_game, shipper.pack(board, ())))
        except GameError as error:
            return cls(program, cache.engine_digest(), error)

    def program_here(self) -> Program:
        """The client's program if this machine would have built the same; otherwise its own."""
        if self.built_with == cache.engine_digest():
            return self.program
        if isinstance(self.source, GameError):
            raise self.source
        packed_game, packed_board = self.source
        board, _ = Receiver(packed_game).unpack(packed_board)
        # The hosts exchange values, so all must have the same scale.
        return prepare.program_for(board, prepare.layout_of(board), self.program.widths)
