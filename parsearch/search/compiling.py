"""How the search's source tells the compiler about a function. In plain Python, neither changes anything."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

ENTRY_POINTS: set[Callable[..., Any]] = set()
OUT_OF_LINE: set[Callable[..., Any]] = set()


def entry_point(method: _Function) -> _Function:
    """Python may call it through the kernel. It takes up to four ints, and returns one."""
    ENTRY_POINTS.add(method)
    return method


def out_of_line(function: _Function) -> _Function:
    """For what recurses or is rare: inlined, it would only slow the compile and crowd the move loop."""
    OUT_OF_LINE.add(function)
    return function
