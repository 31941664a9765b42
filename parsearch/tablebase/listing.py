"""Lists positions breadth first, in rounds. This source runs interpreted, and is compiled with a game.

    expand   plays the moves of some rows, and sorts the children's keys by shard
    number   finds or adds those in its shards, and logs the edges
    collect  gives the new ones their rows, and saves their boards

Each can be cut short and done again, since a shard's state counts only once the round is over.
"""

from __future__ import annotations

from typing import Any, Protocol, Self

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    HalfWords,
    OwnWords,
    float_bits,
    prefetch,
    words_from,
)
from parsearch.search.alphabeta import Searcher
from parsearch.search.chance.expectation import WEIGHT
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.constants import LEGAL
from parsearch.search.probing.prober import value_for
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
_HASH, _EDGE, _MOVE, _KEY = range(4)
MOST_BESIDE_KEY = _KEY + 1
_BOXED_WORDS = 2

_TAG_SHIFT = 62 - (32 - PLACE_BITS)
_PLACES = (1 << PLACE_BITS) - 1
_AHEAD = 16  # children, from a prefetch to its use
_LARGEST_RESULT = 2.0**53


class SavingPly(Protocol):
    """What listing needs of a backend's node, beside a `Ply`."""

    board: Board

    def final_score(self) -> float | None:
        """The game's `outcome()`."""

    def save(self, words: OwnWords, start: int, room: int) -> int:
        """Put the position aside, if it fits. Returns the words that it takes."""

    def load_child(self, words: OwnWords, start: int, address: int) -> Self:
        """Descend to a saved position. `address` is that of the words."""

    def take_move(self, index: int) -> None:
        """Make this move or event the current one."""

    def word_of_move(self) -> int: ...

    def take_move_by_word(self, word: int) -> None: ...


