"""A file that this process and its workers map, and that takes memory only where it is written."""

from __future__ import annotations

import contextlib
import mmap
import os
import sys
import tempfile
from typing import IO

from parsearch.search.probing.table_file import TEMPORARY_PREFIX, open_shared

GIVES_MEMORY_BACK = sys.platform == "linux"


class ScratchFile:
    """On Linux it has no name, and so ends with its last user however that dies."""

    def __init__(self, size: int) -> None:
        self.file: IO[bytes]
        if sys.platform == "linux":
            self.file = open(os.memfd_create(TEMPORARY_PREFIX), "r+b")  # noqa: SIM115
            self.path = shared_path(self.file, "")
        else:
            self.file = tempfile.NamedTemporaryFile(prefix=TEMPORARY_PREFIX)  # noqa: SIM115
            self.path = self.file.name
        try:
            self.file.truncate(size)
            self.pages = mmap.mmap(self.file.fileno(), size)
        except BaseException:
            self.file.close()
            raise

    def free(self, start: int, end: int) -> None:
        """Give back the whole pages between these bytes, where the system can."""
        start, end = start + -start % mmap.PAGESIZE, end - end % mmap.PAGESIZE
        if sys.platform == "linux" and start < end:
            with contextlib.suppress(OSError):
                self.pages.madvise(mmap.MADV_REMOVE, start, end - start)


def shared_path(file: IO[bytes], name: str) -> str:
    """By which a worker opens this very file; on Linux, even once its `name` has gone to another."""
    return f"/proc/{os.getpid()}/fd/{file.fileno()}" if sys.platform == "linux" else name


def map_shared(path: str) -> memoryview:
    with open(path, "r+b", opener=open_shared) as file:
        return memoryview(mmap.mmap(file.fileno(), 0))
