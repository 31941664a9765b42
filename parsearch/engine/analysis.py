"""`Analysis`: a search in progress."""

from __future__ import annotations

import contextlib
import dataclasses
import queue
from collections.abc import Iterator
from typing import Any, Self

from parsearch.backends.native.kernel import Fault
from parsearch.engine.interrupts import WAKE_SECONDS, with_cleanup
from parsearch.engine.result import Result, drawn_on
from parsearch.engine.root import Root
from parsearch.engine.runs import Run, Workers
from parsearch.parallel.job import Effort, Event
from parsearch.parallel.messages import Failure
from parsearch.reflection.fingerprint import fingerprint


class Analysis:
    """Iterate for one result per finished depth. Leaving the loop, or a `with` block, stops the search."""

    def __init__(self, root: Root, run: Run | None, workers: Workers, has_table: bool, owner: object) -> None:
        self._root, self._run, self._workers, self._has_table = root, run, workers, has_table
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
        try:
            while self._last is None:
                self._next_event()
        finally:
            self.stop()
        return self._as_result(self._last)

    def poll(self) -> Result | None:
        """The latest result, without waiting; None until the first depth is finished."""
        if self.done:
            return self.result()
        assert self._run is not None
        latest = None
        with contextlib.suppress(queue.Empty):
            while not (event := self._run.events.get_nowait()).is_last:
                latest = event
            self._run.events.put(event)  # for the next call
        if latest is not None:
            self._polled = self._as_result(latest)
        return self._polled

    @property
    def done(self) -> bool:
        """Whether the search has ended, so that `result()` would not wait."""
        return self._run is None or self._run.last is not None

    def stop(self) -> None:
        """End the search at its last finished depth. Any thread may call this."""
        if self._run is not None and self._last is None:
            self._run.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def _next_event(self) -> Event:
        event = Event(None, Effort(), is_last=True) if self._run is None else self._wait(self._run)
        if event.is_last:
            self._last = event
            if event.error is not None:
                self._raise(event.error)
            if self._run is not None:
                self._run.keep_answer(event)
        return event

    def _wait(self, run: Run) -> Event:
        try:
            while True:
                try:
                    event = run.events.get(timeout=WAKE_SECONDS)
                except queue.Empty:
                    if run.last is None:
                        continue
                    event = run.last  # Ctrl-C struck just as it was taken
                if event.is_last:
                    run.events.put(event)  # for any other thread that waits
                return event
        except BaseException:
            self.stop()
            raise

    def _raise(self, error: BaseException | Failure) -> None:
        if isinstance(error, Failure):
            error = error.rebuild(fingerprint(self._root.game).classes)
        if isinstance(error, Fault):
            self._root.raise_fault(error)
        raise error

    def _as_result(self, event: Event) -> Result:
        if event.error is not None:
            self._raise(event.error)
        root, report = self._root, event.report
        lines = root.lines(report)
        best = lines[0]
        if report and report.bounds and best.outcome in ("loss", "draw"):  # an unsolved move may be better
            best = dataclasses.replace(best, outcome=None, score=0, plies=None)
        result = Result(
            **vars(best),
            **event.effort._asdict(),
            depth=root.depth(report, lines[0]),
            workers=self._workers.size,
            compiled=root.compiled,
            table=self._has_table and not root.table_missing,
            table_missing=root.table_missing,
            lines=lines if root.moves else (),
            bounds=root.bounds(report),
            selective=root.is_selective,
        )
        return drawn_on(result, root.board)


def submit(analysis: Analysis) -> Analysis:
    """Start a search that `Dispatcher.prepare` has made."""
    try:
        if analysis._run is not None:
            analysis._run.submit()
        return analysis
    except KeyboardInterrupt:
        analysis.stop()
        raise


def product_of(analysis: Analysis) -> Any:
    """Wait for what a request's task returns; None if it was stopped."""
    while analysis._last is None:
        analysis._next_event()
    return analysis._last.report and analysis._last.report.product


async def awaited(analysis: Analysis) -> Result:
    """Start a search that `Dispatcher.prepare` has made, and wait for it. Cancelling stops it."""
    import asyncio

    loop, has_ended = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(has_ended.set)

    with analysis:
        if analysis._run is not None:
            analysis._run.on_end = wake
            submit(analysis)
            await has_ended.wait()
        return analysis.result()


def live_effort(analysis: Analysis) -> Effort:
    """What a running search has done by now."""
    return analysis._workers.effort(analysis._run.job) if analysis._run else Effort()


def job_number(analysis: Analysis) -> int:
    return analysis._run.job.number if analysis._run else 0


def busy_seconds(analysis: Analysis) -> float:
    """The processor time of the workers that have left this search."""
    return analysis._run.job.busy_seconds if analysis._run else 0.0
