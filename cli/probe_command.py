import click

from tablebase.game.board import COLOUR_NAMES
from tablebase.game.pgn import numbered_moves, wrapped
from tablebase.game.position import Position
from tablebase.store.folder import build_command

from .shared import format_option, print_columns, print_json, seconds_option, tables_option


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
        print("\n" + wrapped(["Main line:", *numbered_moves(position, analysis.main_line)]))
    if analysis.missing_tables:
        remedy = build_command(tablebase.folder, *analysis.missing_tables)
        print(f"\nTo settle the rest, raise --seconds or run {remedy}.")
