"""Solve every symmetric starting position of some armies, and print them as CSV.

    python examples/starts.py QRBN QRBNPP QRRBNPP

White's first rank is full, holds the queen and has no pawn. The other pieces stand on the second.
Black's set-up is White's, flipped or turned round. The search uses whichever tables are built.
"""

import sys
from collections.abc import Iterator
from itertools import permutations

from tablebase import Position, answer_games

SECONDS_EACH = 3600


def set_ups(army: str) -> Iterator[tuple[str, str]]:
    """Yield White's first and second ranks, but only one of each pair of mirror images."""
    for squares in sorted(set(permutations(army.ljust(8, "1")))):
        first, second = "".join(squares[:4]), "".join(squares[4:])
        is_allowed = "Q" in first and "P" not in first and "1" not in first
        if is_allowed and (first, second) > (first[::-1], second[::-1]):
            yield first, second


def starting_positions(army: str) -> Iterator[Position]:
    for first, second in set_ups(army):
        for step in (1, -1):  # Black's ranks are flipped, or also reversed.
            black = f"{first[::step]}/{second[::step]}".lower()
            yield Position.from_fen(f"{black}/{second}/{first} w")


def main(armies: list[str]) -> None:
    print("fen,dtq")
    for army in armies:
        positions = list(starting_positions(army))
        games = [(position, None) for position in positions]  # An m of None sets no limit.
        answers = answer_games(games, seconds=SECONDS_EACH, explain=True)
        for position, answer in zip(positions, answers, strict=True):
            print(position.fen(), answer.dtq, sep=",", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
