"""Search for input on which a reader's time or memory grows faster than the input's length.

Each trial repeats one or two short fragments into long runs, with or without the start and the end
of a valid input around them, and compares the cost at two lengths. Time is CPU time. The exit
status is 1 if any input is found. The same seed tries the same inputs in the same order.
"""

import argparse
import gc
import math
import random
import sys
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tablebase import InputError, Position
from tablebase.game import fen
from tablebase.game.material import parse_materials
from tablebase.reading.fen_file import parse_positions, read_positions
from tablebase.reading.game_file import parse_games, parse_listed_games
from tablebase.reading.marble_file import parse_boards
from tablebase.util.wording import parse_size

LENGTH = 1_000  # roughly, of the shorter input in a first comparison
GROWTH = 8  # how many times longer the other input is
TOLERANCE = 2.5  # linear cost grows by GROWTH, and quadratic cost by its square

GAMES = ["Sample 1\n2\n2 1 1\nQ B 1\nP B 3\nQ A 4\nCase #2\n1 1 6\nQB1\nQA4\nYES\nNO\n"]
FENS = [
    "Case #1: q3/1P2/4/1Q2 w - - 0 1\n",
    'q3/1P2/4/1Q2 w - - bm bxa4=R#; id "one";\n',
    "# fen\nq3/1P2/4/1Q2\nq3/4/4/1Q2 b - - 0 1\nq3/4/4/1Q2 moves b1c1 Qb4\n",
    "position fen q3/4/4/1Q2 w - - 0 1 moves b1c1 a4b4 c1b1 b4a4\n",
]
PGN = ['[Event "a \\"b\\""]\n[FEN "q3/1P2/4/1Q2 w - - 0 1"]\n\n1. bxa4=R# {won} ; fast\n1-0\n\n']
PGN += ['[FEN "q3/4/4/1Q2 w"]\n[Site “«a»”]\n1. -- +- {not [FEN "4/4/4/Qq2 w"], 1-0} *\n']
TABLES = ['```\nid,fen,turn\n#1,q3/1P2/4/1Q2,False\n"a\nb",q3/4/4/1Q2 w,1\n```\n']
TABLES += ["# turn,fen\n-1.0,q3/1P2/4/1Q2\nBlack to move,q3/4/4/1Q2\n"]
ROWS = ["oooooRRB", "oooooRBB", "oooooRBB", "oooooRRB", *4 * ["oooooooo"]]
BOARDS = [
    "\n".join(ROWS) + "\n\n",
    f"1) board = {ROWS} gives 11\n",
    "".join(f"{row}   {row}\n" for row in ROWS),
    "".join(",".join(row).replace("o", "") + "\n" for row in ROWS),
]
# Every reader gets these, besides parts of its own valid inputs. The last few are a space that is
# not ASCII, two accents that Unicode orders differently, and a byte that could not be decoded.
SYMBOLS = [*" \t\n\r,;:\"'`#/\\.-_=[]{}()!?*+«“019xQqRoBvw", "\xa0", "\u0301", "\u0316", "\ufffd"]


class Reader(NamedTuple):
    read: Callable[[str], object]
    valid_inputs: list[str]


READERS = {
    "games": Reader(partial(parse_games, source=""), GAMES),
    "listed games": Reader(partial(parse_listed_games, source=""), GAMES),
    "pasted text": Reader(partial(read_positions, source=""), GAMES + FENS + PGN),
    "marbles": Reader(partial(parse_boards, source=""), BOARDS),
    "FEN": Reader(Position.from_fen, FENS + PGN),
    "FEN in other text": Reader(fen.count_fens, FENS + PGN),
    "FEN file": Reader(partial(parse_positions, source=""), FENS),
    "CSV file": Reader(partial(parse_positions, source=""), TABLES),
    "PGN file": Reader(partial(parse_positions, source=""), PGN),
    "move": Reader(Position.from_fen("q3/1P2/4/1Q2 w").play, ["bxa4=R#!", "Qb1-c1"]),
    "materials": Reader(parse_materials, ["QRvQN, qp vs. qb"]),
    "size": Reader(parse_size, [" 1.5 GiB "]),
}


class Trial(NamedTuple):
    start: str
    fragments: list[str]
    end: str

    def text(self, scale: int) -> str:
        # Marbles are read differently if their number is a multiple of 64. Runs of such a length
        # take the same path through the reader at every scale.
        share = LENGTH // len(self.fragments)
        units = [fragment * (64 // math.gcd(64, len(fragment))) for fragment in self.fragments]
        runs = [unit * math.ceil(share / len(unit)) * scale for unit in units]
        return "".join([self.start, *runs, self.end])


def random_trial(valid: str, rng: random.Random) -> Trial:
    def part() -> str:
        if rng.random() < 0.6:
            return rng.choice(SYMBOLS)
        start = rng.randrange(len(valid))
        return valid[start : start + rng.choice([1, 2, 4, 9, 20, len(valid)])]

    def fragment() -> str:
        return "".join(part() for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4])))

    cut = rng.randrange(len(valid) + 1)
    return Trial(
        start=rng.choice(["", valid[:cut], valid[:cut], valid]),
        fragments=[fragment() for _ in range(rng.choice([1, 1, 2]))],
        end=rng.choice(["", "x", part(), valid[cut:], valid]),
    )


def seconds_for(reader: Reader, text: str) -> float:
    began = time.process_time()
    with suppress(InputError):
        reader.read(text)
    return time.process_time() - began


def bytes_for(reader: Reader, text: str) -> float:
    tracemalloc.start()
    with suppress(InputError):
        reader.read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def grows_too_fast(cost_of: Callable[[str], float], trial: Trial, negligible: float) -> bool:
    """Compare two lengths, and confirm a suspicion on longer inputs and with the best of three."""
    for scale, repeats in ((1, 1), (2, 3), (4, 3)):
        long = min(cost_of(trial.text(GROWTH * scale)) for _ in range(repeats))
        if long < negligible:
            return False
        short = min(cost_of(trial.text(scale)) for _ in range(repeats))
        if long < TOLERANCE * GROWTH * short:
            return False
    return True


def fuzz(readers: dict[str, Reader], seconds: float, seed: int) -> int:
    """Print each input whose cost grows too fast, and return how many there were."""
    rng, trials, found = random.Random(seed), Counter[str](), 0
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        name, reader = rng.choice(list(readers.items()))
        trial = random_trial(rng.choice(reader.valid_inputs), rng)
        trials[name] += 1
        costs = {"time": (seconds_for, 0.001)}
        if trials[name] % 4 == 0:  # tracing memory is slow
            costs["memory"] = (bytes_for, 100_000)
        for resource, (cost_of, negligible) in costs.items():
            try:
                too_fast = grows_too_fast(partial(cost_of, reader), trial, negligible)
            except Exception as error:
                error.add_note(f"{name}: {trial!a}")
                raise
            if too_fast:
                print(f"{name}: {resource} grows faster than the length of {trial!a}", flush=True)
                found += 1
        gc.collect(0)
    print(f"{trials.total():,} inputs to {len(trials)} readers, with seed {seed}: {found} found")
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="CPU time to spend")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reader", choices=READERS, action="append", help="default: all")
    options = parser.parse_args()
    gc.disable()  # its pauses would count as the reader's time
    fen.MAX_FEN_LENGTH = sys.maxsize  # the limit would hide how the cost grows
    chosen = {name: READERS[name] for name in options.reader or READERS}
    sys.exit(bool(fuzz(chosen, options.seconds, options.seed)))
