"""Compiles a board that has no decorator but offers `compiled_twins()`, and gives up where that fails.

A twin is a `@compiled` board with the same moves, results and scores. The board itself stays what books,
results and the plain search know. Its author has not asked for compiling, so no failure of it is an error.
"""

from __future__ import annotations

import dataclasses
import functools
import re
import threading
from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

from parsearch.backends.native.availability import has_compiler, log
from parsearch.board.protocol import Board
from parsearch.errors import ParsearchError
from parsearch.extras import in_one_line
from parsearch.identity.faithful_copy import check_copy
from parsearch.reflection.constants import constants_of

_T = TypeVar("_T")

_MOST_VERSIONS = 5
_GAMES_REMEMBERED = 256
_ALL = -1
_RUNS_PLAIN = "runs as plain Python, far more slowly: "
_KEEPS_CHANGING = _RUNS_PLAIN + (
    "the constants that its code reads keep changing, and each change takes a compile; "
    "keep such values in attributes of the game"
)
_lock = threading.Lock()


@dataclasses.dataclass
class _Record:
    """Of some code, whatever its constants hold: they may change with every search."""

    failed: set[int] = dataclasses.field(default_factory=set)
    """The twins, by their places. `_ALL` stands for them all."""
    versions: set[str] = dataclasses.field(default_factory=set)
    """A digest for each state of the constants that has been compiled."""
    told: set[str] = dataclasses.field(default_factory=set)


def has_twins(board: Board) -> bool:
    return hasattr(board, "compiled_twins") and has_compiler()


def with_twin(board: Any, attempt: Callable[[Board], _T]) -> _T | None:
    """What `attempt` gives for the first twin with which it does not fail. None means: run plain."""
    record, failure = _record_of(board), None
    if _ALL in record.failed:
        return None
    try:
        for place, twin in enumerate(board.compiled_twins()):
            if place in record.failed:
                continue
            constants_of(type(twin)).refresh()
            version = constants_of(type(twin)).walk.digest
            if version not in record.versions and len(record.versions) >= _MOST_VERSIONS:
                warn_once(board, _KEEPS_CHANGING)
                return None
            try:
                check_copy(twin, twin, is_compiled=True)
                answer = attempt(twin)
            except Exception as error:
                failure = error
                record.failed.add(place)
            else:
                record.versions.add(version)
                return answer
    except Exception as error:
        failure = error
    if failure is not None:
        give_up(board, failure)
    return None


def give_up(board: Board, failure: Exception) -> None:
    """If the fault is the game's own, the plain search raises it."""
    _record_of(board).failed.add(_ALL)
    text = str(failure) if isinstance(failure, ParsearchError) else in_one_line(failure)
    warn_once(board, _RUNS_PLAIN, re.sub(r",? or drop @compiled|; drop @compiled", "", text))


def warn_once(board: Board, message: str, detail: str = "") -> None:
    with _lock:
        told = _record_of(board).told
        is_new = message not in told
        told.add(message)
    if is_new:
        log.warning("warning: %s %s%s", type(board).__name__, message, detail)


def _record_of(board: Board) -> _Record:
    walk = constants_of(type(board)).walk
    return _record(type(board).__name__, frozenset(function.__code__ for function in walk.readings))


@functools.lru_cache(maxsize=_GAMES_REMEMBERED)
def _record(name: str, code: frozenset[CodeType]) -> _Record:
    return _Record()
