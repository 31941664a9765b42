"""A worker: takes one order after another, and keeps its table for as long as the game stays the same."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from parsearch.backends.native.program import Program
from parsearch.backends.plain.move_names import ObjectNames
from parsearch.book.client import BookClient, SendToBook
from parsearch.errors import SearchError
from parsearch.parallel import shortages
from parsearch.parallel.messages import Done, Order, Progress, Started
from parsearch.parallel.threads import start_thread
from parsearch.search.driver import answer
from parsearch.search.kernel import STACK_BYTES, Kernel
from parsearch.search.query import Report
from parsearch.search.sharing import control
from parsearch.search.sharing.context import WorkerContext

_Value = TypeVar("_Value")


class Worker:
    def __init__(
        self, context: WorkerContext, send: Callable[[Started | Progress | Done], None], to_book: SendToBook
    ) -> None:
        self._context, self._send, self._to_book = context, send, to_book
        self._kernel: Kernel | None = None
        self._receiver: Any = None

    def carry_out(self, order: Order) -> None:
        last: Report | None = None
        error: BaseException | None = None
        began = time.thread_time()
        try:
            if order.game is not None:
                with shortages.explained():
                    self._load(order.game)
                began = time.thread_time()
                self._send(Started(order.job))
            if self._kernel is None:
                raise SearchError("the worker could not load the game; see the error before this one")
            position, moves = self._receiver.unpack(order.position) if self._receiver else order.position
            book = order.query.book and BookClient(self._kernel, position, order.query.book, self._to_book)
            tell = functools.partial(self._report, order.job) if order.eager else None
            for last in answer(self._kernel, order.job, position, moves, order.query, book, tell):
                if tell and not last.final:
                    tell(last)
        except BaseException as raised:  # even a game's sys.exit() is the caller's to see
            error = raised
            if self._kernel is not None:
                self._kernel.forget()  # or the traceback would keep the whole table alive
        words = self._context.control
        counts = (
            (words[control.NODES], words[control.EVALUATIONS])
            if words[control.COUNTED_JOB] == order.job
            else (0, 0)
        )
        self._send(Done(order.job, last, error, *counts, time.thread_time() - began))

    def _report(self, job: int, report: Report) -> None:
        self._send(Progress(job, report))
        self._context.control[control.REPORTS] += 1  # afterwards, so that nobody waits for a stopped worker

    def _load(self, game: Any) -> None:
        self._kernel = self._receiver = None  # the old table goes before the new one comes
        if isinstance(game, bytes):
            from parsearch.shipping.receiver import Receiver

            self._receiver = Receiver(game)
            game = self._receiver.game
        self._kernel = kernel_for(game, self._context, self._receiver and self._receiver.object_names)


def kernel_for(game: Any, context: WorkerContext, object_names: ObjectNames | None = None) -> Kernel:
    """`game` is a `Program` or a class. Each backend is imported only if it is needed."""
    if isinstance(game, Program):
        from parsearch.backends.native.kernel import NativeKernel

        return NativeKernel(game, context)
    from parsearch.backends.plain.kernel import PlainKernel

    return PlainKernel(game, context, object_names)


def in_background(work: Callable[[], _Value], name: str) -> Future[_Value]:
    """So that the caller's thread hears Ctrl-C, even while a game compiles."""
    future = Future[_Value]()
    future.set_running_or_notify_cancel()  # a thread cannot be cancelled

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    start_deep_thread(run, name)
    return future


def start_deep_thread(target: Callable[[], None], name: str) -> int:
    """A thread whose stack holds the longest line."""
    return start_thread(target, name, STACK_BYTES)
