"""A worker's end of a book. The file is the engine's, which answers these messages."""

from __future__ import annotations

import functools
import math
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from parsearch.board.protocol import Board
from parsearch.book.proof import WIN, Proof
from parsearch.identity.positions import Keys, KeyScheme
from parsearch.search.booking import ASK, TELL, Known, Learned
from parsearch.search.kernel import Address, Kernel
from parsearch.search.score import Scale

_ANSWERS_KEPT = 10_000


class BookUse(NamedTuple):
    """What a worker must know of the book before it asks anything."""

    is_empty: bool
    has_root: bool
    root: Proof
    moves: tuple[Proof, ...]
    """For the root's mover. There are none where chance moves next."""
    scheme: KeyScheme
    learned: Learned | None


class Question(NamedTuple):
    address: Address


class News(NamedTuple):
    proofs: list[tuple[Address, Proof]]


class RootNews(NamedTuple):
    """Each of these root moves, by their places in the job's list, is worth this to the root's mover."""

    moves: list[int]
    proof: Proof


BookMessage: TypeAlias = Question | News | RootNews | Learned
SendToBook: TypeAlias = Callable[[BookMessage], Proof | None]
"""Takes a message to the book. Only a question has an answer, and waits for it."""


class BookClient:
    """The `BookLink` of one job."""

    def __init__(self, kernel: Kernel, position: Any, use: BookUse, send: SendToBook) -> None:
        self._kernel: Kernel = weakref.proxy(kernel)  # a cycle would keep an old table until a collection
        self._scale, self._position, self._use, self._send = kernel.scale, position, use, send
        self._answers: dict[Address, Proof | None] = {}
        self.is_empty, self.has_root, self.learned = use.is_empty, use.has_root, use.learned
        self.root, self.moves = self._known(use.root), list(map(self._known, use.moves))

    def serve(self) -> None:
        if self._kernel.searcher.booking.kind == ASK:
            self._ask()
        else:
            self._tell()

    def tell_of_root(self, moves: list[int], lowest: int, highest: int) -> None:
        proof = Proof(*self._to_book(lowest, highest), work=self._kernel.nodes.bit_length())
        self._send(RootNews(moves, proof))

    def tell_of_guess(self, value: int) -> None:
        self._send(RootNews([], Proof(guess=self._scale.to_result(value))))

    def tell_of_order(self, learned: Learned) -> None:
        self._send(learned)

    def _key_of(self, board: Board) -> bytes:
        """Only a plain kernel asks for one."""
        return self._keys.of(board)

    @functools.cached_property
    def _keys(self) -> Keys:
        return Keys(self._use.scheme, self._position)

    def _ask(self) -> None:
        booking = self._kernel.searcher.booking
        is_root_move = booking.ply == 1 and self.moves
        if proof := self._proof_of_root_move() if is_root_move else self._proof_at(booking.ply):
            booking.lowest, booking.highest, booking.work, _ = self._known(proof)
            booking.move, booking.is_found = proof.move, True

    def _proof_of_root_move(self) -> Proof | None:
        """It came with the job."""
        root, child = self._kernel.nodes_on_path(2)
        proof = self._use.moves[self._kernel.place_of(root.move, self._kernel.moves)]
        is_same_mover = child.mover == root.mover
        return proof.moved(-1, scored=self._scale.scored, is_same_mover=is_same_mover) if proof.work else None

    def _proof_at(self, ply: int) -> Proof | None:
        (address,) = self._kernel.addresses([ply], self._key_of)
        if address not in self._answers:
            if len(self._answers) >= _ANSWERS_KEPT:
                self._answers.clear()
            self._answers[address] = self._send(Question(address))
        return self._answers[address]

    def _tell(self) -> None:
        kernel, booking = self._kernel, self._kernel.searcher.booking
        proofs = {
            node.ply: Proof(move=-node.noted_move, work=(kernel.nodes - node.entered).bit_length())
            for node in (kernel.nodes_on_path(booking.ply)[1:] if booking.kind == TELL else ())
            if node.has_new_move
        }
        bounds = self._to_book(booking.lowest, booking.highest)
        proofs[booking.ply] = Proof(*bounds, booking.move, booking.work)
        addresses = kernel.addresses(list(proofs), self._key_of)
        self._answers.pop(addresses[-1], None)
        self._send(News(list(zip(addresses, proofs.values(), strict=True))))

    def _known(self, proof: Proof) -> Known:
        scale = self._scale
        if not scale.scored:
            lowest, highest = (_value_of_distance(scale, bound) for bound in (proof.lowest, proof.highest))
            return Known(lowest, highest, proof.work, None)
        guess = None if proof.guess is None else scale.of_bounds(proof.guess, proof.guess)[0]
        return Known(*scale.of_bounds(proof.lowest, proof.highest), proof.work, guess)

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
