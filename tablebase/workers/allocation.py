"""Decide which of a machine's workers, cores and memory each running table has."""

from collections import Counter
from typing import NamedTuple

from ..forecast.batches import is_shared, most_batches
from ..forecast.workload import Layout, Workload
from ..game.material import Material


class Grant(NamedTuple):
    """All that a running table has. It may get more, but gives nothing back until it ends."""

    table: Material
    worker: int
    threads: int
    spare_memory: int  # for batches beside the first


class Allocation:
    """A table starts with one thread, and gets the cores that no further table can start on."""

    def __init__(self, workload: Workload, layout: Layout) -> None:
        self.grants: dict[Material, Grant] = {}
        self._workload, self._layout = workload, layout
        self._cores, self._room = layout.jobs, layout.room

    def start(self, table: Material) -> bool:
        """Give the table to the worker that has fewest, since a worker's tables share its GIL."""
        if not self._cores or len(self.grants) == self._layout.most_tables:
            return False
        if (memory := self._workload.costs[table].memory) > self._room:
            return False
        running = Counter(grant.worker for grant in self.grants.values())
        worker = min(range(self._layout.workers), key=running.__getitem__)
        self.grants[table] = Grant(table, worker, 1, 0)
        self._cores -= 1
        self._room -= memory
        return True

    def finish(self, table: Material) -> None:
        grant, cost = self.grants.pop(table), self._workload.costs[table]
        self._cores += grant.threads
        self._room += cost.memory + grant.spare_memory

    def share_spare_cores(self) -> None:
        """Give each to the table whose chain is longest for the threads that it has."""
        candidates = list(self.grants)
        while self._cores and candidates:
            table = max(candidates, key=self._urgency)
            if not self._add_thread(table):
                candidates.remove(table)

    def _urgency(self, table: Material) -> float:
        return self._workload.priority[table] / self.grants[table].threads

    def _add_thread(self, table: Material) -> bool:
        """Add a thread, with memory for a further batch, unless the table could not use it."""
        grant, batch = self.grants[table], self._workload.costs[table].memory
        threads = grant.threads + 1
        # One more batch than threads, so that none waits while a result is being written.
        wanted = batch * min(threads, most_batches(table) - 1)
        spare = min(wanted, grant.spare_memory + self._room - self._room % (batch or 1))
        if spare < (threads - 1) * batch and not is_shared(table):
            return False
        self.grants[table] = grant._replace(threads=threads, spare_memory=spare)
        self._cores -= 1
        self._room -= spare - grant.spare_memory
        return True
