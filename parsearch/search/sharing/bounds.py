"""The bounds of large subtrees, which workers tell each other through shared memory.

They lie after the claims. Nothing here takes a lock, so a worker may die at any instruction. A bound's four
words are sealed together, and a torn one reads as absent:

    KEY    the node's first key, 62 bits, xor the seal
    CHECK  48 bits of its second key xor the seal; 8 of the worker; 1 of `saw_draw`; 6 of the job's tag
    ENTRY  as search/entry.py lays it out
    REST   the value's second word
"""

from __future__ import annotations

import hashlib

from parsearch.compiler.intrinsics import Words
from parsearch.search.entry import (
    MAX_WORK,
    bound_of,
    depth_mode_of,
    joined_value,
    move_of,
    pack,
    split_value,
    work_of,
)
from parsearch.search.sharing.claims import CLAIM_WORDS
from parsearch.search.sharing.node_types import SharedNode

KEY, CHECK, ENTRY, REST = range(4)
BOUND_WORDS = 4
BUCKET_WORDS = 4 * BOUND_WORDS

MASK_62 = (1 << 62) - 1
MASK_48 = (1 << 48) - 1
_HALF = (1 << 32) - 1


class SharedBounds:
    """One worker's view of them. `find` leaves what it found in the last six fields."""

    words: Words
    bucket_mask: int
    worker: int  # from 1, and different for all workers of a job
    job_tag: int

    value: int
    bound: int  # 0 if nothing is known for the node's depth and mode
    saw_draw: bool  # whether the value may rest on a drawn game
    move: int  # these three may come from another depth
    work: int
    is_foreign: bool  # whether another worker published it

    def __init__(self, words: memoryview, worker: int) -> None:
        self.words, self.bucket_mask, self.worker = words, bucket_count(len(words)) - 1, worker
        self.job_tag = self.value = self.bound = self.move = self.work = 0
        self.saw_draw = self.is_foreign = False

    def find(self, node: SharedNode) -> None:
        words, deepest = self.words, -1
        self.bound = self.move = self.work = 0
        self.is_foreign = False
        bucket = self.bucket_of(node)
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
                self.saw_draw = check >> 56 & 1 != 0
                return

    def publish(self, node: SharedNode, value: int, bound: int, nodes: int, saw_draw: bool) -> int:
        """Store a bound over this node's old one, another job's, or the cheapest. Returns its place."""
        words, move, work = self.words, node.best, min(nodes.bit_length(), MAX_WORK)
        bucket = self.bucket_of(node)
        place, least = bucket, MAX_WORK + 1
        for at in range(bucket, bucket + BUCKET_WORDS, BOUND_WORDS):
            old = words[at + ENTRY]
            worth = work_of(old) if job_tag_of(words[at + CHECK]) == self.job_tag else -1
            if (
                depth_mode_of(old) == node.depth_mode
                and words[at + KEY] ^ seal_of(old, words[at + REST]) == node.key_a
            ):
                place, work, move = at, max(work, worth), move or move_of(old)
                break
            if worth < least:
                place, least = at, worth
        narrow, rest = split_value(value)
        entry = pack(narrow, bound, node.depth_mode, move, work, 0)
        seal = seal_of(entry, rest)
        origin = self.worker & 0xFF | saw_draw << 8 | self.job_tag << 9
        words[place + KEY] = node.key_a ^ seal
        words[place + CHECK] = (node.key_b ^ seal) & MASK_48 | origin << 48
        words[place + ENTRY] = entry
        words[place + REST] = rest
        return place

    def bucket_of(self, node: SharedNode) -> int:
        return CLAIM_WORDS + (node.key_a & self.bucket_mask) * BUCKET_WORDS


def bucket_count(size: int) -> int:
    """The buckets among this many shared words. They take a quarter, and the rest is the backend's."""
    quarter = max(1, (size - CLAIM_WORDS) // BUCKET_WORDS // 4)
    return 1 << quarter.bit_length() - 1


def unused_words(shared_words: memoryview) -> memoryview:
    return shared_words[CLAIM_WORDS + bucket_count(len(shared_words)) * BUCKET_WORDS :]


def job_tag(job: int) -> int:
    """Says which bounds to overwrite first. It is the keys that keep jobs apart."""
    return job % 63 + 1


def job_tag_of(check: int) -> int:
    return check >> 57


def keys_of(data: bytes) -> tuple[int, int]:
    """The two shared keys for whatever `data` identifies."""
    bits = int.from_bytes(hashlib.blake2b(data, digest_size=16).digest(), "little")
    return bits & MASK_62, bits >> 64 & MASK_48


def seal_of(entry: int, rest: int) -> int:
    """It takes each word in halves: a whole word's top bits would fall out of a product of 62 bits."""
    low = (entry & _HALF) * 0x2545F4914F6CDD1D + (rest & _HALF) * 0x1B873593CC9E2D51
    high = (entry >> 32) * 0x3F58476D1CE4E5B9 + (rest >> 32) * 0x14D049BB133111EB
    return (low + high) & MASK_62
