"""Starts threads from one that may get Ctrl-C at any moment.

An interrupt within `Thread.start` becomes a `RuntimeError`, and one that strikes as a `Thread` is freed is
lost in a weak reference's callback. So a bare thread starts each, and the caller never holds the `Thread`.
"""

from __future__ import annotations

import _thread
import queue
import threading
from collections.abc import Callable

from parsearch.parallel import shortages

_stack_size_lock = threading.Lock()


def start_thread(target: Callable[[], object], name: str, stack_bytes: int = 0) -> int:
    """Start a daemon thread, and return its identifier."""
    outcome: queue.SimpleQueue[int | Exception] = queue.SimpleQueue()

    def start() -> None:
        try:
            outcome.put(_start(threading.Thread(target=target, name=name, daemon=True), stack_bytes))
        except Exception as error:
            outcome.put(error)

    with shortages.explained():
        _thread.start_new_thread(start, ())
        if isinstance(identifier := outcome.get(), Exception):
            raise identifier
    return identifier


def _start(thread: threading.Thread, stack_bytes: int) -> int:
    with _stack_size_lock:
        usual = threading.stack_size(stack_bytes)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread.ident or 0
