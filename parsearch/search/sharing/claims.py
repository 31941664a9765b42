"""Claims: which worker is at which shared node.

A claim is one word: 36 bits of the node's key, 12 of its worker, 1 that says "split", and 12 of its eldest
move. It only ever affects the order of work, so one that is lost, or left by a dead worker, does no harm.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import Words
from parsearch.search.constants import CODES, SELECTIVE
from parsearch.search.entry import mode_of
from parsearch.search.sharing.node_types import SharedNode

CLAIM_WORDS = 1 << 16

_SPLIT = 1 << 12
_TAG_MASK = (1 << 36) - 1


class Claims:
    words: Words
    worker: int
    round_place: int  # of a claim that changes whenever a solve is to return to the root; -1 if there is none
    round: int  # that claim, as this worker last saw it

    def __init__(self, words: Words, worker: int) -> None:
        self.words, self.worker = words, worker
        self.round_place, self.round = -1, 0

    def on(self, node: SharedNode) -> int:
        """The claim that stands on `node`, or 0."""
        claim = self.words[_place(node)]
        return claim if claim >> 25 == _tag(node) else 0

    def is_rival(self, claim: int) -> bool:
        return claim != 0 and claimant(claim) != self.worker

    def make(self, node: SharedNode, eldest: int) -> None:
        self.words[_place(node)] = _tag(node) << 25 | self.worker << 13 | node.split * _SPLIT | eldest

    def release(self, node: SharedNode) -> None:
        if claimant(self.on(node)) == self.worker:
            self.words[_place(node)] = 0

    def is_round_over(self) -> bool:
        claim = self.words[self.round_place] if self.round_place >= 0 else self.round
        return claim != self.round and claim >> 25 == self.round >> 25

    # For Python

    def join_round(self, salt: int) -> bool:
        """Whether it is one for the learned order, which its claim says in place of "split"."""
        if self.words:
            self.round_place, tag = salt & CLAIM_WORDS - 1, salt >> 16 & _TAG_MASK | 1
            claim = self.words[self.round_place]
            self.round = claim if claim >> 25 == tag else tag << 25
        return is_split(self.round)

    def end_round(self, *, is_learned_next: bool) -> None:
        tag, number = self.round >> 25, eldest_of(self.round + 1)
        self.words[self.round_place] = tag << 25 | self.worker << 13 | is_learned_next * _SPLIT | number

    def leave_round(self) -> None:
        if self.round_place >= 0 and claimant(self.words[self.round_place]) == self.worker:
            self.words[self.round_place] = 0
        self.round_place = -1


def claimant(claim: int) -> int:
    return claim >> 13 & 0xFFF


def is_split(claim: int) -> bool:
    return claim & _SPLIT != 0


def eldest_of(claim: int) -> int:
    return claim & (CODES - 1)


def _question(node: SharedNode) -> int:
    """In a selective search, each worker reduces a move by its own order. The node is taken all the same."""
    return SELECTIVE if mode_of(node.depth_mode) == SELECTIVE else node.depth_mode


def _place(node: SharedNode) -> int:
    return (node.key_b + _question(node) * 977) & (CLAIM_WORDS - 1)


def _tag(node: SharedNode) -> int:
    return (node.key_a >> 26 ^ _question(node)) & _TAG_MASK
