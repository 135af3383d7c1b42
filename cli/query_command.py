import json
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, repeat
from pathlib import Path

import click

from tablebase.engine.advice import search_advice
from tablebase.engine.oracle import Oracle, Result, Unknown
from tablebase.engine.query import (
    answers_to,
    quick_materials,
    require_tables,
    rests_on_no_move,
    tables_for,
)
from tablebase.errors import MissingTableError, SearchLimitError
from tablebase.game.board import WHITE
from tablebase.game.distance import ANY_M
from tablebase.game.fen import format_fen
from tablebase.game.problems import check_constraints
from tablebase.reading.game_file import Games, parse_games
from tablebase.reading.text import STDIN, read_text, source_name
from tablebase.store.folder import find_folder
from tablebase.system.streams import write_lines
from tablebase.util.wording import counted, quoted

from .shared import format_option, jobs_option, problem_option, seconds_option, tables_option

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
        check_constraints(problem, map(games.material, range(len(games))), games.limits, source)
    if m:
        games.limits = array("q", [m]) * len(games)
    if build:
        _build_quick_tables(games, folder, jobs)
    is_detailed = explain or style != "text"
    oracle = Oracle(tables_for(games, folder, is_detailed), seconds, jobs)
    try:
        if tables_only:
            require_tables(games, oracle.tables)
        answers = answers_to(
            games, oracle, explain=is_detailed, keep_going=keep_going, progress=True
        )
    except MissingTableError as error:
        raise MissingTableError(f"{source}, {error}") from None
    except SearchLimitError as error:
        hint = "With --keep-going, the other games are answered."
        raise SearchLimitError(f"{source}, {error} {hint}") from None

    fens = [(format_fen(games.board(row), WHITE) for row in range(len(games)))] if fen else []
    if style == "text":
        words = _sentences(games, answers, oracle) if explain else map(_word, answers)
        lines = map(("{}  {}\n" if fen else "{}\n").format, words, *fens)
        # An explanation may need a search, so each is shown as soon as it is ready.
        (sys.stdout.writelines if explain else write_lines)(lines)
    else:
        write_lines((_csv_lines if style == "csv" else _json_lines)(answers, fens))
    if keep_going and (unknown := [n for n, a in enumerate(answers) if _word(a) == "UNKNOWN"]):
        sys.stdout.flush()
        advice = search_advice(folder, map(games.material, unknown), seconds)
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


# A large file has few different answers, so each is worded only once.


@cache
def _word(answer: Result) -> str:
    return "UNKNOWN" if isinstance(answer.wins, Unknown) else "YES" if answer.wins else "NO"


def _fields(answer: Result) -> dict[str, object]:
    move = answer.move and answer.move.uci()
    return {"answer": _word(answer), "dtq": answer.dtq, "move": move, "source": answer.source}


@cache
def _csv_fields(answer: Result) -> str:
    return ",".join("" if field is None else str(field) for field in _fields(answer).values())


@cache
def _json_fields(answer: Result) -> str:
    return json.dumps(_fields(answer)).strip("{}")


def _csv_lines(answers: list[Result], fens: Sequence[Iterable[str]]) -> Iterator[str]:
    header = "game,answer,dtq,move,source" + (",fen\n" if fens else "\n")
    line = "{},{},{}\n" if fens else "{},{}\n"
    return chain([header], map(line.format, count(1), map(_csv_fields, answers), *fens))


def _json_lines(answers: list[Result], fens: Sequence[Iterable[str]]) -> Iterator[str]:
    line = '{}\n  {{"game": {}, {}' + (', "fen": "{}"}}' if fens else "}}")
    commas = chain([""], repeat(","))
    rows = map(line.format, commas, count(1), map(_json_fields, answers), *fens)
    return chain(["["], rows, ["\n]\n"])


def _sentences(games: Games, answers: list[Result], oracle: Oracle) -> Iterator[str]:
    for row, answer in enumerate(answers):
        if isinstance(answer.wins, Unknown):
            result = f"not settled in {oracle.seconds:g} s"
        elif answer.dtq is None:
            result = "White wins" if answer.wins else "no win for White"
            result += "" if games.limits[row] >= ANY_M else " within m plies"
        elif answer.dtq == 0:
            result = "draw"
        else:
            verb = "wins" if answer.dtq > 0 else "loses"
            result = f"White {verb} in {counted(abs(answer.dtq), 'ply', 'plies')}"
        move = f" by {answer.move}" if answer.move else ""
        note = _NO_MOVE_NOTES[rests_on_no_move(games, row, answer, oracle)]
        yield f"{_word(answer):3}  game {row + 1}: {result}{move} ({answer.source}){note}"
