import json
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from pathlib import Path

import click

from tablebase.engine.engine import Engine
from tablebase.engine.limit import Limit
from tablebase.engine.no_move import rests_on_no_move
from tablebase.engine.query import refusing_unknown, require_tables
from tablebase.engine.results import Detail, Result, Results, Unknown, known
from tablebase.errors import MissingTableError, SearchLimitError
from tablebase.forecast.advice import search_advice
from tablebase.game.distance import ANY_M
from tablebase.game.material import QUICK_PIECES
from tablebase.game.problems import check_constraints
from tablebase.reading.game_file import parse_games
from tablebase.reading.games import Games
from tablebase.reading.text import STDIN, read_text, source_name
from tablebase.tablebase import Tablebase, engine_of
from tablebase.util.wording import counted, quoted

from .shared import format_option, jobs_option, problem_option, seconds_option, tables_option
from .streams import write_lines

_WORDS = ("NO", "YES", "UNKNOWN")  # by verdict
_NO_MOVE_NOTE = "; this {} on our reading that a side with no legal move loses"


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
    games, tablebase = parse_games(read_text(file), source), Tablebase(tables)
    if problem:
        check_constraints(problem, map(games.material, range(len(games))), games.m_values, source)
    if m:
        games.m_values = array("q", [m]) * len(games)
    if build:
        _build_quick_tables(games, tablebase.folder, jobs)
    engine, limit = engine_of(tablebase, jobs), Limit(seconds)
    detail = Detail.WINNING_MOVE if explain or style != "text" else Detail.VERDICT
    check = None if keep_going else refusing_unknown(games, engine, limit)
    try:
        if tables_only:
            require_tables(games, engine)
        results = engine.answer(games, limit, games.m_values, detail, progress=True, check=check)
    except MissingTableError as error:
        raise MissingTableError(f"{source}, {error}") from None
    except SearchLimitError as error:
        hint = "With --keep-going, the other games are answered."
        raise SearchLimitError(f"{source}, {error} {hint}") from None

    fens = [games.fens()] if fen else []
    if style != "text":
        write_lines((_csv_lines if style == "csv" else _json_lines)(results, fens))
    elif explain or fen:
        words = _sentences(games, results, engine, limit) if explain else results.map(_word)
        lines = map(("{}  {}\n" if fen else "{}\n").format, words, *fens)
        # An explanation may need a search, so each is shown as soon as it is ready.
        (sys.stdout.writelines if explain else write_lines)(lines)
    else:
        write_lines(map([f"{word}\n" for word in _WORDS].__getitem__, results.verdicts))
    if unknown := results.open_rows():
        advice = search_advice(tablebase.folder, map(games.material, unknown), seconds)
        verb = "is" if len(unknown) == 1 else "are"
        raise SearchLimitError(
            f"{source}: {len(unknown):,} of {counted(len(games), 'game')} {verb} unknown. {advice}"
        )


def _build_quick_tables(games: Games, folder: Path, jobs: int | None) -> None:
    if materials := [str(games.material(rows[0])) for rows in games.sorted(QUICK_PIECES)[1]]:
        from tablebase.builder.run import build

        from .build_command import summary

        click.get_current_context().meta["building"] = True
        report = build(materials, folder=folder, jobs=jobs, progress=True)
        if report.built:
            click.echo(summary(report), err=True)


def _word(answer: Result) -> str:
    return "UNKNOWN" if isinstance(answer.wins, Unknown) else _WORDS[answer.wins]


def _fields(answer: Result) -> dict[str, object]:
    move = answer.move and answer.move.uci()
    return {
        "answer": _word(answer),
        "dtq": known(answer.dtq),
        "move": move,
        "source": answer.source,
    }


def _csv_fields(answer: Result) -> str:
    return ",".join("" if field is None else str(field) for field in _fields(answer).values())


def _csv_lines(results: Results, fens: Sequence[Iterable[str]]) -> Iterator[str]:
    header = "game,answer,dtq,move,source" + (",fen\n" if fens else "\n")
    line = "{},{},{}\n" if fens else "{},{}\n"
    return chain([header], map(line.format, count(1), results.map(_csv_fields), *fens))


def _json_lines(results: Results, fens: Sequence[Iterable[str]]) -> Iterator[str]:
    line = '{}\n  {{"game": {}, {}' + (', "fen": "{}"}}' if fens else "}}")
    commas = chain([""], repeat(","))
    fields = results.map(lambda answer: json.dumps(_fields(answer)).strip("{}"))
    rows = map(line.format, commas, count(1), fields, *fens)
    return chain(["["], rows, ["\n]\n"])


def _sentences(games: Games, results: Results, engine: Engine, limit: Limit) -> Iterator[str]:
    for row, m in enumerate(games.m_values):
        wins, dtq, move, source = answer = results[row]
        if isinstance(wins, Unknown):
            result = f"not settled in {limit.seconds:g} s"
        elif isinstance(dtq, Unknown):
            result = "White wins" if wins else "no win for White"
            result += "" if m >= ANY_M else " within m plies"
        elif dtq == 0:
            result = "draw"
        else:
            verb = "wins" if dtq > 0 else "loses"
            result = f"White {verb} in {counted(abs(dtq), 'ply', 'plies')}"
        result += f" by {move} ({source})" if move else f" ({source})"
        if (rests := rests_on_no_move(games.position(row), m, answer, limit, engine)) is not False:
            result += _NO_MOVE_NOTE.format("rests" if rests is True else "may rest")
        yield f"{_word(answer):3}  game {row + 1}: {result}"
