"""A run: the job for one question, and after a fault that a wider program cures, the job that replaces it.

Nothing here takes a lock, since Ctrl-C could leave one held. The compile is on a thread of its own, so that
it neither waits for the caller to ask for a result, nor holds up a `stop`.
"""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from typing import Protocol

from parsearch.backends.native.kernel import Fault
from parsearch.engine.book_root import BookRoot
from parsearch.engine.root import Root
from parsearch.errors import SearchError
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.messages import Failure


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

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.unstopped: set[Run] = set()
        self._faulted: queue.SimpleQueue[tuple[Run, Event] | None] = queue.SimpleQueue()
        self._has_thread = False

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
            threading.Thread(target=self._serve, name="parsearch widening", daemon=True).start()
            self._has_thread = True
        self._faulted.put((run, event))

    def _serve(self) -> None:
        while (faulted := self._faulted.get()) is not None:
            Run.go_on_after(*faulted)
            del faulted  # its board may refer to the engine, which closes only once it is dropped


class Run:
    def __init__(self, root: Root, job: Job, runs: Runs, book: BookRoot | None) -> None:
        self.job, self.events = job, job.events
        self._root, self._runs, self._book = root, runs, book
        self._is_stopped = False
        self._so_far: Event | None = None  # how to end, while there is no job to stop
        self._endings: list[Event] = []  # threads may race to end it, and the first counts
        self.on_end: Callable[[], object] = lambda: None
        """Called on any thread, perhaps more than once. Set it before `submit`."""
        job.on_end, job.book_server = self._on_end, book.server_for(job.game) if book else None

    @property
    def last(self) -> Event | None:
        return self._endings[0] if self._endings else None

    def keep_answer(self, event: Event) -> None:
        if self._book is not None and self._root.request.solve and event.report and event.report.is_answer:
            self._book.keep(event.report)

    def submit(self) -> None:
        self._runs.unstopped.add(self)
        self._runs.workers.submit(self.job)

    def stop(self) -> None:
        self._is_stopped = True  # first: whoever moves the run on looks at this afterwards
        if (so_far := self._so_far) is not None:
            self._end(so_far)
        self._runs.workers.stop(self.job)
        self._runs.unstopped.discard(self)

    def give_up(self, error: Exception) -> None:
        """End with `error`, unless a job is there to do so."""
        if (so_far := self._so_far) is not None:
            self._end(so_far._replace(error=error))

    def go_on_after(self, event: Event) -> None:
        """Start again with a wider program, or else end with the fault that `event` reports."""
        try:
            if not self._root.widen(event.error):
                self._end(event)
                return
            if not self._is_stopped:
                self._submit_wider(event)
            if self._is_stopped:
                self.stop()
        except BaseException as error:  # even a game's sys.exit() is the caller's to see
            self._end(event._replace(error=error))

    def _submit_wider(self, event: Event) -> None:
        old, spent = self.job, event.effort.seconds
        seconds = None if old.seconds is None else max(0.0, old.seconds - spent + old.earlier_seconds)
        job = Job(*self._root.for_workers(), old.query, seconds=seconds, eager=old.eager)
        job.events, job.on_end = self.events, self._on_end
        job.book_server = self._book.server_for(job.game) if self._book else None
        job.best, job.earlier_seconds = event.report, spent  # what was found before the fault still holds
        if self.last is None:
            self.job, self._so_far = job, None
            self._runs.workers.submit(job)

    def _on_end(self, event: Event) -> None:
        error = event.error
        if isinstance(error, Failure) and (error.module, error.name) == (Fault.__module__, Fault.__name__):
            error = error.rebuild()
        if not isinstance(error, Fault):
            self._end(event)
            return
        self._so_far = event._replace(error=None)
        if self._is_stopped:
            self.stop()
        try:
            self._runs.follow_up(self, event._replace(error=error))
        except RuntimeError as refusal:
            self._end(event._replace(error=SearchError(f"a thread could not be started ({refusal})")))

    def _end(self, event: Event) -> None:
        self._endings.append(event)
        self._runs.unstopped.discard(self)
        self.events.put(self._endings[0])
        self.on_end()
