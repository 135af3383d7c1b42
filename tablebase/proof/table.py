"""Prove tables sound without trusting the solver.

If every value follows from its children's, all are right: wins and losses by induction on the
distance, and the rest because neither side can leave them for anything better.
"""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from operator import call
from pathlib import Path

from ..errors import InputError, TablebaseError
from ..game.board import BLACK, WHITE
from ..game.dependencies import dependencies, solving_order
from ..game.distance import distance_in
from ..game.fen import format_fen
from ..game.material import Material
from ..game.position import Position, material_of_position
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of, side_of
from ..store.folder import build_command, table_path
from ..store.reader import TableFile
from ..store.tables import Tables
from ..system.progress import progress_bar
from ..system.threads import run_tasks
from ..util.ranges import split
from ..util.wording import format_size
from .advice import remedies
from .forecast import BASE_MEMORY, cost_of
from .links import link_tables
from .thread_pool import ThreadPool

_LEAST_CACHE = 8 * 2**20
_USUAL_CACHE = 64 * 2**20
_MOST_PLACEMENTS = 2**12  # in one task, which then takes milliseconds
_LOADED_PER_PLACEMENT = 2**13  # a generous average of the bytes that a task loads
_SAMPLES = 8
_SAMPLE_PLACEMENTS = 4

Task = Callable[[], None]


class CheckError(Exception):
    """A table did not pass."""


class _WrongTableError(CheckError):
    """A table whose checksums hold says something that cannot be true."""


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
    order = sorted(tables, key=solving_order)
    with progress_bar("Verifying", sum(map(_work_in, order)), progress) as advance:
        if scheduler:
            errors = _verify_on_cluster(folder, order, quick, scheduler, advance)
        else:
            errors = _verify_here(folder, order, quick, jobs, memory, advance)
    return {table: _describe(folder, table, errors) for table in tables if table in errors}


def _work_in(table: Material) -> int:
    """A placement's children, and so its time, grow with the pieces."""
    return index_of(table).placements * table.pieces


def _verify_here(
    folder: Path,
    order: list[Material],
    quick: bool,
    jobs: int,
    memory: int,
    advance: Callable[[float], object],
) -> dict[Material, CheckError]:
    # Running tasks keep evicted tables alive for a moment, so the cache gets half of the memory.
    cache_bytes = (memory - BASE_MEMORY) // 2
    if cache_bytes < _LEAST_CACHE:
        raise TablebaseError(
            f"verifying needs at least {format_size(BASE_MEMORY + 2 * _LEAST_CACHE)} of memory, "
            f"but the limit is {format_size(memory)} (see --memory)"
        )
    as_for_building = 0 if quick else max(cost_of(table).memory for table in order)
    tables = Tables(folder, min(cache_bytes, max(_USUAL_CACHE, as_for_building)))
    monitor = kernels.Monitor()
    checks = [_TableCheck(table, tables, quick, jobs, monitor, advance) for table in order]
    tasks = (task for check in checks for task in check.tasks())
    run_tasks(call, tasks, jobs, monitor.stop, tick=partial(advance, 0))
    return {check.table: error for check in checks if (error := check.finish())}


def _verify_on_cluster(
    folder: Path,
    order: list[Material],
    quick: bool,
    scheduler: str,
    advance: Callable[[float], object],
) -> dict[Material, CheckError]:
    from .cluster import Job, run_on_cluster

    errors: dict[Material, CheckError] = {}
    job = Job(
        work=partial(_verify_on_worker, quick),
        folder=folder,
        waits_for={table: set() for table in order},
        priority={table: cost_of(table).seconds for table in order},
        writes=False,
    )
    with run_on_cluster(job, scheduler, partial(advance, 0)) as results:
        for table, error in results:
            if isinstance(error, CheckError):
                errors[table] = error
            elif error:
                raise error
            advance(_work_in(table))
    return errors


def _verify_on_worker(
    quick: bool, table: Material, tables: Tables, pool: ThreadPool, monitor: kernels.Monitor
) -> None:
    # A check has no use for the memory that was reserved for the solver, except as its cache.
    tables = Tables(tables.folder, cost_of(table).memory)
    check = _TableCheck(table, tables, quick, pool.jobs, monitor, lambda _: None)
    pool.share_map(call, list(check.tasks()))
    if error := check.finish():
        raise error


