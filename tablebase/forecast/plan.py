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
from .forecast import BASE_MEMORY, Cost, cost_of

_LEAST_CACHE = 16 * 2**20
_AMPLE_CACHE = 128 * 2**20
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
    def seconds(self) -> float:
        return sum(cost.seconds for cost in self.costs.values())

    @property
    def disk(self) -> int:
        return sum(cost.disk for cost in self.costs.values())

    @cached_property
    def largest(self) -> Material:
        return max(self.costs, key=lambda table: self.costs[table].memory)

    @property
    def least_memory(self) -> int:
        """The memory that building one table at a time takes."""
        return BASE_MEMORY + 2 * _LEAST_CACHE + self.costs[self.largest].memory

    def cache_bytes(self, memory: int) -> int:
        """Choose the size of the cache of child tables."""
        ample = min(max(_AMPLE_CACHE, self.costs[self.largest].memory // 2), _MOST_CACHE)
        return min(ample, _LEAST_CACHE + max(0, memory - self.least_memory) // 8)

    def batch_memory(self, memory: int) -> int:
        """Leave twice the cache's size, since a running batch keeps evicted tables alive."""
        return memory - BASE_MEMORY - 2 * self.cache_bytes(memory)

    def peak_memory(self, jobs: int, memory: int) -> int:
        at_once = jobs * self.costs[self.largest].memory
        likely = BASE_MEMORY + min(self.cache_bytes(memory), 2 * self.disk) + at_once
        return max(self.least_memory, min(likely, memory))

    def obstacle(self, memory: int | None) -> str | None:
        """Say why the build cannot fit. `memory` is None if other machines will do the work."""
        problems = []
        if memory is not None and self.least_memory > memory:
            problems.append(
                f"{self.largest} needs about {format_size(self.least_memory)} of memory, but the "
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

    @cached_property
    def waits_for(self) -> dict[Material, set[Material]]:
        """For each missing table, the missing ones that its moves lead to."""
        return {table: dependencies(table) & self.costs.keys() for table in self.costs}

    def priority(self) -> dict[Material, float]:
        return self.chains(lambda table: self.costs[table].seconds)

    def chains(self, seconds_of: Callable[[Material], float]) -> dict[Material, float]:
        """For each table, the seconds on the critical path from it to the end of the build."""
        chain = dict.fromkeys(self.costs, 0.0)
        for table in reversed(self.costs):
            chain[table] += seconds_of(table)
            for needed in self.waits_for[table]:
                chain[needed] = max(chain[needed], chain[table])
        return chain
