"""Time `tb query` against a plain C minimax, and other work on many positions.

Another installation, given as `--against`, does the same work in turns and must print the same.
"""

import argparse
import filecmp
import os
import random
import subprocess
import sys
import tempfile
from functools import partial
from itertools import groupby
from pathlib import Path

from positions import positions_of
from timing import TB, Usage, compare, run

from tablebase import Position, write_games
from tablebase.game.material import MAX_PIECES, QUICK_PIECES, tables_up_to

RANK_MOVES = """
import sys, time
from tablebase import Position, Tablebase
tables, positions = Tablebase(), [Position.from_fen(fen) for fen in sys.stdin][:20_000]
began = time.perf_counter()
ranked = list(map(tables.ranked_moves, positions))
print(f"{1e6 * (time.perf_counter() - began) / len(ranked):.0f} µs each", file=sys.stderr)
print(hash(tuple((each.move.to_square, each.dtq) for moves in ranked for each in moves)))
"""


def random_positions(count: int, most_pieces: int, rng: random.Random) -> list[Position]:
    """Make every number of pieces equally likely."""
    by_size = groupby(tables_up_to(most_pieces), lambda table: table.pieces)
    sizes = [[each for table in group for each in (table, table.swapped())] for _, group in by_size]
    return positions_of([rng.choice(rng.choice(sizes)) for _ in range(count)], rng)


def write_files(folder: Path) -> None:
    rng = random.Random(1)
    games = [(each, rng.randint(1, 6)) for each in random_positions(10**6, MAX_PIECES, rng)]
    for count in (1, 1000, 10**6):
        write_games(folder / f"{count}.txt", games[:count])
    fens = [f"{each.fen()}\n" for each in random_positions(100_000, QUICK_PIECES, rng)]
    (folder / "fens.txt").write_text("".join(fens))
    (folder / "few.txt").write_text("".join(fens[:10_000]))


def run_on(source: Path, output: Path, *command: object) -> Usage:
    return run("sh", "-c", 'exec "$@" < "$IN" > "$OUT"', "sh", *command, IN=source, OUT=output)


def race(title: str, source: Path, commands: dict[str, list[object]], rounds: int) -> None:
    print(title)
    outputs = {name: source.with_name(f"{name}.out") for name in commands}
    compare({n: partial(run_on, source, outputs[n], *commands[n]) for n in commands}, rounds)
    if not all(filecmp.cmp(outputs["this one"], each, shallow=False) for each in outputs.values()):
        sys.exit("the outputs differ")


def main(against: Path | None, folder: Path) -> None:
    bins = {"this one": Path(TB).parent} | ({"the other": against.parent} if against else {})
    os.environ["TB_TABLES"] = str(folder / "tables")
    run(TB, "build")
    run("cc", "-O2", "-o", minimax := folder / "minimax", Path(__file__).with_name("minimax.c"))
    # A process of its own writes the files, since a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, __file__, "--write", folder], check=True)
    million, fens = folder / "1000000.txt", folder / "fens.txt"

    def each(program: str, *words: object) -> dict[str, list[object]]:
        return {name: [path / program, *words] for name, path in bins.items()}

    race("A million games", million, each("tb", "query", million) | {"C minimax": [minimax]}, 7)
    race("The same as CSV", million, each("tb", "query", million, "--format", "csv"), 3)
    race("100,000 FENs", fens, each("tb", "probe", "-", "--format", "csv"), 7)
    race("10,000 FENs as JSON", folder / "few.txt", each("tb", "probe", "-", "--format", "json"), 1)
    race("ranked_moves of 20,000 FENs", fens, each("python", "-P", "-c", RANK_MOVES), 3)
    for file in (folder / "1000.txt", folder / "1.txt"):
        race(f"Games: {file.stem}", file, each("tb", "query", file), 31)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="TB", help="another installation's `tb`")
    parser.add_argument("--write", type=Path, metavar="DIR", help="only write the input files")
    options = parser.parse_args()
    if options.write:
        write_files(options.write)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(options.against, Path(scratch))
