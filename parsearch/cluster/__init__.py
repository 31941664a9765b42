"""The same search on the workers of a Dask cluster, each of which is the *host* of one local pool."""

from __future__ import annotations

import importlib.util
from typing import Any

from parsearch.engine.runs import Workers
from parsearch.errors import InputError

__all__ = ["connect"]


def connect(cluster: Any, *, workers: int | None = None, table_mb: float | None = None) -> Workers:
    """`cluster` is a scheduler's address or a `distributed.Client`. The two sizes are each host's."""
    if importlib.util.find_spec("distributed") is None:
        raise InputError("a cluster needs Dask; install it with: pip install 'parsearch[cluster]'")
    from parsearch.cluster.cluster_pool import ClusterPool

    return ClusterPool(cluster, workers, table_mb)
