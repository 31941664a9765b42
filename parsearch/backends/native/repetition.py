"""Counts how often a compiled position has stood before."""

from __future__ import annotations

from typing import Self

from parsearch.backends.native.keys import KeyedNode
from parsearch.backends.native.set_order import in_every_order
from parsearch.backends.native.words import copy_words, same_words
from parsearch.compiler.encoding import FOR_REPETITION
from parsearch.compiler.intrinsics import OwnWords, neighbour, whole, words_of


class RepeatingNode(KeyedNode):
    rest_on_path: OwnWords

    def reversible_plies(self) -> int:
        return whole(in_every_order(self.board.reversible_plies))

    def count_occurrences(self, nearest: int) -> int:
        count = 1
        for back in range(nearest, min(self.reversible, self.history_plies) + 1):
            count += self.is_same_position(neighbour(self, -back))
        return count

    def is_same_position(self, earlier: Self) -> bool:
        if self.sizes.own_equality:
            return bool(earlier.spare_board() == self.board)
        if earlier.hash_on_path() != self.hash_on_path():
            return False
        return self.traits.hash_is_injective or (
            same_words(words_of(earlier.board), words_of(self.board), self.sizes.state)
            and same_words(earlier.rest_on_path, self.rest_on_path, self.sizes.rest_of_key)
        )

    def hash_on_path(self) -> int:
        if self.path_hash == 0:
            board = self.spare_board() if self.traits.hash_is_injective else self.board
            self.path_hash = self.hash_of(board, FOR_REPETITION)
            copy_words(self.rest_on_path, self.rest_of_key, self.sizes.rest_of_key)
        return self.path_hash
