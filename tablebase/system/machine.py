"""The cores, memory, disk space and open files that this process may use."""

import os
from pathlib import Path

from ..util.arguments import as_whole
from .containers import cores_in_containers, spare_in_containers
from .memory import address_limit, soft_limit

_SAFE_SHARE = 0.75
_USUAL_OPEN_FILES = 16
_OPEN_FILES_ON_WINDOWS = 8192


def core_count() -> int:
    """Count the cores that this process may use, within any container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *cores_in_containers()])


def as_jobs(jobs: object) -> int:
    """Read a number of cores to use. None stands for all."""
    return core_count() if jobs is None else as_whole(jobs, "jobs", 1)


def spare_open_files() -> int:
    return (soft_limit("RLIMIT_NOFILE") or _OPEN_FILES_ON_WINDOWS) - _USUAL_OPEN_FILES


def free_disk(folder: Path) -> int:
    import shutil  # imported here because it loads slowly, and a query does not need it

    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    return shutil.disk_usage(existing).free


def default_memory() -> int:
    """Return a safe share of what this process could grow to, within any container's limit."""
    import psutil

    usage = psutil.Process().memory_info()
    spare = [psutil.virtual_memory().available, *spare_in_containers()]
    if address_space := address_limit():
        spare.append(address_space - usage.vms)
    return usage.rss + int(_SAFE_SHARE * max(0, min(spare)))
