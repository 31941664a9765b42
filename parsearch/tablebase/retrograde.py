"""Retrograde analysis. This source runs interpreted, and is compiled with a game.

    turn_edges  sorts a shard's log by child, so that each position has its parents side by side
    notify      sends a message to each parent of some settled positions
    count_down  settles a parent at its first winning move, or its last losing one

Each task owns the rows that `owner_of` gives it. A cell knows the last message that changed it, so a task
that was cut short can take the same messages again.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import prefetch, words_from
from parsearch.search.compiling import entry_point
from parsearch.search.probing.prober import value_for
from parsearch.search.probing.records import SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.arrays import (
    CELL_BITS,
    DONE,
    EDGE_BITS,
    LONGEST_GAP,
    NOTE_WORDS,
    SETTLED,
    STATE_WORDS,
    Arrays,
    bits_of,
    gap_of,
    place_in,
)

ALL_EDGES, QUIET_EDGES, RESETTING_EDGES = range(3)

_BLOCK_BITS = 10  # so that no two tasks write to one page
_AHEAD = 8


def owner_of(row: int, tasks: int) -> int:
    """The tasks are a power of two."""
    return row >> _BLOCK_BITS & tasks - 1


class Retrograde:
    arrays: Arrays
    owners: int
    old_state: int
    edges: int  # which of them to follow
    most_messages: int  # after which a task sends no more

    @entry_point
    def turn_edges(self, first: int, end: int) -> int:
        arrays = self.arrays
        for shard in range(first, end):
            count = arrays.states[self.old_state + shard * STATE_WORDS + layout.POSITIONS]
            logged = arrays.states[self.old_state + shard * STATE_WORDS + layout.LOGGED]
            log = words_from(arrays.log, 2 * shard * arrays.shard_words)
            starts = words_from(arrays.parent_starts, 2 * shard * arrays.shard_words)
            parents = words_from(arrays.parents, 2 * shard * arrays.shard_words)
            for place in range(count + 2):
                starts[place] = 0
            for at in range(logged):
                starts[place_in(log[at]) + 2] += gap_of(log[at]) != LONGEST_GAP
            for place in range(count):
                starts[place + 2] += starts[place + 1]
            row = 0
            for at in range(logged):
                edge = log[at]
                row += gap_of(edge)
                if gap_of(edge) != LONGEST_GAP:
                    parents[starts[place_in(edge) + 1]] = row << EDGE_BITS | bits_of(edge)
                    starts[place_in(edge) + 1] += 1
        return DONE

    @entry_point
    def notify(self, task: int, first: int, end: int) -> int:
        """Returns where it has stopped among the task's settled rows."""
        arrays, room, owners = self.arrays, 2 * self.arrays.task_words // self.owners, self.owners
        settled, sent = (
            words_from(arrays.settled, 2 * task * arrays.task_words),
            task * NOTE_WORDS + layout.SENT,
        )
        messages, total = words_from(arrays.messages, 2 * task * arrays.task_words), 0
        for owner in range(owners):
            arrays.notes[sent + owner] = 0
        for at in range(first, end):
            if at + 3 * _AHEAD < end:
                prefetch(arrays.ids, settled[at + 3 * _AHEAD] >> 1)
                prefetch(arrays.parent_starts, arrays.half_of(arrays.ids[settled[at + 2 * _AHEAD] >> 1]))
                prefetch(arrays.parents, self.first_parent(arrays.ids[settled[at + _AHEAD] >> 1]))
            position, is_lost = arrays.ids[settled[at] >> 1], ~settled[at] & 1
            count = (
                arrays.parent_starts[arrays.half_of(position) + 1]
                - arrays.parent_starts[arrays.half_of(position)]
            )
            if total >= self.most_messages or total + count > room:
                return at if total > 0 else layout.FULL
            total, start = total + count, self.first_parent(position)
            for place in range(start, start + count):
                edge = arrays.parents[place]
                if self.edges == ALL_EDGES or (edge & layout.RESETS_CLOCK != 0) == (
                    self.edges == RESETTING_EDGES
                ):
                    owner = owner_of(edge >> EDGE_BITS, owners)
                    wins = is_lost ^ edge & layout.SAME_MOVER
                    messages[owner * room + arrays.notes[sent + owner]] = edge >> EDGE_BITS << 1 | wins
                    arrays.notes[sent + owner] += 1
        return end

    def first_parent(self, position: int) -> int:
        return (
            self.arrays.half_of(position & SHARDS - 1)
            + self.arrays.parent_starts[self.arrays.half_of(position)]
        )

    @entry_point
    def count_down(self, task: int, step: int, end: int, number: int) -> int:
        """The messages are numbered on from `number`. Returns the new `end` of the task's settled rows."""
        arrays, room = self.arrays, 2 * self.arrays.task_words // self.owners
        settled = words_from(arrays.settled, 2 * task * arrays.task_words)
        for sender in range(self.owners):
            messages = words_from(arrays.messages, 2 * sender * arrays.task_words + task * room)
            count = arrays.notes[sender * NOTE_WORDS + layout.SENT + task]
            for at in range(count):
                if at + 2 * _AHEAD < count:
                    prefetch(arrays.cells, messages[at + 2 * _AHEAD] >> 1)
                number += 1
                row, wins = messages[at] >> 1, messages[at] & 1
                cell = arrays.cells[row]
                if cell & SETTLED == 0 and cell >> CELL_BITS < number:
                    left = (cell & SETTLED - 1) - 1
                    cell = number << CELL_BITS | (
                        SETTLED | value_for(step, wins) if wins or left == 0 else left
                    )
                    arrays.cells[row] = cell
                if cell >> CELL_BITS == number and cell & SETTLED != 0:
                    settled[end] = messages[at]
                    end += 1
        return end
