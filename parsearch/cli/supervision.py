"""Long work runs in a thread, so that the main one can show progress and always hears Ctrl-C.

An interrupt raised inside the compiler may be swallowed, and one raised inside a write may cut it short.
"""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from typing import TypeVar

from parsearch.cli.display import status_line
from parsearch.parallel.worker import in_background

_THREAD = "parsearch command"
_TICK_SECONDS = 0.1
_PARTIAL_RESULT_SECONDS = 5.0

Value = TypeVar("Value")


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a command as Ctrl-C does."""


def supervised(work: Callable[[], Value], progress: Callable[[], str] = lambda: "") -> Value:
    """The value of `work`. Meanwhile `progress` is asked at each tick, and a terminal shows what it says."""
    with status_line() as show:
        future = in_background(work, _THREAD)
        while not wait([future], _TICK_SECONDS).done:
            show(progress())
    return future.result()


def partial_result(work: Callable[[], Value | None]) -> Value | None:
    """What `work` gives after an interrupt; None if it fails, or hangs in a game's code."""
    try:
        return in_background(work, _THREAD).result(_PARTIAL_RESULT_SECONDS)
    except Exception:
        return None


@contextlib.contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
