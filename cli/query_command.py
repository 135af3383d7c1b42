import json
import sys
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from tablebase.advice import search_advice
from tablebase.errors import MissingTableError, SearchLimitError
from tablebase.folder import find_folder
from tablebase.game.board import WHITE
from tablebase.game.fen import format_fen
from tablebase.game.problems import check_constraints
from tablebase.query import Answer, answers_to, quick_materials, rests_on_no_move, tables_for
from tablebase.reading.game_file import ANY_M, Games, parse_games
from tablebase.reading.text import STDIN, read_text, source_name
from tablebase.store.tables import Tables
from tablebase.util.wording import counted, quoted

from .shared import format_option, jobs_option, problem_option, seconds_option, tables_option

_FIELDS = ("game", "answer", "dtq", "move", "source")
_NO_MOVE_NOTES = {
    False: "",
    True: "; this rests on our reading that a side with no legal move loses",
    None: "; this may rest on our reading that a side with no legal move loses",
}


def _parse_m(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if text.lower() == "any":
        return ANY_M
    if not (text.isascii() and text.isdigit() and text.strip("0")):
        raise click.BadParameter(f"{quoted(text)} is neither a number of plies from 1 nor `any`")
    return min(int(text.lstrip("0")[:20]), ANY_M)


@click.command("query", short_help="Answer a game file with YES or NO.")
@click.argument("file", default=STDIN)
@click.option("--explain", is_flag=True, help="Add the distance, a winning move and the source.")
@click.option("--fen", is_flag=True, help="Add each game's FEN as a last field.")
@format_option("text", "csv", "json")
@click.option("--m", metavar="N|any", callback=_parse_m, help="Ask every game with this m.")
@problem_option("Refuse a file that breaks the constraints of part I or II.")
@click.option("--build", is_flag=True, help="First build the needed tables of up to six pieces.")
@click.option("--tables-only", is_flag=True, help="Fail rather than search.")
@seconds_option(10, "Time for each search with m above 6.")
@click.option("--keep-going", is_flag=True, help="Print UNKNOWN for a game whose time runs out.")
@jobs_option
@tables_option
def command(
    file: str,
    explain: bool,
    fen: bool,
    style: str,
    m: int | None,
    problem: int | None,
    build: bool,
    tables_only: bool,
    seconds: float,
    keep_going: bool,
    jobs: int | None,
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
    source = source_name(file)
    games, folder = parse_games(read_text(file), source), find_folder(tables)
    if problem:
        check_constraints(problem, games.materials, games.limits, source)
    if m:
        games.limits = array("q", [m]) * len(games)
    if build:
        _build_quick_tables(games, folder, jobs)
    unknown: set[int] = set()
    open_tables = tables_for(games, folder, explain or style != "text")
    try:
        answers = answers_to(
            games,
            open_tables,
            seconds=seconds,
            explain=explain or style != "text",
            tables_only=tables_only,
            jobs=jobs,
            progress=True,
            on_unknown=unknown.add if keep_going else None,
        )
    except MissingTableError as error:
        raise MissingTableError(f"{source}, {error}") from None
    except SearchLimitError as error:
        hint = "With --keep-going, the other games are answered."
        raise SearchLimitError(f"{source}, {error} {hint}") from None

    words = ["YES" if answer.yes else "NO" for answer in answers]
    for number in unknown:
        words[number] = "UNKNOWN"
    fens = (format_fen(games.board(number), WHITE) for number in range(len(games)))
    if style == "text":
        lines = _sentences(games, answers, words, open_tables, seconds) if explain else words
        if fen:
            lines = map("{}  {}".format, lines, fens)
        sys.stdout.writelines(f"{line}\n" for line in lines)
    else:
        rows = map(_fields, range(1, len(games) + 1), words, answers)
        if fen:
            rows = map(lambda row, last: (*row, last), rows, fens)
        names = (*_FIELDS, "fen") if fen else _FIELDS
        sys.stdout.writelines((_csv_lines if style == "csv" else _json_lines)(names, rows))
    if unknown:
        sys.stdout.flush()
        advice = search_advice(folder, (games.materials[n] for n in sorted(unknown)), seconds)
        verb = "is" if len(unknown) == 1 else "are"
        raise SearchLimitError(
            f"{source}: {len(unknown):,} of {counted(len(games), 'game')} {verb} unknown. {advice}"
        )


def _build_quick_tables(games: Games, folder: Path, jobs: int | None) -> None:
    if materials := quick_materials(games):
        from tablebase.builder.run import build

        from .build_command import summary

        click.get_current_context().meta["building"] = True
        report = build(materials, folder=folder, jobs=jobs, progress=True)
        if report.built or report.upgraded or report.not_upgraded:
            click.echo(summary(report), err=True)


def _fields(number: int, word: str, answer: Answer) -> tuple[object, ...]:
    return number, word, answer.dtq, answer.move and answer.move.uci(), answer.source


def _csv_lines(names: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> Iterator[str]:
    yield ",".join(names) + "\n"
    for row in rows:
        yield ",".join("" if field is None else str(field) for field in row) + "\n"


def _json_lines(names: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> Iterator[str]:
    yield "["
    for number, row in enumerate(rows):
        yield f"{',' if number else ''}\n  {json.dumps(dict(zip(names, row, strict=True)))}"
    yield "\n]\n"


def _sentences(
    games: Games, answers: list[Answer], words: list[str], tables: Tables, seconds: float
) -> Iterable[str]:
    for number, (answer, word) in enumerate(zip(answers, words, strict=True)):
        if word == "UNKNOWN":
            result = f"not settled in {seconds:g} s"
        elif answer.dtq is None:
            result = "White wins" if answer.yes else "no win for White"
            result += "" if games.limits[number] >= ANY_M else " within m plies"
        elif answer.dtq == 0:
            result = "draw"
        else:
            verb = "wins" if answer.dtq > 0 else "loses"
            result = f"White {verb} in {counted(abs(answer.dtq), 'ply', 'plies')}"
        move = f" by {answer.move}" if answer.move else ""
        note = _NO_MOVE_NOTES[rests_on_no_move(games, number, answer, seconds, tables)]
        yield f"{word:3}  game {number + 1}: {result}{move} ({answer.source}){note}"
