"""The step of a listing that finds children in their shards or adds them, and logs the edges."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.intrinsics import (
    HalfWords,
    OwnWords,
    prefetch,
    words_from,
)
from parsearch.search.alphabeta import Searcher
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.probing.records import SHARD_BITS, SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.arrays import (
    DONE,
    EDGE_BITS,
    LONGEST_GAP,
    NOTE_WORDS,
    PLACE_BITS,
    STATE_WORDS,
    Arrays,
)

CHILD_BITS = 24  # of a child's number in its task

# The words of a child. With chance, its weight follows the key. In a box, only the first two come before that
HASH, EDGE, MOVE, KEY = range(4)
MOST_BESIDE_KEY = KEY + 1
BOXED_WORDS = 2

_TAG_SHIFT = 62 - (32 - PLACE_BITS)
_PLACES = (1 << PLACE_BITS) - 1
AHEAD = 16  # children, from a prefetch to its use


class Numbering:
    searcher: Searcher[Any]
    arrays: Arrays
    tasks: int  # of this round
    old_state: int  # where the shards' states are read, and written
    new_state: int
    rows: int  # before this round
    most_children: int  # of a task

    @entry_point
    def number(self, task: int) -> int:
        for sender in range(self.tasks):
            self.arrays.notes[task * NOTE_WORDS + layout.NEW_COUNTS + sender] = 0
        for shard in range(task * SHARDS // self.tasks, (task + 1) * SHARDS // self.tasks):
            if not self.number_in(task, shard):
                return layout.FULL
        return DONE

    def number_in(self, task: int, shard: int) -> bool:
        arrays, width = self.arrays, self.searcher.prober.keys.width
        old, state = self.old_state + shard * STATE_WORDS, self.new_state + shard * STATE_WORDS
        for word in range(STATE_WORDS):
            arrays.states[state + word] = arrays.states[old + word]
        words = 0
        for notes in range(shard, self.tasks * NOTE_WORDS, NOTE_WORDS):
            words += arrays.notes[notes + layout.BOX_ENDS] - arrays.notes[notes + layout.BOX_STARTS]
        if words == 0:
            return True
        incoming = words // (BOXED_WORDS + width)
        most = arrays.states[state + layout.POSITIONS] + incoming
        gaps = (self.rows - arrays.states[state + layout.LAST_ROW]) // LONGEST_GAP
        logged = arrays.states[state + layout.LOGGED] + incoming + gaps
        if most >= _PLACES or max(logged, most * max(width, 2)) >= arrays.shard_words:
            return False
        if 5 * most > 4 * arrays.states[state + layout.INDEX_SIZE]:
            self.enlarge_index(shard, 1 << (5 * most // 4).bit_length())
        for sender in range(self.tasks):
            self.number_box(task, shard, sender)
        return True

    @out_of_line
    def enlarge_index(self, shard: int, size: int) -> None:
        arrays, keys, state = self.arrays, self.searcher.prober.keys, self.new_state + shard * STATE_WORDS
        start = 2 * shard * arrays.shard_words
        for slot in range(start, start + size):
            arrays.index[slot] = _PLACES
        for place in range(arrays.states[state + layout.POSITIONS]):
            key_hash = keys.hash_of(arrays.keys, shard * arrays.shard_words + place * keys.width)
            slot = key_hash >> SHARD_BITS & size - 1
            while arrays.index[start + slot] != _PLACES:
                slot = slot + 1 & size - 1
            arrays.index[start + slot] = key_hash >> _TAG_SHIFT << PLACE_BITS | place
        arrays.states[state + layout.INDEX_SIZE] = size

    @out_of_line
    def number_box(self, task: int, shard: int, sender: int) -> None:
        """A place past the count is from an attempt that was cut short, and its slot as good as empty."""
        arrays, width = self.arrays, self.searcher.prober.keys.width
        state, size = self.new_state + shard * STATE_WORDS, BOXED_WORDS + width
        count, logged = arrays.states[state + layout.POSITIONS], arrays.states[state + layout.LOGGED]
        last_row, mask = arrays.states[state + layout.LAST_ROW], arrays.states[state + layout.INDEX_SIZE] - 1
        index, log = words_from(arrays.index, 2 * shard * arrays.shard_words), 2 * shard * arrays.shard_words
        keys, boxes = (
            words_from(arrays.keys, shard * arrays.shard_words),
            words_from(arrays.boxes, sender * arrays.task_words),
        )
        children = words_from(arrays.children, sender * arrays.task_words)
        found = (
            self.found_at(task, sender)
            + arrays.notes[task * NOTE_WORDS + layout.NEW_COUNTS + sender]
            - count
            - 1
        )
        end = arrays.notes[sender * NOTE_WORDS + layout.BOX_ENDS + shard]
        for at in range(arrays.notes[sender * NOTE_WORDS + layout.BOX_STARTS + shard], end, size):
            if at + 2 * AHEAD * size < end:
                prefetch(index, boxes[at + 2 * AHEAD * size] >> SHARD_BITS & mask)
                prefetch(keys, width * _likely_place(index, mask, boxes[at + AHEAD * size + HASH]))
            tag, slot = boxes[at + HASH] >> _TAG_SHIFT, boxes[at + HASH] >> SHARD_BITS & mask
            while (place := index[slot] & _PLACES) < count:
                if index[slot] >> PLACE_BITS == tag and _is_same(
                    keys, place * width, boxes, at + BOXED_WORDS, width
                ):
                    break
                slot = slot + 1 & mask
            edge = boxes[at + EDGE]
            child = edge & (1 << CHILD_BITS) - 1
            if place >= count:
                place, count = count, count + 1
                index[slot] = tag << PLACE_BITS | place
                for word in range(width):
                    keys[place * width + word] = boxes[at + BOXED_WORDS + word]
                arrays.found[found + count] = (place << SHARD_BITS | shard) << CHILD_BITS | child
            row, bits = edge >> CHILD_BITS + EDGE_BITS, edge >> CHILD_BITS & (1 << EDGE_BITS) - 1
            while row - last_row >= LONGEST_GAP:
                arrays.log[log + logged] = LONGEST_GAP
                logged, last_row = logged + 1, last_row + LONGEST_GAP
            arrays.log[log + logged] = (place << EDGE_BITS | bits) << 8 | row - last_row
            if self.searcher.traits.has_chance:
                arrays.weights[shard * arrays.shard_words + logged] = children[
                    child * self.child_words() + KEY + width
                ]
            logged, last_row = logged + 1, row
        arrays.notes[task * NOTE_WORDS + layout.NEW_COUNTS + sender] += (
            count - arrays.states[state + layout.POSITIONS]
        )
        arrays.states[state + layout.POSITIONS], arrays.states[state + layout.LOGGED] = count, logged
        arrays.states[state + layout.LAST_ROW] = last_row

    def child_words(self) -> int:
        return KEY + self.searcher.prober.keys.width + self.searcher.traits.has_chance

    def found_at(self, task: int, sender: int) -> int:
        return task * self.arrays.task_words + sender * self.most_children


def _likely_place(index: HalfWords, mask: int, key_hash: int) -> int:
    """Or else 0."""
    place = 0
    for slot in range(key_hash >> SHARD_BITS, (key_hash >> SHARD_BITS) + 3):
        place |= (index[slot & mask] & _PLACES) * (index[slot & mask] >> PLACE_BITS == key_hash >> _TAG_SHIFT)
    return place


def _is_same(first: OwnWords, start: int, second: OwnWords, other_start: int, width: int) -> bool:
    difference = 0
    for word in range(width):
        difference |= first[start + word] ^ second[other_start + word]
    return difference == 0
