"""What a Dask worker does with a table. All its tasks share one thread pool."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from distributed import get_worker

from ...errors import BuildError
from ...forecast.costs import BASE_MEMORY, cost_of
from ...game.material import Material
from ...store.cache import TableCache
from ...system.memory import keep_no_large_buffers, prepare_for_address_limit
from ...version import __version__
from ..scheduler import HandedBackError
from ..task import run_task
from ..thread_pool import MemoryBudget, ThreadPool

_USABLE_SHARE = 0.75  # Dask pauses a worker at 80% of its memory limit, and kills it at 95%.
_IDLE_MEMORY = BASE_MEMORY + 48 * 2**20  # includes Dask itself
_MOST_CACHE = 128 * 2**20
_POLL_SECONDS = 0.2
_QUEUE = threading.Lock()  # keeps small tables from overtaking a large one that waits for memory


class Marker(NamedTuple):
    """A file by which a worker knows that it sees the same folder as the client."""

    path: Path
    modified: int  # in whole seconds, which every file system keeps

    @classmethod
    def of(cls, path: Path) -> "Marker":
        return cls(path, int(path.stat().st_mtime))

    def is_there(self) -> bool:
        try:
            return Marker.of(self.path) == self
        except OSError:
            return False


def least_limit(table: Material) -> int:
    """Return the smallest --memory-limit for the table, rounded up to whole megabytes."""
    return (int((_IDLE_MEMORY + _memory_for(table)) / _USABLE_SHARE) // 10**6 + 1) * 10**6


def can_hold(memory_limit: int | None, table: Material) -> bool:
    return not memory_limit or least_limit(table) <= memory_limit


def _usable_memory(memory_limit: int | None) -> int:
    """Return what a worker with this limit has for its tables."""
    return int(_USABLE_SHARE * memory_limit) - _IDLE_MEMORY if memory_limit else sys.maxsize


def _cache_bytes(table: Material) -> int:
    return min(_MOST_CACHE, cost_of(table).memory)


def _memory_for(table: Material) -> int:
    return cost_of(table).memory + _cache_bytes(table)


@cache
def _pool_of(address: str, threads: int, memory_limit: int | None) -> ThreadPool:
    if not address.startswith("inproc:"):  # Such a worker shares its process with the caller.
        prepare_for_address_limit()
        if memory_limit:
            keep_no_large_buffers()
    pool = ThreadPool(MemoryBudget(_usable_memory(memory_limit), is_tight=bool(memory_limit)))
    pool.grow_to(threads)
    return pool


def run_on_worker(work: str, writes: bool, name: str, marker: Marker, release: str) -> None:
    """Do the work for one table. Stop once the client has withdrawn the task, or has gone."""
    table, folder, worker = Material(*name.split("v")), marker.path.parent, get_worker()
    if release != __version__ or not marker.is_there():
        raise BuildError(f"a worker runs another version, or does not see the same {folder}")
    if not can_hold(worker.memory_manager.memory_limit, table):
        raise HandedBackError(name)
    dask_task = worker.state.tasks[worker.get_current_task()]

    def is_wanted() -> bool:
        return dask_task.state != "cancelled" and marker.path.exists()

    with _QUEUE:
        pool = _pool_of(worker.address, worker.state.nthreads, worker.memory_manager.memory_limit)
    # A proof has no use for the memory that is reserved for the solver, except as its cache.
    cache = TableCache(folder, _cache_bytes(table) if writes else cost_of(table).memory)
    with _reserved(pool, _memory_for(table), is_wanted):
        run_task(work, table, cache, pool, lambda _: is_wanted())


@contextmanager
def _reserved(pool: ThreadPool, memory: int, is_wanted: Callable[[], bool]) -> Iterator[None]:
    with _QUEUE:
        while not pool.budget.try_reserve(memory):
            if not is_wanted():
                raise BuildError("the command was stopped")
            time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        pool.budget.release(memory)
