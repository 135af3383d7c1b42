import re
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import click

from tablebase.engine.engine import Engine
from tablebase.engine.limit import Limit
from tablebase.errors import TablebaseError
from tablebase.game.board import WHITE
from tablebase.game.choice import Choice
from tablebase.game.material import Material
from tablebase.game.pgn import format_pgn
from tablebase.game.position import Position, board_of
from tablebase.game.problems import broken_constraint
from tablebase.reading.game_file import MAX_GAMES
from tablebase.reading.game_writer import format_games
from tablebase.store.folder import build_command
from tablebase.system.progress import progress_bar
from tablebase.tablebase import Tablebase, engine_of
from tablebase.util.wording import counted

from .shared import (
    built_materials,
    format_option,
    pieces_option,
    print_json,
    problem_option,
    seconds_option,
    tables_option,
)
from .streams import write_lines

if TYPE_CHECKING:
    from tablebase.find.finder import Finder


def _parse_dtq(_context: click.Context, _option: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*([-+]?[0-9]{1,9})(?:\s*\.\.\s*([-+]?[0-9]{1,9}))?\s*", text)
    if not match:
        raise click.BadParameter("write a number of plies such as 7, or a range such as 5..9")
    least, most = sorted(map(int, (match[1], match[2] or match[1])))
    return range(least, most + 1)


@click.command("find", short_help="List random positions, puzzles or the longest wins.")
@click.argument("material", nargs=-1, metavar="[MATERIAL]...")
@pieces_option
@problem_option("Only materials that may start a game of part I (no pawns) or part II.")
@click.option(
    "--dtq",
    metavar="N",
    callback=_parse_dtq,
    help="The distance in plies, or a range such as 5..9. Negative loses, 0 draws.  [default: any]",
)
@click.option(
    "--count",
    type=click.IntRange(1, MAX_GAMES),
    default=10,
    show_default=True,
    metavar="K",
    help="How many positions to list.",
)
@click.option("--unique", is_flag=True, help="Only positions with a single best move.")
@click.option("--puzzle", is_flag=True, help="Only sound puzzles: one quiet move wins.")
@click.option(
    "--strict",
    is_flag=True,
    help="Only distinct puzzles that are sound against every longest defence, in which another "
    "move draws and every piece matters.",
)
@click.option("--distinct", is_flag=True, help="No mirror image or rotation of an earlier one.")
@click.option("--longest", is_flag=True, help="Only wins, the longest first.")
@click.option("--seed", type=int, metavar="S", help="Makes the choice repeatable.")
@format_option("fen", "games", "csv", "json", "pgn")
@click.option(
    "--m",
    type=click.IntRange(1),
    metavar="M",
    help="The m of each game in --format games.  [default: the distance]",
)
@seconds_option(30, "Time to search where tables are missing.")
@tables_option
def command(
    material: tuple[str, ...],
    pieces: int | None,
    problem: int | None,
    dtq: range | None,
    count: int,
    seed: int | None,
    style: str,
    m: int | None,
    seconds: float,
    tables: str | None,
    **conditions: bool,
) -> None:
    """List different random positions of the MATERIALs, with White to move.

    One material of more than six pieces needs no table: short wins are found by searching random
    positions.

    \b
        tb find QRPvQN --dtq 9..15 --puzzle
        tb find --pieces 6 --problem 1 --dtq 5 --strict --format pgn
        tb find --pieces 6 --longest --format csv
        tb find QRRBNPPvQRRBNPP --dtq 5 --format games
    """
    from tablebase.find.finder import Finder
    from tablebase.find.sampling import Selection, as_distances
    from tablebase.kernels.random_boards import as_seed

    only_wins = any(conditions[name] for name in ("puzzle", "strict", "longest"))
    if style == "games" and m is None and not only_wins and (dtq is None or 0 in dtq):
        raise click.UsageError("a draw has no distance to serve as m; give --m, or --dtq without 0")
    choice, tablebase = Choice(material, pieces, problem), Tablebase(tables)
    materials = choice.starting_materials()
    for each in choice.named:
        if problem and (reason := broken_constraint(problem, each)):
            click.echo(f"Note: {each} is left out: {reason}.", err=True)
    if pieces or not choice.named:
        # Its error says how to build what is missing.
        built_materials(tablebase.folder, Choice((), pieces, problem))

    engine = engine_of(tablebase)
    selection = Selection(materials, as_distances(dtq), WHITE, as_seed(seed))
    finder = Finder(selection, engine, Limit(seconds), **conditions)
    found = []
    with progress_bar("Finding", count, wanted=True) as advance:
        for match in islice(finder.positions(partial(advance, 0)), count):
            found.append(match)
            advance(1)
    if len(found) < count:
        explanation = _explain_shortfall(finder, len(found), materials, tablebase, seconds)
        if not found:
            raise TablebaseError(explanation)
        click.echo(f"Note: {explanation}", err=True)
    _print(engine, found, style, m)


def _explain_shortfall(
    finder: "Finder", count: int, materials: list[Material], tables: Tablebase, seconds: float
) -> str:
    """Say why fewer positions were found than were asked for."""
    first, *others = materials
    found = f"found {counted(count, 'such position')} of "
    found += counted(len(materials), "material") if others else str(first)
    if finder.searches_random_boards:
        return f"{found} in {seconds:g} s of sampling. Raise --seconds, or ask for shorter wins."
    if finder.timed_out or finder.unsettled:
        build = build_command(tables.folder, *dict.fromkeys(each.table() for each in materials))
        remedy = f"{build} to build the tables that captures and promotions lead to"
        if finder.timed_out:
            ran_out = f"before {seconds:g} s of searching ran out"
            return f"{found} {ran_out}. Raise --seconds, or run {remedy}."
        unsettled = counted(finder.unsettled, "other position")
        return f"{found}, and a search could not check {unsettled}. Run {remedy}."
    longest = max(tables.distribution(str(each)).longest_win_plies for each in materials)
    whose = "Their" if others else "Its"
    return f"{found}, and there are no more. {whose} longest win takes {longest} plies."


def _print(engine: Engine, found: list[tuple[Position, int]], style: str, m: int | None) -> None:
    oracle = engine.oracle()
    # The distances are proven, so the search for their lines needs no time limit.
    games = ((position, oracle.main_line(position, dtq, Limit()), dtq) for position, dtq in found)
    rows = ((position.fen(), dtq, list(map(str, line))) for position, line, dtq in games)
    if style == "fen":
        print("\n".join(position.fen() for position, _ in found))
    elif style == "games":
        print(format_games((board_of(position), m or abs(dtq)) for position, dtq in found), end="")
    elif style == "pgn":
        print("\n".join(format_pgn(*game) for game in games), end="")
    elif style == "csv":
        print("fen,dtq,main_line")
        write_lines(f"{fen},{dtq},{' '.join(line)}\n" for fen, dtq, line in rows)
    else:
        print_json([{"fen": fen, "dtq": dtq, "main_line": line} for fen, dtq, line in rows])
