from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tablebase.errors import MissingTableError
from tablebase.game.choice import Choice
from tablebase.game.problems import problem_tables

from .shared import (
    built_materials,
    format_option,
    is_given,
    jobs_option,
    materials_argument,
    pieces_option,
    print_json,
    seconds_option,
    tables_of_problem_option,
    tables_option,
)

if TYPE_CHECKING:
    from tablebase.stats.estimate import Estimate
    from tablebase.stats.exact import MaterialStats
    from tablebase.stats.report import Group


@click.command("stats", short_help="Show the distribution of win lengths.")
@materials_argument
@pieces_option
@tables_of_problem_option
@click.option(
    "--by",
    type=click.Choice(["pieces", "material"]),
    default="pieces",
    show_default=True,
    help="What a row stands for.",
)
@click.option("--nontrivial", is_flag=True, help="Leave out the positions that are won on ply 1.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Estimate what is not built, from N random positions for each row.",
)
@click.option("--seed", default=0, show_default=True, metavar="S", help="Choose the sample.")
@seconds_option(10, "The time limit for each sampled position.")
@jobs_option
@format_option("text", "csv", "json")
@click.option(
    "--plot", type=click.Path(path_type=Path), metavar="FILE", help="Draw to a .png, .svg or .pdf."
)
@click.option("--shares", is_flag=True, help="Plot and list lengths as shares, not as counts.")
@tables_option
def command(
    materials: tuple[str, ...],
    style: str,
    plot: Path | None,
    shares: bool,
    tables: str | None,
    **options: Any,
) -> None:
    """Count wins, draws and losses, and show how long the wins and losses take.

    With no argument, cover all that is built, or with --sample the whole game. Counts are of real
    positions, whatever symmetry the files use, and results are for the side to move.
    """
    from tablebase.stats.exact import MaterialStats
    from tablebase.stats.report import exact_report, report_of
    from tablebase.tablebase import Tablebase, engine_of

    from .stats_text import print_report

    sample, by, nontrivial = options["sample"], options["by"], options["nontrivial"]
    _check_options(sample, plot)
    tablebase, choice = Tablebase(tables), Choice(materials, options["pieces"], options["problem"])
    if sample:
        from tablebase.stats.sampling import estimate_distributions

        groups = estimate_distributions(tablebase, materials, progress=True, **options)
        stats = None
        report = report_of(groups, choice.materials(if_empty=problem_tables(2)), by, nontrivial)
    else:
        try:
            chosen = built_materials(tablebase.folder, choice)
        except MissingTableError as error:
            raise MissingTableError(f"{error} For estimates, add `--sample 1000`.") from None
        stats = MaterialStats(engine_of(tablebase).tables.cache, chosen, nontrivial)
        report = exact_report(stats, chosen, by, nontrivial)

    # The plot comes first, as a closed pipe ends the command. If it fails, the results still print.
    try:
        if plot:
            from tablebase.stats.plot import save_plot

            save_plot(report, plot, shares)
    finally:
        if style == "text":
            print_report(report, stats, shares)
        elif stats:
            _print_counts(stats, style)
        else:
            settings = {name: options[name] for name in ("sample", "seed", "nontrivial")}
            _print_estimates(groups, style, settings)


def _check_options(sample: int | None, plot: Path | None) -> None:
    """Report every mistake that can be seen before a long search starts."""
    for option in ("seed", "seconds", "jobs"):
        if not sample and is_given(option):
            raise click.UsageError(f"--{option} has no effect without --sample")
    if plot:
        if plot.suffix.lower() not in {".png", ".svg", ".pdf"}:
            raise click.BadParameter("the name must end in .png, .svg or .pdf", param_hint="--plot")
        plot.parent.stat()
        import_module("matplotlib")


def _print_counts(stats: "MaterialStats", style: str) -> None:
    if style == "json":
        print_json(stats.as_dict())
        return
    print("material,dtq,positions")
    for material, distribution in stats.white_to_move.items():
        print("\n".join(f"{material},{dtq},{n}" for dtq, n in distribution.histogram.items()))


def _print_estimates(
    groups: dict["Group", "Estimate"], style: str, settings: Mapping[str, object]
) -> None:
    if style == "json":
        rows = [{"group": group, **estimate.as_dict()} for group, estimate in groups.items()]
        print_json({**settings, "groups": rows})
        return
    print("group,dtq,share,low,high")
    for group, estimate in groups.items():
        for dtq, share in estimate.histogram.items():
            print(group, dtq, *share, sep=",")
        if not estimate.exact:
            print(group, "", *estimate.unsettled, sep=",")
