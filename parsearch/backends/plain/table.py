"""The interpreted transposition table."""

from __future__ import annotations

import gc
import itertools
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import psutil

from parsearch.backends.plain.node import PlainNode
from parsearch.search.backend import Table

_ENTRY_BYTES = 360  # the tuple, its ints, and the dict's slot while the dict grows
_STORES_A_SAMPLE = 512
_GROWTH_A_SAMPLE = 4 << 20  # large boards are sampled more often, or the table would overshoot in between
_SLACK_BYTES = 48 << 20
_AGE_PENALTY = 2

Entry = tuple[Any, int, int, int, int, int]  # board, depth_mode, value, bound, move, worth


class PlainTable(Table[PlainNode]):
    """A position's deepest entry stands under its hash, and any other under its hash, depth and mode.

    It offers no transposition cutoffs, since playing every move twice would cost more than they save.
    """

    def __init__(self, *, owns_process: bool) -> None:
        """With `owns_process`, the process's growth between searches is the table's too."""
        self._owns_process = owns_process

    def empty(self, size: int) -> None:
        self.size = size
        self.age = 0
        self.entries: dict[Any, Entry] = {}
        self._capacity = 1
        self._ceiling = sys.maxsize
        self._stores_a_sample = self._stores_to_sample = 1
        self._measured_age = self._resident = 0
        self._room = size + _SLACK_BYTES
        self._board_bytes = 0
        self._model: Any = None
        self._shared_parts: set[int] = set()

    def find(self, node: PlainNode) -> bool:
        entry = self.entries.get(node.hash)
        if entry is None:
            return False
        if entry[1] > node.depth_mode:
            entry = self.entries.get((node.hash, node.depth_mode), entry)
        board, self.depth_mode, self.value, self.bound, self.move, _ = entry
        return board is None or bool(board == node.image)

    def store(self, node: PlainNode, value: int, bound: int, nodes: int) -> None:
        key: Any = node.hash
        old = self.entries.get(key)
        if old is not None and old[1] > node.depth_mode:
            key = key, node.depth_mode
            old = self.entries.get(key)
        worth = nodes.bit_length() + _AGE_PENALTY * self.age
        board, move = None, node.best
        if old is not None and (old[0] is None or old[0] == node.image):
            board, move, worth = old[0], move or old[4], max(worth, old[5])
            if old[1] == node.depth_mode and old[2] == value and bound != 0:
                bound |= old[3]
        elif old is not None and old[5] > worth:
            return
        elif not node.hooks.has_whole_keys:
            board = node.image.clone() if node.hooks.undo and node.image is node.board else node.image
        self._stores_to_sample -= 1
        if self._stores_to_sample == 0:
            self._measure(node, board)
        if old is None and len(self.entries) >= self._capacity:
            self._drop_cheapest()
        self.entries[key] = board, node.depth_mode, value, bound, move, worth

    def _drop_cheapest(self) -> None:
        """Make room by dropping the half that took the least work, so that entries near the root stay."""
        # Not by sorting, which would keep the GIL from the thread that watches the clock.
        by_worth: defaultdict[int, list[Any]] = defaultdict(list)
        for key, entry in self.entries.items():
            by_worth[entry[5]].append(key)
        cheapest_first = itertools.chain.from_iterable(by_worth[worth] for worth in sorted(by_worth))
        for key in itertools.islice(cheapest_first, len(self.entries) - self._capacity // 2):
            del self.entries[key]

    def _measure(self, node: PlainNode, board: Any) -> None:
        """Fit the capacity to the largest board seen. What boards have in common is not counted."""
        size = sys.getsizeof(node.hash)
        is_same_search, self._measured_age = self._measured_age == self.age, self.age
        if board is not None:
            if self._model is None or not is_same_search:  # each search may bring its own copy of a constant
                self._model = board.clone()
                self._shared_parts = {id(part) for part in itertools.islice(_parts(self._model, set()), 2000)}
                self._stores_a_sample = 1
            size += sum(sys.getsizeof(part) + 16 for part in _parts(board, self._shared_parts))
            size += 128  # the attributes' own storage
        self._board_bytes = max(self._board_bytes, size)
        growth = self._watch_process(is_same_search)
        self._capacity = max(2, min(self._ceiling, self.size // (_ENTRY_BYTES + self._board_bytes)))
        affordable = self._stores_a_sample * _GROWTH_A_SAMPLE // max(1, growth)
        self._stores_a_sample = max(1, min(2 * self._stores_a_sample, affordable, _STORES_A_SAMPLE))
        self._stores_to_sample = self._stores_a_sample

    def _watch_process(self, is_same_search: bool) -> int:
        """Stop growing if boards take far more than they seem to, as an extension module's objects do.

        Returns the bytes by which the process has grown for the table since the last call.
        """
        before, self._resident = self._resident, psutil.Process().memory_info().rss
        growth = self._resident - before if before and (is_same_search or self._owns_process) else 0
        self._room -= growth
        if self._room < 0:
            self._ceiling, self._room = min(self._ceiling, len(self.entries)), _SLACK_BYTES // 4
        return growth


def _parts(whole: object, known: set[int]) -> Iterator[object]:
    """Everything that `whole` holds, the outermost first."""
    seen: set[int] = set()
    waiting = deque([whole])
    while waiting:
        part = waiting.popleft()
        if id(part) in seen or id(part) in known or isinstance(part, type | ModuleType | FunctionType):
            continue
        seen.add(id(part))
        yield part
        waiting.extend(gc.get_referents(part))
        if hasattr(type(part), "__array_interface__"):
            waiting.append(getattr(part, "base", None))  # the cells of a NumPy view
