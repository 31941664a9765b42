"""Writes a file whole or not at all, so that neither a kill nor a power cut leaves half of one."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO


@contextlib.contextmanager
def writing_whole(path: str | os.PathLike[str], *, is_only_writer: bool = False) -> Iterator[IO[bytes]]:
    """A draft that takes the place of `path` once the block has ended well. Raises `OSError`.

    The only writer of a file also clears away the draft of one that was killed.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{'draft' if is_only_writer else os.urandom(6).hex()}")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            flush_to_disk(file)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(file: IO[bytes]) -> None:
    file.flush()
    if sys.platform == "darwin":  # where `fsync` leaves the data in the drive's own cache
        import fcntl

        with contextlib.suppress(OSError):  # some file systems lack it
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
    os.fsync(file.fileno())
