from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from tablebase.game.choice import Choice
from tablebase.store.folder import find_folder
from tablebase.system.machine import as_jobs, memory_limit
from tablebase.util.wording import counted, format_duration, format_size

from .shared import (
    jobs_option,
    materials_argument,
    pieces_option,
    print_columns,
    tables_of_problem_option,
    tables_option,
)

if TYPE_CHECKING:
    from tablebase.builder.run import BuildReport
    from tablebase.forecast.plan import Plan

_MEASURED_CORES = 2

memory_option = click.option(
    "--memory", metavar="SIZE", help="Stay under this, such as 8G.  [default: 3/4 of what is free]"
)
scheduler_option = click.option(
    "--scheduler", "--scheduler-file", metavar="ADDRESS|FILE", help="Run on this Dask cluster."
)


@click.command("build", short_help="Solve materials and store their tables.")
@materials_argument
@pieces_option
@tables_of_problem_option
@jobs_option
@memory_option
@click.option("--dry-run", is_flag=True, help="Print what the build would take, and stop.")
@click.option("--repair", is_flag=True, help="Check the folder's tables and replace damaged ones.")
@scheduler_option
@tables_option
def command(materials: tuple[str, ...], dry_run: bool, tables: str | None, **options: Any) -> None:
    """Solve each MATERIAL, such as QRBPvQNP, and all that it leads to.

    With no argument, solve everything of up to six pieces. Tables that are already there are kept,
    so a stopped build resumes where it was.
    """
    from tablebase.builder.run import build, plan_build

    if dry_run:
        choice = Choice(materials, options["pieces"], options["problem"])
        plan, _ = plan_build(choice, find_folder(tables), options["repair"], progress=True)
        jobs, memory = as_jobs(options["jobs"]), memory_limit(options["memory"])
        _print_plan(plan, jobs, memory, bool(options["scheduler"]))
        return
    report = build(materials, folder=tables, progress=True, **options)  # It has the same options.
    if options["repair"]:
        repaired = ", ".join(report.repaired)
        print(f"Repaired: {repaired}" if repaired else "No table is damaged.")
    print(summary(report))


def summary(report: "BuildReport") -> str:
    there = counted(report.already_there, "table")
    if not report.built:
        return f"Nothing to build: {there} already in {report.folder}"
    return (
        f"Built {counted(len(report.built), 'table')} with {report.positions:,} positions "
        f"({format_size(report.size)}) in {format_duration(report.seconds)}\n"
        f"Folder: {report.folder}" + (f" ({there} already there)" * bool(report.already_there))
    )


def _print_plan(plan: "Plan", jobs: int, memory: int, has_scheduler: bool) -> None:
    built = len(plan.present)
    print(
        f"{counted(len(plan.costs), 'table')} to build in {plan.folder}; {built:,} already there."
    )
    if not plan.costs:
        return
    groups = [(str(size), list(group)) for size, group in groupby(plan.costs, lambda t: t.pieces)]
    rows: list[list[object]] = [["Pieces", "Tables", "Positions", "Disk", "Least memory", "Time"]]
    for label, group in [*groups, ("all", list(plan.costs))]:
        part = plan if label == "all" else plan.only(group)
        rows.append(
            [
                label,
                len(group),
                sum(table.table_positions() for table in group),
                f"~{format_size(part.disk)}",
                f"~{format_size(part.workload.least_memory)}",
                f"~{format_duration(part.seconds(jobs, memory))}",
            ]
        )
    print()
    print_columns(rows, ">>>>>>")
    print("\nCounts are exact, with White to move. Figures marked ~ are estimates.")
    if has_scheduler:
        print("Time and peak memory are for this machine, not for the cluster.")
    peak = format_size(plan.peak_memory(jobs, memory))
    print(f"Peak memory with {counted(jobs, 'job')}: ~{peak} (the limit is {format_size(memory)})")
    if jobs > _MEASURED_CORES:
        print(
            f"Beyond {_MEASURED_CORES} cores, the times come from a model, not from measurements."
        )
    if obstacle := plan.obstacle(None if has_scheduler else memory):
        print(f"This machine would refuse: {obstacle}.")
