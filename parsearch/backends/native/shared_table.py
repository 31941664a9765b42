"""The shared table: bounds of middling subtrees, which the workers of one host leave for each other.

Neighbouring subtrees keep transposing into each other far below the nodes that are worth a claim. An entry
here has a single slot, and is written without looking, so it costs next to nothing. The key is sealed with
the entry and the value's second word, so that a torn slot, or another job's, reads as absent.
"""

from __future__ import annotations

from parsearch.backends.native.program import Sizes
from parsearch.compiler.intrinsics import OwnWords, Words, prefetch, shift_in_zeros
from parsearch.search.entry import work_of
from parsearch.search.sharing.exports import list_entry


class SharedTable:
    sizes: Sizes
    words: Words
    slots: int
    salt: int
    least_work: int  # the bit length of the smallest subtree to write
    export_work: int  # and of the smallest that other hosts hear of
    control: Words
    is_open: bool  # whether anyone else is there to read
    rest: int  # the second word of the value last read, with wide scores

    def __init__(self, sizes: Sizes, words: memoryview, control: Words) -> None:
        self.sizes, self.words, self.slots = sizes, words, len(words) // sizes.entry
        self.control, self.is_open = control, False
        self.salt = self.least_work = self.export_work = 0

    def place_of(self, bits: int) -> int:
        return (shift_in_zeros(bits, 33) * self.slots >> 31) * self.sizes.entry

    def prefetch(self, bits: int) -> None:
        prefetch(self.words, self.place_of(bits))

    def read(self, bits: int, key: OwnWords) -> int:
        """The entry of the position with this hash and key, or 0."""
        at = self.place_of(bits)
        entry = self.words[at + self.sizes.key]
        if self.sizes.wide_scores:
            self.rest = self.words[at + self.sizes.key + 1]
        seal, difference = self.seal_of(bits, entry, self.rest), 0
        for index in range(self.sizes.key):
            difference |= self.words[at + index] ^ seal ^ key[index]
        return entry if difference == 0 else 0

    def write(self, bits: int, key: OwnWords, entry: int, rest: int) -> None:
        at, seal = self.place_of(bits), self.seal_of(bits, entry, rest)
        for index in range(self.sizes.key):
            self.words[at + index] = key[index] ^ seal
        self.words[at + self.sizes.key] = entry
        if self.sizes.wide_scores:
            self.words[at + self.sizes.key + 1] = rest
        if work_of(entry) >= self.export_work:
            list_entry(self.control, at, self.sizes.entry, work_of(entry))

    def seal_of(self, bits: int, entry: int, rest: int) -> int:
        # The hash binds a longer key's words to each other, even where two writers' entries are the same.
        seal = ((entry ^ self.salt) + (bits if self.sizes.key > 1 else 0)) * 0x2545F4914F6CDD1D
        if self.sizes.wide_scores:
            seal = (seal ^ shift_in_zeros(seal, 32) ^ rest) * 0x3F58476D1CE4E5B9
        return seal
