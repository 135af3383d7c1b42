import re
from itertools import islice

import click

from tablebase.errors import TablebaseError
from tablebase.game.material import parse_material
from tablebase.game.position import board_of
from tablebase.reading.game_file import MAX_GAMES, format_games
from tablebase.wording import counted

from .shared import format_option, seconds_option, tables_option


def _distances(_context: click.Context, _option: click.Parameter, text: str) -> range:
    match = re.fullmatch(r"\s*([-+]?[0-9]{1,9})(?:\s*\.\.\s*([-+]?[0-9]{1,9}))?\s*", text)
    if not match:
        raise click.BadParameter("write a number of plies such as 7, or a range such as 5..9")
    least, most = sorted(map(int, (match[1], match[2] or match[1])))
    return range(least, most + 1)


@click.command("find", short_help="List positions with a given distance.")
@click.argument("material", nargs=-1, required=True, metavar="MATERIAL")
@click.option(
    "--dtq",
    required=True,
    metavar="N",
    callback=_distances,
    help="The distance in plies, or a range such as 5..9. Negative loses, 0 draws.",
)
@click.option(
    "--count",
    type=click.IntRange(1, MAX_GAMES),
    default=10,
    show_default=True,
    metavar="K",
    help="How many.",
)
@click.option("--unique", is_flag=True, help="Only positions with a single best move.")
@click.option("--seed", type=int, metavar="S", help="Makes the choice repeatable.")
@format_option("fen", "games")
@click.option(
    "--m", type=click.IntRange(1), metavar="M", help="The games' m.  [default: the distance]"
)
@seconds_option(30, "Time to sample a material that has no table.")
@tables_option
def command(
    material: tuple[str, ...],
    dtq: range,
    count: int,
    unique: bool,
    seed: int | None,
    style: str,
    m: int | None,
    seconds: float,
    tables: str | None,
) -> None:
    """List random positions of MATERIAL, White to move, with the distance --dtq.

    A material of more than six pieces needs no table: short wins are found by sampling and
    searching.

    \b
        tb find QRPvQN --dtq 9..15 --unique
        tb find QRRBNPPvQRRBNPP --dtq 5 --format games
    """
    from tablebase.find import find_positions
    from tablebase.probe import Tablebase

    if style == "games" and m is None and 0 in dtq:
        raise click.UsageError("a draw has no distance to serve as m; give --m")
    parsed = parse_material(" ".join(material))
    with Tablebase(tables) as tablebase:
        search = find_positions(
            tablebase, str(parsed), dtq, unique=unique, seed=seed, seconds=seconds
        )
        found = list(islice(search, count))
        if len(found) < count:
            shortfall = f"found {counted(len(found), 'such position')} of {parsed}"
            if str(parsed.table()) in tablebase.materials():
                longest = tablebase.distribution(str(parsed)).longest_win_plies
                shortfall += f", and there are no more. Its longest win takes {longest} plies."
            else:
                shortfall += (
                    f" in {seconds:g} s of sampling. Raise --seconds, or ask for shorter wins."
                )
            if not found:
                raise TablebaseError(shortfall)
            click.echo(f"Note: {shortfall}", err=True)
    if style == "games":
        print(
            format_games((board_of(position), m or abs(plies)) for position, plies in found), end=""
        )
    else:
        print("\n".join(position.fen() for position, _ in found))
