"""Write materials.csv and histograms.csv: who wins with White to move, and in how many plies.

    python examples/counts.py PIECES FOLDER

This first builds any missing tables of up to that many pieces.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

from tablebase import Tablebase, build

COLUMNS = "material,positions,wins,draws,losses,longest_win_plies,longest_win_fen"


def both_colour_orders(tables: Tablebase, pieces: int = 14) -> list[str]:
    """Name every built material of up to that many pieces. A table serves both colour orders."""
    armies = [name.split("v") for name in tables.materials() if len(name) - 1 <= pieces]
    return list(dict.fromkeys("v".join(order) for pair in armies for order in (pair, pair[::-1])))


def write_counts(tables: Tablebase, pieces: int, folder: Path) -> None:
    rows, histograms = [], Counter()
    for material in both_colour_orders(tables, pieces):
        counts = tables.distribution(material)
        results = [counts.positions, counts.wins, counts.draws, counts.losses]
        rows.append([material, *results, counts.longest_win_plies, counts.longest_win.fen()])
        histograms.update({(len(material) - 1, dtq): n for dtq, n in counts.histogram.items()})
    write_csv(folder / "materials.csv", COLUMNS, rows)
    totals = [[*key, count] for key, count in sorted(histograms.items())]
    write_csv(folder / "histograms.csv", "pieces,dtq,positions", totals)


def write_csv(path: Path, columns: str, rows: list[list[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns.split(","), *rows])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    pieces, folder = int(sys.argv[1]), Path(sys.argv[2])
    folder.mkdir(exist_ok=True)
    write_counts(Tablebase(build(pieces=pieces, progress=True).folder), pieces, folder)
