"""A tablebase's file, as any process maps it.

It holds `MAGIC` and the format's number, the records, the `Contents` as JSON, the length of those, and a
SHA-256 digest of all that. Numbers are little-endian.
"""

from __future__ import annotations

import json
import mmap
import os
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from parsearch.errors import SearchError
from parsearch.search.probing.tokens import Spelling

FORMAT = 1
MAGIC = b"parsearch tablebase\n"
HEAD = struct.Struct(f"<{len(MAGIC)}sI")
TAIL = struct.Struct("<Q32s")
TEMPORARY_PREFIX = "parsearch-scratch-"


class Contents(NamedTuple):
    game: dict[str, Any]
    """A `StoredGame`."""
    fields: list[str]
    settings: dict[str, str]
    """What else the rules read. It was the same in all the positions."""
    marked: list[str] | None
    """The classes of which it matters whether two places hold the same one; None for all."""
    clock: list[str]
    uses_images: bool
    needs_copy: bool
    symbols: list[Any]
    widths: list[int]
    """Of a key's words, a value and a run."""
    bucket_bits: int
    positions: int
    margins: Sequence[tuple[float, int]] = ()
    """Each size of a result, from the largest, with the number of steps that settled those positions."""
    has_late_endings: bool = False
    """Whether a game that ends just at the limit on plies may be drawn instead."""
    error: float = 0.0
    wins: Sequence[int] = ()
    """By their plies."""
    losses: Sequence[int] = ()
    way_to_longest: Sequence[str] = ()
    longest_line: Sequence[str] = ()

    @property
    def spelling(self) -> Spelling:
        return Spelling(tuple(self.fields), tuple(self.clock), self.uses_images, self.needs_copy)


class TableHandle(NamedTuple):
    """How a worker finds the file."""

    paths: tuple[str, ...]
    """The last is the one that the user knows."""
    digest: bytes


class MappedTable:
    def __init__(self, descriptor: int) -> None:
        # Compiled code needs a buffer that could be written to. As none is, all processes share the pages.
        self.memory = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY))
        length, self.digest = TAIL.unpack(self.memory[-TAIL.size :])
        self.records = self.memory[HEAD.size : -TAIL.size - length]
        self._text = self.memory[-TAIL.size - length : -TAIL.size]

    def contents(self) -> Contents:
        return Contents(**json.loads(bytes(self._text)))

    @classmethod
    def of(cls, handle: TableHandle) -> MappedTable:
        for path in handle.paths:
            try:
                with open(path, "rb", opener=open_shared) as file:
                    if (table := cls(file.fileno())).digest == handle.digest:
                        return table
            except (OSError, ValueError, struct.error):  # it has gone, or is another file by now
                continue
        raise SearchError(
            f"a worker does not find the tablebase at {handle.paths[-1]}; save it, leave it there while "
            "it is in use, and on a cluster give every host that path"
        )


def open_shared(path: str, flags: int) -> int:
    """Windows opens a temporary file again only for those who call it one too, and deletes any such file."""
    is_temporary = os.path.basename(path).startswith(TEMPORARY_PREFIX)
    return os.open(path, flags | (getattr(os, "O_TEMPORARY", 0) if is_temporary else 0))
