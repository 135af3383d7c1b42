"""Time lookups against the same work without tables, and in a large table against a small one."""

import argparse
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from positions import positions_of
from timing import TB, compare, run

from tablebase import Position, Tablebase, write_games
from tablebase.game.material import Material, parse_material, tables_up_to
from tablebase.game.problems import problem_tables


def random_positions(tables: list[Material], count: int, rng: random.Random) -> list[Position]:
    materials = [each for table in tables for each in (table, table.swapped())]
    return positions_of(rng.choices(materials, k=count), rng)


def quiet_positions(tables: Tablebase, name: str, count: int) -> list[Position]:
    positions = random_positions([parse_material(name)], 30 * count, random.Random(1))
    return [position for position in positions if tables.probe(position) != 1][:count]


def time_queries(folder: Path, scratch: Path, rounds: int) -> None:
    rng, middling = random.Random(1), [table for table in tables_up_to(7) if table.pieces >= 5]
    files = {
        "5 to 7 pieces": random_positions(rng.sample(middling, 320), 1000, rng),
        "part I": random_positions(problem_tables(1), 1000, rng),
        "one game": quiet_positions(Tablebase(folder), "QRBvQRNP", 1),
    }
    for name, positions in files.items():
        write_games(file := scratch / f"{name}.txt", [(position, 6) for position in positions])
        searched = partial(run, TB, "query", file, XDG_DATA_HOME=str(scratch), TB_TABLES="")
        looked_up = partial(run, TB, "query", file, "--tables-only", "--tables", folder)
        compare({f"{name}, no tables": searched, f"{name}, tables only": looked_up}, rounds)


def time_first_probes(folder: Path) -> None:
    names = "QRvQN", "QRRBNvQRRBN"
    times: dict[str, list[float]] = {name: [] for name in names}
    for pair in zip(
        *(quiet_positions(Tablebase(folder), name, 300) for name in names), strict=True
    ):
        for name, position in zip(names, pair, strict=True):
            began = time.perf_counter()
            Tablebase(folder).probe(position)
            times[name].append(time.perf_counter() - began)
    small, large = (1e6 * statistics.median(times[name]) for name in names)
    print(f"first probe: {small:.0f} µs in {names[0]}, {large:.0f} µs in {names[1]}", end=", ")
    print(f"{large / small:.2f}×\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has the tables of seven pieces and of part I")
    parser.add_argument("--rounds", type=int, default=41)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_queries(options.folder, Path(scratch), options.rounds)
        time_first_probes(options.folder)