def _describe(folder: Path, table: Material, errors: dict[Material, CheckError]) -> str:
    if not isinstance(errors[table], _WrongTableError):
        return str(errors[table])
    children = dependencies(table)
    wrong = [str(child) for child in children if isinstance(errors.get(child), _WrongTableError)]
    if wrong:
        return _unchecked(table, f"it leads to {', '.join(sorted(wrong))}, which failed.")
    return (
        f"{table_path(folder, table)} is wrong: {errors[table]}. "
        f"Delete it, run {build_command(folder, table)} and verify again."
    )


def _unchecked(table: Material, cause: object) -> str:
    """A table's own damage is reported in place of this, so its checksums have passed."""
    return f"{table} could not be checked, though its own checksums are right: {cause}"


class _TableCheck:
    """The check of one table. Any threads may run its tasks, and `finish` comes after them."""

    def __init__(
        self,
        table: Material,
        tables: Tables,
        quick: bool,
        jobs: int,
        monitor: kernels.Monitor,
        advance: Callable[[float], object],
    ) -> None:
        self.table = table
        self._tables, self._quick, self._jobs = tables, quick, jobs
        self._monitor, self._advance = monitor, advance
        self._damage: CheckError | None = None
        self._error: CheckError | None = None
        self._counted = {WHITE: Counter[int](), BLACK: Counter[int]()}
        self._lock = threading.Lock()

    def tasks(self) -> Iterator[Task]:
        yield self._check_file
        placements = range(index_of(self.table).placements)
        if self._quick:
            starts = random.Random(str(self.table)).choices(placements, k=_SAMPLES)
            samples = [placements[start : start + _SAMPLE_PLACEMENTS] for start in starts]
            yield partial(self._task, (WHITE, BLACK), samples, _work_in(self.table))
            return
        fitting = self._tables.cache_bytes // (self._jobs * _LOADED_PER_PLACEMENT)
        # One side to move at a time needs half as many of the children's values in memory.
        for turn in (WHITE, BLACK):
            for run in split(placements, max(1, min(_MOST_PLACEMENTS, fitting))):
                yield partial(self._task, (turn,), [run], len(run) * self.table.pieces / 2)

    def finish(self) -> CheckError | None:
        self._attempt(self._check_summary)
        return self._damage or self._error

    def _check_file(self) -> None:
        try:
            TableFile(self._tables.folder, self.table).check(self._monitor.raise_if_stopped)
        except TablebaseError as error:
            self._damage = CheckError(str(error))

    def _task(self, turns: tuple[bool, ...], runs: list[range], work: float) -> None:
        self._monitor.raise_if_stopped()
        self._attempt(partial(self._check_values, turns, runs))
        self._advance(work)

    def _attempt(self, check: Task) -> None:
        try:
            if not (self._damage or self._error):
                with remedies():
                    check()
        except (_WrongTableError, InputError) as error:
            self._error = _WrongTableError(str(error))
        except TablebaseError as error:
            self._error = CheckError(_unchecked(self.table, error))

    def _check_values(self, turns: tuple[bool, ...], runs: list[range]) -> None:
        links = link_tables(self.table, self._tables, self._tables.halves(self.table))
        for turn, run in product(turns, runs):
            counts, fault = kernels.audit_placements(links, side_of(turn), run.start, len(run))
            if fault:
                board, stored, derived = fault
                raise _WrongTableError(
                    f"it holds {distance_in(stored)} for {format_fen(board, turn)}, "
                    f"whose moves give {distance_in(derived)}"
                )
            with self._lock:
                self._counted[turn].update(_histogram(counts))

    def _check_summary(self) -> None:
        histograms, longest_wins = self._tables.summary(self.table)
        for turn, counts, fen in zip((WHITE, BLACK), histograms, longest_wins, strict=True):
            stored = _histogram(counts)
            is_recounted = self._quick or stored == self._counted[turn]
            if sum(counts) != self.table.positions() or not is_recounted:
                raise _WrongTableError("its histogram does not match its values")
            position, longest = Position.from_fen(fen), max(map(distance_in, stored))
            is_ours = (material_of_position(position), position.turn) == (self.table, turn)
            if not is_ours or self._tables.probe(position) != longest:
                raise _WrongTableError(f"{fen} is not its longest win")


def _histogram(counts: list[int]) -> dict[int, int]:
    return {plies: count for plies, count in enumerate(counts) if count}
