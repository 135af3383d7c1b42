"""The whole of a build, from the request to the report."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..errors import BuildError, DamagedTableError, InputError
from ..forecast.costs import cost_of
from ..forecast.plan import Plan, needs_building
from ..game.choice import Choice
from ..game.dependencies import solving_order, with_dependencies
from ..game.material import QUICK_PIECES, Material
from ..store.folder import Folder, built_tables, find_folder, refuse_broken_links, table_path
from ..store.reader import plainly_damaged
from ..system.files import partial_files
from ..system.machine import as_jobs, memory_limit
from ..system.progress import log, progress_bar
from ..util.wording import counted, format_size
from ..workers.scheduler import Job, schedule
from ..workers.sources import workers_for
from .lock import try_to_claim

if TYPE_CHECKING:
    from distributed import Client

    Scheduler: TypeAlias = str | os.PathLike[str] | Client

_SECONDS_BETWEEN_TRIES = 0.2


@dataclass(frozen=True)
class BuildReport:
    """What one call of `build` did."""

    folder: Path
    built: list[str]  #: the new tables, repaired ones included
    repaired: list[str]
    already_there: int  #: tables that were asked for or needed, and not built again
    positions: int  #: with White to move, in both colour orders of the new tables
    size: int  #: bytes in the new tables
    seconds: float  #: not counting a wait for another build


def build(
    materials: str | Iterable[str] = (),
    *,
    pieces: int | None = None,
    problem: int | None = None,
    folder: Folder | None = None,
    jobs: int | None = None,
    memory: int | str | None = None,
    repair: bool = False,
    scheduler: "Scheduler | None" = None,
    progress: bool = False,
) -> BuildReport:
    """Build the materials' tables, all of up to `pieces` pieces, and all that those lead to.

    `problem`, 1 or 2, asks for the tables that its games can reach; `pieces` cuts that short. With
    none of these, build all of up to six pieces. Tables that are there stay as they are, but
    `repair` replaces damaged ones. `memory` is bytes, or a size like "8G". `scheduler` is a Dask
    scheduler's address or file, or a `distributed.Client`. `progress` reports on stderr: as a bar
    on a terminal, and else in lines.
    """
    began = time.perf_counter()
    jobs = as_jobs(jobs)
    if scheduler == "":
        raise InputError("scheduler is empty")
    path = find_folder(folder).absolute()
    limit = memory_limit(memory)
    plan, damaged = plan_build(Choice(materials, pieces, problem), path, repair, progress)
    if plan.costs:
        plan.refuse_unless_it_fits(None if scheduler else limit)
    built: list[Material] = []
    try:
        asked = time.perf_counter()
        with _lock_folder(plan, damaged, progress) as has_work:
            began += time.perf_counter() - asked
            if has_work:  # Another build may have done some of it, so look at the folder again.
                plan = Plan.of(path, plan.wanted, filter(partial(needs_building, path), damaged))
                _run(plan, jobs, memory_limit(memory), scheduler, progress)
                built = list(plan.costs)
    except OSError as error:
        if plan.costs:  # With nothing to build, a killed build's leftovers may stay.
            raise BuildError(f"cannot write in {path}: {error.strerror or error}") from None
    return BuildReport(
        folder=path,
        built=list(map(str, built)),
        repaired=list(map(str, damaged)),
        already_there=len(plan.wanted) - len(built),
        positions=sum(table.table_positions() for table in built),
        size=sum(table_path(plan.folder, table).stat().st_size for table in built),
        seconds=time.perf_counter() - began,
    )


def plan_build(
    choice: Choice, folder: Path, repair: bool, progress: bool
) -> tuple[Plan, list[Material]]:
    """Return the plan, and the damaged tables that it replaces."""
    present = built_tables(folder, with_broken_links=True) if repair else []
    if choice.is_empty and not present:
        choice = Choice(pieces=QUICK_PIECES)
    wanted = {*with_dependencies(choice.named + present), *choice.tables()}
    refuse_broken_links(folder, wanted)
    damaged = _damaged_tables(folder, present, progress)
    plan = Plan.of(folder, sorted(wanted, key=solving_order), damaged)
    if faults := list(plainly_damaged(folder, plan.present).values()):
        more = f" The folder has {counted(len(faults) - 1, 'other damaged table')}."
        raise DamagedTableError(faults[0] + (more if faults[1:] else ""))
    return plan, damaged


def _damaged_tables(folder: Path, tables: list[Material], progress: bool) -> list[Material]:
    damaged, work = [], sum(cost_of(table).disk for table in tables)
    with progress_bar(f"Checking {counted(len(tables), 'table')}", work, progress) as advance:
        for table in tables:
            if needs_building(folder, table, partial(advance, 0)):
                damaged.append(table)
            advance(cost_of(table).disk)
    return damaged


@contextmanager
def _lock_folder(plan: Plan, damaged: list[Material], progress: bool) -> Iterator[bool]:
    """Wait for any other build in the folder. Yield False if that leaves nothing to do."""
    folder, told = plan.folder, False
    # With nothing to do, the lock is still tried once, to clear what a killed build has left.
    untidy = os.access(folder, os.W_OK) and bool(partial_files(folder))
    while plan.costs or untidy:
        folder.mkdir(parents=True, exist_ok=True)
        with try_to_claim(folder) as free:
            if free:
                yield True
                return
        if plan.costs and progress and not told:
            log(f"Waiting for another build in {folder} ...")
            told = True
        time.sleep(_SECONDS_BETWEEN_TRIES)
        plan, untidy = Plan.of(folder, plan.wanted, damaged), False
    yield False


def _run(plan: Plan, jobs: int, memory: int, scheduler: "Scheduler | None", progress: bool) -> None:
    if not plan.costs:
        return
    label = f"Building {counted(len(plan.costs), 'table')}"
    finished = partial(_finished, plan, _files_of(plan))
    job = Job("tablebase.builder.table:build_if_missing", plan.folder, plan.workload, writes=True)
    plan.refuse_unless_it_fits(None if scheduler else memory)
    with (
        progress_bar(label, plan.workload.seconds, progress, finished) as advance,
        workers_for(job, jobs, memory, scheduler) as workers,
    ):
        for _, error in schedule(plan.workload, workers, advance):
            raise error


def _files_of(plan: Plan) -> set[tuple[Material, int, int]]:
    """Give the time and the size of each file that has the name of one of the plan's tables."""
    files = set()
    for table in plan.costs:
        with suppress(OSError):
            status = table_path(plan.folder, table).stat()
            files.add((table, status.st_mtime_ns, status.st_size))
    return files


def _finished(plan: Plan, damaged_files: set[tuple[Material, int, int]]) -> str:
    """Say how much of the plan is in the folder, whichever machines have written it."""
    sizes = [size for _, _, size in _files_of(plan) - damaged_files]
    written = f"{format_size(sum(sizes))} of about {format_size(plan.disk)}"
    return f"{counted(len(sizes), 'table')} finished, {written}"
