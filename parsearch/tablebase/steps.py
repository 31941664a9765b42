"""Steers retrograde analysis: one step for each distance, and first for the largest result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from parsearch.compiler.memory import WORD
from parsearch.parallel import shortages
from parsearch.search.probing.prober import value_for
from parsearch.search.probing.records import SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.arrays import SETTLED
from parsearch.tablebase.retrograde import ALL_EDGES, QUIET_EDGES, RESETTING_EDGES, owner_of
from parsearch.tablebase.rounds import Rounds
from parsearch.tablebase.workspace import Workspace, results_of, shares

_CHUNK = 1 << 18  # rows that NumPy takes at once
_MOST_MESSAGES = 1 << 21
_SMALL = 2000  # rows, whose messages are not worth sharing


class Steps:
    def __init__(self, space: Workspace, rounds: Rounds, *, scored: bool, ply_limit: int) -> None:
        self._space, self._rounds, self._scored, self._ply_limit = space, rounds, scored, ply_limit
        self._cells = space.view("cells")[: rounds.rows]
        self.margins: list[tuple[float, int]] = []
        self.has_late_endings = False

    def settle(self, drawn: Sequence[int]) -> None:
        """The rows in `drawn` count as finished games."""
        space = self._space
        space.view("listed")[drawn] = SETTLED
        self._turn_edges()
        self._start_counting(keeps_listed=self.has_runs)
        step = 0
        for size, endings in self._endings():
            for rows in endings:
                self._seed(rows, step)
            first = step
            if self._rounds.skips_endings:
                step += 1
                self._take_first_step()
            while self._firsts != self._ends:
                step += 1
                counts = f"{sum(self._ends):,} of {len(self._cells):,} positions"
                space.activity = f"valuing: {counts} are won or lost, within {step - first:,} plies"
                self._pass_on(step, self._ends.copy(), ALL_EDGES)
            self.margins.append((size, step - first))
        if self.has_runs:
            self._find_runs()
        for name in ("index", "settled", "messages", "results", "listed"):
            space.free(name)

    @property
    def has_runs(self) -> bool:
        return self._rounds.has_limit and not self._scored

    def values(self) -> Iterator[tuple[int, Any]]:
        """Those of all the rows, in chunks, each with its first row."""
        for part in self._chunks():
            yield (
                part.start,
                self._space.view("values")[part] if self.has_runs else _values_in(self._cells[part]),
            )

    def _chunks(self) -> Iterator[slice]:
        return (slice(x, min(x + _CHUNK, len(self._cells))) for x in range(0, len(self._cells), _CHUNK))

    def _rows_where(self, test: Callable[[slice], Any]) -> Iterator[Any]:
        return (part.start + test(part).nonzero()[0] for part in self._chunks())

    def _turn_edges(self) -> None:
        space, is_small = self._space, len(self._cells) < _SMALL
        for first in range(0, SHARDS, space.arrays.turned):
            space.activity = f"turning the edges round: {100 * first // SHARDS}%"
            calls = [
                ("turn_edges", first + a, first + b) for a, b in shares(space.arrays.turned, space.tasks)
            ]
            space.run(calls, is_small=is_small, old_state=self._rounds.state)

    def _start_counting(self, *, keeps_listed: bool) -> None:
        space = self._space
        self._firsts, self._ends, self._messages = [0] * space.tasks, [0] * space.tasks, 0
        for part in self._chunks():
            listed = space.view("listed")[part]
            self._cells[part] = listed & layout.IS_LATE - 1
            self.has_late_endings |= bool(listed.max() & layout.IS_LATE)
            if not keeps_listed:
                space.free("listed", part.start * listed.itemsize, part.stop * listed.itemsize)

    def _endings(self) -> Iterator[tuple[float, Any]]:
        """Each size of a result, from the largest, with the rows of the finished games that have it."""
        endings = self._rows_in_step(0)
        if not self._scored:
            yield 1.0, endings
            return
        rows = np.concatenate(list(endings))
        sizes = np.abs(self._space.view("results").view(np.float64)[rows])
        order = np.argsort(-sizes, kind="stable")
        for group in np.split(order, np.diff(sizes[order]).nonzero()[0] + 1) if len(rows) else ():
            yield float(sizes[group[0]]), [rows[group]]

    def _rows_in_step(self, step: int) -> Iterator[Any]:
        return self._rows_where(lambda part: _values_in(self._cells[part]) | 1 == value_for(step, 1))

    def _take_first_step(self) -> None:
        """The listing has settled most of its rows."""
        finished = self._ends.copy()
        for rows in self._rows_in_step(1):
            self._queue(rows, self._cells[rows] & 1)
        self._pass_on(1, finished, ALL_EDGES)

    def _seed(self, rows: Any, step: int) -> None:
        """Settle finished games."""
        self._cells[rows] = SETTLED | value_for(step, self._cells[rows] & 1)
        self._queue(rows, self._cells[rows] & 1)

    def _queue(self, rows: Any, are_won: Any) -> None:
        space, owners, entries = self._space, owner_of(rows, self._space.tasks), rows << 1 | are_won
        for task in range(space.tasks):
            own, start = entries[owners == task], 2 * task * space.arrays.task_words + self._ends[task]
            space.view("settled")[start : start + len(own)] = own
            self._ends[task] += len(own)

    def _pass_on(self, step: int, until: list[int], edges: int) -> None:
        """Tell the parents of the queued rows up to there. Those that it settles get this step."""
        space, tasks = self._space, range(self._space.tasks)
        while self._firsts != until:
            done = space.run(
                [("notify", task, self._firsts[task], until[task]) for task in tasks],
                [("count_down", task, step, self._ends[task], self._messages) for task in tasks],
                is_small=sum(until) - sum(self._firsts) < _SMALL,
                owners=space.tasks,
                edges=edges,
                most_messages=_MOST_MESSAGES // space.tasks + len(self._cells) // (16 * space.tasks),
            )
            if min(results := results_of(done)) < 0:
                raise shortages.of_memory()
            for task, before, now in zip(tasks, self._firsts, results, strict=False):
                start = task * space.arrays.task_words * WORD
                space.free("settled", start + (4 * before & -_CHUNK), start + (4 * now & -_CHUNK))
            self._firsts, self._ends = results[: space.tasks], results[space.tasks :]
            self._messages += int(space.notes()[:, layout.SENT : layout.SENT + space.tasks].sum(axis=0).max())

    def _find_runs(self) -> None:
        """Count again, but to the next move that resets the clock, until no more wins turn out too slow."""
        space, cells = self._space, self._cells
        values, listed = space.view("values"), space.view("listed")
        for part in self._chunks():
            values[part] = _values_in(cells[part])
        is_stable = False
        while not is_stable:
            self._start_counting(keeps_listed=True)
            for rows in self._rows_where(values.__getitem__):
                self._queue(rows, values[rows] & 1)
            decided = self._ends.copy()
            for rows in self._rows_where(
                lambda x: (_values_in(cells[x]) != 0) & (listed[x] < layout.IS_LATE)
            ):
                self._seed(rows, 0)
            until = self._ends.copy()
            for rows in self._rows_where(lambda part: listed[part] & layout.IS_LATE):
                self._seed(rows, 1)
            self._pass_on(1, decided, RESETTING_EDGES)
            for step in range(1, self._ply_limit + 1):
                space.activity = f"holding the wins to the limit on plies: {step:,} plies"
                self._pass_on(step, until, QUIET_EDGES)
                until = self._ends.copy()
            is_stable = True
            for rows in self._rows_where(lambda x: (values[x] != 0) & (_values_in(cells[x]) == 0)):
                values[rows], is_stable = 0, is_stable and not len(rows)


def _values_in(cells: Any) -> Any:
    low = cells.astype(np.uint32)
    return (low & SETTLED - 1) * (low & SETTLED != 0)
