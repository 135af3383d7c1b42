import os
import sys
from collections.abc import Iterator
from contextlib import suppress

import click

from tablebase.engine.analysis import Analysis, analyse, first_moves
from tablebase.engine.oracle import Oracle, Unknown, search_cache_bytes
from tablebase.engine.query import unsettled_game
from tablebase.errors import InputError, SearchLimitError
from tablebase.game.board import COLOUR_NAMES
from tablebase.game.distance import ANY_M
from tablebase.game.pgn import format_pgn, numbered_moves, wrapped
from tablebase.game.position import Position
from tablebase.reading.fen_file import parse_positions
from tablebase.reading.game_file import holds_fen, parse_games
from tablebase.reading.text import STDIN, read_text, source_name
from tablebase.store.folder import find_folder
from tablebase.store.tables import Tables
from tablebase.system.streams import write_lines
from tablebase.util.wording import counted

from .shared import (
    format_option,
    jobs_option,
    print_columns,
    print_json,
    seconds_option,
    tables_option,
)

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
    --game, it is a game file. The format csv gives only each position's distance and best move,
    and is quick for many.
    """
    oracle = Oracle(Tables(find_folder(tables), search_cache_bytes()), seconds, jobs)
    text = " ".join(fen)
    if game:
        _probe_game(text, game, oracle, style)
    elif position := _position_unless_file(text):
        _print([position], oracle, style)
    else:
        _print(_positions_in(text), oracle, style, as_list=True)


def _position_unless_file(text: str) -> Position | None:
    try:
        return Position.from_fen(text)
    except InputError:
        if text == STDIN or os.path.lexists(text) or text.lower().endswith(_FILE_SUFFIXES):
            return None
        raise


def _positions_in(file: str) -> list[Position]:
    text, source = read_text(file), source_name(file)
    try:
        return parse_positions(text, source)
    except InputError:
        games = None
        with suppress(InputError):
            games = parse_games(text, source)
        if games:
            raise InputError(f"{source} is a game file: add --game N, or use `tb query`") from None
        raise


def _probe_game(file: str, number: int, oracle: Oracle, style: str) -> None:
    text = read_text(file)
    try:
        games = parse_games(text, source_name(file))
    except InputError:
        if holds_fen(text):
            raise InputError(f"{source_name(file)} is not a game file: leave out --game") from None
        raise
    if number > len(games):
        held = counted(len(games), "game")
        raise InputError(f"{source_name(file)} holds {held}, so there is no game {number}")
    position, m = games.position(number - 1), games.limits[number - 1]
    wins = oracle.result(position, m).wins
    if isinstance(wins, Unknown):
        if style in {"text", "pgn"}:
            _print_one(analyse(position, oracle), style)  # The time is up, so this is quick.
            sys.stdout.flush()
        error = unsettled_game(games, number - 1, wins, oracle)
        raise SearchLimitError(f"{source_name(file)}, {error}")
    answer = "YES" if wins else "NO"
    if style == "text":
        limit = "any number of plies" if m >= ANY_M else counted(m, "ply", "plies")
        verb = "wins" if wins else "cannot force a win"
        print(f"Game {number}: {answer}, White {verb} within {limit}.\n")
    _print([position], oracle, style, game=number, m=m, answer=answer)


def _print(
    positions: list[Position], oracle: Oracle, style: str, as_list: bool = False, **extra: object
) -> None:
    """Print what the oracle finds. JSON gets the `extra` fields too."""
    if style == "csv":
        results = first_moves(positions, oracle, progress=True)
        print("fen,dtq,move,source")
        write_lines(
            f"{position.fen()},{'' if dtq is None else dtq},{move or ''},{source}\n"
            for position, (_, dtq, move, source) in zip(positions, results, strict=True)
        )
        return
    analyses = (analyse(position, oracle.afresh()) for position in positions)
    if style == "json":
        documents = [[*steps][-1].as_dict() | extra for steps in analyses]
        print_json(documents if as_list else documents[0])
        return
    for number, steps in enumerate(analyses):
        if number:
            print()
        _print_one(steps, style)


def _print_one(steps: Iterator[Analysis], style: str) -> None:
    if style == "pgn":
        result = next(steps)
        sys.stdout.write(format_pgn(result.position, result.main_line, result.dtq))
    else:
        _print_analysis(steps)


def _print_analysis(steps: Iterator[Analysis]) -> None:
    """Print the result as soon as it is known: ranking the other moves may take much longer."""
    result = next(steps)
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
    if analysis.advice:
        print(f"\nNot everything is settled. {analysis.advice}")
