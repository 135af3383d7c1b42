import json
import os
import sys
from collections.abc import Iterator
from operator import add
from typing import NamedTuple

import click

from tablebase.engine.analysing import analyse
from tablebase.engine.analysis import Analysis
from tablebase.engine.engine import Engine
from tablebase.engine.limit import NO_TIME, Limit
from tablebase.engine.query import refusing_unknown
from tablebase.engine.results import Detail, Result, known
from tablebase.errors import InputError, SearchLimitError
from tablebase.forecast.advice import search_advice
from tablebase.game.board import COLOUR_NAMES
from tablebase.game.distance import ANY_M
from tablebase.game.pgn import format_pgn, numbered_moves, wrapped
from tablebase.game.position import Position
from tablebase.kernels.packed import PackedBoards
from tablebase.reading.fen_file import parse_position, parse_positions
from tablebase.reading.game_file import holds_fen, holds_game, parse_games
from tablebase.reading.text import STDIN, read_text, source_name
from tablebase.system.progress import progress_bar
from tablebase.tablebase import Tablebase, engine_of
from tablebase.util.wording import counted

from .shared import format_option, jobs_option, print_columns, seconds_option, tables_option
from .streams import write_lines

_FILE_SUFFIXES = (".csv", ".epd", ".fen", ".pgn", ".tsv", ".txt")


@click.command("probe", short_help="Show a position's result, main line and moves.")
@click.argument("fen", nargs=-1, required=True, metavar="FEN | FILE | -")
@click.option("--game", type=click.IntRange(1), metavar="N", help="Explain this game of FILE.")
@format_option("text", "json", "pgn", "csv")
@seconds_option(2, "Time to search where tables are missing.")
@jobs_option
@tables_option
def command(
    fen: tuple[str, ...],
    game: int | None,
    style: str,
    seconds: float,
    jobs: int | None,
    tables: str | None,
) -> None:
    """Show the result of FEN, the main line, and every legal move ranked.

    FEN lists the four ranks from the top, White in capitals, then the side to move:

    \b
        tb probe q3/1P2/4/1Q2 w

    FILE, or standard input for -, holds one FEN a line, CSV with a column `fen`, or PGN. With
    --game, it is a game file. A FEN with no side means White only in a text of nothing but FENs.
    The format csv gives only each position's distance and best move, and is quick for many.
    """
    probe, text = _Probe(engine_of(Tablebase(tables), jobs), Limit(seconds), style), " ".join(fen)
    if game:
        probe.print_game(text, game)
    elif position := _position_unless_file(text):
        probe.print(PackedBoards.of(position))
    else:
        probe.print(_positions_in(text), as_list=True)


def _position_unless_file(text: str) -> Position | None:
    try:
        return parse_position(text)
    except InputError:
        if text == STDIN or os.path.lexists(text) or text.lower().endswith(_FILE_SUFFIXES):
            return None
        raise


def _positions_in(file: str) -> PackedBoards:
    text, source = read_text(file), source_name(file)
    try:
        return parse_positions(text, source)
    except InputError:
        if holds_game(text):
            raise InputError(f"{source} is a game file: add --game N, or use `tb query`") from None
        raise


class _Probe(NamedTuple):
    engine: Engine
    limit: Limit
    style: str

    def print_game(self, file: str, number: int) -> None:
        text, source = read_text(file), source_name(file)
        if holds_fen(text):
            raise InputError(f"{source} is not a game file: leave out --game")
        if number > len(games := parse_games(text, source)):
            held = counted(len(games), "game")
            raise InputError(f"{source} holds {held}, so there is no game {number}")
        position, m = games.position(number - 1), games.m_values[number - 1]
        oracle = self.engine.oracle()
        result = oracle.result(position, self.limit, m, Detail.VERDICT)
        try:
            refusing_unknown(games, self.engine, self.limit)(number - 1, result)
        except SearchLimitError as error:
            if self.style in {"text", "pgn"}:
                self._print_one(analyse(position, oracle, NO_TIME))
            raise SearchLimitError(f"{source}, {error}") from None
        answer = "YES" if result.wins else "NO"
        if self.style == "text":
            plies = "any number of plies" if m >= ANY_M else counted(m, "ply", "plies")
            verb = "wins" if result.wins else "cannot force a win"
            print(f"Game {number}: {answer}, White {verb} within {plies}.\n")
        self.print(PackedBoards.of(position), game=number, m=m, answer=answer)

    def print(self, boards: PackedBoards, as_list: bool = False, **extra: object) -> None:
        """Print each result as it is made, and then raise if some are unknown."""
        unknown = self._print_csv(boards) if self.style == "csv" else []
        rows = range(0 if self.style == "csv" else len(boards))
        # On a terminal the output itself shows the progress, and a bar would break into it.
        with progress_bar("Probing", len(rows), as_list and not sys.stdout.isatty()) as advance:
            for row in rows:
                steps = analyse(boards.position(row), self.engine.oracle(), self.limit)
                if self.style == "json":
                    *_, analysis = steps
                    text = json.dumps(analysis.as_dict() | extra, indent=2)
                    if as_list:
                        ending = "," if row + 1 in rows else "\n]"
                        text = ("" if row else "[\n") + "  " + text.replace("\n", "\n  ") + ending
                    print(text)
                else:
                    print(end="\n" if row else "")
                    analysis = self._print_one(steps)
                unknown += [] if analysis.searched_plies is None else [row]
                advance(1)
        if unknown:
            folder, seconds = self.engine.tables.folder, self.limit.seconds
            advice = search_advice(folder, map(boards.material, unknown), seconds)
            which = f"{len(unknown):,} of {counted(len(boards), 'position')}" if as_list else "it"
            raise SearchLimitError(f"a search of {seconds:g} s did not settle {which}. {advice}")

    def _print_csv(self, boards: PackedBoards) -> list[int]:
        results = self.engine.answer(boards, self.limit, detail=Detail.BEST_MOVE, progress=True)
        print("fen,dtq,move,source")
        write_lines(map(add, boards.fens(), results.map(_csv_fields)))
        return results.unsettled_rows()

    def _print_one(self, steps: Iterator[Analysis]) -> Analysis:
        result = next(steps)
        if self.style == "pgn":
            sys.stdout.write(format_pgn(result.position, result.main_line, result.dtq))
        else:
            _print_analysis(result, steps)
        return result


def _csv_fields(result: Result) -> str:
    dtq = known(result.dtq)
    return f",{'' if dtq is None else dtq},{result.move or ''},{result.source}\n"


def _print_analysis(result: Analysis, steps: Iterator[Analysis]) -> None:
    """Print the result as soon as it is known: ranking the other moves may take much longer."""
    position = result.position
    print(f"{position}\n")
    if position.is_game_over():
        print(f"{position.fen()}\n{result.verdict}.")
        return
    print(f"{position.fen()}  ({position.material}, {COLOUR_NAMES[position.turn]} to move)")
    print(f"{result.verdict} (from {'the table' if result.source == 'table' else 'a search'}).")
    if result.main_line:
        print("\n" + wrapped(["Main line:", *numbered_moves(position, result.main_line)]))
    sys.stdout.flush()
    analysis = next(steps, result)
    if analysis.moves:
        print()
        print_columns([(move.san, move.move.uci(), move.outcome) for move in analysis.moves], "<<<")
    if analysis.advice and analysis.dtq is not None:  # Otherwise the error gives the advice.
        print(f"\nNot every move is settled. {analysis.advice}")
