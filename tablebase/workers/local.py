"""Run a plan on this machine. Each table that is being built has one thread that writes it."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..store.tables import Tables
from ..system.machine import spare_open_files
from ..system.memory import start_threads_if_limited
from .plan import Plan
from .table import build_table
from .thread_pool import MemoryBudget, ThreadPool

# A small table spends much of its time waiting for its file, so more of them run at once.
_SMALL_SECONDS = 0.25
_MORE_IF_SMALL = 4
_SECONDS_BETWEEN_REPORTS = 0.2


class _RunningTable:
    def __init__(self, table: Material) -> None:
        self.table = table
        self.monitor = kernels.Monitor()
        self._reported = 0.0

    def new_share(self, is_done: bool) -> float:
        """Return the share of the table that has been done since the last call."""
        share = 1 if is_done else self.monitor.placements_done / index_of(self.table).placements
        new, self._reported = share - self._reported, share
        return new


def build_here(plan: Plan, jobs: int, memory: int, advance: Callable[[float], object]) -> None:
    """Start each table, the highest priority first, once all that it needs is built and it fits."""
    # Each writer and each solver has a file open.
    jobs = max(1, min(jobs, (spare_open_files() - _MORE_IF_SMALL) // 2))
    small_at_once = jobs + _MORE_IF_SMALL if jobs > 1 else 1
    tables = Tables(plan.folder, plan.cache_bytes(memory))
    priority, costs, room = plan.priority(), plan.costs, plan.batch_memory(memory)
    # The budget is tight unless every thread could keep all the memory that it has ever used.
    is_tight = room < (jobs + small_at_once) * costs[plan.largest].memory
    budget = MemoryBudget(room, is_tight=is_tight)
    graph = TopologicalSorter(plan.waits_for)
    graph.prepare()
    ready: list[Material] = []
    running: dict[Future[None], _RunningTable] = {}
    with (
        ThreadPool(jobs, budget) as pool,
        ThreadPoolExecutor(small_at_once) as writers,
    ):
        start_threads_if_limited(pool, jobs)
        start_threads_if_limited(writers, small_at_once)
        try:
            while graph.is_active():
                ready = sorted([*ready, *graph.get_ready()], key=priority.__getitem__, reverse=True)
                for table in list(ready):
                    most = small_at_once if costs[table].seconds < _SMALL_SECONDS else pool.at_once
                    if len(running) < most and budget.try_reserve(costs[table].memory):
                        ready.remove(table)
                        entry = _RunningTable(table)
                        task = writers.submit(build_table, table, tables, pool, entry.monitor)
                        running[task] = entry
                done = wait(running, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done
                for task, entry in running.items():
                    advance(costs[entry.table].seconds * entry.new_share(task in done))
                for task in done:
                    task.result()
                    table = running.pop(task).table
                    budget.release(costs[table].memory)
                    graph.done(table)
        finally:
            for entry in running.values():
                entry.monitor.stop()
