"""Rewrite tables that have no directory, as those of earlier releases, without solving again."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import DamagedTableError
from ..game.dependencies import solving_order
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..store.folder import table_path
from ..store.reader import TableFile, survey
from ..store.writer import TableWriter, compress
from ..system.progress import progress_bar
from ..system.threads import run_tasks
from ..util.ranges import split
from ..util.wording import counted
from .batches import batch_size, levels

_PLACEMENTS_AT_ONCE = 2**15
_MOST_THREADS = 4  # HDF5 writes on one thread at a time, so more would only take memory.


def tables_to_upgrade(folder: Path, tables: Iterable[Material]) -> list[Material]:
    """List the tables that have no directory. Raise if a file is plainly not its table."""
    without_directory, damaged = survey(folder, tables)
    if damaged:
        first, *others = damaged.values()
        more = f" That also replaces {counted(len(others), 'other damaged table')}."
        raise DamagedTableError(f"{first}{more if others else ''}")
    return without_directory


def without_links(folder: Path, tables: list[Material]) -> list[Material]:
    """An upgrade leaves a link alone, since its target may be someone else's file."""
    return [table for table in tables if not table_path(folder, table).is_symlink()]


def upgrade_tables(
    folder: Path, tables: list[Material], jobs: int, progress: bool
) -> list[Material]:
    """Return the tables that were rewritten. One that cannot be written stays as it is."""
    tables = without_links(folder, tables)
    if not tables:
        return []
    upgraded: list[Material] = []
    work = sum(index_of(table).placements for table in tables)
    stop = kernels.Monitor()

    def upgrade(table: Material) -> None:
        with suppress(OSError):
            _rewrite(folder, table, stop, advance)
            upgraded.append(table)

    with progress_bar(f"Upgrading {counted(len(tables), 'table')}", work, progress) as advance:
        run_tasks(upgrade, tables, min(jobs, len(tables), _MOST_THREADS), stop.stop)
    return sorted(upgraded, key=solving_order)


def _rewrite(
    folder: Path, table: Material, stop: kernels.Monitor, advance: Callable[[float], object]
) -> None:
    """Write the values in the order in which a build writes them, which gives the same bytes."""
    old = TableFile(folder, table)
    with TableWriter(folder, table) as writer:
        for batch in (
            batch for level in levels(table) for batch in split(level, batch_size(table))
        ):
            for side, half_writer in enumerate(writer.halves):
                for run in split(batch, _PLACEMENTS_AT_ONCE):
                    stop.raise_if_stopped()
                    values = old.halves(kernels.Meter())[side]  # Opening anew frees earlier chunks.
                    planes = kernels.stored_planes(values, run.start, len(run))
                    half_writer.write(compress(half_writer.extend(*planes)))
                    advance(len(run) / len(writer.halves))
        writer.publish(old.summary())
