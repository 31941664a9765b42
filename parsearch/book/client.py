"""A worker's end of a book. The file is the engine's, which answers these messages."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from parsearch.book.proof import WIN, Proof
from parsearch.search.booking import ASK, TELL, Booking
from parsearch.search.query import BookUse, Query
from parsearch.search.score import Scale

if TYPE_CHECKING:
    from parsearch.search.kernel import Kernel

Address: TypeAlias = bytes | tuple[int, ...]
"""A plain position's key in the book, or the compiled moves that lead to a position from the root."""

_LARGE = 4  # the size of a subtree that is worth a row, in cheap searches
_LARGE_FOR_A_HOST = 64  # whose questions cross a network
_ANSWERS_KEPT = 10_000


class Question(NamedTuple):
    address: Address


class News(NamedTuple):
    proofs: list[tuple[Address, Proof]]


class RootNews(NamedTuple):
    """Each of these root moves, by their places in the job's list, is worth this to the root's mover."""

    moves: list[int]
    proof: Proof


BookMessage: TypeAlias = Question | News | RootNews
Desk: TypeAlias = Callable[[BookMessage], Proof | None]
"""Takes a message to the book. Only a question has an answer, and waits for it."""


class BookClient:
    def __init__(self, kernel: Kernel, booking: Booking) -> None:
        self._kernel: Kernel = weakref.proxy(kernel)  # a cycle would keep an old table until a collection
        self._booking, self._scale = booking, booking.scale
        self.use: BookUse | None = None
        self._desk: Desk | None = None
        self._answers: dict[Address, Proof | None] = {}

    def begin(self, query: Query, desk: Desk | None) -> None:
        booking, use = self._booking, query.book
        self.use, self._desk = use, desk if use else None
        booking.is_open = self._desk is not None
        booking.reads, booking.goes_on = (use.reads, use.has_root) if use else (False, False)
        booking.asked = booking.asked_plies = 0
        large = _LARGE_FOR_A_HOST if self._kernel.context.has_peers else _LARGE
        booking.large_nodes = large * (query.method.cheap_nodes or self._kernel.CHEAP_NODES)
        self._answers.clear()

    def run_errand(self) -> None:
        if self._booking.kind == ASK:
            self._ask()
        else:
            self._tell()

    def tell_of_root(self, moves: list[int], lowest: int, highest: int) -> None:
        if self._desk is not None:
            proof = Proof(*self._to_book(lowest, highest), work=self._kernel.nodes.bit_length())
            self._desk(RootNews(moves, proof))

    def tell_of_guess(self, value: int) -> None:
        if self._desk is not None:
            self._desk(RootNews([], Proof(guess=self._scale.to_result(value))))

    def values_of(self, proof: Proof) -> tuple[int, int]:
        """A proof's bounds, as values."""
        if self._scale.scored:
            return self._scale.of_bounds(proof.lowest, proof.highest)
        return _value_of_distance(self._scale, proof.lowest), _value_of_distance(self._scale, proof.highest)

    def _proof_of_root_move(self) -> Proof | None:
        """It came with the job."""
        assert self.use is not None
        root, child = self._kernel.nodes_on_path(2)
        proof = self.use.moves[self._kernel.place_of(root.move, range(len(self.use.moves)))]
        is_same_mover = child.mover == root.mover
        return proof.moved(-1, scored=self._scale.scored, is_same_mover=is_same_mover) if proof.work else None

    def _proof_from_desk(self) -> Proof | None:
        assert self._desk is not None
        (address,) = self._kernel.addresses([self._booking.ply])
        if address not in self._answers:
            if len(self._answers) >= _ANSWERS_KEPT:
                self._answers.clear()
            self._answers[address] = self._desk(Question(address))
        return self._answers[address]

    def _ask(self) -> None:
        assert self.use is not None
        booking = self._booking
        proof = self._proof_of_root_move() if booking.ply == 1 and self.use.moves else self._proof_from_desk()
        if proof is not None:
            booking.lowest, booking.highest = self.values_of(proof)
            booking.move, booking.work, booking.is_found = proof.move, proof.work, True

    def _tell(self) -> None:
        assert self._desk is not None
        booking, proofs = self._booking, {}
        for node in self._kernel.nodes_on_path(booking.ply)[1:] if booking.kind == TELL else ():
            if node.has_new_move:
                proofs[node.ply] = Proof(
                    move=-node.noted_move, work=(self._kernel.nodes - node.entered).bit_length()
                )
        proofs[booking.ply] = Proof(
            *self._to_book(booking.lowest, booking.highest), booking.move, booking.work
        )
        addresses = self._kernel.addresses(list(proofs))
        self._answers.pop(addresses[-1], None)
        self._desk(News(list(zip(addresses, proofs.values(), strict=True))))

    def _to_book(self, lowest: int, highest: int) -> tuple[float, float]:
        scale = self._scale
        if scale.scored:
            return scale.to_bound(lowest), scale.to_bound(highest)
        return _distance_of_value(scale, lowest), _distance_of_value(scale, highest)


def _value_of_distance(scale: Scale, bound: float) -> int:
    if math.isinf(bound) or bound == 0:
        return scale.INFINITY * ((bound > 0) - (bound < 0))
    size = scale.MATE - (WIN - abs(int(bound)))
    return size if bound > 0 else -size


def _distance_of_value(scale: Scale, value: int) -> float:
    plies = scale.MATE - abs(value)
    size = 0 if value == 0 else math.inf if plies < 0 else WIN - plies
    return size if value >= 0 else -size
