"""A series of searches with one request, as in `search_each` or a file of positions."""

from __future__ import annotations

import collections
import queue
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeAlias, TypeVar

from parsearch.board.protocol import Board
from parsearch.engine.analysis import Analysis, submit
from parsearch.engine.interrupts import next_in
from parsearch.engine.runs import Workers
from parsearch.parallel.threads import start_thread

_POSITIONS_AHEAD = 64  # for each worker: how far a file's reader may get ahead of a slow position

Tag = TypeVar("Tag")
Attempt: TypeAlias = Analysis | Exception | None
"""An item's analysis, or why it could not start; None for an item with no board."""


class Series(Generic[Tag]):
    """Starts a search for each item, and knows those that `cancel` must stop.

    It takes no lock, since Ctrl-C could leave one held.
    """

    def __init__(
        self,
        items: Iterable[tuple[Tag, Board | None]],
        prepare: Callable[[Tag, Board], Analysis],
        on_start: Callable[[Tag, Analysis], None] | None,
    ) -> None:
        self._items, self._prepare, self._on_start = items, prepare, on_start
        self._pending: collections.deque[Analysis] = collections.deque()
        self._is_cancelled = False
        self._permits: queue.SimpleQueue[None] = queue.SimpleQueue()  # each lets the reader start one more
        self._ready: queue.SimpleQueue[tuple[Tag, Attempt] | BaseException | None] = queue.SimpleQueue()

    def one_at_a_time(self) -> Iterator[tuple[Tag, Attempt]]:
        for tag, board in self._items:
            yield tag, self._start(tag, board)
            self._pending.clear()

    def reading_ahead(self, workers: Workers) -> Iterator[tuple[Tag, Attempt]]:
        """Start searches early, on a thread, because the next item may be slow to come."""
        start_thread(lambda: self._read(workers), "parsearch reader")
        while (item := next_in(self._ready)) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
            if isinstance(item[1], Analysis):
                self._pending.popleft()
            self._permits.put(None)

    def cancel(self) -> None:
        self._is_cancelled = True
        self._permits.put(None)
        for analysis in reversed(self._pending.copy()):  # last first, or freed workers would start on them
            analysis.stop()

    def _start(self, tag: Tag, board: Board | None) -> Attempt:
        if board is None:
            return None
        try:
            analysis = self._prepare(tag, board)
        except Exception as error:
            return error
        self._pending.append(analysis)  # first, so that no search ever runs without being listed
        try:
            submit(analysis)
        except Exception as error:
            self._pending.pop()
            return error
        if self._is_cancelled:  # `cancel` may have come too early to stop it
            analysis.stop()
        elif self._on_start is not None:
            self._on_start(tag, analysis)
        return analysis

    def _read(self, workers: Workers) -> None:
        ahead = 0
        try:
            for tag, board in self._items:
                if ahead >= _POSITIONS_AHEAD * workers.size:  # a cluster's size may change
                    self._permits.get()
                else:
                    ahead += 1
                if self._is_cancelled:
                    return
                self._ready.put((tag, self._start(tag, board)))
            self._ready.put(None)
        except BaseException as error:
            self._ready.put(error)
