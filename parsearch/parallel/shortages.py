"""Puts into words what the system has run out of."""

from __future__ import annotations

import contextlib
import errno
from collections.abc import Iterator

from parsearch.errors import SearchError
from parsearch.parallel import machine

_NO_THREAD = "can't start new thread"
_NO_ROOM_FOR_A_LIBRARY = ("failed to map segment", "cannot map zero-fill pages", "Cannot allocate memory")
_COMMIT_LIMIT = 1455  # Windows' number for a full paging file


def as_shortage(error: BaseException) -> SearchError | None:
    """None if `error` is about something else."""
    number = error.errno if isinstance(error, OSError) else None
    if number in (errno.EMFILE, errno.ENFILE):
        return SearchError("too many files are open; use fewer workers, or raise the limit with `ulimit -n`")
    is_thread = isinstance(error, RuntimeError) and _NO_THREAD in str(error)
    is_library = isinstance(error, ImportError) and any(text in str(error) for text in _NO_ROOM_FOR_A_LIBRARY)
    is_memory = number == errno.ENOMEM or getattr(error, "winerror", None) == _COMMIT_LIMIT
    if is_thread:
        return _of_room("a thread could not be started", "raise the limit on processes")
    return of_memory() if is_library or is_memory or isinstance(error, MemoryError) else None


def of_memory() -> SearchError:
    return _of_room("memory has run out", "a smaller table")


def _of_room(what: str, cure: str) -> SearchError:
    if (limit := machine.address_space()) is not None:
        return SearchError(
            f"{what}, with the address space limited to {limit >> 20:,} MB; raise that with `ulimit -v`, "
            "or use a smaller table"
        )
    return SearchError(f"{what}; use fewer workers, or {cure}")


@contextlib.contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (shortage := as_shortage(error)) is None:
            raise
        raise shortage from None
