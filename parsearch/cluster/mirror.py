"""Keeps one host's claims, bounds and shared table in step with the other hosts'.

Nothing here can change a result: bounds and entries are sealed, and a claim only affects the order of work.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.cluster.host_messages import SharedChanges, TableEntries
from parsearch.parallel.block import Block
from parsearch.search.entry import depth_mode_of, work_of
from parsearch.search.sharing import control, exports
from parsearch.search.sharing.bounds import (
    BOUND_WORDS,
    BUCKET_WORDS,
    CHECK,
    ENTRY,
    KEY,
    REST,
    bucket_count,
    job_tag,
    job_tag_of,
    seal_of,
    unused_words,
)
from parsearch.search.sharing.claims import CLAIM_WORDS, claimant, eldest_of, is_split

_WAYS = BUCKET_WORDS // BOUND_WORDS
_RECAP_ENTRIES = 8192
_exports: Any = exports  # its functions take arrays too, which their annotations do not say


class Mirror:
    def __init__(self, block: Block, workers: range) -> None:
        """`workers` are the numbers of this host's."""
        self._workers = workers
        self._controls = [np.frombuffer(block.control(index), np.int64) for index in range(len(workers))]
        self._words = block.bounds
        words = np.frombuffer(block.bounds, np.int64)
        self._claims = words[:CLAIM_WORDS]
        bounds = words[CLAIM_WORDS:][: bucket_count(len(words)) * BUCKET_WORDS]
        self._entries = bounds.reshape(-1, BOUND_WORDS)
        self._buckets = self._entries.reshape(-1, _WAYS, BOUND_WORDS)
        self._table = np.frombuffer(unused_words(block.bounds), np.int64)
        self._exports_read = [0] * len(workers)
        self._claims_of: dict[str, dict[int, int]] = {}

    def changes(self, most_words: int) -> SharedChanges:
        """This host's claims, and what its workers have listed since the last call.

        Of the shared table, only the entries that took most work are sent, up to `most_words`.
        """
        listed = np.unique(np.concatenate([self._new_exports(index) for index in range(len(self._controls))]))
        sizes, table = _exports.size_of(listed), []
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike = listed[sizes == size]
            costliest = np.argsort(-_exports.work_of(alike), kind="stable")[: most_words // (size + 1)]
            places = _exports.place_of(alike[costliest])[:, None]
            table.append(
                TableEntries(size, np.hstack([places, self._table[places + np.arange(size)]]).tobytes())
            )
        rows = (_exports.place_of(listed[sizes == 0]) - CLAIM_WORDS) // BOUND_WORDS
        return SharedChanges(self._own_claims(), self._entries[rows].tobytes(), tuple(table))

    def recap(self, job: int) -> SharedChanges:
        """This host's claims, and the bounds of the job that took most work, whoever found them."""
        rows = np.flatnonzero(_job_tag(self._entries) == job_tag(job))
        costliest = np.argsort(_work(self._entries[rows]).astype(np.int8), kind="stable")[-_RECAP_ENTRIES:]
        return SharedChanges(self._own_claims(), self._entries[rows[costliest]].tobytes())

    def absorb(self, peer: str, words: SharedChanges) -> None:
        self._replace_claims(peer, words.claims)
        if words.bounds:
            self._store(np.frombuffer(words.bounds, np.int64).reshape(-1, BOUND_WORDS))
        for size, data in words.table:
            rows = np.frombuffer(data, np.int64).reshape(-1, size + 1)
            rows = rows[rows[:, 0] + size <= len(self._table)]  # the sender's may be larger
            self._table[rows[:, :1] + np.arange(size)] = rows[:, 1:]

    def forget(self, peer: str) -> None:
        """Clear a dead host's claims. Its bounds stay true."""
        self._replace_claims(peer, {})

    def _new_exports(self, index: int) -> Any:
        words = self._controls[index]
        count = int(words[control.EXPORTS])
        first, self._exports_read[index] = max(self._exports_read[index], count - control.EXPORT_SLOTS), count
        return words[control.EXPORT_RING + np.arange(first, count) % control.EXPORT_SLOTS]

    def _own_claims(self) -> dict[int, int]:
        held = ((place, self._words[place]) for place in np.flatnonzero(self._claims != 0).tolist())
        return {place: claim for place, claim in held if claimant(claim) in self._workers}

    def _replace_claims(self, peer: str, claims: dict[int, int]) -> None:
        words = self._words
        for place, released in self._claims_of.pop(peer, {}).items():
            if words[place] == released != claims.get(place):  # else another has claimed it since
                words[place] = 0
        for place, claim in claims.items():
            if words[place] == 0 or _precedence(claim) > _precedence(words[place]):
                words[place] = claim
        if claims:
            self._claims_of[peer] = claims

    def _store(self, entries: Any) -> None:
        """Place each as a worker would: over its node's old bound, another job's, or the cheapest."""
        keys = _key(entries)
        buckets = keys & len(self._buckets) - 1
        there, arriving = self._buckets[buckets], entries[:, None]
        worth = np.where(_job_tag(there) == _job_tag(arriving), _work(there), -1)
        worth[(_key(there) == keys[:, None]) & (_depth_mode(there) == _depth_mode(arriving))] = -2
        self._buckets[buckets, worth.argmin(axis=1)] = entries


def _precedence(claim: int) -> tuple[bool, bool, int]:
    """Every host keeps the same one of two rival claims: the one that says more, else the lower worker's."""
    return is_split(claim), eldest_of(claim) != 0, -claimant(claim)


def _key(entries: Any) -> Any:
    return entries[..., KEY] ^ seal_of(entries[..., ENTRY], entries[..., REST])


def _job_tag(entries: Any) -> Any:
    return job_tag_of(entries[..., CHECK])


def _depth_mode(entries: Any) -> Any:
    return depth_mode_of(entries[..., ENTRY])


def _work(entries: Any) -> Any:
    return work_of(entries[..., ENTRY])
