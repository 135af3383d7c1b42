"""Time the Python API on a fresh six-piece build: single probes and batches."""

import statistics
import tempfile
import time
from collections.abc import Callable

import numpy as np

from tablebase import Position, Tablebase, build
from tablebase.game.material import tables_up_to

BOARDS = 1_000_000
CODES = {letter: code for code, letter in enumerate("PNBRQ", 1)}


def random_boards(count: int) -> np.ndarray:
    """Draw from all six-piece positions, each as likely as any other."""
    rng = np.random.default_rng(1)
    tables = [table for table in tables_up_to(6) if table.pieces == 6]
    materials = sorted({*tables, *(table.swapped() for table in tables)})
    weights = np.array([material.positions() for material in materials])
    parts = []
    for material, wanted in zip(
        materials, rng.multinomial(count, weights / weights.sum()), strict=True
    ):
        pieces = [CODES[p] for p in material.white] + [-CODES[p] for p in material.black]
        boards = rng.permuted(np.tile(np.int8(pieces + 10 * [0]), (20 * wanted, 1)), axis=1)
        legal = (boards[:, 12:] != 1).all(axis=1) & (boards[:, :4] != -1).all(axis=1)
        parts.append(boards[legal][:wanted])
    return rng.permutation(np.concatenate(parts))


def median_seconds(work: Callable[[], object]) -> float:
    work()  # fills the cache
    times = []
    for _ in range(5):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main(tables: Tablebase) -> None:
    boards = random_boards(BOARDS)
    batch = median_seconds(lambda: tables.probe_boards(boards)) / len(boards)
    positions = [Position.from_array(board) for board in boards[:100_000].tolist()]
    single = median_seconds(lambda: list(map(tables.probe, positions))) / len(positions)
    print(f"one probe: {1e6 * single:.1f} µs")
    print(
        f"a batch: {1e-6 / batch:.1f} million a second, {single / batch:.0f}× as fast", flush=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Tablebase(build(folder=folder).folder))
