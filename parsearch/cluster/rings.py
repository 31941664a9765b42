"""A host's end of a stream: it takes the workers' records for other hosts, and puts theirs in the last ring.

It reads no seal. Each worker that copies a record checks that, as it does for its neighbours'.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from parsearch.cluster.host_messages import Records
from parsearch.search.entry import MAX_WORK, work_of
from parsearch.search.sharing.stream import COUNT, ENTRY, HEADER_WORDS, SIZE, slots_in


class Rings:
    def __init__(self, words: memoryview, workers: int) -> None:
        rings = np.frombuffer(words, np.int64) if words else np.zeros((workers + 1) * HEADER_WORDS, np.int64)
        *self._of_workers, self._of_peers = rings.reshape(workers + 1, -1)
        self._read = [0] * workers

    def news(self, most_words: int) -> tuple[Records, ...]:
        """Since the last call. Where there is too much, the records that took least work are left out."""
        by_size = defaultdict(list)
        for index, ring in enumerate(self._of_workers):
            count, size = int(ring[COUNT]), int(ring[SIZE])
            if count > self._read[index]:
                slots = _slots_of(ring, size)
                numbers = np.arange(max(self._read[index], count - len(slots)), count)
                by_size[size].append(slots.take(numbers, axis=0, mode="wrap"))
                self._read[index] = count
        return tuple(
            Records(size, costliest(np.concatenate(parts), most_words // size).tobytes())
            for size, parts in by_size.items()
        )

    def append(self, news: tuple[Records, ...]) -> None:
        for size, data in news:
            slots, count = _slots_of(self._of_peers, size), int(self._of_peers[COUNT])
            records = costliest(np.frombuffer(data, np.int64).reshape(-1, size), len(slots))
            slots[(count + np.arange(len(records))) % max(1, len(slots))] = records
            self._of_peers[COUNT] = count + len(records)


def costliest(records: Any, most: int) -> Any:
    """In their order, since a later bound of a position replaces an earlier one."""
    if len(records) <= most:
        return records
    work: Any = work_of(records[:, ENTRY])
    return records[np.sort(np.argsort((MAX_WORK - work).astype(np.int8), kind="stable")[:most])]


def _slots_of(ring: Any, size: int) -> Any:
    return ring[HEADER_WORDS:][: slots_in(len(ring), size) * size].reshape(-1, size)
