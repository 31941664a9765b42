"""Writes the records of a tablebase's file. This source runs interpreted, and is compiled with a game."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.intrinsics import float_of_bits, words_from
from parsearch.search.alphabeta import Searcher
from parsearch.search.compiling import entry_point
from parsearch.search.probing.prober import MEAN_OFFSET
from parsearch.search.probing.records import SHARD_BITS, directory_start
from parsearch.search.score import float_order
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.arrays import DONE, SETTLED, STATE_WORDS, Arrays


class Packing:
    searcher: Searcher[Any]
    arrays: Arrays
    old_state: int
    has_runs: bool

    @entry_point
    def sort_values(self, first: int, end: int) -> int:
        """From their rows to their ids."""
        arrays = self.arrays
        for row in range(first, end):
            value = arrays.cells[row] & SETTLED - 1 if arrays.cells[row] & SETTLED else 0
            if self.has_runs:
                value = (value // 2 - 1) << 32 | arrays.values[row] if value != 0 else 0
            arrays.packed[arrays.word_of(arrays.ids[row], 1)] = value
        return DONE

    @entry_point
    def pack(self, task: int, first: int, end: int) -> int:
        arrays, keys, records = self.arrays, self.searcher.prober.keys, self.searcher.prober.records
        buckets, cursors = 1 << records.bucket_bits, words_from(arrays.children, task * arrays.task_words)
        for shard in range(first, end):
            count = arrays.states[self.old_state + shard * STATE_WORDS + layout.POSITIONS]
            own_keys, directory = (
                words_from(arrays.keys, shard * arrays.shard_words),
                directory_start(shard, records.bucket_bits),
            )
            for bucket in range(buckets + 1):
                cursors[bucket] = 0
            for place in range(count):
                cursors[records.bucket_of(keys.hash_of(own_keys, place * keys.width)) + 1] += 1
            for bucket in range(buckets):
                cursors[bucket + 1] += cursors[bucket]
                records.halves[directory + bucket + 1] = cursors[bucket + 1]
            for place in range(count):
                bucket = records.bucket_of(keys.hash_of(own_keys, place * keys.width))
                at = records.start_of(shard, cursors[bucket])
                cursors[bucket] += 1
                for word in range(keys.width):
                    records.write(at, own_keys[place * keys.width + word])
                    at += records.widths[word]
                self.write_value(at, place << SHARD_BITS | shard)
        return DONE

    def write_value(self, at: int, position: int) -> None:
        arrays, records = self.arrays, self.searcher.prober.records
        if self.searcher.traits.has_chance:  # the bound nearer to 0, by which a winner makes headway
            start = arrays.word_of(position, 2)
            low, high = float_of_bits(arrays.bounds[start]), float_of_bits(arrays.bounds[start + 1])
            records.write(at, MEAN_OFFSET + float_order(max(low, min(high, 0.0))))
        else:
            both = arrays.packed[arrays.word_of(position, 1)]
            records.write(at, both & 0xFFFFFFFF)
            records.write(at + records.widths[records.key_words], both >> 32)
