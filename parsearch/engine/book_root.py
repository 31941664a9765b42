"""A book as one search sees it: what it proves of the root's moves, and what it learns of them."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from parsearch.board.protocol import counts_margins
from parsearch.book.client import BookUse
from parsearch.book.edges import Edge, edges_from
from parsearch.book.open_book import Book
from parsearch.book.proof import ANSWER_WORK, SOME_WIN, WIN, Proof, best_of, proof_of_result
from parsearch.book.server import BookServer
from parsearch.engine.result import Line
from parsearch.engine.root import Root
from parsearch.identity.positions import Keys
from parsearch.search.constants import MAX_PLY, MAX_PV
from parsearch.search.query import Found, Report
from parsearch.search.score import Outcome

_SMALLEST_MARGIN = math.ulp(0.0)


class BookRoot:
    def __init__(self, book: Book, keys: Keys, root: Root) -> None:
        self.book, self.keys, self._root, self._scored = book, keys, root, counts_margins(root.game)
        self._was_empty = book.is_empty()
        self._key = keys.of(root.board)
        self._edges = [Edge(root.board, move, keys) for move in root.moves if not root.is_chance_next]
        self._moves = [edge.worth(self._find) for edge in self._edges]
        self._found = book.find(self._key)
        self._lock = threading.Lock()

    def use(self) -> BookUse:
        is_known = self._found is not None or any(proof.work for proof in self._moves)
        learned = self.book.learned() if self._root.request.solve else None
        return BookUse(
            self._was_empty, is_known, self._value(), tuple(self._moves), self.keys.scheme, learned
        )

    def server_for(self, game: Any) -> BookServer:
        return BookServer(self.book, self.keys, self._root.board, game, lambda news: self.add_moves(*news))

    def _find(self, key: bytes) -> Proof | None:
        return None if self._was_empty else self.book.find(key)

    # Answers that need no search

    def answer(self) -> tuple[Line, ...] | None:
        places, played = self._best_places(), self._root.played
        if places is not None and played is not None and played not in places:
            if not self._is_enough(self._moves[played]):
                return None
            places[played] = self._known(self._moves[played])
        return None if places is None else tuple(self._line(*each) for each in places.items())

    def has_value_of(self, move: Any) -> bool:
        """Of one of the root's own moves."""
        proofs = (proof for edge, proof in zip(self._edges, self._moves, strict=True) if edge.move is move)
        return any(proof.is_exact and proof.work for proof in proofs)

    def _best_places(self) -> dict[int, float] | None:
        """The moves that are asked for, best first, with their values."""
        request, value, moves = self._root.request, self._value(), self._moves
        if self._root.has_chance and (request.solve or not moves):  # workers tell if the result is certain
            return None
        if request.all_moves or request.multipv > 1:
            if not all(map(self._is_enough, moves)):
                return None
            best_first = sorted(range(len(moves)), key=lambda place: -self._known(moves[place]))
            wanted = best_first if request.all_moves else best_first[: request.multipv]
            return {place: self._known(moves[place]) for place in wanted}
        if self._found is None and not any(proof.work for proof in moves):
            return None
        if not self._is_enough(value) or (place := self._best_move(self._known(value))) is None:
            return None
        if request.solve:
            self.book.add(self._key, value._replace(work=ANSWER_WORK))
        return {place: self._known(value)}

    def _value(self) -> Proof:
        return best_of(self._moves).joined(self._found or Proof())

    def _is_enough(self, proof: Proof) -> bool:
        return proof.is_exact or (self._root.request.weak and (proof.lowest > 0 or proof.highest < 0))

    def _known(self, proof: Proof) -> float:
        """The value of a proof that is enough; in a weak solve, its sign."""
        return (proof.lowest > 0) - (proof.highest < 0) if self._root.request.weak else proof.lowest

    def _best_move(self, value: float) -> int | None:
        """With a seed, a solve gives the move that it would give without a book."""
        request = self._root.request
        must_be_first = request.solve and request.seed is not None and self._root.game.repetition is None
        least = value if not request.weak else (0, _SMALLEST_MARGIN, -math.inf)[int(value)]
        for place, proof in enumerate(self._moves):
            if proof.lowest >= least:
                return place
            if must_be_first and proof.highest >= least:
                return None
        return None

    def _line(self, place: int, value: float) -> Line:
        move, board = self._root.moves[place], self._root.board
        if self._root.has_chance:
            return Line(move=move, pv=(move,), outcome=None, score=value, plies=None)
        outcome: Outcome = "win" if value > 0 else "loss" if value < 0 else "draw"
        if self._root.request.weak:
            return Line(move=move, pv=(move,), outcome=outcome, score=value, plies=None)
        plies = None if value == 0 else board.plies_to_end(value) if self._scored else WIN - int(abs(value))
        score = value if self._scored else (value > 0) - (value < 0)
        pv = tuple(self._perfect_line(self._edges[place], Proof(value, value)))
        return Line(move=move, pv=pv, outcome=outcome, score=score, plies=plies)

    def _perfect_line(self, edge: Edge, value: Proof) -> Iterator[Any]:
        """From `edge`, which is worth `value`, as far as the book proves that the moves keep it."""
        yield edge.move
        for _ in range(MAX_PV if edge.child.repetition else MAX_PLY):
            value = edge.for_child(value)
            replies = () if edge.key is None else edges_from(edge.child, self.keys)
            best = next((each for each in replies if each.worth(self._find).lowest >= value.lowest), None)
            if best is None:
                return
            yield best.move
            edge = best

    # New proofs

    def add_moves(self, places: Iterable[int], proof: Proof) -> None:
        with self._lock:
            for place in places:
                self._moves[place] = self._moves[place].joined(proof)
                if (edge := self._edges[place]).key is not None:
                    self.book.add(edge.key, edge.for_child(self._moves[place]))
            self.book.add(self._key, self._value()._replace(work=proof.work, guess=proof.guess))

    def keep(self, report: Report) -> None:
        """Write a solve's final answer."""
        lines = self._root.lines(report)
        proofs = [self._proof_of(line)._replace(work=ANSWER_WORK) for line in lines]
        for found, proof in zip(report.lines, proofs, strict=True) if self._moves else ():
            self.add_moves([found.move], proof)
        self.add_moves(range(report.lines[0].move), Proof(work=ANSWER_WORK))  # why no earlier move is as good
        self.book.add(self._key, proofs[0])

    def keep_known_lines(self) -> None:
        """Write what a tablebase has answered, unless a score or a distance is not quite known."""
        root, found = self._root, []
        for line in root.known_lines or ():
            if root.has_chance or (
                line.score and line.plies is None and not (self._scored or root.request.weak)
            ):
                return
            place = next(place for place, move in enumerate(root.moves) if move is line.move)
            found.append(Found(place, (), line.score, line.outcome, line.plies))
        self.keep(Report(0, tuple(found), True))

    def _proof_of(self, line: Line) -> Proof:
        if line.score == 0 or not self._root.request.weak:
            return proof_of_result(line.score, scored=self._scored, plies=line.plies or 0)
        least = _SMALLEST_MARGIN if self._scored else SOME_WIN
        return Proof(lowest=least) if line.score > 0 else Proof(highest=-least)
