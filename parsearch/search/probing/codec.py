"""The codec packs a row of tokens into a key, with as few bits for each place as have been needed there.

A *symbol* is a leaf, or one byte of another token, in its *slot*: its attribute, its place in that, and which
byte it is. Each has its own bits in one word of the key. New symbols only take new bits, so every earlier key
stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from parsearch.search.probing.tokens import BYTES, TAG_MASK

WORD_BITS = 62
ENTRY_WORDS = 4  # the slot, the token, the key's word and its bits there
FIELD_STEP, LEAF_STEP = 1 << 20, 8  # between slots

_SLOT_FACTOR, _TOKEN_FACTOR = 0x2545F4914F6CDD1D, 0x1E3779B97F4A7C15
_SPARSENESS = 4


def home_of(slot: int, token: int) -> int:
    return (token + slot * _SLOT_FACTOR) * _TOKEN_FACTOR >> 38 & 0xFFFFFF


class Codec:
    def __init__(self, symbols: Iterable[Any] = (), widths: Iterable[int] = (0,)) -> None:
        """Only a codec that began empty can be extended."""
        self.symbols: dict[tuple[int, int], tuple[int, int]] = {(x[0], x[1]): (x[2], x[3]) for x in symbols}
        self.widths = list(widths)
        """The bits in use in each word of a key."""
        self._fields: dict[int, tuple[int, list[int], int]] = {}  # a slot's word, its bits, and the next code

    def extend(self, symbols: Iterable[tuple[int, int]]) -> None:
        for slot, token in sorted(set(symbols) - self.symbols.keys()):
            is_higher_byte = token & TAG_MASK == BYTES  # where no bits stand for a byte of 0
            word, places, code = self._fields.get(slot, (len(self.widths) - 1, [], int(is_higher_byte)))
            if code >> len(places):
                if self.widths[word] == WORD_BITS:
                    if self.widths[-1] == WORD_BITS:
                        self.widths.append(0)
                    word, places, code = len(self.widths) - 1, [], 1
                places = [*places, self.widths[word]]
                self.widths[word] += 1
            self.symbols[slot, token] = word, sum((code >> bit & 1) << at for bit, at in enumerate(places))
            self._fields[slot] = word, places, code + 1

    def rows(self) -> list[tuple[int, int, int, int]]:
        return [(*symbol, *bits) for symbol, bits in self.symbols.items()]

    def table(self) -> memoryview:
        """For `Keys`: by open addressing, with the slot 0 where there is no entry."""
        size = 1 << (_SPARSENESS * len(self.symbols)).bit_length()
        words = memoryview(bytearray(8 * ENTRY_WORDS * size)).cast("q")
        for row in self.rows():
            place = home_of(row[0], row[1]) % size
            while words[place * ENTRY_WORDS]:
                place = (place + 1) % size
            for column, number in enumerate(row):
                words[place * ENTRY_WORDS + column] = number
        return words
