"""Waiting and cleaning up when Ctrl-C may strike at any moment, even during the clean-up."""

from __future__ import annotations

import contextlib
import queue
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

WAKE_SECONDS = 0.2  # the longest wait on a caller's thread, since Windows delivers Ctrl-C only between waits

Item = TypeVar("Item")


def next_in(items: queue.SimpleQueue[Item]) -> Item:
    while True:
        with contextlib.suppress(queue.Empty):
            return items.get(timeout=WAKE_SECONDS)


def with_cleanup(items: Iterable[Item], cleanup: Callable[[], object]) -> Generator[Item, None, None]:
    """Yield `items`, and call `cleanup` however the loop ends. It must be safe to call twice."""
    try:
        try:
            yield from items
        finally:
            cleanup()
    except KeyboardInterrupt:  # it may have cut the first call short
        cleanup()
        raise
