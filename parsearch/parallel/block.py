"""The block of shared memory: each worker's control block, then the claims, the bounds and the rings."""

from __future__ import annotations

import contextlib
import errno
import mmap
import os
import sys
import threading
from collections.abc import Iterator
from multiprocessing import shared_memory
from types import SimpleNamespace
from typing import Any, NamedTuple

from parsearch.errors import SearchError
from parsearch.search.sharing.claims import CLAIM_WORDS
from parsearch.search.sharing.context import TableSize, WorkerContext
from parsearch.search.sharing.control import CONTROL_WORDS
from parsearch.search.sharing.stream import HEADER_WORDS

_BYTES_A_WORKER = 1 << 20  # few, so that the bounds stay in the caches
_LEAST_FOR_A_HOST = 16 << 20  # whose rings are read far less often
_LEAST_BYTES = 1 << 16
_WORD = 8
_tracker_lock = threading.Lock()


class Handle(NamedTuple):
    """How a worker finds the block: by name on Windows, elsewhere by a descriptor that it inherits."""

    name: str
    descriptor: int
    workers: int
    size: int


class Block:
    def __init__(self, buffer: Any, workers: int) -> None:
        self._words = memoryview(buffer).cast("q")
        self._workers = workers

    @classmethod
    def private(cls, workers: int, shared_bytes: int = 0) -> Block:
        """For workers that are threads of this process."""
        return cls(bytearray(_size(workers, shared_bytes)), workers)

    @classmethod
    def attach(cls, handle: Handle) -> Block:
        if sys.platform == "win32":
            return cls(mmap.mmap(-1, handle.size, tagname=handle.name), handle.workers)
        flags = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)  # not a fault a page in the first search
        return cls(mmap.mmap(handle.descriptor, handle.size, flags), handle.workers)

    def control(self, index: int) -> memoryview:
        return self._words[index * CONTROL_WORDS : (index + 1) * CONTROL_WORDS]

    def context(self, index: int, table: TableSize, first_worker: int | None) -> WorkerContext:
        """Of the words after the claims, the bounds take half, the entries' rings 3/8 and the bounds' 1/8."""
        rest, rings = self._words[self._workers * CONTROL_WORDS :], self._workers + 1
        eighth = max(0, len(rest) - CLAIM_WORDS) // 8
        ring_words = eighth // (rings * HEADER_WORDS) * HEADER_WORDS
        bounds, rest = rest[: CLAIM_WORDS + 4 * eighth], rest[CLAIM_WORDS + 4 * eighth :]
        entry_rings, bound_rings = rest[: 3 * rings * ring_words], rest[3 * eighth :][: rings * ring_words]
        return WorkerContext(
            self.control(index), bounds, entry_rings, bound_rings, table, index, self._workers, first_worker
        )


class SharedBlock:
    """Owns the memory. Its name is removed at once, so that it ends with its last user however that dies."""

    def __init__(self, workers: int, shared_bytes: int) -> None:
        while True:
            try:
                self._memory = _reserve(_size(workers, shared_bytes))
                break
            except OSError as error:
                if error.errno in (errno.EMFILE, errno.ENFILE):
                    raise
                shared_bytes //= 2
                if shared_bytes < _LEAST_BYTES:
                    raise SearchError(
                        f"no shared memory is to be had ({error}); free 1 MB of it, or use one worker"
                    ) from None
        descriptor = -1
        if sys.platform != "win32":  # above the standard streams, which a daemon may have closed
            import fcntl

            descriptor = fcntl.fcntl(vars(self._memory)["_fd"], fcntl.F_DUPFD_CLOEXEC, 3)
            self._memory.close()
        self.handle = Handle(self._memory.name, descriptor, workers, _size(workers, shared_bytes))

    def close(self) -> None:
        if sys.platform == "win32":
            self._memory.close()
        else:
            os.close(self.handle.descriptor)


def usual_bytes(workers: int, has_peers: bool) -> int:
    """Of the bounds and the rings."""
    return max(workers * _BYTES_A_WORKER, _LEAST_FOR_A_HOST * has_peers)


def _size(workers: int, shared_bytes: int) -> int:
    return _WORD * (workers * CONTROL_WORDS + (CLAIM_WORDS if shared_bytes else 0)) + shared_bytes


def _reserve(size: int) -> shared_memory.SharedMemory:
    with _untracked():
        memory = shared_memory.SharedMemory(create=True, size=size)
        memory.unlink()
    if sys.platform == "linux":
        try:
            os.posix_fallocate(memory._fd, 0, size)  # type: ignore[attr-defined]
        except OSError:  # better now than as a SIGBUS at the first touch
            memory.close()
            raise
    return memory


@contextlib.contextmanager
def _untracked() -> Iterator[None]:
    """Keep `multiprocessing` from starting a process to watch a name that is about to go.

    Python 3.13 has `track=False` for this.
    """
    with _tracker_lock:
        tracker = getattr(shared_memory, "resource_tracker", None)
        ours = threading.get_ident()

        def unless_ours(name: str) -> Any:
            return lambda *facts: threading.get_ident() == ours or getattr(tracker, name)(*facts)

        stand_in = SimpleNamespace(register=unless_ours("register"), unregister=unless_ours("unregister"))
        vars(shared_memory)["resource_tracker"] = stand_in
        try:
            yield
        finally:
            vars(shared_memory)["resource_tracker"] = tracker
