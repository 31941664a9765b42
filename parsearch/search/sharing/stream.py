"""A stream: how workers tell each other what they have proved, without a node ever reading shared memory.

Each worker appends records to a ring of its own, and copies the others' news at its polls. One more ring, the
last, holds what other hosts have sent. A record is:

    SEAL   a digest of the job and of the rest
    ENTRY  as search/entry.py lays it out, with `saw_draw` in place of the age
    REST   the value's second word
    KEY    some words that name the position

One whose ENTRY is LESSON is no bound, and belongs to search/solving/learned_order.py.

A reader checks the seal on its own copy, and trusts nothing else. So it passes over a record that is torn by
a death or an overrun, that belongs to another job, or that a processor with a weak memory order shows later
than the count. An old record of this job that it reads in place of a new one is still true.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from parsearch.compiler.intrinsics import OwnWords, Words, prefetch, words_from
from parsearch.search.constants import NO_LIMIT
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.control import NEWS
from parsearch.search.sharing.seal import seal_of

SEAL, ENTRY, REST, KEY = range(4)
LESSON = 0

# A ring begins with these words, on a cache line of their own.
COUNT = 0  # of all the records that it has ever taken
SIZE = 1  # of a record, in words
HEADER_WORDS = 8

BACKLOG = 8192
"""The records from before a job's beginning that are still read, since the worker may have joined it late."""

_BATCH = 256
_RINGS_A_POLL = 4


@dataclass(frozen=True)
class RecordSize:
    """In words. It is a constant to the compiler."""

    key: int

    @property
    def whole(self) -> int:
        return KEY + self.key


class Stream:
    """One worker's end. `receive` leaves the records that it found in `inbox`, one after the other."""

    size: RecordSize
    words: Words
    control: Words
    rings: int
    ring_words: int
    slots: int  # in each ring
    own_ring: int
    next_ring: int
    read: OwnWords  # each ring's count, as far as this worker has got
    inbox: OwnWords
    received: int  # the records in it

    salt: int
    team_nodes: int  # the size from which a subtree is sent while there is a team
    least_nodes: int  # and from which it is sent now

    def __init__(
        self, words: memoryview, context: WorkerContext, key_words: int, new_words: Callable[[int], OwnWords]
    ) -> None:
        self.size, self.words, self.control = RecordSize(key_words), words, context.control
        self.rings, self.own_ring = context.pool_size + 1, context.place
        self.ring_words = len(words) // self.rings
        self.slots = slots_in(self.ring_words, self.size.whole)
        self.read, self.inbox = new_words(self.rings), new_words(_BATCH * self.size.whole)
        self.next_ring = self.received = self.salt = 0
        self.team_nodes = self.least_nodes = NO_LIMIT

    def begin(self, salt: int, team_nodes: int) -> None:
        self.salt, self.team_nodes, self.least_nodes = salt, team_nodes, NO_LIMIT
        if self.slots > 0:
            self.words[self.own_ring * self.ring_words + SIZE] = self.size.whole
            for ring in range(self.rings):
                self.read[ring] = max(self.read[ring], self.words[ring * self.ring_words + COUNT] - BACKLOG)

    def note_team(self, has_team: bool) -> None:
        self.least_nodes = self.team_nodes if has_team else NO_LIMIT

    def has_readers(self) -> bool:
        return self.least_nodes != NO_LIMIT

    def send(self, entry: int, rest: int, key: OwnWords) -> None:
        if self.slots == 0:  # a record is larger than the ring
            return
        words, start = self.words, self.own_ring * self.ring_words
        count = words[start + COUNT]
        at = self.place_of(start, count)
        words[at + SEAL] = seal_record(self.salt, entry, rest, key, 0, self.size.key)
        words[at + ENTRY], words[at + REST] = entry, rest
        for index in range(self.size.key):
            words[at + KEY + index] = key[index]
        words[start + COUNT] = count + 1

    def receive(self) -> int:
        """Take a batch from the next few rings in turn. Returns its length."""
        found = 0
        for _ in range(min(self.rings, _RINGS_A_POLL)):
            self.next_ring = self.next_ring + 1 if self.next_ring + 1 < self.rings else 0
            if self.next_ring != self.own_ring:
                found = self.read_ring(self.next_ring, found)
        self.control[NEWS] += found
        self.received = found
        return found

    def record(self, index: int) -> OwnWords:
        """Of those in the inbox."""
        return words_from(self.inbox, index * self.size.whole)

    def read_ring(self, ring: int, found: int) -> int:
        """Add to the `found` records that are in the inbox, and return how many there are then."""
        if self.slots == 0:
            return found
        words, inbox, start = self.words, self.inbox, ring * self.ring_words
        count = words[start + COUNT]
        first = max(self.read[ring], count - self.slots)
        self.read[ring] = last = min(count, first + _BATCH - found)
        for number in range(first, last):  # so that the lines cross from the other core together
            prefetch(words, self.place_of(start, number))
        for number in range(first, last):
            at, copy = self.place_of(start, number), found * self.size.whole
            for index in range(self.size.whole):
                inbox[copy + index] = words[at + index]
            entry, rest = inbox[copy + ENTRY], inbox[copy + REST]
            if inbox[copy + SEAL] == seal_record(self.salt, entry, rest, inbox, copy + KEY, self.size.key):
                found += 1
        return found

    def place_of(self, start: int, number: int) -> int:
        return start + HEADER_WORDS + (number & self.slots - 1) * self.size.whole


def slots_in(ring_words: int, record_words: int) -> int:
    """A power of two, or 0."""
    return 1 << (max(0, ring_words - HEADER_WORDS) // record_words).bit_length() >> 1


def seal_record(salt: int, entry: int, rest: int, key: OwnWords, start: int, key_words: int) -> int:
    """Of a record whose key lies in `key` from `start` on."""
    seal = seal_of(entry, rest) ^ salt
    for index in range(start, start + key_words):
        seal = seal_of(seal, key[index])
    return seal
