"""Time the Python API on a million random boards of up to six pieces, with a fresh build.

The arrays are compared with loops over the methods of `Position`. With `--against`, those loops
run in another installation.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tablebase import Tablebase, build, legal_move_mask, play_moves, sample_boards

BOARDS = 1_000_000
# Prints the seconds for one position. The tables are in the cache, and the positions are made.
LOOPS = """
import sys, time, numpy as np
from tablebase import Position, Tablebase
tables = Tablebase(sys.argv[1])
positions = [Position.from_array(board) for board in np.load(sys.argv[2]).tolist()]
for work in (tables.probe, tables.ranked_moves, lambda p: p.play(p.legal_moves[0])):
    for _ in range(2):
        began = time.perf_counter()
        for position in positions:
            work(position)
    print((time.perf_counter() - began) / len(positions))
"""


def median_seconds(work: Callable[[], object]) -> float:
    work()  # This fills the cache.
    times = []
    for _ in range(5):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main(tables: Tablebase, python: str) -> None:
    boards, _ = sample_boards(tables, BOARDS, pieces=6, seed=1)
    moves = legal_move_mask(boards).argmax(axis=1)
    np.save(few := tables.folder / "boards.npy", boards[:50_000])
    printed = subprocess.check_output([python, "-P", "-c", LOOPS, tables.folder, few])
    arrays = {
        "probe_boards against probe": lambda: tables.probe_boards(boards),
        "probe_moves against ranked_moves": lambda: tables.probe_moves(boards),
        "the mask and a move, against legal_moves and play": lambda: (
            legal_move_mask(boards),
            play_moves(boards, moves),
        ),
    }
    for (name, work), loop in zip(arrays.items(), map(float, printed.split()), strict=True):
        each = median_seconds(work) / BOARDS
        print(f"{name}: {1e6 * each:.2f} µs against {1e6 * loop:.1f} µs, {loop / each:.0f}×")
    tracemalloc.start()
    result = tables.probe_moves(boards).nbytes
    print(f"probe_moves: {tracemalloc.get_traced_memory()[1] / result:.2f}× the result's memory")
    tracemalloc.stop()
    for choice in ({"pieces": 6}, {"material": "QRBvQRN"}):
        plain, distinct = (
            median_seconds(lambda: sample_boards(tables, BOARDS, distinct=on, **choice))  # noqa: B023
            for on in (False, True)
        )
        print(f"sample_boards, {choice}: {plain:.2f} s, and {distinct / plain:.2f}× if distinct")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, default=sys.executable, metavar="PYTHON")
    with tempfile.TemporaryDirectory() as folder:
        main(Tablebase(build(folder=folder).folder), str(parser.parse_args().against))
