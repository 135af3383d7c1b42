"""The one loop that hands out tables, for builds and proofs, on this machine and on Dask."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple, Protocol

from ..forecast.workload import Workload
from ..game.material import Material


class Job(NamedTuple):
    """What workers are to do with some of a folder's tables."""

    work: str  # names a `task.Work` as "module:function", so that only the workers import it
    folder: Path
    workload: Workload
    writes: bool


class Report(NamedTuple):
    """What a worker says of its table."""

    table: Material
    share: float = 1  # of the work that is done. It reaches 1 only when the task has ended.
    error: BaseException | None = None


class HandedBackError(Exception):
    """A worker has not done its table, so another should."""


class Workers(Protocol):
    """A source of workers."""

    def start(self, table: Material) -> bool:
        """Start the table, or return False if it does not fit now."""

    def reports(self, waiting: list[Material]) -> Iterable[Report]:
        """Wait a moment for reports. The tables in `waiting` are ready, but did not fit."""


def schedule(
    workload: Workload, workers: Workers, advance: Callable[[float], object]
) -> Iterator[tuple[Material, BaseException]]:
    """Start each table, the highest priority first, once it is ready and fits.

    Yield each table that fails, with its error. `advance` gets the forecast seconds of new work.
    """
    graph = TopologicalSorter(workload.waits_for)
    graph.prepare()
    ready: list[Material] = []
    shares = dict.fromkeys(workload.costs, 0.0)

    def enqueue(table: Material) -> None:
        insort(ready, table, key=lambda each: -workload.priority[each])

    while graph.is_active():
        for table in graph.get_ready():
            enqueue(table)
        ready[:] = [table for table in ready if not workers.start(table)]
        advance(0)
        for table, share, error in workers.reports(ready):
            if isinstance(error, HandedBackError):
                enqueue(table)
                continue
            if error:
                yield table, error
            advance((share - shares[table]) * workload.costs[table].seconds)
            shares[table] = share
            if share == 1:
                graph.done(table)
