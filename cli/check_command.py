import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from tablebase.check.answer_key import AnswerKey
from tablebase.check.causes import failure_on_any_file, failure_to_read
from tablebase.check.report import ambiguous_games, paragraphs
from tablebase.check.saving import check_replaceable, save_games
from tablebase.check.shrink import shrunk
from tablebase.check.trial import Failure, Solution
from tablebase.errors import InputError
from tablebase.game.problems import PROBLEM_GAMES, PROBLEM_NAMES
from tablebase.generate.files import game_files, heaviest_games
from tablebase.generate.games import Game
from tablebase.reading.text import read_text, source_name
from tablebase.store.folder import empty_folder_warning
from tablebase.system.progress import progress_bar
from tablebase.tablebase import Tablebase, engine_of
from tablebase.util.wording import counted

from .generate_command import seed_option, which_problem_option
from .shared import is_given, seconds_option

_TIMED_COUNT = 2 * PROBLEM_GAMES[-1]  # A smaller run has no room for the heaviest games.


@click.command(
    "check",
    short_help="Test a solution, and show its smallest failure.",
    context_settings={"allow_interspersed_args": False},
)
@which_problem_option
@click.option(
    "--count",
    type=click.IntRange(1),
    default=6000,
    show_default=True,
    metavar="N",
    help="How many games, in files of up to 1,000. From 2,000 on, the last is timed.",
)
@seed_option
@click.option(
    "--games", "games_file", metavar="FILE", help="Run this game file instead of generated ones."
)
@click.option(
    "--tables",
    metavar="DIR",
    help="The folder of tables, if any.  [default: $TB_TABLES, else your user data folder]",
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
    _check_options(games_file, seconds)
    solution = Solution(words, seconds, AnswerKey(engine_of(Tablebase(tables))))
    own_games: list[Game] = []
    files: Iterable[list[Game]]
    if games_file is None:
        files = _generated_files(problem, count, seed)
    else:
        if warning := empty_folder_warning(tables):
            click.echo(f"Warning: {warning}", err=True)
        constraints = problem if is_given("problem") else None
        own_games = solution.key.add_file(
            read_text(games_file), source_name(games_file), constraints
        )
        for note in ambiguous_games(own_games, solution.key):
            click.echo(note)
        files, count = [own_games], len(own_games)
    if save:
        check_replaceable(save, own_games)

    times, yes = [], 0
    with progress_bar("Checking", count, wanted=True) as advance:
        for games in files:
            failure, elapsed, output = solution.run(games)
            if failure:
                break
            times.append(elapsed)
            yes += sum(map(solution.key.is_yes, games))
            advance(len(games))
    if failure:
        general = failure_to_read(failure, output, solution)
        general = general or failure_on_any_file(failure, solution, problem)
        failure = _report(
            general or failure, not general, solution, None if games_file else len(times) + 1
        )
        if save:
            save_games(save, failure.games, own_games)
            click.echo(f"\nSaved to {save}.")
        raise SystemExit(1)

    tally = f"({yes:,} YES, {count - yes:,} NO)"
    if games_file is None:
        origin = f"{PROBLEM_NAMES[problem]} in {counted(len(times), 'file')} {tally}"
        origin += f", with seed {seed}"
    else:
        origin = f"{source_name(games_file)} {tally}"
    click.echo(f"All right: {counted(count, 'game')} of {origin}.")
    if games_file is not None:
        click.echo(f"The file took {times[0]:.2f} s.", err=True)
    elif count >= _TIMED_COUNT:
        heaviest = f"{PROBLEM_GAMES[-1]:,} full boards at m = 6 with no quick capture"
        click.echo(f"The heaviest file ({heaviest}) took {times[-1]:.2f} s.", err=True)


def _generated_files(problem: int, count: int, seed: int) -> Iterator[list[Game]]:
    is_timed = count >= _TIMED_COUNT
    yield from game_files(problem, count - is_timed * PROBLEM_GAMES[-1], seed)
    if is_timed:
        yield heaviest_games(problem, seed)


def _check_options(games_file: str | None, seconds: float) -> None:
    if not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be a time above 0, not {seconds:g}")
    for option in filter(is_given, ("count", "seed") if games_file else ()):
        raise InputError(f"--{option} is for generated games, so it cannot go with --games")


def _report(
    failure: Failure, shrinks: bool, solution: Solution, file_number: int | None
) -> Failure:
    """Print a failure, and return it as it was shown. A user's own file has no number."""
    is_smallest = True
    if shrinks:
        which = f"File {file_number} fails" if file_number else f"The file fails: {failure.detail}"
        click.echo(f"{which}. Shrinking it...", err=True)
        failure, is_smallest = shrunk(failure, solution)
    click.echo("\n\n".join(paragraphs(failure, solution.key)))
    if not is_smallest:
        click.echo("\nShrinking ran out of time, so a smaller failure may exist.")
    return failure
