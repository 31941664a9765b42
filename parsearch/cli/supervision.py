"""Long work runs in a thread, so that the main one can show progress and always hears Ctrl-C.

An interrupt raised inside the compiler may be swallowed, and one raised inside a write may cut it short.
"""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from parsearch.parallel.worker import start_deep_thread

_TICK_SECONDS = 0.1
_PARTIAL_RESULT_SECONDS = 5.0

Value = TypeVar("Value")


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a command as Ctrl-C does."""


class Background(Generic[Value]):
    def __init__(self, work: Callable[[], Value]) -> None:
        self._work, self.ended = work, threading.Event()
        self._error: BaseException | None = None
        start_deep_thread(self._run, "parsearch command")

    def wait(self, tick: Callable[[], None] = lambda: None) -> Value:
        """The work's value or exception. `tick` is called now and then meanwhile."""
        while not self.ended.wait(_TICK_SECONDS):
            tick()
        if self._error is not None:
            raise self._error
        return self._value

    def _run(self) -> None:
        try:
            self._value = self._work()
        except BaseException as error:
            self._error = error
        self.ended.set()


def partial_result(work: Callable[[], Value | None]) -> Value | None:
    """What `work` gives after an interrupt; None if it fails, or hangs in a game's code."""
    background = Background(work)
    try:
        return background.wait() if background.ended.wait(_PARTIAL_RESULT_SECONDS) else None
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
