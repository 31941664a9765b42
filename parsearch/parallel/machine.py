"""The cores and memory that this process may use, which a container or a scheduler may limit.

psutil is imported where it is used, since it would add a tenth to the start of every worker.
"""

from __future__ import annotations

import contextlib
import math
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_CACHES = ("active_file", "inactive_file", "slab_reclaimable")


def usable_cores(cgroups: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> int:
    import psutil

    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    for folder in _group_folders(cgroups, membership, "cpu"):
        quota = _numbers(folder / "cpu.max") or _numbers(
            folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
    granted = os.environ.get("SLURM_CPUS_PER_TASK", "").strip()
    if re.fullmatch(r"0*[1-9][0-9]{0,8}", granted):
        cores = min(cores, int(granted))
    return max(1, cores)


def free_memory(cgroups: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> int:
    """In bytes."""
    import psutil

    free, resident = int(psutil.virtual_memory().available), int(psutil.Process().memory_info().rss)
    for folder in _group_folders(cgroups, membership, "memory"):
        if limit := _numbers(folder / "memory.max") or _numbers(folder / "memory.limit_in_bytes"):
            free = min(free, limit[0] - max(_memory_held(folder), resident))
    return max(0, free)


def address_space() -> int | None:
    """The bytes that each process may map, if they are limited."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def _memory_held(folder: Path) -> int:
    """By all of a group's processes, without its caches of files, which give way."""
    used = _numbers(folder / "memory.current") or _numbers(folder / "memory.usage_in_bytes") or [0]
    counts: dict[str, str] = {}
    with contextlib.suppress(OSError):
        counts = dict(re.findall(r"^(\w+) ([0-9]+)$", (folder / "memory.stat").read_text(), re.MULTILINE))
    caches = sum(int(counts.get(f"total_{name}", counts.get(name, 0))) for name in _CACHES)
    return used[0] - caches


def _group_folders(cgroups: Path, membership: Path, controller: str) -> Iterator[Path]:
    """This process's control group and those above it, in either version of the hierarchy."""
    try:
        lines = membership.read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, listed, path = line.split(":", 2)
        controllers, group = listed.split(","), Path(path.lstrip("/"))
        if not listed or controller in controllers:
            # The mount of several controllers need not name them in the order of this list.
            mounts = {listed, ",".join(sorted(controllers)), listed and controller}
            yield from (cgroups / mount / part for mount in mounts for part in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """The numbers in these files; none if one is missing or says that there is no limit."""
    try:
        numbers = [int(word) for file in files for word in file.read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []
