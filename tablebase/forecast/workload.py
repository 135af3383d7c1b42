"""The work on many tables, and how a machine's cores and memory are divided for it."""

import math
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..game.material import Material
from ..system.machine import spare_open_files
from .costs import BASE_MEMORY, WORKER_MEMORY, Cost

_LEAST_SECONDS_FOR_A_WORKER = 0.5  # With less to do, it would spend most of its time starting.
_LEAST_SECONDS_FOR_PROCESSES = 1


class Layout(NamedTuple):
    """The workers of one machine, and what they share."""

    workers: int
    are_processes: bool  # Otherwise they are threads of the calling process.
    jobs: int  # the solving threads of all workers
    most_tables: int  # that run at once
    room: int  # the bytes for the batches of all workers
    is_tight: bool  # Must a worker return its freed memory, for another to use?
    cache_bytes: int  # for each worker


@dataclass(frozen=True)
class Workload:
    """Tables with their costs. Each comes after those that it waits for."""

    costs: Mapping[Material, Cost]
    waits_for: Mapping[Material, Set[Material]]
    least_cache: int
    ample_cache: int

    @cached_property
    def seconds(self) -> float:
        return sum(cost.seconds for cost in self.costs.values())

    @cached_property
    def largest(self) -> Material:
        return max(self.costs, key=lambda table: self.costs[table].memory)

    @property
    def least_memory(self) -> int:
        """The memory that one worker takes, with one batch at a time.

        A cache counts twice, since a running batch keeps evicted tables alive.
        """
        return BASE_MEMORY + 2 * self.least_cache + self.costs[self.largest].memory

    @cached_property
    def priority(self) -> dict[Material, float]:
        return self.chains(lambda table: self.costs[table].seconds)

    def chains(self, seconds_of: Callable[[Material], float]) -> dict[Material, float]:
        """For each table, the seconds on the critical path from it to the end of the work."""
        chain = dict.fromkeys(self.costs, 0.0)
        for table in reversed(list(self.costs)):
            chain[table] += seconds_of(table)
            for needed in self.waits_for[table]:
                chain[needed] = max(chain[needed], chain[table])
        return chain

    def layout(self, jobs: int, memory: int) -> Layout:
        """Choose as many workers as fit with a usual batch each, and beside the largest batch."""
        jobs = max(1, min(jobs, spare_open_files() // 2))  # A worker has two pipes.
        largest, spare = self.costs[self.largest].memory, max(0, memory - self.least_memory)
        usual = int(sum(cost.memory * cost.seconds for cost in self.costs.values()) / self.seconds)
        size = WORKER_MEMORY + 2 * self.least_cache
        fitting = 1 + min(spare // size, (spare + largest - usual) // (size + usual))
        worthwhile = math.ceil(self.seconds / _LEAST_SECONDS_FOR_A_WORKER)
        workers = min(jobs, len(self.costs), fitting, worthwhile)
        spare -= (workers - 1) * size
        # The caches get what the batches are unlikely to need, and at least a quarter.
        for_caches = max(spare // 4, min(spare, spare + largest - jobs * usual))
        more_cache = min(self.ample_cache - self.least_cache, for_caches // (2 * workers))
        room = largest + spare - 2 * workers * more_cache
        return Layout(
            workers,
            are_processes=self.seconds >= _LEAST_SECONDS_FOR_PROCESSES,
            jobs=jobs,
            # A table that has no memory of its own, as in a proof, needs a whole cache.
            most_tables=jobs if largest else workers,
            room=room,
            is_tight=room < (jobs + workers) * largest,
            cache_bytes=self.least_cache + more_cache,
        )
