"""Finds single positions among those that are listed: a board's row, and the moves that lead to a row."""

from __future__ import annotations

from typing import Any

from parsearch.backends.plain.exact_keys import PlainKeys
from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.search.probing.records import SHARD_BITS, SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.rounds import Rounds
from parsearch.tablebase.workspace import Workspace


class Finder:
    def __init__(self, space: Workspace, rounds: Rounds, root: Board, keys: PlainKeys) -> None:
        self._space, self._rounds, self._root, self._keys = space, rounds, root, keys

    def row_of(self, board: Board) -> int | None:
        space = self._space
        if not self._keys.take(board):
            return None
        shard, width = self._keys.hash & SHARDS - 1, space.site.key_words
        keys = space.view("keys")[shard * space.arrays.shard_words :][
            : self._rounds.shards(layout.POSITIONS)[shard] * width
        ]
        for place in (keys.reshape(-1, width) == self._key()).all(axis=1).nonzero()[0]:
            return int((space.view("ids")[: self._rounds.rows] == place << SHARD_BITS | shard).argmax())
        return None

    def way_to(self, row: int) -> list[Any] | None:
        """The moves from the root. None where Python spells a board otherwise than compiled code did."""
        arrays, width = self._space.arrays, self._space.site.key_words
        board, way = without_history(self._root), list[Any]()
        for later in self._rounds.ancestry.rows_to(row):
            start = arrays.word_of(arrays.ids[later], width)
            for move in options_of(board):
                untracked(type(board), "play")(child := without_history(board), move)
                if self._keys.take(child) and self._key() == [arrays.keys[start + x] for x in range(width)]:
                    board, way = child, [*way, move]
                    break
            else:
                return None
        return way

    def _key(self) -> list[int]:
        return self._keys.key[: self._keys.width]
