"""Keeps one host's claims in step with the other hosts', and joins its streams to theirs.

Nothing here can change a result: records are sealed, and a claim only affects the order of work.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from parsearch.cluster.host_messages import Records, SharedChanges
from parsearch.cluster.rings import Rings, costliest
from parsearch.search.sharing import bounds
from parsearch.search.sharing.claims import CLAIM_WORDS, claimant, eldest_of, is_split
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.seal import MASK_48, salt_of, seal_of
from parsearch.search.sharing.stream import BACKLOG, seal_record


class Mirror:
    def __init__(self, first: WorkerContext) -> None:
        """From the context of the host's first worker."""
        self._workers, self._words = range(first.worker, first.worker + first.pool_size), first.bounds
        words = np.frombuffer(first.bounds, np.int64)
        self._claims = words[:CLAIM_WORDS]
        buckets = words[CLAIM_WORDS:][: bounds.bucket_count(len(words)) * bounds.BUCKET_WORDS]
        self._bounds: Any = buckets.reshape(-1, bounds.BOUND_WORDS)
        self._bound_rings = Rings(first.bound_rings, first.pool_size)
        self._entry_rings = Rings(first.entry_rings, first.pool_size)
        self._claims_of: dict[str, dict[int, int]] = {}

    def changes(self, most_words: int) -> SharedChanges:
        """This host's claims, and up to `most_words` of each stream's news."""
        return SharedChanges(
            self._own_claims(), self._bound_rings.news(most_words), self._entry_rings.news(most_words)
        )

    def recap(self, job: int) -> SharedChanges:
        """This host's claims, and the bounds of the job that took most work, whoever found them."""
        key, check, entry, rest = self._bounds[
            bounds.job_tag_of(self._bounds[:, bounds.CHECK]) == bounds.job_tag(job)
        ].T
        seal = seal_of(entry, rest)  # a torn bound gets keys that match no node
        keys: Any = [key ^ seal, (check ^ seal & MASK_48) & bounds.KEY_AND_WORKER]
        records = np.column_stack(
            [seal_record(salt_of(job), entry, rest, keys, 0, len(keys)), entry, rest, *keys]
        )
        return SharedChanges(
            self._own_claims(), (Records(records.shape[1], costliest(records, BACKLOG).tobytes()),)
        )

    def absorb(self, peer: str, changes: SharedChanges) -> None:
        self._replace_claims(peer, changes.claims)
        self._bound_rings.append(changes.bounds)
        self._entry_rings.append(changes.entries)

    def forget(self, peer: str) -> None:
        """Clear a dead host's claims. Its bounds stay true."""
        self._replace_claims(peer, {})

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


def _precedence(claim: int) -> tuple[bool, bool, int]:
    """Every host keeps the same one of two rival claims: the one that says more, else the lower worker's."""
    return is_split(claim), eldest_of(claim) != 0, -claimant(claim)
