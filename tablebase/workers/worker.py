"""A worker of this machine. Its tables each have their own threads, and share its cache."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..game.material import Material
from ..store.cache import TableCache
from ..system.memory import require_headroom, return_freed_memory
from .allocation import Grant
from .scheduler import Report
from .task import run_task
from .thread_pool import MemoryBudget, ThreadPool


class Settings(NamedTuple):
    work: str
    folder: Path
    cache_bytes: int
    is_tight: bool


class Worker:
    """It works on threads of its own, so `give` returns at once."""

    def __init__(self, settings: Settings, send: Callable[[Report], object]) -> None:
        self._settings, self._send = settings, send
        self._cache = TableCache(settings.folder, settings.cache_bytes)
        self._is_stopped = False
        self._given: dict[Material, tuple[ThreadPool, int]] = {}  # with the spare memory so far
        self._threads: list[threading.Thread] = []

    def give(self, grant: Grant) -> None:
        """Start the grant's table, or let it have more if it has been started."""
        old = self._given.get(grant.table)
        pool, memory = old or (ThreadPool(MemoryBudget(0, is_tight=self._settings.is_tight)), 0)
        self._given[grant.table] = pool, grant.spare_memory
        pool.budget.add(grant.spare_memory - memory)
        pool.grow_to(grant.threads)
        if not old:
            require_headroom()
            thread = threading.Thread(target=self._run, args=(grant.table, pool))
            self._threads.append(thread)
            thread.start()

    def stop(self) -> None:
        self._is_stopped = True

    def wait(self, seconds: float | None = None) -> None:
        began = time.monotonic()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(seconds and seconds - (time.monotonic() - began))

    def _run(self, table: Material, pool: ThreadPool) -> None:
        def go_on(share: float) -> bool:
            self._send(Report(table, share))
            return not self._is_stopped

        try:
            with pool:
                run_task(self._settings.work, table, self._cache, pool, go_on)
            # Memory that was freed now belongs to the other workers.
            if self._settings.is_tight or pool.jobs > 1:
                return_freed_memory()
        except Exception as error:
            if not self._is_stopped:
                self._send(Report(table, error=error))
        else:
            self._send(Report(table))
