"""Time `tb marbles` on 100,000 plain boards, and the readers of games and FENs on as many.

To compare `tb marbles` with that of other installations, give the paths of their `tb`.
"""

import random
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import GAMES, TB, compare, run

from tablebase.reading.fen_file import parse_positions
from tablebase.reading.game_file import parse_games

COUNT = 100_000


def write_boards(path: Path) -> None:
    rng = random.Random(0)
    with path.open("w") as file:
        for _ in range(COUNT):
            cells = list(("R" * rng.randint(5, 10) + "B" * rng.randint(5, 10)).ljust(64, "o"))
            rng.shuffle(cells)
            file.writelines("".join(cells[start : start + 8]) + "\n" for start in range(0, 64, 8))
            file.write("\n")


def time_marbles(other_commands: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_boards(boards := Path(folder, "boards.txt"))
        commands = {"tb": TB} | {command: command for command in other_commands}
        compare(
            {f"{n} marbles": partial(run, tb, "marbles", boards) for n, tb in commands.items()}, 3
        )


def time_games_and_fens() -> None:
    games = f"{COUNT}\n" + (GAMES / "mixed.txt").read_text().partition("\n")[2] * (COUNT // 1000)
    fens = "\n".join(parse_games(games, "games").fens())
    for read, text in ((parse_games, games), (parse_positions, fens)):
        began = time.process_time()
        count = len(read(text, "text"))
        print(f"{read.__name__}: {count:,} in {time.process_time() - began:.2f} s of CPU")


if __name__ == "__main__":
    time_marbles(sys.argv[1:])
    time_games_and_fens()
