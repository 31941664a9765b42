"""Serves a book to the workers of one job."""

from __future__ import annotations

import functools
from typing import Any

from parsearch.backends.native.moves import move_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.book.client import Address, BookMessage, News, Question
from parsearch.book.proof import Proof
from parsearch.engine.book_root import BookRoot

_POSITIONS_KEPT = 1024
_LONGEST_STEPWISE = 128  # plies of a path that is played out through the cache, which recurses


class BookDesk:
    """Any thread may call it. `game` is the job's, since only its program gives a compiled move a meaning."""

    def __init__(self, root: BookRoot, game: Any) -> None:
        self._root, self._game = root, game
        self._board_at = functools.lru_cache(_POSITIONS_KEPT)(self._play_out)
        self._key_at = functools.lru_cache(_POSITIONS_KEPT)(lambda path: root.keys.of(self._board_at(path)))

    def __call__(self, message: BookMessage) -> Proof | None:
        if isinstance(message, Question):
            return self._root.book.find(self._key_of(message.address))
        if isinstance(message, News):
            for address, proof in message.proofs:
                self._root.book.add(self._key_of(address), proof)
        else:
            self._root.add_moves(message.moves, message.proof)
        return None

    def _key_of(self, address: Address) -> bytes:
        return address if isinstance(address, bytes) else self._key_at(address)

    def _play_out(self, path: tuple[int, ...]) -> Board:
        """A worker names only positions that owe nothing to their history."""
        if 1 < len(path) <= _LONGEST_STEPWISE:
            board, path = self._board_at(path[:-1]).clone(), path[-1:]
        else:
            board = without_history(self._root.board)
        for word in path:
            untracked(type(board), "play")(board, move_of(self._game, board, word))
        return board
