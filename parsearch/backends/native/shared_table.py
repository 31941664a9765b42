"""Notices: bounds of middling subtrees that workers post for each other in shared memory.

Neighbouring subtrees keep transposing into each other far below the nodes that are worth a claim. A notice
is a table entry in a single slot, written without looking, so posting one costs next to nothing. Its key is
sealed with its data, so that a torn notice, or another job's, reads as absent.
"""

from __future__ import annotations

from parsearch.compiler.translate.primitives import prefetch, shift_in_zeros
from parsearch.search.backend import Words


class Notices:
    KEY_WORDS: int

    words: Words
    count: int
    salt: int
    least_work: int  # the bit length of the smallest subtree to post
    is_open: bool  # whether anyone else is there to read them

    def place_of(self, bits: int) -> int:
        slot: int = shift_in_zeros(bits, 33) * self.count >> 31
        return slot * (self.KEY_WORDS + 1)

    def prefetch(self, bits: int) -> None:
        prefetch(self.words, self.place_of(bits))

    def read(self, bits: int, key: Words) -> int:
        """The data posted for the position with this hash and key, or 0."""
        at = self.place_of(bits)
        data = self.words[at + self.KEY_WORDS]
        seal, difference = self.seal_of(bits, data), 0
        for index in range(self.KEY_WORDS):
            difference |= self.words[at + index] ^ seal ^ key[index]
        return data if difference == 0 else 0

    def post(self, bits: int, key: Words, data: int) -> None:
        at, seal = self.place_of(bits), self.seal_of(bits, data)
        for index in range(self.KEY_WORDS):
            self.words[at + index] = key[index] ^ seal
        self.words[at + self.KEY_WORDS] = data

    def seal_of(self, bits: int, data: int) -> int:
        # The hash binds a longer key's words to each other, even where two writers' data is the same.
        return ((data ^ self.salt) + (bits if self.KEY_WORDS > 1 else 0)) * 0x2545F4914F6CDD1D
