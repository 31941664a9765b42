"""The arrays on which all workers build a tablebase. Each has an area of its own in one scratch file.

A position has two numbers. Its *row* is its place in the order of listing, breadth first. Its *id* is its
place in its shard, and then the shard, which its key's hash chooses. An array *by shard* has a part for each,
an array *by task* one for each of the tasks that run side by side.
"""

from __future__ import annotations

import inspect
import itertools

from parsearch.compiler.intrinsics import HalfWords, OwnWords
from parsearch.compiler.memory import WORD, address_of
from parsearch.search.probing.records import SHARD_BITS, SHARDS

PLACE_BITS = 22  # of a position in its shard
MAX_TASKS = 64

# What a task returns, if not a number of its own
DONE, MISSED, CROWDED, TOO_NARROW, FULL = 0, -1, -2, -3, -4
TOO_LARGE, BAD_CLOCK, BAD_LIMIT, BAD_RESULT, NOT_REPEATED = range(-5, -10, -1)

# The bits of an edge
SAME_MOVER, RESETS_CLOCK, EDGE_BITS = 1, 2, 2
LONGEST_GAP = 255  # between the rows of two edges in a log. A word with just this stands for no edge

# The low bits of a cell. Those above hold the number of the last message that changed it
SETTLED = 1 << 28  # with the value. Without it, the number of moves that are not known to lose
IS_CHANCE = 1 << 27  # with the number of events
CELL_BITS = 29
IS_LATE = 1 << CELL_BITS  # only in `listed`: an ending that the limit on plies would turn into a draw

# A shard's state, after each round of listing
POSITIONS, LOGGED, LAST_ROW, INDEX_SIZE, STATE_WORDS = range(5)

# A task's notes
CHILDREN, CURRENT_ROW, NEEDED, HAS_CHANGED = range(4)  # the row is -1 once all are expanded
BOX_STARTS = 8
BOX_ENDS = BOX_STARTS + SHARDS + 8
NEW_COUNTS = BOX_ENDS + SHARDS  # by the task that met them first
SENT = NEW_COUNTS + MAX_TASKS  # messages, by the task that is to take them
NOTE_WORDS = 1024

_TURNED_A_TASK = 2  # shards


class Arrays:
    # Listing
    codec: OwnWords
    notes: OwnWords  # by task
    children: OwnWords  # by task, in the order of their parents
    found: OwnWords  # by task, and then by the one that met them: new children, each with its id
    new_ids: HalfWords  # by task: for each child 0, or if it is new one more than its id
    first_parents: HalfWords  # of the rows that are new in this round
    boxes: OwnWords  # by task: the same, sorted by shard
    states: OwnWords  # by round, and then by shard
    keys: OwnWords  # by shard
    index: HalfWords  # by shard: a hash table of places, each with a part of its hash
    spare: HalfWords  # before the log; see `parents`
    log: HalfWords  # by shard: edges, each with its child's place and the gap to the parent of the one before
    weights: OwnWords  # of the edges in `log`, in a game with chance
    saved: OwnWords  # by row: a board that is yet to be expanded, after its hash
    ids: HalfWords  # by row, like the next two
    listed: HalfWords  # the low bits of the cells, as they are at first
    results: OwnWords  # as floats, if their size counts

    # Retrograde analysis
    cells: OwnWords  # by row
    settled: HalfWords  # by task: rows, each with whether it is won
    messages: HalfWords  # by the task that sends them, and then by the one that takes them
    values: HalfWords  # by row, under a limit on plies; the cells then hold the runs

    # Value iteration. By shard, the lowest and highest value of each position, as floats
    bounds: OwnWords
    trial_bounds: OwnWords

    # These take over memory that has served, which is far cheaper than new. All are by shard
    parents: (
        HalfWords  # the edges to each position. They lie `turned` shards before the log that they come from
    )
    parent_starts: HalfWords  # in the index
    packed: OwnWords  # in those edges: a value, and a run

    turned: int  # shards at a time
    saved_address: int
    shard_words: int
    task_words: int

    def attach(self, memory: memoryview, tasks: int) -> None:
        """For Python."""
        size = len(memory) // len(AREAS)
        for place, (name, kind) in enumerate(AREAS.items()):
            setattr(
                self,
                name,
                memory[place * size : (place + 1) * size].cast("I" if kind == "HalfWords" else "q"),
            )
        self.turned = min(SHARDS, _TURNED_A_TASK * tasks)
        start = (list(AREAS).index("log") * SHARDS - self.turned) * (size // SHARDS)
        self.parents, self.packed = (
            memory[start : start + size].cast("I"),
            memory[start : start + size].cast("q"),
        )
        self.parent_starts = self.index
        self.saved_address = address_of(self.saved)  # type: ignore[arg-type]
        self.shard_words, self.task_words = size // WORD // SHARDS, size // WORD // tasks

    def word_of(self, position: int, words: int) -> int:
        """Where an id's first lies, in an array by shard with so many words for each."""
        return (position & SHARDS - 1) * self.shard_words + (position >> SHARD_BITS) * words

    def half_of(self, position: int) -> int:
        return (position & SHARDS - 1) * 2 * self.shard_words + (position >> SHARD_BITS)


AREAS = dict(
    itertools.takewhile(lambda field: field[0] != "parents", inspect.get_annotations(Arrays).items())
)


def place_in(edge: int) -> int:
    """Of the child, for an edge in a log."""
    return edge >> 8 + EDGE_BITS


def bits_of(edge: int) -> int:
    return edge >> 8 & (1 << EDGE_BITS) - 1


def gap_of(edge: int) -> int:
    return edge & LONGEST_GAP
