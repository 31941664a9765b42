"""What the parts of a build share: the arrays, the workers that work on them, and the memory for it all."""

from __future__ import annotations

import mmap
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from parsearch.compiler.memory import WORD
from parsearch.errors import SearchError
from parsearch.parallel import machine, shortages
from parsearch.search.probing.codec import Codec
from parsearch.search.probing.records import SHARDS
from parsearch.search.probing.tokens import Spelling
from parsearch.tablebase.arrays import AREAS, MAX_TASKS, NOTE_WORDS, Arrays
from parsearch.tablebase.scratch_file import ScratchFile
from parsearch.tablebase.worker import Call, Done, Output, Site, Task

if TYPE_CHECKING:
    import numpy as np

_USABLE = 0.85  # of the free memory
_ROOM = 4  # an area has so many times the memory, since only what is written counts
_UNIT = SHARDS * mmap.ALLOCATIONGRANULARITY * 4
_TASKS_A_WORKER = 2  # so that a worker that is held up delays the others less


class Runner(Protocol):
    @property
    def workers(self) -> int: ...

    def run(self, tasks: Sequence[Task]) -> list[Done]:
        """Side by side."""


class Workspace:
    def __init__(self, runner: Runner, spelling: Spelling, memory_mb: float | None) -> None:
        self._runner, self.workers = runner, runner.workers
        self.memory = int(machine.free_memory() * _USABLE if memory_mb is None else memory_mb * (1 << 20))
        self.tasks = min(MAX_TASKS, max(4, 1 << (_TASKS_A_WORKER * runner.workers - 1).bit_length()))
        self._file = _reserve(max(self.memory, machine.free_memory()))
        self._area = len(self._file.pages) // len(AREAS)
        self.arrays = Arrays()
        self.arrays.attach(memoryview(self._file.pages), self.tasks)
        self.codec, self.site = Codec(), Site(os.urandom(16), self._file.path, self.tasks, spelling)
        self.activity = ""
        """What a progress line is to show."""

    def publish_codec(self) -> None:
        table = self.codec.table()
        if len(table) * WORD > self._area:
            raise shortages.of_memory()
        self.arrays.codec[: len(table)] = table  # type: ignore[index,assignment]
        sizes = {
            "codec_words": len(table),
            "key_words": len(self.codec.widths),
            "symbols": len(self.codec.symbols),
        }
        self.site = self.site._replace(**sizes)  # type: ignore[arg-type]

    def view(self, name: str) -> np.ndarray[Any, Any]:
        import numpy as np

        return np.asarray(getattr(self.arrays, name))

    def notes(self) -> np.ndarray[Any, Any]:
        return self.view("notes")[: self.tasks * NOTE_WORDS].reshape(self.tasks, NOTE_WORDS)

    def run(
        self, *phases: Sequence[Call], is_small: bool = False, output: Output | None = None, **fields: int
    ) -> list[Done]:
        """The calls of each phase run side by side. It ends with the first phase in which one fails."""
        if is_small or self.workers == 1:  # one task spares the waits between them
            return self._runner.run([Task(self.site, fields, [call for x in phases for call in x], output)])
        done: list[Done] = []
        for phase in phases:
            done += self._runner.run([Task(self.site, fields, [call], output) for call in phase])
            if min(results_of(done)) < 0:
                break
        return done

    def free(self, name: str, start: int = 0, end: int | None = None) -> None:
        """Between these bytes of an array, or else all of it."""
        base = list(AREAS).index(name) * self._area
        self._file.free(base + start, base + (self._area if end is None else end))

    def close(self) -> None:
        """The workers keep it mapped, but it then takes no memory."""
        self._file.free(0, len(self._file.pages))
        self._file.file.close()


def results_of(done: Sequence[Done]) -> list[int]:
    return [result for each in done for result in each.results]


def shares(count: int, parts: int) -> list[tuple[int, int]]:
    return [(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def _reserve(memory: int) -> ScratchFile:
    area = (
        _ROOM * memory if os.name == "posix" else _ROOM * memory // len(AREAS)
    )  # Windows takes disk for it all
    area = min(area, (machine.address_space() or 1 << 60) // (4 * len(AREAS)))
    while True:
        try:
            return ScratchFile((area // _UNIT | 1) * _UNIT * len(AREAS))
        except OSError as error:
            if area < _UNIT:
                failure = SearchError(f"no memory is to be had for a tablebase ({error.strerror}); free some")
                raise shortages.as_shortage(error) or failure from None
            area //= 2
