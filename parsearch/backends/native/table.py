"""The compiled transposition table.

An entry is the position's key, then one word: 24 bits of value, 2 of bound, 16 of label, 12 of move code,
5 for the bit length of the work that it took, and 5 of age. A position's deepest entry lies in the bucket
that its hash names; one for a shallower label lies in a bucket that the label names with it.

A table that fits the processor's caches is much faster, so only part of the memory is used at first. That
part doubles, a few buckets at each store, whenever entries that took some work begin to be pushed out.
"""

from __future__ import annotations

from typing import Any

from parsearch.backends.native.node import OwnWords, copy_words, same_words
from parsearch.backends.native.program import CHILD_HEADER_WORDS
from parsearch.backends.native.shared_table import Notices
from parsearch.compiler.translate.primitives import prefetch, shift_in_zeros, words_from, words_of
from parsearch.search.backend import Table, Words
from parsearch.search.constants import LOWER, SOLVING, UPPER

_AGE_PENALTY = 3
_FINE = 16  # steps to a bit, in a running average of bit lengths
_WORTHWHILE = 5  # the bit length of the work
_BUCKETS_A_LOSS = 16  # how rare losses must stay
_DIVIDED_A_STORE = 16


class NativeTable(Table):
    KEY_WORDS: int
    ENTRY_WORDS: int
    WAYS: int

    entries: OwnWords
    buckets: int  # in use, or in use before the doubling that is under way
    undivided: int  # the first buckets, which that doubling has yet to reach; `buckets` if there is none
    most_buckets: int
    losses: int  # worthwhile entries of this age that had to give way
    children: OwnWords
    notices: Notices

    def bucket_of(self, bits: int) -> int:
        doubled: int = shift_in_zeros(bits, 33) * self.buckets >> 30
        index = doubled >> 1 if doubled >> 1 < self.undivided else doubled
        return index * self.WAYS * self.ENTRY_WORDS

    def side_bucket_of(self, node: Any) -> int:
        return self.bucket_of(_side_hash(node.hash, node.label))

    def place_of(self, bucket: int, key: Words) -> int:
        """Where the data word of this key's entry lies, or -1."""
        place = -1
        for way in range(self.WAYS):  # with no early exit, which the processor could not predict
            at = bucket + way * self.ENTRY_WORDS
            is_used = self.entries[at + self.KEY_WORDS] != 0
            if is_used & same_words(words_from(self.entries, at), key, self.KEY_WORDS):
                place = at + self.KEY_WORDS
        return place

    def reads_notices(self, node: Any) -> bool:
        """Whether subtrees at this node's ply are large enough to be worth the look."""
        is_large: bool = node.usual_work >= (self.notices.least_work - 1) * _FINE
        return self.notices.is_open and is_large

    def data_of(self, node: Any, label: int, bits: int, key: Words) -> int:
        """A position's notice, which is the latest news of it, or else its deepest entry, or 0."""
        news = self.notices.read(bits, key) if self.reads_notices(node) else 0
        if _label(news) == label:
            return news
        place = self.place_of(self.bucket_of(bits), key)
        data = self.entries[place] if place >= 0 else 0
        return news if _label(data) < _label(news) < label else data

    def find(self, node: Any) -> bool:
        data = self.data_of(node, node.label, node.hash, words_of(node.key))
        if data == 0:
            return False
        if _label(data) > node.label:
            place = self.place_of(self.side_bucket_of(node), words_of(node.key))
            if place >= 0 and _label(self.entries[place]) == node.label:
                data = self.entries[place]
        self.value, self.bound, self.label, self.hint = data >> 40, _bound(data), _label(data), _hint(data)
        return True

    def store(self, node: Any, value: int, bound: int, work: int) -> None:
        if self.losses * _BUCKETS_A_LOSS > self.buckets and self.buckets < self.most_buckets:
            self.grow(node)
        bucket, key = self.bucket_of(node.hash), words_of(node.key)
        place = self.place_of(bucket, key)
        if place >= 0 and _label(self.entries[place]) > node.label:
            bucket = self.side_bucket_of(node)
            place = self.place_of(bucket, key)
        hint, work = node.best, min(work.bit_length(), 31)
        node.usual_work += (work * _FINE - node.usual_work) >> 3
        is_news = self.notices.is_open and work >= self.notices.least_work
        # A 0 before a horizon may rest on a drawn game, which its reader would have to know of.
        is_news &= value != 0 or node.label >> 2 == SOLVING
        if place >= 0:
            old = self.entries[place]
            hint, work = hint or _hint(old), max(work, old >> 5 & 31)
            if _label(old) == node.label and old >> 40 == value and bound != 0:
                bound |= _bound(old)
        else:
            place = self.cheapest_in(bucket)
            old = self.entries[place]
            self.losses += (old >> 5 & 31 >= _WORTHWHILE) & (self.age - old & 31 == 0)
            copy_words(words_from(self.entries, place - self.KEY_WORDS), key, self.KEY_WORDS)
        self.entries[place] = (
            value << 40 | bound << 38 | node.label << 22 | hint << 10 | work << 5 | self.age & 31
        )
        if is_news:
            self.notices.post(node.hash, key, self.entries[place])

    def cheapest_in(self, bucket: int) -> int:
        place, least = 0, 1 << 30
        for way in range(self.WAYS):
            at = bucket + way * self.ENTRY_WORDS + self.KEY_WORDS
            data = self.entries[at]
            worth = (data >> 5 & 31) - _AGE_PENALTY * (self.age - data & 31) if data != 0 else -1000
            place, least = (at, worth) if worth < least else (place, least)
        return place

    def grow(self, node: Any) -> None:
        """Divide some buckets in two. From the last down, so that none lands on one that is still in use."""
        for _ in range(min(_DIVIDED_A_STORE, self.undivided)):
            self.undivided -= 1
            bucket = self.undivided * self.WAYS * self.ENTRY_WORDS
            for way in range(self.WAYS):
                self.move_entry(node, bucket + way * self.ENTRY_WORDS)
        if self.undivided == 0:
            self.buckets = self.undivided = 2 * self.buckets
            self.losses = 0

    def move_entry(self, node: Any, at: int) -> None:
        key, data = words_from(self.entries, at), self.entries[at + self.KEY_WORDS]
        self.entries[at + self.KEY_WORDS] = 0
        if data == 0:
            return
        bits = node.hash_of_key(key)
        halves = 2 * self.undivided * self.WAYS * self.ENTRY_WORDS
        if not halves <= self.bucket_of(bits) < halves + 2 * self.WAYS * self.ENTRY_WORDS:
            bits = _side_hash(bits, _label(data))
        place = self.cheapest_in(self.bucket_of(bits))
        copy_words(words_from(self.entries, place - self.KEY_WORDS), key, self.KEY_WORDS)
        self.entries[place] = data

    def prefetch_children(self, node: Any, use_symmetry: bool) -> bool:
        mover, any_stored = node.mover(), False
        for index in range(node.count):
            node.move = node.move_at(index)
            child, note = node.descend(), self.note_on(index)
            note[0], note[2] = node.move, 0
            if child.worth_storing():
                child.identify(use_symmetry)
                note[1], note[2] = child.hash, 1 if child.mover() == mover else -1
                prefetch(self.entries, self.bucket_of(child.hash))
                if self.reads_notices(child):
                    self.notices.prefetch(child.hash)
                copy_words(words_from(note, CHILD_HEADER_WORDS), words_of(child.key), self.KEY_WORDS)
                any_stored = True
            node.ascend()
        return any_stored

    def find_child(self, node: Any, index: int) -> bool:
        note = self.note_on(index)
        key = words_from(note, CHILD_HEADER_WORDS)
        data = self.data_of(node.child(), node.label, note[1], key) if note[2] != 0 else 0
        if _label(data) != node.label:
            return False
        node.move, self.value, self.bound = note[0], data >> 40, _bound(data)
        if note[2] < 0:
            self.value = -self.value
            self.bound = LOWER * (self.bound & UPPER != 0) + UPPER * (self.bound & LOWER != 0)
        return True

    def note_on(self, index: int) -> Any:
        return words_from(self.children, index * (CHILD_HEADER_WORDS + self.KEY_WORDS))


def _side_hash(bits: int, label: int) -> int:
    return (bits + label) * 0x2545F4914F6CDD1D


def _bound(data: int) -> int:
    return data >> 38 & 3


def _label(data: int) -> int:
    return data >> 22 & 0xFFFF


def _hint(data: int) -> int:
    return data >> 10 & 0xFFF
