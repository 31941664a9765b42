"""The cores and memory that this process may use, which in a container is less than the machine has."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores(cgroups: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> int:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    for folder in _group_folders(cgroups, membership, "cpu"):
        quota = _numbers(folder / "cpu.max") or _numbers(
            folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
    return max(1, cores)


def free_memory(cgroups: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> int:
    """In bytes."""
    free = int(psutil.virtual_memory().available)
    for folder in _group_folders(cgroups, membership, "memory"):
        limit = _numbers(folder / "memory.max") or _numbers(folder / "memory.limit_in_bytes")
        if limit:  # less only our own use: the group's includes file caches, which give way
            free = min(free, limit[0] - psutil.Process().memory_info().rss)
    return max(0, free)


def _group_folders(cgroups: Path, membership: Path, controller: str) -> Iterator[Path]:
    """This process's control group and those above it, in either version of the hierarchy."""
    try:
        lines = membership.read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            yield from (cgroups / controllers / part for part in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """The numbers in these files; none if one is missing or says that there is no limit."""
    try:
        numbers = [int(word) for file in files for word in file.read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []
