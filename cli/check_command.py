import math
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

import click

from tablebase.check.answer_key import AnswerKey
from tablebase.check.causes import failure_on_any_file
from tablebase.check.report import ambiguous_games, paragraphs
from tablebase.check.shrink import shrunk
from tablebase.check.trial import Failure, Solution
from tablebase.errors import InputError
from tablebase.game.problems import PROBLEM_NAMES
from tablebase.generate.files import game_files
from tablebase.generate.games import Game, file_of
from tablebase.reading.text import read_text, source_name
from tablebase.store.folder import empty_folder_warning
from tablebase.system.progress import progress_bar
from tablebase.system.streams import naming_failures
from tablebase.util.wording import counted

from .generate_command import seed_option, which_problem_option
from .shared import is_given, seconds_option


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
@click.option(
    "--games", "games_file", metavar="FILE", help="Run this game file instead of generated ones."
)
@click.option(
    "--tables",
    metavar="DIR",
    help="The folder of tables for --games.  [default: $TB_TABLES, else your user data folder]",
)
@seconds_option(60, "The solution's time for each file.")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Write the failing game there.",
)
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
def command(
    problem: int,
    count: int,
    seed: int,
    games_file: str | None,
    tables: str | None,
    seconds: float,
    save: Path | None,
    words: tuple[str, ...],
) -> None:
    """Run COMMAND, without a shell, with game files on its standard input.

    It must print YES or NO for each game, one a line, or write them to the file named by
    OUTPUT_PATH. A failure is shrunk to the smallest game that shows it, and the exit status is
    then 1.

    \b
        tb check -- python3 solution.py
        tb check --games input03.txt -- ./solution
    """
    _check_options(games_file, seconds, save)
    solution = Solution(words, seconds, AnswerKey(tables))
    files: Iterable[list[Game]]
    if games_file is None:
        files = game_files(problem, count, seed)
    else:
        if warning := empty_folder_warning(tables):
            click.echo(f"Warning: {warning}", err=True)
        constraints = problem if is_given("problem") else None
        games = solution.key.add_file(read_text(games_file), source_name(games_file), constraints)
        for note in ambiguous_games(games, solution.key):
            click.echo(note)
        files, count = [games], len(games)

    times, yes = [], 0
    with progress_bar("Checking", count, wanted=True) as advance:
        for games in files:
            failure, elapsed = solution.run(games)
            if failure:
                break
            times.append(elapsed)
            yes += sum(map(solution.key.is_yes, games))
            advance(len(games))
    if failure:
        _report(failure, solution, problem, None if games_file else len(times) + 1, save)

    tally = f"({yes:,} YES, {count - yes:,} NO)"
    if games_file is None:
        origin = f"{PROBLEM_NAMES[problem]} in {counted(len(times), 'file')} {tally}"
        origin += f", with seed {seed}"
    else:
        origin = f"{source_name(games_file)} {tally}"
    click.echo(f"All right: {counted(count, 'game')} of {origin}.")
    click.echo(f"The slowest file took {max(times):.2f} s.", err=True)


def _check_options(games_file: str | None, seconds: float, save: Path | None) -> None:
    if not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be a time above 0, not {seconds:g}")
    if save and not save.parent.is_dir():
        raise InputError(f"cannot save to {save}: there is no folder {save.parent}")
    if games_file is None:
        return
    for option in filter(is_given, ("count", "seed")):
        raise InputError(f"--{option} is for generated games, so it cannot go with --games")
    if save and save.exists() and Path(games_file).exists() and save.samefile(games_file):
        raise InputError(f"--save would overwrite the games in {games_file}; name another file")


def _report(
    failure: Failure, solution: Solution, problem: int, file_number: int | None, save: Path | None
) -> NoReturn:
    """Shrink and print a failure, and exit. A user's own file has no number."""
    is_smallest = True
    if general := failure_on_any_file(failure, solution, problem):
        failure = general
    else:
        if file_number:
            click.echo(f"File {file_number} fails. Shrinking it...", err=True)
        else:
            click.echo(f"The file fails: {failure.detail}. Shrinking it...", err=True)
        failure, is_smallest = shrunk(failure, solution)
    click.echo("\n\n".join(paragraphs(failure, solution.key)))
    if not is_smallest:
        click.echo("\nShrinking ran out of time, so a smaller failure may exist.")
    if save:
        with naming_failures(save):
            save.write_bytes(file_of(failure.games).encode())
        click.echo(f"\nSaved to {save}.")
    raise SystemExit(1)
