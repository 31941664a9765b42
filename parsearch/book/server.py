"""Serves a book to the workers of one job."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from parsearch.backends.native.moves import move_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.book.client import BookMessage, News, Question, RootNews
from parsearch.book.open_book import Book
from parsearch.book.proof import Proof
from parsearch.identity.positions import Keys
from parsearch.search.booking import Learned
from parsearch.search.kernel import Address

_POSITIONS_KEPT = 1024
_LONGEST_STEPWISE = 128  # plies of a path that is played out through the cache, which recurses


class BookServer:
    """Any thread may call it. `game` is the job's, since only its program gives a compiled move a meaning."""

    def __init__(
        self, book: Book, keys: Keys, root: Board, game: Any, on_root_news: Callable[[RootNews], None]
    ) -> None:
        self._book, self._root, self._game, self._on_root_news = book, root, game, on_root_news
        self._board_at = functools.lru_cache(_POSITIONS_KEPT)(self._play_out)
        self._key_at = functools.lru_cache(_POSITIONS_KEPT)(lambda path: keys.of(self._board_at(path)))

    def __call__(self, message: BookMessage) -> Proof | None:
        if isinstance(message, Question):
            return self._book.find(self._key_of(message.address))
        if isinstance(message, News):
            for address, proof in message.proofs:
                self._book.add(self._key_of(address), proof)
        elif isinstance(message, Learned):
            self._book.keep_learned(message)
        else:
            self._on_root_news(message)
        return None

    def _key_of(self, address: Address) -> bytes:
        return address if isinstance(address, bytes) else self._key_at(address)

    def _play_out(self, path: tuple[int, ...]) -> Board:
        """A worker names only positions that owe nothing to their history."""
        if 1 < len(path) <= _LONGEST_STEPWISE:
            board, path = self._board_at(path[:-1]).clone(), path[-1:]
        else:
            board = without_history(self._root)
        for word in path:
            untracked(type(board), "play")(board, move_of(self._game, board, word))
        return board
