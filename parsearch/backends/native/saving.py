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
    write_state,
)
from parsearch.compiler.memory import WORD
from parsearch.search.constants import LEGAL


class SavingNode(ListingNode):
    def final_score(self) -> float | None:
        outcome = in_every_order(self.board.outcome)
        return None if outcome is None else float(not_nan(numeric(outcome)))

    def load_child(self, words: OwnWords, start: int, address: int) -> Self:
        self.is_chance = False
        child = self.copy_to_child()
        read_board(child.board, address + start * WORD)
        child.mover, child.is_chance, child.count = whole(child.board.turn), False, 0
        return child

    def save(self, words: OwnWords, start: int, room: int) -> int:
        size = (write_state(self.board, WHOLE) + WORD - 1) // WORD
        copy_words(words_from(words, start), stream(), min(size, room))
        return size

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
