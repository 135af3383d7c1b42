"""Build one table from the tables that it leads to."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import BuildError
from ..forecast.batches import batch_size, is_packed, is_shared, levels
from ..forecast.costs import cost_of
from ..forecast.passes import passes
from ..forecast.plan import needs_building
from ..game.board import BLACK, WHITE
from ..game.fen import format_fen
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import side_of
from ..store.cache import TableCache
from ..store.format import Summary
from ..store.table_links import link_tables
from ..store.writer import TableWriter, WrittenHalf, compress
from ..system.memory import return_freed_memory
from ..util.ranges import split
from ..workers.thread_pool import ThreadPool

_RUN_CHUNKS = 64  # One thread compresses this many chunks at a time.
_RUNS_FOR_EACH_JOB = 2  # Each thread compresses this many runs before any is written.
_RETURN_EVERY = 2**19  # placements. Returning freed memory more often costs too many page faults.


class SolvedHalf(NamedTuple):
    """A batch's results for one side to move."""

    values: NDArray[np.uint8]
    plane_sizes: NDArray[np.uint8]
    histogram: NDArray[np.uint64]  # real positions by plies
    longest_win: bytes  # a board


def build_if_missing(
    table: Material, cache: TableCache, pool: ThreadPool, monitor: kernels.Monitor
) -> None:
    # Dask runs a task again if its worker dies before the result has been fetched.
    if needs_building(cache.folder, table, monitor.raise_if_stopped):
        build_table(table, cache, pool, monitor)


def build_table(
    table: Material, cache: TableCache, pool: ThreadPool, monitor: kernels.Monitor
) -> None:
    """Solve a table level by level, and write it.

    The batches depend only on the material and are written in order, so the file's bytes do not
    depend on the threads.
    """
    memory, totals = cost_of(table).memory, _SummaryBuilder()
    try:
        with TableWriter(cache.folder, table) as writer:
            for level in levels(table):
                solve = partial(_solve, table, cache, writer.written(), pool, monitor)
                batches = split(level, batch_size(table))
                with closing(pool.map_in_order(solve, batches, memory)) as results:
                    for solved in results:
                        totals.add(solved)
                        _store(solved, writer, pool, monitor)
            writer.publish(totals.summary())
            if writer.is_in_memory:
                cache.add_built(table, writer.written())
    except OSError as error:
        raise BuildError(
            f"cannot write {table} in {cache.folder}: {error.strerror or error}"
        ) from None
    except OverflowError as error:
        raise BuildError(f"{table} does not fit the table format: {error}") from None


def _solve(
    table: Material,
    cache: TableCache,
    earlier_levels: list[WrittenHalf],
    pool: ThreadPool,
    monitor: kernels.Monitor,
    batch: range,
) -> list[SolvedHalf]:
    all_links = _link_passes(table, cache, earlier_levels, batch)
    share = pool.share if is_shared(table) else None
    solver = kernels.Solver(all_links, batch.start, len(batch), monitor, share, is_packed(table))
    return [SolvedHalf(*fields) for fields in solver.solve()]


def _link_passes(
    table: Material, cache: TableCache, earlier_levels: list[WrittenHalf], batch: range
) -> Iterator[kernels.TableLinks]:
    """Yield the links of each pass. Earlier levels are loaded anew, and so only where needed."""
    for moves, _ in passes(table):
        yield link_tables(
            table, cache, [half.values(kernels.Meter()) for half in earlier_levels], moves
        )
        if is_packed(table) and batch.start // _RETURN_EVERY < batch.stop // _RETURN_EVERY:
            return_freed_memory()  # The solver has released that pass's tables.


def _store(
    solved: list[SolvedHalf], writer: TableWriter, pool: ThreadPool, monitor: kernels.Monitor
) -> None:
    """Compress and write a batch. This empties `solved`, to free it before the next one."""
    for half in writer.halves:
        values, plane_sizes, *_ = solved.pop(0)
        chunks = half.extend(values, plane_sizes)
        for some in split(chunks, pool.jobs * _RUNS_FOR_EACH_JOB * _RUN_CHUNKS):
            monitor.raise_if_stopped()
            for run in pool.share_map(compress, split(some, _RUN_CHUNKS)):
                half.write(run)


class _SummaryBuilder:
    def __init__(self) -> None:
        self._histogram = np.zeros((2, 256), np.uint64)
        self._longest = {WHITE: (0, ""), BLACK: (0, "")}

    def add(self, solved: list[SolvedHalf]) -> None:
        for turn in (WHITE, BLACK):
            half = solved[side_of(turn)]
            self._histogram[side_of(turn)] += half.histogram
            plies = 2 * int(np.flatnonzero(half.histogram[1::2])[-1]) + 1
            if plies > self._longest[turn][0]:
                self._longest[turn] = plies, format_fen(half.longest_win, turn)

    def summary(self) -> Summary:
        length = np.flatnonzero(self._histogram.any(axis=0))[-1] + 1
        return Summary(
            self._histogram[:, :length].tolist(), [fen for _, fen in self._longest.values()]
        )
