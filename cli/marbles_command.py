import click

from tablebase.marbles import list_red_moves, red_moves
from tablebase.reading.marble_file import parse_boards
from tablebase.reading.text import STDIN, read_text, source_name


@click.command("marbles", short_help="Count Red's moves in the Marbles puzzle.")
@click.argument("file", default=STDIN)
@click.option("--list", "listing", is_flag=True, help="Show the moves under each count.")
def command(file: str, listing: bool) -> None:
    """Print the number of Red's legal moves for each board in FILE.

    A board is 8 rows of R (red), B (black) and o (empty), as plain rows or as a pasted Java array.
    With - or no FILE, read standard input.
    """
    for board in parse_boards(read_text(file), source_name(file)):
        moves = list_red_moves(board) if listing else []
        print("\n  ".join(map(str, [red_moves(board), *moves])))
