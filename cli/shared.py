"""Options and printing helpers that several commands share."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from tablebase.errors import MissingTableError
from tablebase.forecast.advice import missing_tables
from tablebase.game.choice import Choice
from tablebase.game.material import MAX_PIECES, Material
from tablebase.game.problems import PROBLEM_NAMES
from tablebase.store.folder import (
    build_command,
    built_tables,
    empty_folder_warning,
    refuse_broken_links,
)
from tablebase.util.arguments import as_seconds

Command = TypeVar("Command", bound=Callable[..., Any])

materials_argument = click.argument("materials", nargs=-1, metavar="[MATERIAL]...")
pieces_option = click.option(
    "--pieces",
    type=click.IntRange(2, MAX_PIECES),
    metavar="N",
    help="Every material of up to N pieces, queens included.",
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="Cores to use.  [default: all]"
)


def tables_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add --tables, and warn if that folder has no tables, unless the command builds there."""

    @click.option(
        "--tables",
        metavar="DIR",
        help="The folder of tables.  [default: $TB_TABLES, else your user data folder]",
    )
    @wraps(command)
    def run_with_warning(**options: Any) -> None:
        builds = click.get_current_context().command.name == "build" or options.get("build")
        if not builds and (problem := empty_folder_warning(options["tables"])):
            click.echo(f"Warning: {problem}", err=True)
        command(**options)

    return run_with_warning


def problem_option(help_text: str, default: int | None = None) -> Callable[[Command], Command]:
    return click.option(
        "--problem",
        type=click.IntRange(1, 2),
        default=default,
        show_default=True,
        metavar="1|2",
        help=help_text,
    )


tables_of_problem_option = problem_option(
    "Every material of part I (no pawns) or of part II. --pieces limits their size."
)


def format_option(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option(
        "--format",
        "style",
        type=choice,
        default=formats[0],
        show_default=True,
        help="The output format.",
    )


def seconds_option(default: float, help_text: str) -> Callable[[Command], Command]:
    return click.option(
        "--seconds",
        callback=lambda _context, _option, seconds: as_seconds(seconds),  # This refuses NaN.
        type=click.FloatRange(0),
        default=default,
        show_default=True,
        metavar="S",
        help=help_text,
    )


def is_given(option: str) -> bool:
    """Did the user set this option, even if to its default value?"""
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT


def built_materials(folder: Path, choice: Choice) -> list[Material]:
    """Return the chosen materials, or all that are built. Raise if a table is missing."""
    # If nothing is chosen, a broken link counts as built, so that reading it names it.
    built, tables = built_tables(folder, with_broken_links=True), choice.tables()
    refuse_broken_links(folder, [*tables, *(material.table() for material in choice.named)])
    if choice.is_empty and not built:
        raise MissingTableError(f"{folder} has no tables. Run {build_command(folder)}.")
    if absent := set(tables) - set(built):
        scope, options = "", []
        if problem := choice.problem:
            scope, options = f" of {PROBLEM_NAMES[problem]}", ["--problem", problem]
        if pieces := choice.pieces:
            scope, options = f"{scope} of up to {pieces} pieces", [*options, "--pieces", pieces]
        raise MissingTableError(
            f"{folder} lacks {len(absent):,} of the {len(tables):,} tables{scope}. "
            f"Run {build_command(folder, *options)}."
        )
    if absent_named := [material for material in choice.named if material.table() not in built]:
        raise missing_tables(folder, absent_named)
    return choice.materials(if_empty=built)


def print_columns(rows: Sequence[Sequence[object]], alignment: str) -> None:
    """Print rows in columns, each aligned to the left (<) or the right (>)."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = map("{:{}{}}".format, row, alignment, widths)
        print("  ".join(padded).rstrip())


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
