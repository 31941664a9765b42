"""The interpreted transposition table."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from parsearch.alphabeta.backend import Node, Table
from parsearch.alphabeta.terms import LOWER, UPPER
from parsearch.plain.node import PlainNode

_ENTRY_BYTES = 360  # the tuple, its ints, and the dict's slot while the dict grows
_STORES_A_SAMPLE = 512
_AGE_PENALTY = 2

Entry = tuple[Any, int, int, int, int, int]  # board, label, value, bound, hint, worth


class PlainTable(Table):
    """A position's deepest entry stands under its hash, and any other under its hash and label."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.age = 0
        self.entries: dict[Any, Entry] = {}
        self._capacity = 1
        self._stores = 0
        self._board_bytes = 0
        self._first_board: Any = None
        self._shared_parts: set[int] = set()

    def find(self, node: PlainNode) -> bool:  # type: ignore[override]
        entry = self.entries.get(node.hash)
        if entry is None:
            return False
        if entry[1] > node.label:
            entry = self.entries.get((node.hash, node.label), entry)
        board, self.label, self.value, self.bound, self.hint, _ = entry
        return board is None or bool(board == node.image)

    def store(self, node: PlainNode, value: int, bound: int, work: int) -> None:  # type: ignore[override]
        key: Any = node.hash
        old = self.entries.get(key)
        if old is not None and old[1] > node.label:
            key = key, node.label
            old = self.entries.get(key)
        worth = work.bit_length() + _AGE_PENALTY * self.age
        board, hint = None, node.best
        if old is not None and (old[0] is None or old[0] == node.image):
            board, hint, worth = old[0], hint or old[4], max(worth, old[5])
            if old[1] == node.label and old[2] == value and bound != 0:
                bound |= old[3] & (LOWER | UPPER)
        elif old is not None and old[5] > worth:
            return
        elif not node.rules.game.hash_is_injective:
            board = node.image.clone() if node.rules.undo and node.symmetry is None else node.image
        if self._stores % _STORES_A_SAMPLE == 0:
            self._measure(node, board)
        self._stores += 1
        if old is None and len(self.entries) >= self._capacity:
            self._drop_cheapest()
        self.entries[key] = board, node.label, value, bound, hint, worth

    def prefetch_children(self, node: Node, use_symmetry: bool) -> bool:
        return False  # playing every move twice would cost more than it saves

    def _drop_cheapest(self) -> None:
        """Make room by dropping the half that took the least work, so that entries near the root stay."""
        by_worth = sorted(self.entries, key=lambda key: self.entries[key][5])
        for key in by_worth[: len(by_worth) - self._capacity // 2]:
            del self.entries[key]

    def _measure(self, node: PlainNode, board: Any) -> None:
        """Fit the capacity to the largest board seen. What boards have in common is not counted."""
        size = sys.getsizeof(node.hash)
        if board is not None:
            if self._first_board is None:
                self._first_board = board.clone()
                self._shared_parts = {id(part) for part in _parts(self._first_board, set())}
            size += sum(sys.getsizeof(part) + 16 for part in _parts(board, self._shared_parts))
            size += 128  # the attributes' own storage
        self._board_bytes = max(self._board_bytes, size)
        self._capacity = max(2, self.size // (_ENTRY_BYTES + self._board_bytes))


def _parts(whole: object, known: set[int]) -> Iterator[object]:
    seen: set[int] = set()
    waiting = [whole]
    while waiting:
        part = waiting.pop()
        if id(part) in seen or id(part) in known or isinstance(part, type | ModuleType | FunctionType):
            continue
        seen.add(id(part))
        yield part
        waiting.extend(gc.get_referents(part))
