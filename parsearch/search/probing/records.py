"""A tablebase's records, packed to the bit. This source runs interpreted, and is compiled with a game.

A key's hash chooses a shard, and a bucket in that. The words begin with each shard's first word of records.
Then comes each shard's directory, with the first record of each bucket in half a word, and then the records.
A record is the words of a key, a value and a run, each in as many bits as `widths` says.
"""

from __future__ import annotations

from collections.abc import Sequence

from parsearch.compiler.intrinsics import HalfWords, OwnWords

SHARD_BITS = 8
SHARDS = 1 << SHARD_BITS

_BITS = 63  # of a word that are in use, so that none is negative
_ALL = (1 << _BITS) - 1


def directory_start(shard: int, bucket_bits: int) -> int:
    """In half words."""
    return 2 * SHARDS + shard * ((1 << bucket_bits) + 2)


def words_for(records: int, widths: Sequence[int]) -> int:
    return records * sum(widths) // _BITS + 2


class Records:
    words: OwnWords
    halves: HalfWords
    widths: OwnWords
    key_words: int
    record_bits: int
    bucket_bits: int

    value: int  # of the record that was last found
    run: int

    def attach(self, memory: memoryview, widths: Sequence[int], bucket_bits: int) -> None:
        """For Python."""
        self.words, self.halves = memory.cast("q"), memory.cast("I")
        self.widths = memoryview(bytearray(8 * len(widths))).cast("q")
        for index, width in enumerate(widths):
            self.widths[index] = width
        self.key_words, self.record_bits, self.bucket_bits = len(widths) - 2, sum(widths), bucket_bits

    def bucket_of(self, key_hash: int) -> int:
        return key_hash >> SHARD_BITS & (1 << self.bucket_bits) - 1

    def start_of(self, shard: int, record: int) -> int:
        """In bits."""
        return self.words[shard] * _BITS + record * self.record_bits

    def find(self, key: OwnWords, key_hash: int) -> bool:
        shard, widths = key_hash & SHARDS - 1, self.widths
        bucket = directory_start(shard, self.bucket_bits) + self.bucket_of(key_hash)
        for record in range(self.halves[bucket], self.halves[bucket + 1]):
            at, word = self.start_of(shard, record), 0
            while word < self.key_words and self.read(at, widths[word]) == key[word]:
                at, word = at + widths[word], word + 1
            if word == self.key_words:
                self.value = self.read(at, widths[word])
                self.run = self.read(at + widths[word], widths[word + 1])
                return True
        return False

    def read(self, at: int, width: int) -> int:
        word, skipped = at // _BITS, at % _BITS
        return (self.words[word] >> skipped | self.words[word + 1] << _BITS - skipped) & (1 << width) - 1

    def write(self, at: int, number: int) -> None:
        """Over zeros, or over the same number."""
        word, skipped = at // _BITS, at % _BITS
        self.words[word] |= number << skipped & _ALL
        self.words[word + 1] |= number >> _BITS - skipped
