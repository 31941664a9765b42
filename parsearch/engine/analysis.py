"""`Analysis`: a search in progress."""

from __future__ import annotations

import contextlib
import queue
from collections.abc import Iterator
from typing import Any, Self

from parsearch.backends.native.kernel import Fault
from parsearch.engine.interrupts import with_cleanup
from parsearch.engine.result import Result, drawn_on
from parsearch.engine.runs import Run, Workers
from parsearch.engine.unfinished import best_so_far, progress_of
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.messages import Failure
from parsearch.reflection.fingerprint import fingerprint


class Analysis:
    """Iterate for one result per finished depth. Leaving the loop, or a `with` block, stops the search."""

    def __init__(self, run: Run, workers: Workers, has_table: bool, owner: object) -> None:
        self._run, self._workers, self._has_table = run, workers, has_table
        self._owner = owner  # an engine that nothing refers to closes itself
        self._last: Event | None = None
        self._shown: Event | None = None
        self._polled: Result | None = None

    def __iter__(self) -> Iterator[Result]:
        return with_cleanup(iter(self.__next__, None), self.stop)

    def __next__(self) -> Result:
        if self._last is not None:
            raise StopIteration
        event = self._next_event()
        if event.is_last and self._shown is not None and event.report is self._shown.report:
            raise StopIteration
        self._shown = event
        return self._as_result(event)

    def result(self) -> Result:
        """Wait for the end of the search, and return its last result."""
        return self._as_result(self._last_event())

    def poll(self) -> Result | None:
        """The latest result, without waiting; None until the first depth is finished."""
        if self.done:
            return self.result()
        latest = None
        with contextlib.suppress(queue.Empty):
            while not (event := self._run.events.get_nowait()).is_last:
                latest = event
        if latest is not None:
            self._polled = self._as_result(latest)
        return self._polled

    @property
    def done(self) -> bool:
        """Whether the search has ended, so that `result()` would not wait."""
        return self._run.last is not None

    def stop(self) -> None:
        """End the search at its last finished depth. Any thread may call this."""
        if self._last is None:
            self._run.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def _next_event(self) -> Event:
        try:
            event = self._run.next_event()
        except BaseException:
            self.stop()
            raise
        if event.is_last:
            self._last = event
            self._raise_error_of(event)
            self._run.keep_answer(event)
        return event

    def _last_event(self) -> Event:
        try:
            while self._last is None:
                self._next_event()
        finally:
            self.stop()
        self._raise_error_of(self._last)
        return self._last

    def _raise_error_of(self, event: Event) -> None:
        root, error = self._run.root, event.error
        if isinstance(error, Failure):
            error = error.rebuild(fingerprint(root.game).classes)
        if isinstance(error, Fault):
            root.raise_fault(error)
        if error is not None:
            raise error

    def _as_result(self, event: Event) -> Result:
        root, report = self._run.root, event.report
        lines = root.lines(report)
        best, bounds, progress = lines[0], root.bounds(report), None
        if bounds is not None and root.known_lines is None:
            best = best_so_far(root, best, report) if report else best
            progress = progress_of(root, best, report, self._run.has_book)
        result = Result(
            **vars(best),
            **event.effort._asdict(),
            depth=root.depth(report, lines[0]),
            workers=self._workers.size,
            compiled=root.compiled,
            table=self._has_table and not root.table_missing,
            table_missing=root.table_missing,
            lines=lines if root.moves else (),
            bounds=bounds,
            progress=progress,
            selective=root.is_selective,
        )
        return drawn_on(result, root.board)


def submit(analysis: Analysis) -> Analysis:
    """Start a search that `Dispatcher.prepare` has made."""
    try:
        analysis._run.submit()
        return analysis
    except KeyboardInterrupt:
        analysis.stop()
        raise


def product_of(analysis: Analysis) -> Any:
    """Wait for what a request's task returns; None if it was stopped."""
    report = analysis._last_event().report
    return report and report.product


async def awaited(analysis: Analysis) -> Result:
    """Start a search that `Dispatcher.prepare` has made, and wait for it. Cancelling stops it."""
    import asyncio

    loop, has_ended = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(has_ended.set)

    analysis._run.on_end = wake
    with analysis:
        submit(analysis)
        await has_ended.wait()
        return analysis.result()


def live_effort(analysis: Analysis) -> Effort:
    """What a running search has done by now."""
    return analysis._run.effort()


def activity_of(analysis: Analysis) -> str:
    """Of a solve that is building a tablebase."""
    return analysis._run.activity


def source_of(analysis: Analysis, move: Any) -> str | None:
    return analysis._run.source_of(move)


def job_of(analysis: Analysis) -> Job | None:
    return analysis._run.job
