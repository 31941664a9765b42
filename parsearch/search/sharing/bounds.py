"""The bounds of large subtrees, which workers tell each other through shared memory.

They lie after the claims. Nothing here takes a lock, so a worker may die at any instruction. A bound's four
words are sealed together, and a torn one reads as absent:

    KEY    the node's first key, 62 bits, xor the seal
    CHECK  48 bits of its second key xor the seal; 8 of the worker; 6 of the job's tag
    ENTRY  as search/entry.py lays it out, with `saw_draw` in place of the age
    REST   the value's second word
"""

from __future__ import annotations

from collections.abc import Callable

from parsearch.compiler.intrinsics import OwnWords, Words
from parsearch.search.entry import (
    MAX_WORK,
    bound_of,
    depth_mode_of,
    joined_value,
    move_of,
    pack,
    renewed,
    saw_draw_in,
    split_value,
    work_for,
    work_of,
)
from parsearch.search.sharing import stream
from parsearch.search.sharing.claims import CLAIM_WORDS
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.node_types import SharedNode
from parsearch.search.sharing.seal import MASK_48, seal_of
from parsearch.search.sharing.stream import Stream

KEY, CHECK, ENTRY, REST = range(4)
KEY_WORDS, BOUND_WORDS = 2, 4
BUCKET_WORDS = 4 * BOUND_WORDS
KEY_AND_WORKER = (1 << 56) - 1  # of CHECK


class SharedBounds:
    """One worker's view of them. `find` leaves what it found in the last six fields."""

    words: Words
    bucket_mask: int
    worker: int  # from 1, and different for all workers of a job
    job_tag: int
    stream: Stream  # to and from other hosts
    key: OwnWords  # there: the first key, then the second with the worker

    value: int
    bound: int  # 0 if nothing is known for the node's depth and mode
    saw_draw: bool  # whether the value may rest on a drawn game
    move: int  # these three may come from another depth
    work: int
    is_foreign: bool  # whether another worker published it

    def __init__(self, context: WorkerContext, new_words: Callable[[int], OwnWords]) -> None:
        self.words, self.bucket_mask = context.bounds, bucket_count(len(context.bounds)) - 1
        self.worker, self.key = context.worker, new_words(KEY_WORDS)
        self.stream = Stream(context.bound_rings, context, KEY_WORDS, new_words)
        self.job_tag = self.value = self.bound = self.move = self.work = 0
        self.saw_draw = self.is_foreign = False

    def find(self, node: SharedNode) -> None:
        words, deepest = self.words, -1
        self.bound = self.move = self.work = 0
        self.is_foreign = False
        bucket = self.bucket_of(node.key_a)
        for at in range(bucket, bucket + BUCKET_WORDS, BOUND_WORDS):
            check, entry, rest = words[at + CHECK], words[at + ENTRY], words[at + REST]
            seal = seal_of(entry, rest)
            if words[at + KEY] ^ seal != node.key_a or (check ^ seal) & MASK_48 != node.key_b:
                continue
            depth_mode = depth_mode_of(entry)
            if depth_mode == node.depth_mode or depth_mode > deepest:
                deepest, self.move, self.work = depth_mode, move_of(entry), work_of(entry)
                self.is_foreign = check >> 48 & 0xFF != self.worker & 0xFF
            if depth_mode == node.depth_mode:
                self.value, self.bound = joined_value(entry, rest), bound_of(entry)
                self.saw_draw = saw_draw_in(entry)
                return

    def publish(
        self, node: SharedNode, value: int, bound: int, nodes: int, saw_draw: bool, is_for_hosts: bool
    ) -> None:
        narrow, rest = split_value(value)
        entry = pack(narrow, bound, node.depth_mode, node.best, work_for(nodes), int(saw_draw))
        self.key[0], self.key[1] = node.key_a, node.key_b | (self.worker & 0xFF) << 48
        self.store(self.key[0], self.key[1], entry, rest)
        if is_for_hosts:
            self.stream.send(entry, rest, self.key)

    def take_news(self) -> None:
        """Store those that other hosts have sent."""
        news = self.stream.inbox
        for index in range(self.stream.read_ring(self.stream.rings - 1, 0)):
            at = index * self.stream.size.whole
            key = at + stream.KEY
            self.store(news[key], news[key + 1], news[at + stream.ENTRY], news[at + stream.REST])

    def store(self, key: int, check: int, entry: int, rest: int) -> None:
        """Put a bound over its node's old one, another job's, or the cheapest."""
        words, bucket = self.words, self.bucket_of(key)
        place, least = bucket, MAX_WORK + 1
        for at in range(bucket, bucket + BUCKET_WORDS, BOUND_WORDS):
            old = words[at + ENTRY]
            worth = work_of(old) if job_tag_of(words[at + CHECK]) == self.job_tag else -1
            if (
                depth_mode_of(old) == depth_mode_of(entry)
                and words[at + KEY] ^ seal_of(old, words[at + REST]) == key
            ):
                place, entry = at, renewed(old, entry)
                break
            if worth < least:
                place, least = at, worth
        seal = seal_of(entry, rest)
        words[place + KEY] = key ^ seal
        words[place + CHECK] = check ^ seal & MASK_48 | self.job_tag << 56
        words[place + ENTRY] = entry
        words[place + REST] = rest

    def bucket_of(self, key: int) -> int:
        return CLAIM_WORDS + (key & self.bucket_mask) * BUCKET_WORDS


def bucket_count(size: int) -> int:
    """The buckets among this many shared words."""
    return 1 << max(1, (size - CLAIM_WORDS) // BUCKET_WORDS).bit_length() - 1


def job_tag(job: int) -> int:
    """Says which bounds to overwrite first. It is the keys that keep jobs apart."""
    return job % 63 + 1


def job_tag_of(check: int) -> int:
    return check >> 56
