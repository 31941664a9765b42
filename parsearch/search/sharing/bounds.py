"""What workers tell each other through shared memory: bounds of large subtrees, and claims on them.

Nothing here takes a lock, so a worker may die at any instruction. A bound's four words are sealed
together, and a torn one reads as absent. A claim is one word, and only ever affects the order of work.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from parsearch.search.constants import CODES, LOWER, UPPER

if TYPE_CHECKING:
    from parsearch.search.backend import Node, Words

CLAIM_WORDS = 1 << 16
ENTRY_WORDS = 4
BUCKET_WORDS = 4 * ENTRY_WORDS

MASK_62 = (1 << 62) - 1
MASK_48 = (1 << 48) - 1
MASK_36 = (1 << 36) - 1

# A claim is: 36 bits of the node's key, 12 of its worker, 1 that says "split", 12 of its eldest move.
_SPLIT = 1 << 12


class SharedBounds:
    """One worker's view of the shared words. `find` leaves what it found in the fields."""

    words: Words
    bucket_mask: int
    worker: int  # from 1, and different for all workers of a job
    job_tag: int

    value: int
    bound: int  # 0 if nothing is known under the label asked for
    hint: int
    work: int  # the bit length of the subtree's node count
    owner: int
    saw_draw: bool

    def find(self, node: Node) -> None:
        self.bound = self.hint = self.work = self.owner = 0
        nearest_label = -1
        bucket = self.bucket_of(node)
        for at in range(bucket, bucket + BUCKET_WORDS, ENTRY_WORDS):
            low, high, check = self.words[at + 2], self.words[at + 3], self.words[at + 1]
            seal = seal_of(low, high)
            if self.words[at] ^ seal != node.key_a or (check ^ seal) & MASK_48 != node.key_b:
                continue
            label = low >> 26 & 0xFFFF
            if label == node.label or label > nearest_label:
                nearest_label = label
                self.hint, self.work, self.owner = low >> 42 & 0xFFF, low >> 54 & 63, check >> 48 & 0xFF
            if label == node.label:
                self.value, self.bound = high << 24 | low & 0xFFFFFF, low >> 24 & (LOWER | UPPER)
                self.saw_draw = self.saw_draw or low >> 60 & 1 != 0
                return

    def publish(self, node: Node, value: int, bound: int, hint: int, work: int) -> int:
        """Store a bound over this node's old one, another job's, or the cheapest. Returns its place."""
        bucket = self.bucket_of(node)
        place, least = bucket, 64
        for at in range(bucket, bucket + BUCKET_WORDS, ENTRY_WORDS):
            low = self.words[at + 2]
            worth = low >> 54 & 63 if self.words[at + 1] >> 56 == self.job_tag else -1
            if (
                low >> 26 & 0xFFFF == node.label
                and self.words[at] ^ seal_of(low, self.words[at + 3]) == node.key_a
            ):
                place, work, hint = at, max(work, worth), hint or low >> 42 & 0xFFF
                break
            if worth < least:
                place, least = at, worth
        low = (
            value & 0xFFFFFF | bound << 24 | node.label << 26 | hint << 42 | work << 54 | self.saw_draw << 60
        )
        high = value >> 24
        seal = seal_of(low, high)
        self.words[place] = node.key_a ^ seal
        self.words[place + 1] = (
            (node.key_b ^ seal) & MASK_48 | (self.worker & 0xFF) << 48 | self.job_tag << 56
        )
        self.words[place + 2] = low
        self.words[place + 3] = high
        return place

    def bucket_of(self, node: Node) -> int:
        return CLAIM_WORDS + (node.key_a & self.bucket_mask) * BUCKET_WORDS

    def claim_on(self, node: Node) -> int:
        """The claim that stands on `node`, or 0."""
        claim = self.words[claim_place(node)]
        return claim if claim >> 25 == _tag(node) else 0

    def claim(self, node: Node, eldest: int) -> None:
        self.words[claim_place(node)] = _tag(node) << 25 | self.worker << 13 | node.split * _SPLIT | eldest

    def release(self, node: Node) -> None:
        if claimant(self.claim_on(node)) == self.worker:
            self.words[claim_place(node)] = 0


def bucket_count(words: int) -> int:
    """The buckets in a block of this size. They take half of it, and the rest is the backend's."""
    half = max(1, (words - CLAIM_WORDS) // BUCKET_WORDS // 2)
    return 1 << half.bit_length() - 1


def job_tag(job: int) -> int:
    return job % 127 + 1


def claim_place(node: Node) -> int:
    return (node.key_b + node.label * 977) & (CLAIM_WORDS - 1)


def claimant(claim: int) -> int:
    return claim >> 13 & 0xFFF


def is_split(claim: int) -> bool:
    return claim & _SPLIT != 0


def eldest_of(claim: int) -> int:
    return claim & (CODES - 1)


def _tag(node: Node) -> int:
    return (node.key_a >> 26 ^ node.label) & MASK_36


def seal_of(low: int, high: int) -> int:
    return (low * 0x2545F4914F6CDD1D + (low >> 31) + high * 0x1B873593CC9E2D51) & MASK_62
