"""Long work on a thread that has room for a deep search, and that never holds up the program's exit."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from parsearch.parallel.worker import start_deep_thread

Value = TypeVar("Value")


def in_background(work: Callable[[], Value]) -> Future[Value]:
    future = Future[Value]()
    future.set_running_or_notify_cancel()  # a thread cannot be cancelled

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    start_deep_thread(run, "parsearch command")
    return future
