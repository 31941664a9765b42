"""Reaching a scheduler, and checking each machine before any code is sent to it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import cloudpickle
from distributed import Client

from parsearch.cluster import relay
from parsearch.cluster.host import open_host
from parsearch.errors import InputError, SearchError
from parsearch.version import __version__

_CONNECT_SECONDS = 4


def client_for(cluster: Any) -> Client:
    if isinstance(cluster, Client):
        if cluster.asynchronous or cluster.status != "running":
            raise InputError("the Dask client is closed or asynchronous; pass an open, blocking one")
        return cluster
    if not isinstance(cluster, str) or not cluster.strip():  # Dask would start a cluster of its own
        raise InputError(
            f"cluster must be a Dask client or an address such as tcp://HOST:8786, not {cluster!r}"
        )
    try:
        return Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise SearchError(
            f"no Dask scheduler answers at {cluster}; check the address, and that `dask scheduler` runs there"
        ) from None
    except Exception as error:
        raise InputError(
            f"Dask cannot use the address {cluster!r} ({one_line(error)}); write it as tcp://HOST:PORT, "
            "or as tls://HOST:PORT with certificates in Dask's configuration"
        ) from None


async def install_relay(client: Client) -> None:
    _check_python("the scheduler", await client.scheduler.versions())
    cloudpickle.register_pickle_by_value(relay)  # left on, since another thread may be connecting too
    await client.register_plugin(relay.Relay())


async def is_managed(client: Client) -> bool:
    return bool(await client.scheduler.get_metadata(keys=["cluster-manager-info"], default=None))


def is_adaptive(cluster: Any) -> bool:
    """Dask has no public way to ask. Should this one go, the relay still hears the cluster ask for a size."""
    adaptive: Any = getattr(cluster, "_adaptive", None)
    return getattr(adaptive, "periodic_callback", None) is not None and adaptive.maximum > 0


async def start_host(
    client: Client, address: str, session: str, numbers: range, table_mb: float | None
) -> None:
    """Open a host on the Dask worker at `address`. It says that it is ready in a message."""
    versions = await client.scheduler.proxy(worker=address, msg={"op": "versions"})
    _check_python(f"the host {address}", versions)
    version = (await client.run(_version_probe(), workers=[address]))[address]
    if version != __version__:
        has = "no parsearch" if version is None else f"parsearch {version}"
        raise SearchError(
            f"the host {address} has {has} and this machine has {__version__}; install the same version there"
        )
    try:
        await client.run(open_host, session, numbers, table_mb, workers=[address])
    except (InputError, SearchError) as error:
        raise type(error)(f"on the host {address}, {error}") from None


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__


def _check_python(machine: str, versions: dict[str, Any]) -> None:
    """Pickled code is bytecode, which crashes any other Python."""
    theirs, ours = versions["host"]["python"].split(".")[:2], list(map(str, sys.version_info[:2]))
    if theirs != ours:
        raise SearchError(
            f"{machine} runs Python {'.'.join(theirs)} and this machine runs {'.'.join(ours)}; "
            "use the same version on both"
        )


def _version_probe() -> Callable[[], str | None]:
    def parsearch_version() -> str | None:  # nested, so that it travels by value to a host without parsearch
        try:
            from parsearch.version import __version__
        except ImportError:
            return None
        return __version__

    return parsearch_version
