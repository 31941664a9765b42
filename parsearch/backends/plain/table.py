"""The interpreted transposition table."""

from __future__ import annotations

import gc
import itertools
import struct
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import psutil

from parsearch.backends.plain.node import PlainNode
from parsearch.search.backend import Table
from parsearch.search.entry import bound_of, depth_mode_of, joined_value, move_of, saw_draw_in, work_of
from parsearch.search.sharing.stream import ENTRY, KEY, REST, Stream

_ENTRY_BYTES = 360  # the tuple, its ints, and the dict's slot while the dict grows
_STORES_A_SAMPLE = 512
_GROWTH_A_SAMPLE = 4 << 20  # large boards are sampled more often, or the table would overshoot in between
_SLACK_BYTES = 48 << 20
_AGE_PENALTY = 2
_FORM_A_NODE = 16  # characters that may be digested for each node of a subtree that is sent

_HASH_BYTES, _DIGEST_BYTES = 32, 16  # of a key in the stream
KEY_WORDS = (_HASH_BYTES + _DIGEST_BYTES) // 8
_KEY = struct.Struct(f"={KEY_WORDS}q")

Entry = tuple[Any, int, int, int, int, int]
"""Board, depth_mode, value, bound, move and worth.

The board is None where the hash says all. In another worker's entry, it is a digest of the board.
"""


class PlainTable(Table[PlainNode]):
    """A position's deepest entry stands under its hash, and any other under its hash, depth and mode.

    It offers no transposition cutoffs, since playing every move twice would cost more than they save.
    """

    def __init__(self, stream: Stream, *, owns_process: bool) -> None:
        """With `owns_process`, the process's growth between searches is the table's too."""
        self.stream, self._owns_process = stream, owns_process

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

    def begin(self, may_double: Callable[[int], bool] | None) -> None:
        self.age, self._may_double, self._has_dropped = self.age + 1, may_double, False

    def is_full(self) -> bool:
        return self._has_dropped

    def find(self, node: PlainNode) -> bool:
        entry = self.entries.get(node.hash)
        if entry is None:
            return False
        if entry[1] > node.depth_mode:
            entry = self.entries.get((node.hash, node.depth_mode), entry)
        board, self.depth_mode, self.value, self.bound, self.move, _ = entry
        if type(board) is int:
            return board == node.hooks.form_keys.of_whole(node.image)
        return board is None or bool(board == node.image)

    def store(self, node: PlainNode, value: int, bound: int, nodes: int) -> None:
        key: Any = node.hash
        old = self.entries.get(key)
        if old is not None and old[1] > node.depth_mode:
            key = key, node.depth_mode
            old = self.entries.get(key)
        worth = nodes.bit_length() + _AGE_PENALTY * self.age
        board, move = None, node.best
        is_known = old is not None and type(old[0]) is not int
        if old is not None and is_known and (old[0] is None or old[0] == node.image):
            board, move, worth = old[0], move or old[4], max(worth, old[5])
            if old[1] == node.depth_mode and old[2] == value and bound != 0:
                bound |= old[3]
        elif old is not None and is_known and old[5] > worth:
            return
        elif not node.hooks.has_whole_keys:
            board = node.image.clone() if node.hooks.undo and node.image is node.board else node.image
        self._stores_to_sample -= 1
        if self._stores_to_sample == 0:
            self._measure(node, board)
        if old is None and len(self.entries) >= self._capacity:
            self._make_room()
        self.entries[key] = board, node.depth_mode, value, bound, move, worth

    def send(self, node: PlainNode, entry: int, rest: int) -> None:
        if node.hash.bit_length() >= 8 * _HASH_BYTES:
            return
        digest, keys = 0, node.hooks.form_keys
        if not node.hooks.has_whole_keys:
            digest = keys.of_whole(node.image)
            self.stream.team_nodes = max(self.stream.team_nodes, keys.longest_form // _FORM_A_NODE)
        key = node.hash.to_bytes(_HASH_BYTES, signed=True) + digest.to_bytes(_DIGEST_BYTES)
        self.stream.send(entry, rest, list(_KEY.unpack(key)))

    def take_news(self, root: PlainNode) -> bool:
        inbox, size, saw_draw = self.stream.inbox, self.stream.size.whole, False
        for at in range(0, self.stream.receive() * size, size):
            entry, data = inbox[at + ENTRY], _KEY.pack(*(inbox[word] for word in range(at + KEY, at + size)))
            key: Any = int.from_bytes(data[:_HASH_BYTES], signed=True)
            digest = None if root.hooks.has_whole_keys else int.from_bytes(data[_HASH_BYTES:])
            value, depth_mode = joined_value(entry, inbox[at + REST]), depth_mode_of(entry)
            if key in self.entries and self.entries[key][1] > depth_mode:
                key = key, depth_mode
            if key not in self.entries and len(self.entries) >= self._capacity:
                self._make_room()
            worth = work_of(entry) + _AGE_PENALTY * self.age
            self.entries[key] = digest, depth_mode, value, bound_of(entry), move_of(entry), worth
            saw_draw |= saw_draw_in(entry)
        return saw_draw

    def _make_room(self) -> None:
        if self._capacity < self._ceiling and self._may_double and self._may_double(self.size):
            self._room, self.size, self._capacity = self._room + self.size, 2 * self.size, 2 * self._capacity
        else:
            self._has_dropped = True
            self._drop_cheapest()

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