class Listing:
    searcher: Searcher[Any]
    arrays: Arrays
    tasks: int  # of this round
    old_state: int  # where the shards' states are read, and written
    new_state: int
    rows: int  # before this round
    stride: int  # words for each saved board, with its hash
    first_saved: int  # the row of the first there
    most_children: int  # of a task

    @entry_point
    def list_root(self) -> int:
        arrays, keys = self.arrays, self.searcher.prober.keys
        board = self.searcher.root.board
        if not keys.take(board) or keys.has_missed:
            return layout.TOO_LARGE if keys.is_too_large else layout.MISSED
        shard = keys.hash & SHARDS - 1
        for word in range(keys.width):
            arrays.keys[shard * arrays.shard_words + word] = keys.key[word]
        if not self.save(self.searcher.root, 0, 0, keys.hash):
            return layout.TOO_NARROW
        arrays.ids[0], arrays.states[self.old_state + shard * STATE_WORDS + layout.POSITIONS] = shard, 1
        return DONE

    @entry_point
    def expand(self, task: int, first: int, end: int) -> int:
        arrays, searcher = self.arrays, self.searcher
        notes = words_from(arrays.notes, task * NOTE_WORDS)
        notes[layout.CHILDREN] = 0
        for row in range(first, end):
            searcher.progress.nodes += 1
            if searcher.progress.nodes >= searcher.progress.next_poll and searcher.poll(0):
                return DONE
            notes[layout.CURRENT_ROW] = row
            status = self.expand_row(task, row, self.load(row))
            searcher.root.ascend()
            if status != DONE:
                return status
        notes[layout.CURRENT_ROW] = -1
        if searcher.prober.keys.has_missed:
            return layout.TOO_LARGE if searcher.prober.keys.is_too_large else layout.MISSED
        self.sort_into_boxes(task)
        return DONE

    @out_of_line
    def load(self, row: int) -> Any:
        node = self.searcher.root.load_child(
            self.arrays.saved, self.saved_at(row) + 1, self.arrays.saved_address
        )
        limit = self.searcher.traits.ply_limit
        if self.has_limit() and node.reversible_plies() >= limit:  # no sooner, since other rules may read it
            self.set_clock(
                node, limit - 1 if limit == 1 else limit - 2 + (node.reversible_plies() - limit) % 2
            )
        return node

    def saved_at(self, row: int) -> int:
        return (row - self.first_saved) * self.stride

    def child_words(self) -> int:
        return _KEY + self.searcher.prober.keys.width + self.searcher.traits.has_chance

    def set_clock(self, node: Any, plies: int) -> None:
        name = self.searcher.prober.keys.spelling.clock[0]
        setattr(node.board, name, getattr(node.board, name) + plies - node.reversible_plies())

    def has_limit(self) -> bool:
        return self.searcher.traits.ply_limit != 0 and len(self.searcher.prober.keys.spelling.clock) != 0

    def expand_row(self, task: int, row: int, node: Any) -> int:
        arrays, keys, traits = self.arrays, self.searcher.prober.keys, self.searcher.traits
        if keys.may_differ_later and keys.take(node.board) and keys.hash != arrays.saved[self.saved_at(row)]:
            return layout.NOT_REPEATED
        result, cell = node.final_score(), 0
        if self.has_limit():
            plies = node.reversible_plies()
            self.set_clock(node, traits.ply_limit)
            at_limit = node.final_score()
            self.set_clock(node, plies)
            if at_limit is None or (at_limit != 0 and at_limit != result):
                return layout.BAD_LIMIT
            cell = layout.IS_LATE if result is not None and at_limit != result else 0
        if result is None:
            status = self.expand_moves(task, row, node)
            if status != DONE:
                return status
            cell = node.count | (layout.IS_CHANCE if traits.has_chance and node.is_chance else 0)
        else:
            cell |= layout.SETTLED | (value_for(0, int(result > 0)) if result != 0 else 0)
            if traits.scored:
                if abs(result) >= _LARGEST_RESULT:
                    return layout.BAD_RESULT
                arrays.results[row] = float_bits(result)
        arrays.listed[row] = cell
        return DONE

    def expand_moves(self, task: int, row: int, node: Any) -> int:
        arrays, keys, traits = self.arrays, self.searcher.prober.keys, self.searcher.traits
        total = 0.0
        if traits.has_chance and node.list_events():
            for index in range(node.count):
                total += node.number(index, WEIGHT)
        else:
            node.generate(LEGAL)
        count, size = arrays.notes[task * NOTE_WORDS + layout.CHILDREN], self.child_words()
        if count + node.count > self.most_children:
            return layout.CROWDED
        before = node.reversible_plies() if self.has_limit() else 0
        for index in range(node.count):
            node.take_move(index)
            at = task * arrays.task_words + (count + index) * size
            arrays.children[at + _MOVE] = node.word_of_move()
            child = node.descend()
            bits = layout.SAME_MOVER if child.mover == node.mover else 0
            if self.has_limit():
                plies = child.reversible_plies()
                if plies != 0 and plies != before + 1:
                    return layout.BAD_CLOCK
                bits |= layout.RESETS_CLOCK if plies == 0 else 0
            if not keys.take(child.board) and keys.is_too_large:
                return layout.TOO_LARGE
            node.ascend()
            arrays.children[at + _HASH] = keys.hash
            arrays.children[at + _EDGE] = (row << EDGE_BITS | bits) << CHILD_BITS | count + index
            if traits.has_chance:
                arrays.children[at + _KEY + keys.width] = float_bits(
                    node.number(index, WEIGHT) / total if total else 0.0
                )
            for word in range(keys.width):
                arrays.children[at + _KEY + word] = keys.key[word]
        arrays.notes[task * NOTE_WORDS + layout.CHILDREN] = count + node.count
        return DONE

    @out_of_line
    def sort_into_boxes(self, task: int) -> None:
        arrays, width = self.arrays, self.searcher.prober.keys.width
        notes, children = (
            words_from(arrays.notes, task * NOTE_WORDS),
            words_from(arrays.children, task * arrays.task_words),
        )
        boxes, size = words_from(arrays.boxes, task * arrays.task_words), self.child_words()
        for shard in range(SHARDS):
            notes[layout.BOX_ENDS + shard] = 0
        for at in range(0, notes[layout.CHILDREN] * size, size):
            notes[layout.BOX_ENDS + (children[at + _HASH] & SHARDS - 1)] += _BOXED_WORDS + width
        start = 0
        for shard in range(SHARDS):
            words = notes[layout.BOX_ENDS + shard]
            notes[layout.BOX_STARTS + shard] = notes[layout.BOX_ENDS + shard] = start
            start += words
        for at in range(0, notes[layout.CHILDREN] * size, size):
            end = layout.BOX_ENDS + (children[at + _HASH] & SHARDS - 1)
            to = notes[end]
            notes[end] = to + _BOXED_WORDS + width
            boxes[to + _HASH], boxes[to + _EDGE] = children[at + _HASH], children[at + _EDGE]
            for word in range(width):
                boxes[to + _BOXED_WORDS + word] = children[at + _KEY + word]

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
        incoming = words // (_BOXED_WORDS + width)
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
        state, size = self.new_state + shard * STATE_WORDS, _BOXED_WORDS + width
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
            if at + 2 * _AHEAD * size < end:
                prefetch(index, boxes[at + 2 * _AHEAD * size] >> SHARD_BITS & mask)
                prefetch(keys, width * _likely_place(index, mask, boxes[at + _AHEAD * size + _HASH]))
            tag, slot = boxes[at + _HASH] >> _TAG_SHIFT, boxes[at + _HASH] >> SHARD_BITS & mask
            while (place := index[slot] & _PLACES) < count:
                if index[slot] >> PLACE_BITS == tag and _is_same(
                    keys, place * width, boxes, at + _BOXED_WORDS, width
                ):
                    break
                slot = slot + 1 & mask
            edge = boxes[at + _EDGE]
            child = edge & (1 << CHILD_BITS) - 1
            if place >= count:
                place, count = count, count + 1
                index[slot] = tag << PLACE_BITS | place
                for word in range(width):
                    keys[place * width + word] = boxes[at + _BOXED_WORDS + word]
                arrays.found[found + count] = (place << SHARD_BITS | shard) << CHILD_BITS | child
            row, bits = edge >> CHILD_BITS + EDGE_BITS, edge >> CHILD_BITS & (1 << EDGE_BITS) - 1
            while row - last_row >= LONGEST_GAP:
                arrays.log[log + logged] = LONGEST_GAP
                logged, last_row = logged + 1, last_row + LONGEST_GAP
            arrays.log[log + logged] = (place << EDGE_BITS | bits) << 8 | row - last_row
            if self.searcher.traits.has_chance:
                arrays.weights[shard * arrays.shard_words + logged] = children[
                    child * self.child_words() + _KEY + width
                ]
            logged, last_row = logged + 1, row
        arrays.notes[task * NOTE_WORDS + layout.NEW_COUNTS + sender] += (
            count - arrays.states[state + layout.POSITIONS]
        )
        arrays.states[state + layout.POSITIONS], arrays.states[state + layout.LOGGED] = count, logged
        arrays.states[state + layout.LAST_ROW] = last_row

    @entry_point
    def collect(self, task: int) -> int:
        arrays, root = self.arrays, self.searcher.root
        row, size = self.rows, self.child_words()
        for notes in range(layout.NEW_COUNTS, self.tasks * NOTE_WORDS, NOTE_WORDS):
            for sender in range(task):
                row += arrays.notes[notes + sender]
        children, count = (
            words_from(arrays.children, task * arrays.task_words),
            arrays.notes[task * NOTE_WORDS + layout.CHILDREN],
        )
        if self.saved_at(row + count) >= SHARDS * arrays.shard_words:
            return layout.FULL
        self.mark_new_children(task, count)
        node, loaded = root, -1
        for child in range(count):
            if (new_id := arrays.new_ids[2 * task * arrays.task_words + child]) != 0:
                at = child * size
                prefetch(children, at + _AHEAD * _AHEAD)
                parent = children[at + _EDGE] >> CHILD_BITS + EDGE_BITS
                if parent != loaded:
                    if loaded >= 0:
                        root.ascend()
                    node, loaded = self.load(parent), parent
                node.take_move_by_word(children[at + _MOVE])
                is_saved = self.save(node.descend(), task, row, children[at + _HASH])
                node.ascend()
                if not is_saved:
                    root.ascend()
                    return layout.TOO_NARROW
                arrays.ids[row], arrays.first_parents[row - self.rows] = new_id - 1, parent
                row += 1
        if loaded >= 0:
            root.ascend()
        return DONE

    def found_at(self, task: int, sender: int) -> int:
        return task * self.arrays.task_words + sender * self.most_children

    def mark_new_children(self, task: int, count: int) -> None:
        arrays, new_ids = self.arrays, words_from(self.arrays.new_ids, 2 * task * self.arrays.task_words)
        for child in range(count):
            new_ids[child] = 0
        for finder in range(self.tasks):
            start = self.found_at(finder, task)
            for at in range(start, start + arrays.notes[finder * NOTE_WORDS + layout.NEW_COUNTS + task]):
                new_ids[arrays.found[at] & (1 << CHILD_BITS) - 1] = 1 + (arrays.found[at] >> CHILD_BITS)

    @out_of_line
    def save(self, node: Any, task: int, row: int, key_hash: int) -> bool:
        self.arrays.saved[self.saved_at(row)] = key_hash
        words: int = 1 + node.save(self.arrays.saved, self.saved_at(row) + 1, self.stride - 1)
        if words > self.stride:
            self.arrays.notes[task * NOTE_WORDS + layout.NEEDED] = words
        return words <= self.stride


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
