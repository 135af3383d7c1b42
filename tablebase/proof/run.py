"""Check many tables, and say what is wrong with each."""

from pathlib import Path

from ..errors import TablebaseError
from ..forecast.costs import BASE_MEMORY, Cost, cost_of
from ..forecast.workload import Workload
from ..game.dependencies import dependencies, solving_order
from ..game.material import Material
from ..kernels.encoding import index_of
from ..store.folder import build_command, table_path
from ..system.progress import progress_bar
from ..util.wording import format_size
from ..workers.scheduler import Job, schedule
from ..workers.sources import workers_for
from .table import CheckError, WrongTableError, unchecked

_LEAST_CACHE = 8 * 2**20
_USUAL_CACHE = 32 * 2**20

# Time on one core
_SECONDS_PER_TABLE = 0.008
_SECONDS_PER_FILE_BYTE = 10e-9
_SECONDS_PER_PLACEMENT_AND_PIECE = 0.45e-6


def verify_tables(
    folder: Path,
    tables: list[Material],
    *,
    quick: bool,
    jobs: int,
    memory: int,
    scheduler: str | None,
    progress: bool,
) -> dict[Material, str]:
    """Return what is wrong with each table that is bad, or that could not be proved."""
    workload = _workload(sorted(tables, key=solving_order), quick, memory)
    if workload.least_memory > memory and not scheduler:
        raise TablebaseError(
            f"verifying needs at least {format_size(workload.least_memory)} of memory, "
            f"but the limit is {format_size(memory)} (see --memory)"
        )
    job = Job(f"tablebase.proof.table:{'sample' if quick else 'prove'}", folder, workload, False)
    errors: dict[Material, CheckError] = {}
    with (
        progress_bar("Verifying", workload.seconds, progress) as advance,
        workers_for(job, jobs, memory, scheduler) as workers,
    ):
        for table, error in schedule(workload, workers, advance):
            if not isinstance(error, CheckError):
                raise error
            errors[table] = error
    return {table: _describe(folder, table, errors) for table in tables if table in errors}


def _workload(tables: list[Material], quick: bool, memory: int) -> Workload:
    """A check needs no memory but its cache. One that is too small is slow, so each gets plenty."""
    # It takes one side to move at a time, and so half of what a build loads.
    wanted = 0 if quick else max(cost_of(table).memory for table in tables) // 2
    cache = min(max(_USUAL_CACHE, wanted), max(_LEAST_CACHE, (memory - BASE_MEMORY) // 2))
    costs = {table: Cost(_seconds_for(table, quick), disk=0, memory=0) for table in tables}
    return Workload(costs, dict.fromkeys(tables, frozenset()), cache, cache)


def _seconds_for(table: Material, quick: bool) -> float:
    """A placement's children, and so its time, grow with the pieces."""
    reading = _SECONDS_PER_TABLE + cost_of(table).disk * _SECONDS_PER_FILE_BYTE
    values = 0 if quick else index_of(table).placements * table.pieces
    return reading + values * _SECONDS_PER_PLACEMENT_AND_PIECE


def _describe(folder: Path, table: Material, errors: dict[Material, CheckError]) -> str:
    if not isinstance(errors[table], WrongTableError):
        return str(errors[table])
    children = dependencies(table)
    wrong = [str(child) for child in children if isinstance(errors.get(child), WrongTableError)]
    if wrong:
        return unchecked(table, f"it leads to {', '.join(sorted(wrong))}, which failed.")
    return (
        f"{table_path(folder, table)} is wrong: {errors[table]}. "
        f"Delete it, run {build_command(folder, table)} and verify again."
    )
