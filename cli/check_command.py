import math
from pathlib import Path

import click

from tablebase.check.report import paragraphs
from tablebase.check.shrink import shrunk
from tablebase.check.trial import run_trial
from tablebase.errors import InputError
from tablebase.game.problems import PROBLEM_NAMES
from tablebase.generate.files import game_files
from tablebase.generate.games import file_of
from tablebase.system.progress import progress_bar
from tablebase.wording import counted

from .generate_command import seed_option, which_problem_option
from .shared import seconds_option


@click.command(
    "check",
    short_help="Test a solution, and show its smallest failure.",
    context_settings={"allow_interspersed_args": False},
)
@which_problem_option
@click.option(
    "--count",
    type=click.IntRange(1),
    default=5000,
    show_default=True,
    metavar="N",
    help="How many games, in files of up to 1,000.",
)
@seed_option
@seconds_option(60, "Time for each file.")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Write the failing game there.",
)
@click.argument("solution", nargs=-1, required=True, metavar="-- COMMAND...")
def command(
    problem: int,
    count: int,
    seed: int,
    seconds: float,
    save: Path | None,
    solution: tuple[str, ...],
) -> None:
    """Run COMMAND, without a shell, with generated game files on its standard input.

    It must print YES or NO for each game, one a line. A failure is shrunk to the smallest game that
    shows it, and the exit status is then 1.

    \b
        tb check -- python3 solution.py
    """
    if not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be a time above 0, not {seconds:g}")
    if save and not save.parent.is_dir():
        raise InputError(f"cannot save to {save}: there is no folder {save.parent}")
    files = yes = 0
    with progress_bar("Checking", count, wanted=True) as advance:
        for games in game_files(problem, count, seed):
            if failure := run_trial(solution, games, seconds):
                break
            files, yes = files + 1, yes + sum(game.is_yes() for game in games)
            advance(len(games))
    if not failure:
        click.echo(
            f"All right: {counted(count, 'game')} of {PROBLEM_NAMES[problem]} in "
            f"{counted(files, 'file')} ({yes:,} YES, {count - yes:,} NO), with seed {seed}."
        )
        return
    click.echo(f"File {files + 1} fails. Shrinking it...", err=True)
    failure, is_smallest = shrunk(failure, solution, seconds)
    click.echo("\n\n".join(paragraphs(failure)))
    if not is_smallest:
        click.echo("\nShrinking ran out of time, so a smaller failure may exist.")
    if save:
        save.write_bytes(file_of(failure.games).encode())
        click.echo(f"\nSaved to {save}.")
    raise SystemExit(1)
