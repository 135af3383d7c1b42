"""Model how long a build takes on many cores."""

from ..game.material import Material
from .batches import batches_per_level, is_shared
from .costs import cost_of
from .workload import Layout, Workload

START_SECONDS = 0.25  # for a worker process

# Only one of a worker's threads at a time can do the serial share of a table.
_SERIAL_SHARE_AT_SEVEN_PIECES = 0.16
_SERIAL_SHARE_AT_TEN_PIECES = 0.05
_WAITING_SHARE = 0.02  # Threads that share a batch wait for the slowest at the end of each ply.


def table_seconds(table: Material, threads: float, batches: float, sharing: float) -> float:
    """Apply Amdahl's law to a table that has these threads, and memory for these batches.

    `sharing` counts the tables that its worker is running, itself included.
    """
    small, large = _SERIAL_SHARE_AT_SEVEN_PIECES, _SERIAL_SHARE_AT_TEN_PIECES
    serial = min(small, max(large, small + (large - small) * (table.pieces - 7) / (10 - 7)))
    unshared = _WAITING_SHARE if is_shared(table) else 1  # by the threads, within one batch
    at_once = min(threads, batches, batches_per_level(table))
    parallel = unshared / at_once + (1 - unshared) / threads
    return cost_of(table).seconds * (serial * sharing + (1 - serial) * parallel)


def build_seconds(workload: Workload, layout: Layout) -> float:
    """Take the longer of all the work, and of the longest chain of tables that wait in turn."""

    def seconds_of(table: Material, most_tables: int) -> float:
        """Give the table's part of the time, if so many like it run side by side."""
        batches = max(1, layout.room // workload.costs[table].memory)
        tables = min(most_tables, batches)
        sharing = max(1, tables / layout.workers)
        return table_seconds(table, layout.jobs / tables, batches / tables, sharing) / tables

    work = sum(seconds_of(table, layout.most_tables) for table in workload.costs)
    chain = max(workload.chains(lambda table: seconds_of(table, 1)).values())
    return START_SECONDS * layout.are_processes + max(work, chain)
