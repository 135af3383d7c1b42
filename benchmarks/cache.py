"""Time lookups in tables that fit in the cache, and in tables that do not.

The boards are not won on ply 1, so each needs a table. Every case runs in a process of its own.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tablebase import Tablebase, build, sample_boards

LATER = set(range(-254, 254)) - {1}
# This runs in any release. It prints the seconds of the work, after an untimed pass if `is_warm`.
PROGRAM = """
import sys, time, numpy as np
from tablebase import Position, Tablebase, sample_boards
folder, file, cache_bytes, is_warm, work = sys.argv[1:]
tables, boards = Tablebase(folder, cache_bytes=eval(cache_bytes)), np.load(file)
later, win_in_3 = set(range(-254, 254)) - {1}, Position.from_fen("4/Q3/2R1/1q2 w")
for _ in range(1 + eval(is_warm)):
    began = time.perf_counter()
    exec(work)
print(time.perf_counter() - began)
"""
BATCHES = "for n in range(0, 25_600, 512): tables.probe_moves(boards[n : n + 512])"
SAMPLE = "sample_boards(tables, 2_000_000, pieces=7, dtq=later, seed=1)"
LINES = "for _ in range(2000): tables.main_line(win_in_3)"
SMALL = 256 * 10**6
# A name, the work, how many things it does, the cache's size, and whether the cache is filled first
CASES = [
    ("probe_boards, a million", "tables.probe_boards(boards)", 10**6, None, True),
    ("probe_boards, a million", "tables.probe_boards(boards)", 10**6, SMALL, True),
    ("probe_moves, a million", "tables.probe_moves(boards)", 10**6, None, True),
    ("probe_moves, a million", "tables.probe_moves(boards)", 10**6, SMALL, True),
    ("probe_moves, batches of 512", BATCHES, 25_600, None, True),
    ("probe_moves, batches of 512", BATCHES, 25_600, SMALL, True),
    ("sample_boards, two million", SAMPLE, 2 * 10**6, None, False),
    ("sample_boards, two million", SAMPLE, 2 * 10**6, SMALL, False),
    ("main_line", LINES, 2000, None, True),
]


def seconds_of(python: object, *arguments: object) -> float:
    return float(subprocess.check_output(list(map(str, [python, "-P", "-c", PROGRAM, *arguments]))))


def main(options: argparse.Namespace, scratch: Path) -> None:
    with Tablebase(options.folder) as tables:
        boards, _ = sample_boards(tables, 10**6, pieces=7, dtq=LATER, seed=2)
    np.save(file := scratch / "boards.npy", boards)
    cases = [(options.folder, *case) for case in CASES]
    cases.append(
        (build("QRvQ", folder=scratch / "two").folder, "main_line, two tables", *CASES[-1][1:])
    )
    for folder, name, work, count, cache_bytes, is_warm in cases:
        if options.only not in name:
            continue
        rounds = [
            [
                seconds_of(python, folder, file, cache_bytes, is_warm, work)
                for python in options.pythons
            ]
            for _ in range(options.rounds)
        ]
        ours, *others = (
            1e6 * statistics.median(each) / count for each in zip(*rounds, strict=True)
        )
        size = f"{cache_bytes // 10**6} MB" if cache_bytes else "default"
        against = "".join(f", against {other:.2f} µs: {other / ours:.1f}×" for other in others)
        print(f"{name:28} {size:>8} cache: {ours:7.2f} µs each{against}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has the tables of up to seven pieces")
    parser.add_argument(
        "--against",
        dest="pythons",
        action="append",
        default=[sys.executable],
        metavar="PYTHON",
        help="another installation's interpreter",
    )
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="the cases with this in their name"
    )
    parser.add_argument("--rounds", type=int, default=1)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
