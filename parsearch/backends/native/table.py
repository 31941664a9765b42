"""The compiled transposition table.

A slot holds a position's key, and then one entry (see search/entry.py), and with wide scores the value's
second word. A position's deepest entry lies in the bucket that its hash names; a shallower one lies in a
bucket that its depth and mode name with the hash.

A table that fits the processor's caches is much faster, so only part of the memory is used at first. That
part doubles, a few buckets at each store, whenever entries that took some work begin to be pushed out.
When all is in use, a solve may move to twice the memory.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import weakref
from collections.abc import Callable
from typing import cast

from parsearch.backends.native.callback import NativeCallback
from parsearch.backends.native.node import NativeNode
from parsearch.backends.native.program import Sizes
from parsearch.backends.native.words import copy_words, same_words
from parsearch.compiler.intrinsics import OwnWords, prefetch, shift_in_zeros, words_from
from parsearch.compiler.memory import WORD, address_of, allocate_words
from parsearch.search.backend import Table
from parsearch.search.compiling import out_of_line
from parsearch.search.entry import (
    LOWER,
    UPPER,
    bound_of,
    depth_mode_of,
    joined_value,
    move_of,
    pack,
    saw_draw_in,
    searches_since,
    split_value,
    value_of,
    work_for,
    work_of,
)
from parsearch.search.sharing.stream import ENTRY, KEY, LESSON, REST, SEAL, Stream

_FIRST_BYTES = 2 << 20
_MOST_BUCKETS = 1 << 31
_AGE_PENALTY = 3
_WORTHWHILE = 5  # the bit length of the work
_BUCKETS_A_LOSS = 16  # how rare losses must stay
_IN_A_TEAM = 2  # where each worker pays in full for fresh memory, and all compete for the caches
_DIVIDED_A_STORE = 16
_NEWS_HASH = SEAL  # a word of a record that is free once it has been checked

# The words of a note on a child. The sign turns its value to the parent's view; 0 if it is not stored.
_MOVE, _HASH, _SIGN, _LEAD, _KEY = range(5)
_MOST_NOTES = 1024


class NativeTable(Table[NativeNode]):
    sizes: Sizes
    words: OwnWords
    buckets: int  # in use, or in use before the doubling that is under way
    undivided: int  # the first buckets, which that doubling has yet to reach; `buckets` if there is none
    most_buckets: int
    buckets_a_loss: int
    may_ask: bool  # for more than that
    when_full: NativeCallback
    losses: int  # worthwhile entries of this age that had to give way
    notes: OwnWords
    rest: int  # the second word of the entry last taken, with wide scores

    def __init__(self, sizes: Sizes, stream: Stream) -> None:
        self.sizes, self.stream, self.age, self.when_full = sizes, stream, 0, NativeCallback()
        # With no cycle, so that the memory goes with the kernel.
        self.when_full.attach(functools.partial(NativeTable._make_room, weakref.proxy(self)))
        self.notes = allocate_words(_MOST_NOTES * (_KEY + sizes.key))

    def empty(self, size: int) -> None:
        bucket_bytes = self.sizes.bucket * WORD
        most = min(max(1, size // bucket_bytes), _MOST_BUCKETS)
        doublings = max(0, (most * bucket_bytes // _FIRST_BYTES).bit_length() - 1)
        self.buckets = self.undivided = most >> doublings
        self.most_buckets, self.losses = self.buckets << doublings, 0
        self.words = allocate_words(most * self.sizes.bucket, huge_pages=True)

    def begin(self, may_double: Callable[[int], bool] | None) -> None:
        self.age += 1
        self.buckets_a_loss = _BUCKETS_A_LOSS
        self._may_double, self.may_ask = may_double, may_double is not None
        self._was_refused = False
        if self.undivided == self.buckets:
            self.losses = 0

    def _make_room(self) -> None:
        """Move to twice the memory, if it can be had. The new half is touched only once the old is freed."""
        words = self.buckets * self.sizes.bucket
        self.losses, self._was_refused = 0, True  # so that a refusal stands for a while
        if self._may_double and 2 * self.buckets <= _MOST_BUCKETS and self._may_double(words * WORD):
            with contextlib.suppress(OSError, MemoryError):
                larger = allocate_words(2 * words, huge_pages=True)
                ctypes.memmove(address_of(larger), address_of(cast(memoryview, self.words)), words * WORD)
                self.words, self.most_buckets, self.losses = larger, 2 * self.buckets, self.buckets
                self._was_refused = False

    def is_full(self) -> bool:
        is_losing = self.buckets == self.most_buckets and self.losses * _BUCKETS_A_LOSS > self.buckets
        return self._was_refused if self.may_ask else is_losing

    def bucket_of(self, bits: int) -> int:
        doubled = shift_in_zeros(bits, 33) * self.buckets >> 30
        index = doubled >> 1 if doubled >> 1 < self.undivided else doubled
        return index * self.sizes.bucket

    def place_of(self, bucket: int, key: OwnWords) -> int:
        """Where this key's entry lies, or -1."""
        place = -1
        for way in range(self.sizes.ways):  # with no early exit, which the processor could not predict
            at = bucket + way * self.sizes.entry
            is_used = self.words[at + self.sizes.key] != 0
            if is_used & same_words(words_from(self.words, at), key, self.sizes.key):
                place = at + self.sizes.key
        return place

    def entry_of(self, bits: int, key: OwnWords) -> int:
        """A position's deepest entry, or 0."""
        place = self.place_of(self.bucket_of(bits), key)
        return self.take(place) if place >= 0 else 0

    def take(self, place: int) -> int:
        if self.sizes.wide_scores:
            self.rest = self.words[place + 1]
        return self.words[place]

    def value_in(self, taken: int) -> int:
        """The value of the entry last taken."""
        return joined_value(taken, self.rest) if self.sizes.wide_scores else value_of(taken)

    def put(self, place: int, entry: int, rest: int) -> None:
        self.words[place] = entry
        if self.sizes.wide_scores:
            self.words[place + 1] = rest

    def find(self, node: NativeNode) -> bool:
        entry = self.entry_of(node.hash, node.key)
        if entry == 0:
            return False
        if depth_mode_of(entry) > node.depth_mode:
            place = self.place_of(self.bucket_of(_side_hash(node.hash, node.depth_mode)), node.key)
            if place >= 0 and depth_mode_of(self.words[place]) == node.depth_mode:
                entry = self.take(place)
        self.value, self.bound = self.value_in(entry), bound_of(entry)
        self.depth_mode, self.move = depth_mode_of(entry), move_of(entry)
        return True

    def store(self, node: NativeNode, value: int, bound: int, nodes: int) -> None:
        is_full = self.losses * self.buckets_a_loss > self.buckets
        if is_full and (self.buckets < self.most_buckets or self.may_ask):
            self.grow(node)
        self.keep(node.hash, node.key, value, bound, node.depth_mode, node.best, work_for(nodes))

    def keep(
        self, bits: int, key: OwnWords, value: int, bound: int, depth_mode: int, move: int, work: int
    ) -> None:
        bucket = self.bucket_of(bits)
        place = self.place_of(bucket, key)
        if place >= 0 and depth_mode_of(self.words[place]) > depth_mode:
            bucket = self.bucket_of(_side_hash(bits, depth_mode))
            place = self.place_of(bucket, key)
        if place >= 0:
            old = self.take(place)
            move, work = move or move_of(old), max(work, work_of(old))
            if depth_mode_of(old) == depth_mode and self.value_in(old) == value and bound != 0:
                bound |= bound_of(old)
        else:
            place = self.cheapest_in(bucket)
            old = self.words[place]
            self.losses += (work_of(old) >= _WORTHWHILE) & (searches_since(old, self.age) == 0)
            copy_words(words_from(self.words, place - self.sizes.key), key, self.sizes.key)
        narrow, rest = split_value(value) if self.sizes.wide_scores else (value, 0)
        self.put(place, pack(narrow, bound, depth_mode, move, work, self.age), rest)

    def send(self, node: NativeNode, entry: int, rest: int) -> None:
        self.stream.send(entry, rest, node.key)

    @out_of_line
    def take_news(self, root: NativeNode) -> bool:
        """All the buckets are asked for first, so that they load together."""
        self.buckets_a_loss = _IN_A_TEAM
        count, saw_draw = self.stream.receive(), False
        for index in range(count):
            record = self.stream.record(index)
            if record[ENTRY] != LESSON:
                record[_NEWS_HASH] = root.hash_of_key(words_from(record, KEY))
                prefetch(self.words, self.bucket_of(record[_NEWS_HASH]))
        for index in range(count):
            record = self.stream.record(index)
            bits, key, entry = record[_NEWS_HASH], words_from(record, KEY), record[ENTRY]
            if entry != LESSON:
                value, depth_mode = joined_value(entry, record[REST]), depth_mode_of(entry)
                self.keep(bits, key, value, bound_of(entry), depth_mode, move_of(entry), work_of(entry))
                saw_draw |= saw_draw_in(entry)
        return saw_draw

    def cheapest_in(self, bucket: int) -> int:
        place, least = 0, 1 << 30
        for way in range(self.sizes.ways):
            at = bucket + way * self.sizes.entry + self.sizes.key
            entry = self.words[at]
            worth = work_of(entry) - _AGE_PENALTY * searches_since(entry, self.age) if entry != 0 else -1000
            place, least = (at, worth) if worth < least else (place, least)
        return place

    @out_of_line
    def grow(self, node: NativeNode) -> None:
        """Divide some buckets in two. From the last down, so that none lands on one that is still in use."""
        if self.buckets == self.most_buckets:
            self.when_full.run()
            return
        for _ in range(min(_DIVIDED_A_STORE, self.undivided)):
            self.undivided -= 1
            bucket = self.undivided * self.sizes.bucket
            for way in range(self.sizes.ways):
                self.move_entry(node, bucket + way * self.sizes.entry)
        if self.undivided == 0:
            self.buckets = self.undivided = 2 * self.buckets
            self.losses = 0

    def move_entry(self, node: NativeNode, at: int) -> None:
        key, entry = words_from(self.words, at), self.take(at + self.sizes.key)
        self.words[at + self.sizes.key] = 0
        if entry == 0:
            return
        bits = node.hash_of_key(key)
        halves = 2 * self.undivided * self.sizes.bucket
        if not halves <= self.bucket_of(bits) < halves + 2 * self.sizes.bucket:
            bits = _side_hash(bits, depth_mode_of(entry))
        place = self.cheapest_in(self.bucket_of(bits))
        copy_words(words_from(self.words, place - self.sizes.key), key, self.sizes.key)
        self.put(place, entry, self.rest)

    def prefetch_children(self, node: NativeNode, use_symmetry: bool) -> bool:
        if node.count > _MOST_NOTES:
            return False
        any_stored = False
        for index in range(node.count):
            node.preview(index)
            any_stored |= self.prefetch_child(node, node.descend(), index, use_symmetry)
            node.ascend()
            if not any_stored:  # its siblings will hardly differ
                break
        return any_stored

    def prefetch_child(self, node: NativeNode, child: NativeNode, index: int, use_symmetry: bool) -> bool:
        note = self.note_on(index)
        note[_MOVE], note[_SIGN] = node.move, 0
        if not child.worth_storing():
            return False
        child.identify(use_symmetry, True)
        note[_HASH], note[_SIGN] = child.hash, 1 if child.mover == node.mover else -1
        if node.traits.has_lead:
            note[_LEAD] = child.lead
        prefetch(self.words, self.bucket_of(child.hash))
        copy_words(words_from(note, _KEY), child.key, self.sizes.key)
        return True

    def find_child(self, node: NativeNode, index: int) -> bool:
        note = self.note_on(index)
        key = words_from(note, _KEY)
        entry = self.entry_of(note[_HASH], key) if note[_SIGN] != 0 else 0
        if depth_mode_of(entry) != node.depth_mode:
            return False
        node.move, self.value, self.bound = note[_MOVE], self.value_in(entry), bound_of(entry)
        if node.traits.has_lead:
            self.value = node.scale.shifted(self.value, note[_LEAD])
        if note[_SIGN] < 0:
            self.value = -self.value
            self.bound = LOWER * (self.bound & UPPER != 0) + UPPER * (self.bound & LOWER != 0)
        return True

    def note_on(self, index: int) -> OwnWords:
        return words_from(self.notes, index * (_KEY + self.sizes.key))


def _side_hash(bits: int, depth_mode: int) -> int:
    return (bits + depth_mode) * 0x2545F4914F6CDD1D
