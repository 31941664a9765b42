"""A worker's part in building a tablebase."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from parsearch.compiler.intrinsics import float_of_bits
from parsearch.search.alphabeta import Searcher
from parsearch.search.driver import RootAlgorithm
from parsearch.search.kernel import Kernel
from parsearch.search.probing.tokens import Spelling
from parsearch.tablebase.arrays import MISSED, Arrays
from parsearch.tablebase.listing import Listing
from parsearch.tablebase.packing import Packing
from parsearch.tablebase.retrograde import Retrograde
from parsearch.tablebase.scratch_file import map_shared
from parsearch.tablebase.value_iteration import ValueIteration

Call = tuple[Any, ...]
"""The name of an entry point, and its arguments."""


class Site(NamedTuple):
    """Where a tablebase is being built."""

    name: bytes
    """No other site has it, though one may have the same path later."""
    path: str
    tasks: int
    spelling: Spelling
    codec_words: int = 0
    key_words: int = 1
    symbols: int = 0


class Output(NamedTuple):
    """The file that the records go into."""

    path: str
    start: int
    end: int
    widths: list[int]
    bucket_bits: int


class Done(NamedTuple):
    results: list[int]
    """Of the calls, up to the first that is negative."""
    missed: list[tuple[int, int]]
    gaps: tuple[float, float]
    """After a sweep: the widest, and their sum."""
    seconds: float


@dataclass(frozen=True)
class Task:
    """For `Query.task`. Doing it a second time, or a part of it, does no harm."""

    site: Site
    fields: dict[str, int]
    calls: list[Call]
    output: Output | None = None

    def __call__(self, kernel: Kernel, position: object) -> Done:
        return kernel.instance_of(TablebaseWorker).carry_out(kernel, self)


class TablebaseWorker(RootAlgorithm, Listing, Retrograde, ValueIteration, Packing):
    def __init__(self, searcher: Searcher[Any]) -> None:
        super().__init__(searcher)
        self.arrays = Arrays()
        self._site: Site | None = None
        self._prober: object = None

    def carry_out(self, kernel: Kernel, task: Task) -> Done:
        self._move_to(kernel, task.site)
        prober, results, began = self.searcher.prober, [], time.perf_counter()
        for name, number in task.fields.items():
            setattr(self, name, number)
        if (output := task.output) is not None:
            records = map_shared(output.path)[output.start : output.end]
            prober.records.attach(records, output.widths, output.bucket_bits)
        self.widest_bits = self.total_bits = 0
        try:
            for name, *arguments in task.calls:
                results.append(kernel.run(getattr(self, name), *arguments))
                if results[-1] < 0:
                    break
        finally:
            missed = prober.keys.take_missed() if prober.keys.has_missed else []
            if output is not None:  # or this worker would keep the file's memory
                prober.records.attach(memoryview(bytearray(8)), output.widths, 0)
        gaps = float_of_bits(self.widest_bits), float_of_bits(self.total_bits)
        return Done(results, missed if results[-1] == MISSED else [], gaps, time.perf_counter() - began)

    def _move_to(self, kernel: Kernel, site: Site) -> None:
        if self._site is None or site.name != self._site.name or self.searcher.prober is not self._prober:
            self._site = None
            kernel.begin_listing(site.spelling)
            self.arrays.attach(map_shared(site.path), site.tasks)
            self._prober = self.searcher.prober
        if site != self._site:
            keys = self.searcher.prober.keys
            keys.use_codec(self.arrays.codec[: site.codec_words], site.key_words)  # type: ignore[index,arg-type]
            keys.is_listing, keys.is_too_large, self._site = True, False, site
