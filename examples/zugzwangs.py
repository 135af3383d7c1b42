"""Count the mutual zugzwangs for each number of pieces, and print the longest of each kind.

    python examples/zugzwangs.py PIECES

In a full-point zugzwang, either side loses if it has the move. In a half-point one, one side loses
with the move, and the other only draws with it. Boards count with their mirror images, whichever
colour is the loser. This first builds any missing tables of up to that many pieces.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby

from counts import both_colour_orders

from tablebase import BLACK, Position, Tablebase, build

Zugzwangs = list[tuple[int, bytes]]  # Each is the plies that both losses last, and the board.


def zugzwangs(tables: Tablebase, material: str) -> tuple[Zugzwangs, Zugzwangs]:
    """List the full-point and the half-point zugzwangs that White loses with the move."""
    full, half = [], []
    for boards, distances in tables.positions(material):
        lost, white = boards.compress(distances < 0, axis=0), distances[distances < 0]
        black = tables.probe_boards(lost, BLACK)
        for found, rows in ((full, black < 0), (half, black == 0)):
            found += zip((-white - black)[rows].tolist(), map(bytes, lost[rows]), strict=True)
    return full, half


def longest(found: Zugzwangs) -> str:
    return Position.from_array(memoryview(max(found)[1]).cast("b")).fen() if found else ""


def main(pieces: int) -> None:
    tables = Tablebase(build(pieces=pieces, progress=True).folder)
    print("pieces,full_point,full_point_fen,half_point,half_point_fen")
    with ProcessPoolExecutor() as pool:
        for letters, group in groupby(both_colour_orders(tables, pieces), len):
            materials, full, half = list(group), [], []
            for more_full, more_half in pool.map(zugzwangs, [tables] * len(materials), materials):
                full += more_full
                half += more_half
            # Exchanging the colours gives the half-point zugzwangs that Black loses.
            row = letters - 1, len(full), longest(full), 2 * len(half), longest(half)
            print(*row, sep=",", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(int(sys.argv[1]))
