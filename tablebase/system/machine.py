"""What this machine has to spare."""

import os
import resource
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

_SAFE_SHARE = 0.75
_USUAL_OPEN_FILES = 16
_CGROUPS = Path("/sys/fs/cgroup")


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spare_open_files() -> int:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if limit == resource.RLIM_INFINITY else limit - _USUAL_OPEN_FILES


def free_disk(folder: Path) -> int:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    return shutil.disk_usage(existing).free


def default_memory() -> int:
    """Return a safe share of what this process could grow to, within any container's limit."""
    usage = psutil.Process().memory_info()
    spare = [psutil.virtual_memory().available, *spare_in_containers()]
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space != resource.RLIM_INFINITY:
        spare.append(address_space - usage.vms)
    return usage.rss + int(_SAFE_SHARE * max(0, min(spare)))


def spare_in_containers(
    membership: Path = Path("/proc/self/cgroup"), root: Path = _CGROUPS
) -> Iterator[int]:
    """Yield what is left under each memory limit of this process's control groups, v1 or v2."""
    if not membership.exists():
        return
    for line in membership.read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            if controllers == "":
                yield from _spare_in(root / level, "memory.max", "anon")
            elif "memory" in controllers.split(","):
                yield from _spare_in(root / "memory" / level, "memory.limit_in_bytes", "total_rss")


def _spare_in(group: Path, limit_file: str, in_use: str) -> Iterator[int]:
    try:
        limit = int((group / limit_file).read_text())
        statistics = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    except (OSError, ValueError):  # no such level, or no limit on it
        return
    yield limit - int(statistics.get(in_use, 0))  # the file cache gives way, so it does not count
