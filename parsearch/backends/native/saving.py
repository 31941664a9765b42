"""How a compiled node puts its board aside and takes it up again, while a tablebase is listed."""

from __future__ import annotations

from typing import Self

from parsearch.backends.native.move_lists import ListingNode
from parsearch.backends.native.set_order import in_every_order
from parsearch.backends.native.stack import not_nan
from parsearch.backends.native.words import copy_words
from parsearch.compiler.encoding import WHOLE
from parsearch.compiler.intrinsics import (
    OwnWords,
    numeric,
    read_board,
    stream,
    whole,
    words_from,
    words_of,
    write_state,
)
from parsearch.compiler.memory import WORD
from parsearch.search.constants import LEGAL

_AS_STREAM, _AS_WORDS = range(2)  # the first byte


class SavingNode(ListingNode):
    def final_score(self) -> float | None:
        outcome = in_every_order(self.board.outcome)
        return None if outcome is None else float(not_nan(numeric(outcome)))

    def load_child(self, words: OwnWords, start: int, address: int) -> Self:
        self.is_chance = False
        child = self.begin_child(self.child(), self.board)
        if self.sizes.has_addresses or words[start] & 255 == _AS_STREAM:
            read_board(child.board, address + (start + 1) * WORD)
        elif self.sizes.is_small:
            copy_words(words_of(child.board), words_from(words, start + 1), self.sizes.board)
        else:
            for index in range(self.sizes.board):
                words_of(child.board)[index] = (
                    words[start + (index + 1) // WORD] << 56 - (index + 1) % WORD * 8 >> 56
                )
        child.mover, child.is_chance, child.count = whole(child.board.turn), False, 0
        return child

    def save(self, words: OwnWords, start: int, room: int) -> int:
        if self.sizes.is_small:
            return _put(words_from(words, start), room, _AS_WORDS, words_of(self.board), self.sizes.board)
        size = self.sizes.board // WORD + 1
        if not self.sizes.has_addresses and size <= room and self.save_as_bytes(words_from(words, start)):
            return size
        size = (write_state(self.board, WHOLE) + WORD - 1) // WORD
        return _put(words_from(words, start), room, _AS_STREAM, stream(), size)

    def save_as_bytes(self, target: OwnWords) -> bool:
        """Most boards that are lists hold only small numbers, and this is far quicker than a stream."""
        bits, excess = _AS_WORDS, 0
        for index in range(self.sizes.board):
            word = words_of(self.board)[index]
            if (index + 1) % WORD == 0:
                target[index // WORD], bits = bits, 0
            bits, excess = bits | (word & 255) << (index + 1) % WORD * 8, excess | word + 128 >> 8
        target[self.sizes.board // WORD] = bits
        return excess == 0

    def take_move(self, index: int) -> None:
        if self.traits.has_chance and self.is_chance:
            self.pick_event(index)
        else:
            self.preview(index)

    def word_of_move(self) -> int:
        return self.move

    def take_move_by_word(self, word: int) -> None:
        is_unknown = (
            word < 0 and self.count == 0 and not self.sizes.int_moves
        )  # a long one must be packed first
        if is_unknown and not (self.traits.has_chance and self.list_events()):
            self.list_moves(LEGAL)
        self.move = word


def _put(target: OwnWords, room: int, how: int, source: OwnWords, size: int) -> int:
    target[0] = how
    copy_words(words_from(target, 1), source, min(size, room - 1))
    return size + 1
