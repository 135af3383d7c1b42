"""The cores, memory, disk space and open files that this process may use."""

import math
import os
from importlib import import_module
from pathlib import Path

from ..util.arguments import as_whole
from ..util.wording import parse_size
from .containers import cores_in_containers, memory_in_containers
from .memory import address_limit, soft_limit

_SAFE_SHARE = 0.75
_USUAL_OPEN_FILES = 20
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


def _memory_limits() -> list[tuple[int, int]]:
    """List the machine's memory and each lower limit, with the bytes that are in use under it."""
    import psutil

    machine = psutil.virtual_memory()
    limits = [(machine.total, machine.total - machine.available), *memory_in_containers()]
    if address_space := address_limit():
        limits.append((address_space, psutil.Process().memory_info().vms))
    return limits


def is_memory_short() -> bool:
    """Is less than a quarter of the machine's or a container's memory available?"""
    return any(used > _SAFE_SHARE * limit for limit, used in _memory_limits())


def default_memory() -> int:
    """Return a safe share of what this process could grow to, within any container's limit."""
    import psutil

    spare = min(limit - used for limit, used in _memory_limits())
    return psutil.Process().memory_info().rss + int(_SAFE_SHARE * max(0, spare))


def memory_limit(memory: float | str | None) -> int:
    """Read a limit for a build or a proof. None stands for a safe share of what is free."""
    if memory is None:
        if address_limit():  # The address space that is left must allow for a worker's libraries.
            import_module("numpy")
        return default_memory()
    if isinstance(memory, float) and math.isfinite(memory):  # such as a share of the total
        memory = int(memory)
    return parse_size(memory) if isinstance(memory, str) else as_whole(memory, "memory", 0)
