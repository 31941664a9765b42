"""A run: the job for one question, and after a fault that can be cured, the job that replaces it.
A solve of a game that may go round in circles pauses, and goes on in turns; see cyclic_solve.py.

Nothing here takes a lock, since Ctrl-C could leave one held. The compile is on a thread of its own, so that
it neither waits for the caller to ask for a result, nor holds up a `stop`.
"""

from __future__ import annotations

import contextlib
import queue
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from parsearch.backends.native.kernel import Fault
from parsearch.engine.book_root import BookRoot
from parsearch.engine.interrupts import WAKE_SECONDS
from parsearch.engine.root import Root
from parsearch.errors import SearchError
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.messages import Failure
from parsearch.parallel.threads import start_thread
from parsearch.parallel.worker import start_deep_thread

if TYPE_CHECKING:
    from parsearch.shipping.shipper import PackedGame

FIRST_TURN_SECONDS = 0.2


class Workers(Protocol):
    """A local pool, or a cluster."""

    @property
    def size(self) -> int: ...
    @property
    def uses_processes(self) -> bool: ...
    def submit(self, job: Job) -> None: ...
    def stop(self, job: Job | None = None) -> None: ...
    def effort(self, job: Job) -> Effort: ...
    def close(self) -> None: ...


class Runs:
    """The runs of one set of workers. One that is between two jobs is known only here."""

    def __init__(
        self, workers: Workers, after_pause: Callable[[Run, Runs, Event], Event] | None = None
    ) -> None:
        """Without `after_pause`, no solve pauses."""
        self.workers, self.after_pause = workers, after_pause
        self.unstopped: set[Run] = set()
        self._faulted: queue.SimpleQueue[tuple[Run, Event] | None] = queue.SimpleQueue()
        self._has_thread = False
        self._packed: PackedGame | None = None

    def cargo_of(self, root: Root) -> tuple[str, Any, Any]:
        """`Root.for_workers`, with a plain game packed if it goes to other processes."""
        key, game, position = root.for_workers()
        if root.compiled or not self.workers.uses_processes:
            return key, game, position
        from parsearch.shipping.shipper import ship

        packed, position = ship(position[0], position[1], self._packed)
        self._packed = packed
        return key + packed.key, packed.data, position

    def stop(self) -> None:
        self.workers.stop()
        for run in self.unstopped.copy():
            run.stop()

    def close(self) -> None:
        self.workers.close()
        self._faulted.put(None)
        for run in self.unstopped.copy():
            run.give_up(SearchError("the engine was closed during the search"))

    def follow_up(self, run: Run, event: Event) -> None:
        """For the one thread that ends jobs."""
        if not self._has_thread:
            start_thread(self._serve, "parsearch widening")
            self._has_thread = True
        self._faulted.put((run, event))

    def _serve(self) -> None:
        while (faulted := self._faulted.get()) is not None:
            Run.go_on_after(*faulted)
            del faulted  # its board may refer to the engine, which closes only once it is dropped


