"""Read the limits that containers and batch queues set through Linux's cgroups, v1 or v2."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_ROOT = Path("/sys/fs/cgroup")
_MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")
_QUOTA_AND_PERIOD = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])


def memory_in_containers(
    membership: Path = _MEMBERSHIP, root: Path = _ROOT
) -> Iterator[tuple[int, int]]:
    """Yield each limit on memory, with the bytes that are in use under it."""
    for group in _groups("memory", membership, root):
        for name in _MEMORY_LIMITS:
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((group / name).read_text()), _memory_in_use(group)
        # In version 1, only this shows a limit on a parent group that the container cannot see.
        with suppress(OSError, ValueError, KeyError):
            yield _statistics(group)["hierarchical_memory_limit"], _memory_in_use(group)


def cores_in_containers(membership: Path = _MEMBERSHIP, root: Path = _ROOT) -> Iterator[int]:
    """Yield each quota of CPU time, in cores, rounded up."""
    for group in _groups("cpu", membership, root):
        for names in _QUOTA_AND_PERIOD:
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                if quota > 0:
                    yield math.ceil(quota / period)


def _groups(controller: str, membership: Path, root: Path) -> Iterator[Path]:
    """Yield the folders of this process's groups, and of all groups above them."""
    if not membership.exists():
        return
    for line in membership.read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers == "" or controller in controllers.split(","):
            top, group = root / controller if controllers else root, Path(name.lstrip("/"))
            yield from (top / level for level in (group, *group.parents))


def _memory_in_use(group: Path) -> int:
    """Count private and shared memory, but not cached files, which the system can drop."""
    sizes = _statistics(group)
    kinds = ("total_rss", "total_shmem") if "total_rss" in sizes else ("anon", "shmem")
    return sum(sizes.get(kind, 0) for kind in kinds)


def _statistics(group: Path) -> dict[str, int]:
    lines = (group / "memory.stat").read_text().splitlines()
    return {name: int(size) for name, size in map(str.split, lines)}
