"""Run a plan on this machine's threads. The kernels and the compressors release the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from graphlib import TopologicalSorter

from ..game.material import Material
from ..kernels.layout import layout_of
from ..store.cache import TableCache
from ..system.headroom import share_one_heap_if_limited
from ..system.machine import spare_open_files
from .plan import Plan
from .table import Solved, build_table

# Small tables wait on their files for much of their time. Large ones would crowd the cache.
_SMALL_SECONDS = 0.25
_MORE_IF_SMALL = 4


class _Budget:
    """Bytes of memory that batches reserve before they start."""

    def __init__(self, size: int) -> None:
        self._left = size
        self._lock = threading.Lock()

    def take(self, size: int) -> bool:
        with self._lock:
            fits = size <= self._left
            if fits:
                self._left -= size
            return fits

    def give_back(self, size: int) -> None:
        with self._lock:
            self._left += size


class LocalBuild:
    """Each table in progress has a thread that writes it. `jobs` more threads solve for all."""

    def __init__(
        self, plan: Plan, jobs: int, memory: int, advance: Callable[[float], object]
    ) -> None:
        self._plan = plan
        self._advance = advance
        self._budget = _Budget(plan.batch_memory(memory))
        self._cache = TableCache(plan.folder, plan.cache_bytes(memory))
        self._stop = bytearray(1)
        # Each writer and each solver has a file open.
        jobs = max(1, min(jobs, (spare_open_files() - _MORE_IF_SMALL) // 2))
        # More than there are solvers, so that none waits while a result is being written.
        self._at_once = jobs + 1 if jobs > 1 else 1
        self._small_at_once = jobs + _MORE_IF_SMALL if jobs > 1 else 1
        self._writers = ThreadPoolExecutor(self._small_at_once)
        self._solvers = ThreadPoolExecutor(jobs)

    def run(self) -> None:
        share_one_heap_if_limited()
        try:
            self._start_tables_as_they_become_ready()
        finally:
            self._stop[0] = 1
            self._writers.shutdown()
            self._solvers.shutdown()

    def _start_tables_as_they_become_ready(self) -> None:
        urgency, costs = self._plan.urgency(), self._plan.costs
        graph = TopologicalSorter(self._plan.waits_for)
        graph.prepare()
        ready: list[Material] = []
        running: dict[Future[None], Material] = {}
        while graph.is_active():
            ready = sorted([*ready, *graph.get_ready()], key=urgency.__getitem__, reverse=True)
            for table in list(ready):
                is_small = costs[table].seconds < _SMALL_SECONDS
                room = self._small_at_once if is_small else self._at_once
                if len(running) < room and self._budget.take(costs[table].memory):
                    ready.remove(table)
                    solve_all = partial(self._solve_all, table)
                    task = self._writers.submit(
                        build_table, table, self._cache, self._stop, solve_all
                    )
                    running[task] = table
            for task in wait(running, return_when=FIRST_COMPLETED).done:
                task.result()
                table = running.pop(task)
                self._budget.give_back(costs[table].memory)
                graph.done(table)

    def _solve_all(
        self, table: Material, solve: Callable[[range], Solved], batches: Sequence[range]
    ) -> Iterator[Solved]:
        """Solve batches side by side. The table has memory for one; each further one asks."""
        cost = self._plan.costs[table]
        waiting = deque(batches)
        started: deque[Future[Solved]] = deque()
        for batch in batches:
            while waiting and (
                not started or (len(started) < self._at_once and self._budget.take(cost.memory))
            ):
                started.append(self._solvers.submit(solve, waiting.popleft()))
            yield started.popleft().result()
            if started:
                self._budget.give_back(cost.memory)
            self._advance(cost.seconds * len(batch) / layout_of(table).placements)
