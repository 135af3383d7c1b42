import time

import click

from tablebase.errors import TablebaseError
from tablebase.game.choice import Choice
from tablebase.game.dependencies import with_dependencies
from tablebase.store.folder import find_folder
from tablebase.system.machine import as_jobs, memory_limit
from tablebase.util.wording import counted, format_duration

from .build_command import memory_option, scheduler_option
from .shared import (
    built_materials,
    jobs_option,
    materials_argument,
    pieces_option,
    tables_of_problem_option,
    tables_option,
)


@click.command("verify", short_help="Prove that tables are sound.")
@materials_argument
@pieces_option
@tables_of_problem_option
@click.option("--quick", is_flag=True, help="Check the checksums and a sample of the values.")
@jobs_option
@memory_option
@scheduler_option
@tables_option
def command(
    materials: tuple[str, ...],
    pieces: int | None,
    problem: int | None,
    quick: bool,
    jobs: int | None,
    memory: str | None,
    scheduler: str | None,
    tables: str | None,
) -> None:
    """Check checksums, histograms, and every position's value against its children's.

    With no argument, check all that is built. The moves come from a generator that shares no code
    with the solver. Each bad table is named, and the exit status is then 1.
    """
    from tablebase.proof.run import verify_tables

    began, folder = time.perf_counter(), find_folder(tables)
    built = built_materials(folder, Choice(materials, pieces, problem))
    chosen = list(dict.fromkeys(material.table() for material in built))
    problems = verify_tables(
        folder,
        chosen,
        quick=quick,
        jobs=as_jobs(jobs),
        memory=memory_limit(memory),
        scheduler=scheduler,
        progress=True,
    )
    if problems:
        print("\n".join(problems.values()))
        raise TablebaseError(f"{len(problems):,} of {counted(len(chosen), 'table')} did not pass")
    positions = sum(table.table_positions() for table in chosen)
    checked = "a sample of the values" if quick else f"histograms and all {positions:,} positions"
    elapsed = format_duration(time.perf_counter() - began)
    print(f"{counted(len(chosen), 'table')} passed in {elapsed}: checksums, {checked}.")
    if trusted := set(with_dependencies(chosen)) - set(chosen):
        subject = "it leads" if len(chosen) == 1 else "they lead"
        print(
            f"The tables that {subject} to ({len(trusted):,} more) were taken as they are. "
            "With no materials, `tb verify` proves all that are built."
        )
