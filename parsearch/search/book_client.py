"""A worker's end of a book. The file is the engine's, which answers these messages."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from parsearch.book.proof import WIN, Proof
from parsearch.search.booking import ASK, TELL, Booking
from parsearch.search.query import Query
from parsearch.search.score import Scale

if TYPE_CHECKING:
    from parsearch.search.kernel import Kernel

Address: TypeAlias = bytes | tuple[int, ...]
"""A plain position's key in the book, or the compiled moves that lead to a position from the root."""

_LARGE = 4  # the size of a subtree that is worth a row, in cheap searches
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
        self._kernel, self._booking, self._scale = kernel, booking, booking.scale
        self._desk: Desk | None = None
        self._answers: dict[Address, Proof | None] = {}

    def begin(self, query: Query, desk: Desk | None) -> None:
        booking, use = self._booking, query.book
        self._desk = desk if use else None
        booking.is_open = self._desk is not None
        booking.reads, booking.asked = use is not None and use.reads, 0
        booking.large_nodes = query.method.book_nodes or _LARGE * self._kernel.CHEAP_NODES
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

    def values_of(self, proof: Proof) -> tuple[int, int]:
        """A proof's bounds, as values."""
        if self._scale.scored:
            return self._scale.of_bounds(proof.lowest, proof.highest)
        return _value_of_distance(self._scale, proof.lowest), _value_of_distance(self._scale, proof.highest)

    def _ask(self) -> None:
        assert self._desk is not None
        booking = self._booking
        (address,) = self._kernel.addresses([booking.ply])
        if address not in self._answers:
            if len(self._answers) >= _ANSWERS_KEPT:
                self._answers.clear()
            self._answers[address] = self._desk(Question(address))
        if (proof := self._answers[address]) is not None:
            booking.lowest, booking.highest = self.values_of(proof)
            booking.move, booking.work, booking.is_found = proof.move, proof.work, True

    def _tell(self) -> None:
        assert self._desk is not None
        booking, proofs = self._booking, {}
        for node in self._kernel.nodes_on_path(booking.ply)[1:] if booking.kind == TELL else ():
            if node.has_new_move:
                proofs[node.ply] = Proof(
                    move=node.noted_move, work=(self._kernel.nodes - node.entered).bit_length()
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
