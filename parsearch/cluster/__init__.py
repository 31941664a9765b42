"""The same search on the workers of a Dask cluster, each of which is the *host* of one local pool."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from parsearch.extras import import_extra

if TYPE_CHECKING:
    from parsearch.cluster.cluster_pool import ClusterPool

__all__ = ["connect"]


def connect(cluster: Any, *, workers: int | None = None, table_mb: float | None = None) -> ClusterPool:
    """`cluster` is a scheduler's address or a `distributed.Client`. The two sizes are each host's."""
    import_extra("distributed", library="distributed", extra="cluster")
    from parsearch.cluster.cluster_pool import ClusterPool

    return ClusterPool(cluster, workers, table_mb)
