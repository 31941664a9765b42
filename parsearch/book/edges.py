"""The moves between positions, as a book sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from parsearch.backends.plain.hooks import checked_score
from parsearch.board.chance import options_of
from parsearch.board.protocol import Board, counts_margins
from parsearch.board.repetition import with_history
from parsearch.book.proof import Proof, proof_of_result
from parsearch.identity.positions import Keys

Find: TypeAlias = Callable[[bytes], Proof | None]


class Edge:
    """A move or an event, and the `child` that it leads to. That has no `key` if the game ends there."""

    def __init__(self, board: Board, move: Any, keys: Keys) -> None:
        self.move, self.child = move, with_history(board)
        self.child.play(move)
        self._scored, self._is_same_mover = counts_margins(type(board)), self.child.turn == board.turn
        self._outcome = self.child.outcome()
        self.key = keys.of(self.child) if self._outcome is None else None

    def worth(self, find: Find) -> Proof:
        """To its mover. Its work is 0 unless it comes from the book."""
        if self.key is None:
            result = checked_score(type(self.child), "outcome", self._outcome)
            proof = proof_of_result(result, scored=self._scored)
        elif (found := find(self.key)) is None:
            return Proof()
        else:
            proof = found._replace(work=max(1, found.work))
        return proof.moved(1, scored=self._scored, is_same_mover=self._is_same_mover)

    def for_child(self, worth: Proof) -> Proof:
        return worth.moved(-1, scored=self._scored, is_same_mover=self._is_same_mover)


def edges_from(board: Board, keys: Keys) -> Iterator[Edge]:
    return (Edge(board, move, keys) for move in options_of(board))


def positions_by_ply(start: Board, plies: int, keys: Keys) -> list[list[Board]]:
    """The running games up to `plies` from `start`, one for each set of transpositions and images."""
    levels, seen = [[start]], {keys.of(start)}
    while len(levels) <= plies and levels[-1]:
        level = []
        for board in levels[-1]:
            for edge in edges_from(board, keys):
                if edge.key is not None and edge.key not in seen:
                    seen.add(edge.key)
                    level.append(edge.child)
        levels.append(level)
    return levels
