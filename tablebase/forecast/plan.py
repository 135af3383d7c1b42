"""Which tables to build, in which order, and what that takes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import BuildError, DamagedTableError, ForeignFileError, MissingTableError
from ..game.dependencies import dependencies
from ..game.material import Material
from ..store.folder import table_names
from ..store.reader import TableFile
from ..system.machine import free_disk
from ..util.wording import format_size
from .costs import BASE_MEMORY, WORKER_MEMORY, Cost, cost_of
from .duration import build_seconds
from .workload import Workload

_LEAST_CACHE = 16 * 2**20
_AMPLE_CACHE = 32 * 2**20
_MOST_CACHE = 2**30


def needs_building(
    folder: Path, table: Material, tick: Callable[[], object] = lambda: None
) -> bool:
    """Is the table missing or damaged? This reads all of it."""
    try:
        TableFile(folder, table).check(tick)
    except ForeignFileError:
        raise
    except (DamagedTableError, MissingTableError):
        return True
    return False


@dataclass(frozen=True)
class Plan:
    """The tables that a folder still lacks, each with its estimated cost, in solving order."""

    folder: Path
    wanted: list[Material]
    costs: dict[Material, Cost]

    @classmethod
    def of(cls, folder: Path, wanted: list[Material], damaged: Iterable[Material] = ()) -> "Plan":
        present = table_names(folder) - set(map(str, damaged))
        missing = [table for table in wanted if str(table) not in present]
        return cls(folder, wanted, {table: cost_of(table) for table in missing})

    def only(self, tables: list[Material]) -> "Plan":
        return Plan(self.folder, tables, {table: self.costs[table] for table in tables})

    @property
    def present(self) -> list[Material]:
        return [table for table in self.wanted if table not in self.costs]

    @property
    def disk(self) -> int:
        return sum(cost.disk for cost in self.costs.values())

    @cached_property
    def workload(self) -> Workload:
        waits_for = {table: dependencies(table) & self.costs.keys() for table in self.costs}
        largest = max(cost.memory for cost in self.costs.values())
        ample_cache = min(max(_AMPLE_CACHE, largest // 2), _MOST_CACHE)
        return Workload(self.costs, waits_for, _LEAST_CACHE, ample_cache)

    def seconds(self, jobs: int, memory: int) -> float:
        return build_seconds(self.workload, self.workload.layout(jobs, memory))

    def peak_memory(self, jobs: int, memory: int) -> int:
        workload = self.workload
        layout = workload.layout(jobs, memory)
        workers = layout.workers * (WORKER_MEMORY + min(layout.cache_bytes, 2 * self.disk))
        batches = layout.jobs * self.costs[workload.largest].memory
        likely = BASE_MEMORY - WORKER_MEMORY + workers + batches
        return max(workload.least_memory, min(likely, memory))

    def obstacle(self, memory: int | None) -> str | None:
        """Say why the build cannot fit. `memory` is None if other machines will do the work."""
        problems, least = [], self.workload.least_memory
        if memory is not None and least > memory:
            problems.append(
                f"{self.workload.largest} needs about {format_size(least)} of memory, but the "
                f"limit is {format_size(memory)} (see --memory)"
            )
        if self.disk > (free := free_disk(self.folder)):
            problems.append(
                f"the tables need about {format_size(self.disk)} of disk, but {self.folder} has "
                f"{format_size(free)} free"
            )
        return "; ".join(problems) or None

    def refuse_unless_it_fits(self, memory: int | None) -> None:
        if obstacle := self.obstacle(memory):
            raise BuildError(f"nothing was built: {obstacle}")
