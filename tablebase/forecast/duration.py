"""Model how long a plan takes on many cores, in one process or in several Dask workers."""

from math import inf
from typing import NamedTuple

from ..game.material import Material
from .batches import batches_per_level
from .cluster_worker import least_limit, usable_memory
from .forecast import wall_seconds
from .plan import Plan

_FEWEST_THREADS = 4  # in a worker that is advised
# More workers are advised only if they cut the time to this share, and save this many seconds.
_WORTHWHILE_SHARE = 0.8
_WORTHWHILE_SECONDS = 30


class Workers(NamedTuple):
    """Equal Dask workers that share one machine, and the time that they would take."""

    number: int
    threads: int
    memory_limit: int  # in bytes, rounded down to whole megabytes
    seconds: float


def seconds_here(plan: Plan, jobs: int, memory: int) -> float:
    return _seconds(plan, 1, jobs, plan.batch_memory(memory))


def faster_workers(plan: Plan, jobs: int, memory: int) -> Workers | None:
    """Divide the cores and the memory among workers, if that is clearly faster than one process."""
    best, seconds = None, seconds_here(plan, jobs, memory)
    for number in (2**power for power in range(1, jobs.bit_length())):
        threads, limit = jobs // number, memory // number // 10**6 * 10**6
        if threads < _FEWEST_THREADS or limit < least_limit(plan.largest):
            break
        divided = _seconds(plan, number, threads, usable_memory(limit))
        if divided < min(_WORTHWHILE_SHARE * seconds, seconds - _WORTHWHILE_SECONDS):
            best, seconds = Workers(number, threads, limit, divided), divided
    return best


def _seconds(plan: Plan, processes: int, jobs: int, room: int) -> float:
    """Take the longer of all the work, and of the longest chain of tables that wait in turn.

    Each process has `jobs` threads, and `room` bytes for batches. A table stays in one process.
    """

    def seconds_of(table: Material, most_batches: float = inf) -> float:
        fitting = max(1, room // plan.costs[table].memory)
        return wall_seconds(table, jobs, min(fitting, most_batches))

    chains = plan.chains(lambda table: seconds_of(table, batches_per_level(table)))
    return max(sum(map(seconds_of, plan.costs)) / processes, *chains.values())
