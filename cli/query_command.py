import json
import sys
from collections.abc import Iterable, Iterator

import click

from tablebase.errors import MissingTableError, SearchLimitError
from tablebase.query import Answer, answers_to, quick_materials
from tablebase.reading.game_file import parse_games
from tablebase.reading.text import STDIN, read_text, source_name
from tablebase.store.folder import find_folder
from tablebase.wording import counted

from .shared import format_option, seconds_option, tables_option

_FIELDS = ("game", "answer", "dtq", "move", "source")


@click.command("query", short_help="Answer a game file with YES or NO.")
@click.argument("file", default=STDIN)
@click.option("--explain", is_flag=True, help="Add the distance, a winning move and the source.")
@format_option("text", "csv", "json")
@click.option("--build", is_flag=True, help="First build the needed tables of up to six pieces.")
@click.option("--tables-only", is_flag=True, help="Fail rather than search.")
@seconds_option(10, "Time for each search with m above 6.")
@tables_option
def command(
    file: str,
    explain: bool,
    style: str,
    build: bool,
    tables_only: bool,
    seconds: float,
    tables: str | None,
) -> None:
    """Say for each game in FILE whether White captures the queen within m plies.

    A game is looked up if its table is built, and searched exactly if not. With - or no FILE, read
    standard input. A file holds the number of games, then for each game the numbers of white and
    black pieces and m, then the pieces:

    \b
        1
        2 1 1
        Q B 1
        P B 3
        Q A 4
    """
    games, folder = parse_games(read_text(file), source_name(file)), find_folder(tables)
    if build and (materials := quick_materials(games)):
        from tablebase.builder.run import build as build_tables

        from .build_command import summary

        click.get_current_context().meta["building"] = True
        if (report := build_tables(materials, folder=folder, progress=True)).built:
            click.echo(summary(report), err=True)
    explain = explain or style != "text"
    try:
        answers = answers_to(
            games, folder, seconds=seconds, tables_only=tables_only, explain=explain
        )
    except (MissingTableError, SearchLimitError) as error:
        raise type(error)(f"{source_name(file)}, {error}") from None
    if explain:
        printer = {"text": _sentences, "csv": _csv_lines, "json": _json_lines}[style]
        sys.stdout.writelines(printer(answers))
    else:
        sys.stdout.writelines("YES\n" if answer.yes else "NO\n" for answer in answers)


def _fields(number: int, game: Answer) -> tuple[object, ...]:
    return (
        number,
        "YES" if game.yes else "NO",
        game.dtq,
        game.move and game.move.uci(),
        game.source,
    )


def _csv_lines(games: Iterable[Answer]) -> Iterator[str]:
    yield ",".join(_FIELDS) + "\n"
    for number, game in enumerate(games, 1):
        yield (
            ",".join("" if field is None else str(field) for field in _fields(number, game)) + "\n"
        )


def _json_lines(games: Iterable[Answer]) -> Iterator[str]:
    yield "["
    for number, game in enumerate(games, 1):
        comma = "," if number > 1 else ""
        yield f"{comma}\n  {json.dumps(dict(zip(_FIELDS, _fields(number, game), strict=True)))}"
    yield "\n]\n"


def _sentences(games: Iterable[Answer]) -> Iterator[str]:
    for number, game in enumerate(games, 1):
        if game.dtq is None:
            result = "White wins within m plies" if game.yes else "no win for White within m plies"
        elif game.dtq == 0:
            result = "draw"
        else:
            verb = "wins" if game.dtq > 0 else "loses"
            result = f"White {verb} in {counted(abs(game.dtq), 'ply', 'plies')}"
        move = f" by {game.move}" if game.move else ""
        yield f"{'YES' if game.yes else 'NO':3}  game {number}: {result}{move} ({game.source})\n"
