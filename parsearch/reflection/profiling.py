"""Watches the calls that this thread makes."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any


@contextlib.contextmanager
def profiled_by(watch: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """Afterwards the program's own profiler goes on, if it has one."""
    usual: Any = sys.getprofile()
    try:
        sys.setprofile(watch)
        yield
    finally:
        sys.setprofile(usual if callable(usual) else None)
        if hasattr(usual, "enable"):  # cProfile's, which is not a function
            usual.enable()
