"""Builds a tablebase on an engine's workers, with a job for each task."""

from __future__ import annotations

import contextlib
import dataclasses
import queue
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from parsearch.backends.native.kernel import Fault
from parsearch.board.protocol import Board
from parsearch.board.repetition import without_history
from parsearch.engine.interrupts import WAKE_SECONDS
from parsearch.engine.request import Request
from parsearch.engine.root import Root
from parsearch.engine.runs import Runs
from parsearch.errors import SearchError
from parsearch.parallel.job import Event, Job
from parsearch.parallel.messages import Failure
from parsearch.reflection.fingerprint import fingerprint
from parsearch.search.probing.tokens import CONTAINERS
from parsearch.tablebase import arrays
from parsearch.tablebase.choice_of_keys import Unsuited, sample_boards, spelling_for
from parsearch.tablebase.endings import pays_to_skip_endings
from parsearch.tablebase.stored import StoredTable
from parsearch.tablebase.worker import Done, TablebaseWorker, Task
from parsearch.tablebase.workspace import Workspace

if TYPE_CHECKING:
    from parsearch.tablebase.build import Build

MAX_PLIES = 100_000  # from the root

_LAST_TASK_SECONDS = 1.0


class CalledOff(Exception):
    pass


class _TaskFault(Exception):
    """The arguments are the `Fault` and its task."""


class TablebaseJobs:
    """For one thread. Others may read `activity` and `nodes`."""

    def __init__(
        self,
        board: Board,
        runs: Runs,
        *,
        may_compile: bool,
        memory_mb: float | None = None,
        most_plies: int = MAX_PLIES,
        drawn: Sequence[Board] = (),
        is_for_solve: bool = False,
        is_called_off: Callable[[], bool],
    ) -> None:
        """The positions in `drawn` count as finished games. A solve need not have every position."""
        self._board, self._pool, self._cargo_of, self._drawn = (
            without_history(board),
            runs.workers,
            runs.cargo_of,
            drawn,
        )
        self._memory_mb, self._most_plies, self._is_called_off = memory_mb, most_plies, is_called_off
        self._root = root = Root(
            self._board, Request(algorithm=TablebaseWorker, seed=0), may_compile=may_compile
        )
        root.moves = root.moves[:1]
        self._samples = sample_boards(root.board)
        root.spelling = spelling_for(
            root.board, self._samples, is_compiled=root.compiled, may_use_images=not drawn
        )
        self._skips_endings = is_for_solve and pays_to_skip_endings(root.board, self._samples)
        self._build: Build | None = None
        self.nodes = 0
        self._begin()

    @property
    def workers(self) -> int:
        return self._pool.size

    @property
    def activity(self) -> str:
        return build.space.activity if (build := self._build) else ""

    def _begin(self) -> None:
        from parsearch.tablebase.build import Build  # and with it NumPy

        self.close()
        root = self._root
        self._cargo, self._query = self._cargo_of(root), root.query()
        assert root.spelling is not None
        spelling, marked = root.spelling, None
        if (schema := root.schema) is not None:
            fields = tuple(sorted(root.changing_fields().intersection(spelling.fields)))
            spelling = dataclasses.replace(spelling, fields=fields, only_changing=False)
            marked = {x.name.split()[0] if x.is_instance else CONTAINERS for x in schema.nodes if x.is_marked}
        space = Workspace(self, spelling, self._memory_mb)
        try:
            self._build = Build(
                space, root.board, spelling, marked, self._samples, skips_endings=self._skips_endings
            )
        except BaseException:
            space.close()
            raise

    def listing(self) -> Iterator[Callable[[], float]]:
        """After each round: what gives a guess at the memory for it all, as a multiple of what there is."""
        while self._build is not None and not (rounds := self._build.rounds).is_done:
            try:
                rounds.advance()
            except _TaskFault as failure:
                self._go_on_after(*failure.args)
            if len(rounds.levels) > self._most_plies:
                raise Unsuited(
                    f"{type(self._board).__name__} has positions over {self._most_plies:,} plies from the "
                    f"start, and {rounds.rows:,} so far; mark as Derived any attribute that only counts moves"
                )
            yield rounds.overshoot

    def finish(self) -> StoredTable:
        for _ in self.listing():
            pass
        assert self._build is not None
        return self._build.finish(self._drawn)

    def close(self) -> None:
        build, self._build = self._build, None
        if build is not None:
            build.space.close()

    def _go_on_after(self, fault: Fault, task: Task) -> None:
        assert self._build is not None
        if self._root.widen(Fault(fault.status)):
            self._begin()
            return
        notes = self._build.space.notes()
        places = [call[1] for call in task.calls if call[0] == "expand"]
        rows = [
            int(notes[place, arrays.CURRENT_ROW]) for place in places if notes[place, arrays.CURRENT_ROW] >= 0
        ]
        way = self._build.finder.way_to(rows[0]) if rows else None
        words = () if way is None else (*self._root.words_of(way), *fault.moves[1:])
        self._root.raise_fault(Fault(fault.status, *words))

    def run(self, tasks: Sequence[Task]) -> list[Done]:
        ended: queue.SimpleQueue[Event] = queue.SimpleQueue()
        jobs = [
            Job(*self._cargo, self._query._replace(task=task), seconds=None, eager=False) for task in tasks
        ]
        try:
            for job in jobs:
                job.events = ended
                self._pool.submit(job)
            while True:
                if self._is_called_off():
                    raise CalledOff
                if all(job.last for job in jobs):
                    break
                with contextlib.suppress(queue.Empty):
                    ended.get(timeout=WAKE_SECONDS / 4)
        except BaseException:
            self._end(jobs)
            raise
        return [self._product_of(job, task) for job, task in zip(jobs, tasks, strict=True)]

    def _product_of(self, job: Job, task: Task) -> Done:
        assert job.last is not None
        error = job.last.error
        if isinstance(error, Failure):
            error = error.rebuild(fingerprint(self._root.game).classes)
        if error is not None:
            raise _TaskFault(error, task) if isinstance(error, Fault) else error
        if job.last.report is None:  # the engine has stopped all its jobs
            raise CalledOff
        self.nodes += job.last.effort.nodes
        done: Done = job.last.report.product
        return done

    def _end(self, jobs: list[Job]) -> None:
        """A worker that is still at a task would write to the arrays after they are freed."""
        deadline = time.monotonic() + _LAST_TASK_SECONDS
        with contextlib.suppress(SearchError):
            for job in reversed(jobs):
                self._pool.stop(job)
        while not all(job.last for job in jobs) and time.monotonic() < deadline:
            time.sleep(0.001)
