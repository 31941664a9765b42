"""Lists positions breadth first, in rounds. This source runs interpreted, and is compiled with a game.

    expand   plays the moves of some rows, and sorts the children's keys by shard
    number   finds or adds those in its shards, and logs the edges (numbering.py)
    collect  gives the new ones their rows, and saves their boards

Each can be cut short and done again, since a shard's state counts only once the round is over.
"""

from __future__ import annotations

from typing import Any

from parsearch.compiler.intrinsics import (
    float_bits,
    prefetch,
    words_from,
)
from parsearch.search.chance.expectation import WEIGHT
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.constants import LEGAL
from parsearch.search.probing.prober import value_for
from parsearch.search.probing.records import SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.arrays import (
    DONE,
    EDGE_BITS,
    NOTE_WORDS,
    STATE_WORDS,
)
from parsearch.tablebase.numbering import AHEAD, BOXED_WORDS, CHILD_BITS, EDGE, HASH, KEY, MOVE, Numbering

_LARGEST_RESULT = 2.0**53


class Listing(Numbering):
    stride: int  # words for each saved board, with its hash
    first_saved: int  # the row of the first there
    skips_endings: bool  # see `Rounds`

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
            cell = self.expand_moves(task, row, node)
            if cell < 0:
                return cell
        else:
            cell |= layout.SETTLED | (value_for(0, int(result > 0)) if result != 0 else 0)
            if traits.scored:
                if abs(result) >= _LARGEST_RESULT:
                    return layout.BAD_RESULT
                arrays.results[row] = float_bits(result)
        arrays.listed[row] = cell
        return DONE

    def expand_moves(self, task: int, row: int, node: Any) -> int:
        """Returns the row's cell, or a status."""
        arrays, keys, traits = self.arrays, self.searcher.prober.keys, self.searcher.traits
        total = 0.0
        if traits.has_chance and node.list_events():
            for index in range(node.count):
                total += node.number(index, WEIGHT)
        else:
            node.generate(LEGAL)
        first, size = arrays.notes[task * NOTE_WORDS + layout.CHILDREN], self.child_words()
        if first + node.count > self.most_children:
            return layout.CROWDED
        count, before = first, node.reversible_plies() if self.has_limit() else 0
        for index in range(node.count):
            node.take_move(index)
            at = task * arrays.task_words + count * size
            arrays.children[at + MOVE] = node.word_of_move()
            child = node.descend()
            bits = layout.SAME_MOVER if child.mover == node.mover else 0
            if self.skips_endings and row > 0 and (result := child.final_score()):
                node.ascend()
                if (result > 0) == (bits == layout.SAME_MOVER):
                    return layout.SETTLED | value_for(1, 1)
                continue
            if self.has_limit():
                plies = child.reversible_plies()
                if plies != 0 and plies != before + 1:
                    return layout.BAD_CLOCK
                bits |= layout.RESETS_CLOCK if plies == 0 else 0
            if not keys.take(child.board) and keys.is_too_large:
                return layout.TOO_LARGE
            node.ascend()
            arrays.children[at + HASH] = keys.hash
            arrays.children[at + EDGE] = (row << EDGE_BITS | bits) << CHILD_BITS | count
            if traits.has_chance:
                arrays.children[at + KEY + keys.width] = float_bits(
                    node.number(index, WEIGHT) / total if total else 0.0
                )
            for word in range(keys.width):
                arrays.children[at + KEY + word] = keys.key[word]
            count += 1
        arrays.notes[task * NOTE_WORDS + layout.CHILDREN] = count
        if count == first:  # every move loses at once
            return layout.SETTLED | value_for(1, 0)
        return count - first | (layout.IS_CHANCE if traits.has_chance and node.is_chance else 0)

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
            notes[layout.BOX_ENDS + (children[at + HASH] & SHARDS - 1)] += BOXED_WORDS + width
        start = 0
        for shard in range(SHARDS):
            words = notes[layout.BOX_ENDS + shard]
            notes[layout.BOX_STARTS + shard] = notes[layout.BOX_ENDS + shard] = start
            start += words
        for at in range(0, notes[layout.CHILDREN] * size, size):
            end = layout.BOX_ENDS + (children[at + HASH] & SHARDS - 1)
            to = notes[end]
            notes[end] = to + BOXED_WORDS + width
            boxes[to + HASH], boxes[to + EDGE] = children[at + HASH], children[at + EDGE]
            for word in range(width):
                boxes[to + BOXED_WORDS + word] = children[at + KEY + word]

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
                prefetch(children, at + AHEAD * AHEAD)
                parent = children[at + EDGE] >> CHILD_BITS + EDGE_BITS
                if parent != loaded:
                    if loaded >= 0:
                        root.ascend()
                    node, loaded = self.load(parent), parent
                node.take_move_by_word(children[at + MOVE])
                is_saved = self.save(node.descend(), task, row, children[at + HASH])
                node.ascend()
                if not is_saved:
                    root.ascend()
                    return layout.TOO_NARROW
                arrays.ids[row], arrays.first_parents[row - self.rows] = new_id - 1, parent
                row += 1
        if loaded >= 0:
            root.ascend()
        return DONE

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
