import textwrap
from typing import TYPE_CHECKING

import click

from tablebase.game.board import COLOUR_NAMES
from tablebase.game.position import Position
from tablebase.store.folder import build_command

from .shared import format_option, print_columns, print_json, seconds_option, tables_option

if TYPE_CHECKING:
    from tablebase.analysis import Analysis


@click.command("probe", short_help="Show a position's result, moves and main line.")
@click.argument("fen", nargs=-1, required=True, metavar="FEN")
@format_option("text", "json")
@seconds_option(2, "Time to search where tables are missing.")
@tables_option
def command(fen: tuple[str, ...], style: str, seconds: float, tables: str | None) -> None:
    """Show the result of FEN, every legal move ranked, and the main line.

    FEN lists the four ranks from the top, White in capitals, then the side to move:

    \b
        tb probe q3/1P2/4/1Q2 w
    """
    position = Position.from_fen(" ".join(fen))
    from tablebase.probe import Tablebase

    with Tablebase(tables) as tablebase:
        analysis = tablebase.analyse(position, seconds=seconds)
    if style == "json":
        print_json(analysis.as_dict())
        return
    print(f"{position}\n")
    print(f"{position.fen()}  ({position.material}, {COLOUR_NAMES[position.turn]} to move)")
    print(f"{analysis.verdict} (from {'the table' if analysis.source == 'table' else 'a search'}).")
    if analysis.moves:
        print()
        print_columns([(move.san, move.move.uci(), move.outcome) for move in analysis.moves], "<<<")
    if analysis.main_line:
        print("\n" + textwrap.fill(f"Main line: {_main_line(analysis)}", 80).replace("~", " "))
    if analysis.missing_tables:
        remedy = build_command(tablebase.folder, *analysis.missing_tables)
        print(f"\nTo settle the rest, raise --seconds or run {remedy}.")


def _main_line(analysis: "Analysis") -> str:
    """Number the moves as chess does. A ~ is a space at which the line may not break."""
    words: list[str] = []
    position = analysis.position
    for ply, move in enumerate(analysis.main_line, 0 if position.turn else 1):
        number = f"{ply // 2 + 1}.~" if position.turn else "" if words else "1...~"
        words.append(number + position.san(move))
        position = position.play(move)
    if analysis.ends_with_no_legal_move:
        words.append(f"({COLOUR_NAMES[position.turn]}~has~no~legal~move)")
    return " ".join(words)