class Run:
    """Where the game is over, or the book has the answer, it has no job and ends at once."""

    def __init__(self, root: Root, book: BookRoot | None, runs: Runs, *, eager: bool) -> None:
        self.root, self._book, self._runs = root, book, runs
        self._eager = eager or root.request.time is not None
        self.events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._is_stopped = False
        self._so_far: Event | None = None  # how to end, while there is no job to stop
        self._endings: list[Event] = []  # threads may race to end it, and the first counts
        self.on_end: Callable[[], object] = lambda: None
        """Called on any thread, perhaps more than once. Set it before `submit`."""
        self.activity = ""
        """While no job is searching."""
        may_pause = root.request.solve and runs.after_pause is not None
        self._turn: tuple[float | None, int | None] = FIRST_TURN_SECONDS if may_pause else None, None
        self._turn_ends: queue.SimpleQueue[Event] | None = None
        self.job = self._new_job(spent=0.0) if root.moves and root.known_lines is None else None

    @property
    def last(self) -> Event | None:
        return self._endings[0] if self._endings else None

    @property
    def has_book(self) -> bool:
        return self._book is not None

    def source_of(self, move: Any) -> str | None:
        """The kind of file from which this root move's exact value comes, if it does."""
        if self.root.known_lines is not None:
            return "tablebase" if self.root.is_from_tablebase else "book"
        is_booked = self._book is not None and not self.root.request.solve and self._book.has_value_of(move)
        return "book" if is_booked else None

    def submit(self) -> None:
        if self.job is None:
            self._end(Event(None, Effort(), is_last=True))
        else:
            self._runs.unstopped.add(self)
            self._runs.workers.submit(self.job)

    def next_event(self) -> Event:
        """Waits for it. The last one comes as often as it is asked for."""
        while self.last is None or not self.events.empty():
            with contextlib.suppress(queue.Empty):
                if not (event := self.events.get(timeout=WAKE_SECONDS)).is_last:
                    return event
        self.events.put(self.last)  # it wakes any other thread that waits
        return self.last

    def keep_answer(self, event: Event) -> None:
        if self._book is not None and self.root.request.solve and event.report and event.report.is_answer:
            self._book.keep(event.report)
        elif self._book is not None and self._turn_ends is not None and self.root.known_lines:
            self._book.keep_known_lines()

    def effort(self) -> Effort:
        if (so_far := self._so_far) is not None:
            return so_far.effort
        return self._runs.workers.effort(self.job) if self.job else Effort()

    def stop(self) -> None:
        self._is_stopped = True  # first: whoever moves the run on looks at this afterwards
        if (so_far := self._so_far) is not None:
            self._end(so_far)
        if self.job is not None:
            self._runs.workers.stop(self.job)
        self._runs.unstopped.discard(self)

    def give_up(self, error: Exception) -> None:
        """End with `error`, unless a job is there to do so."""
        if (so_far := self._so_far) is not None:
            self._end(so_far._replace(error=error))

    def go_on_after(self, event: Event) -> None:
        """Start again with a wider program or plain, or else end with the fault that `event` reports."""
        try:
            if not self.root.widen(event.error):
                self._end(event)
                return
            if not self._is_stopped:
                self._submit_after(event)
            if self._is_stopped:
                self.stop()
        except BaseException as error:  # even a game's sys.exit() is the caller's to see
            self._end(event._replace(error=error))

    def stand_at(self, so_far: Event, activity: str) -> None:
        """Between two turns: how to end if it is stopped."""
        self._so_far, self.activity = so_far, activity
        if self._is_stopped:
            self.stop()

    def take_turn(self, so_far: Event, seconds: float | None) -> Event:
        """Deepen on from `so_far`, and pause again after so long. Waits for that."""
        assert self._turn_ends is not None
        self._turn, self.activity = (seconds, so_far.report.depth if so_far.report else 0), ""
        self._submit_after(so_far)
        if self._is_stopped:
            self.stop()
        while self.last is None:
            with contextlib.suppress(queue.Empty):
                return self._turn_ends.get(timeout=WAKE_SECONDS)
        return self.last

    def _go_on_in_turns(self, paused: Event) -> None:
        assert self._runs.after_pause is not None
        try:
            self.stand_at(paused, "")
            self._end(self.last or self._runs.after_pause(self, self._runs, paused))
        except BaseException as error:
            self._end(paused._replace(error=error))

    def _new_job(self, spent: float) -> Job:
        """`spent` are the seconds of the jobs before it."""
        book, limit = self._book, self.root.request.time
        key, game, position = self._runs.cargo_of(self.root)
        query = self.root.query()._replace(
            book=book.use() if book else None, pause_after=self._turn[0], paused_at=self._turn[1]
        )
        seconds = None if limit is None else max(0.0, float(limit) - spent)
        job = Job(key, game, position, query, seconds=seconds, eager=self._eager)
        job.events, job.on_end, job.earlier_seconds = self.events, self._on_end, spent
        job.book_server = book.server_for(game) if book else None
        return job

    def _submit_after(self, event: Event) -> None:
        job = self._new_job(event.effort.seconds)
        job.best = event.report  # what was found before still holds
        if event.report is not None and event.report.is_paused:
            job.best = event.report._replace(final=False, is_paused=False)
            job.add_effort(event.effort)
        if self.last is None:
            self.job, self._so_far = job, None
            self._runs.workers.submit(job)

    def _on_end(self, event: Event) -> None:
        error = event.error
        if isinstance(error, Failure) and (error.module, error.name) == (Fault.__module__, Fault.__name__):
            error = error.rebuild()
        is_paused = event.report is not None and event.report.is_paused
        if not (isinstance(error, Fault) or is_paused or self._turn_ends):
            self._end(event)
            return
        self._so_far = event._replace(error=None)
        if self._is_stopped:
            self.stop()
        try:
            if isinstance(error, Fault):
                self._runs.follow_up(self, event._replace(error=error))
            elif self._turn_ends is not None:
                self._turn_ends.put(event)
            else:
                self._turn_ends = queue.SimpleQueue()
                start_deep_thread(lambda: self._go_on_in_turns(event), "parsearch turns")
        except SearchError as shortage:
            self._end(event._replace(error=shortage))

    def _end(self, event: Event) -> None:
        self._endings.append(event)
        self._runs.unstopped.discard(self)
        self.events.put(self._endings[0])
        self.on_end()
