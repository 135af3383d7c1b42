"""Hunt for long wins beyond the tables, and print the longest for each number of pieces as CSV.

    python examples/records.py PIECES MINUTES

This first builds any missing tables of up to that many pieces. The hunt starts from the longest
wins and losses of all the folder's tables. In each round, it takes back moves from the longest
untried positions of each size, and searches the results. White is to move in all of them.
"""

import heapq
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import product

from counts import both_colour_orders

import tablebase as tb
from tablebase import BISHOP, KNIGHT, PAWN, ROOK, Position

MATERIALS, PER_ROUND, SHORT_PLIES, SECONDS_EACH = 100, 8, 9, 0.5


def before_last_move(position: Position) -> Iterator[Position]:
    """Yield the positions that lead to this one with the colours exchanged, by any move."""
    after = position.mirror().array()
    for origin, target in product(range(16), repeat=2):
        if after[origin] or (piece := after[target]) <= 0:
            continue
        may_be_promoted = target >= 12 and piece in (ROOK, BISHOP, KNIGHT)
        for mover in (piece, PAWN) if may_be_promoted else (piece,):
            for captured in (0, PAWN, KNIGHT, BISHOP, ROOK):
                board = after.copy()
                board[origin], board[target] = mover, -captured
                move = tb.Move(origin, target, piece if mover != piece else None)
                with suppress(tb.InputError):  # No game reaches that material.
                    if move in (before := Position.from_array(board)).legal_moves:
                        yield before


def longest_in_tables(tables: tb.Tablebase) -> Iterator[tuple[Position, int]]:
    """Yield every material's longest win, and more long wins and losses of the best materials."""
    counts = {name: tables.distribution(name) for name in both_colour_orders(tables)}
    yield from ((each.longest_win, each.longest_win_plies) for each in counts.values())
    for name in heapq.nlargest(MATERIALS, counts, lambda m: max(map(abs, counts[m].histogram))):
        dtq = heapq.nlargest(4, counts[name].histogram, abs)
        boards, distances = tb.sample_boards(tables, 40, name, dtq=dtq, seed=1)
        yield from zip(map(Position.from_array, boards), distances.tolist(), strict=True)


def distance(tables: tb.Tablebase, position: Position) -> int:
    """Return 0 for a position that is drawn, or that a brief search does not settle."""
    with suppress(tb.SearchLimitError):
        return tables.analyse(position, seconds=SECONDS_EACH, jobs=1).dtq or 0
    return 0


def hunt(tables: tb.Tablebase, pieces: int, minutes: float) -> dict[int, tuple[int, str]]:
    records, untried, seen = {}, defaultdict(list), set()
    found, deadline = list(longest_in_tables(tables)), time.monotonic() + 60 * minutes
    is_last_round = False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while True:
            for position, dtq in sorted(found, key=lambda each: -each[1]):
                size = len(position.material) - 1
                if dtq and size >= pieces:
                    heapq.heappush(untried[size], (-abs(dtq), position.fen()))
                if dtq > records.get(size, (0,))[0]:
                    records[size] = dtq, position.fen()
                    print(size, "pieces:", *records[size], file=sys.stderr)
            if is_last_round or not any(untried.values()):
                return records
            best = [heapq.heappop(h)[1] for h in untried.values() for _ in h[:PER_ROUND]]
            new = {p for fen in best for p in before_last_move(Position.from_fen(fen))} - seen
            seen |= new
            # Most are won within a few plies, which one search of them all shows sooner.
            short = tb.answer_games([(p, SHORT_PLIES) for p in new], tables=tables)
            hard = [p for p, answer in zip(new, short, strict=True) if not answer.yes]
            found = list(zip(hard, pool.map(partial(distance, tables), hard), strict=True))
            is_last_round = time.monotonic() > deadline


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    pieces, minutes = int(sys.argv[1]), float(sys.argv[2])
    tables = tb.Tablebase(tb.build(pieces=pieces, progress=True).folder, cache_bytes=4 * 10**9)
    print("pieces,plies,fen,exact")
    for size, (plies, fen) in sorted(hunt(tables, pieces, minutes).items()):
        print(size, plies, fen, str(size <= pieces).lower(), sep=",")
