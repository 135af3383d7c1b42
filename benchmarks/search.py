"""Search the crowded reference boards with no limit on m, as `tb query` does."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import GAMES, TB, run

from tablebase.game.distance import ANY_M
from tablebase.reading.game_file import parse_games
from tablebase.reading.game_writer import format_games

# Asks one game at a time, through the command, as every release can.
SETTLED_ONE_BY_ONE = """
import json, sys
from click.testing import CliRunner
from tablebase_cli import main
words = ["query", "--format", "json", "--tables", sys.argv[1], "--seconds", sys.argv[2]]
results = (CliRunner().invoke(main, words, input=game) for game in json.load(sys.stdin))
print(json.dumps([None if r.exit_code else json.loads(r.stdout)[0]["dtq"] for r in results]))
"""


def game_file(boards: list[bytes]) -> str:
    return format_games((board, ANY_M) for board in boards)


def their_distances(python: str, boards: list[bytes], tables: str, seconds: int) -> list:
    command = [python, "-P", "-c", SETTLED_ONE_BY_ONE, tables, str(seconds)]
    games = json.dumps([game_file([board]) for board in boards])
    return json.loads(subprocess.check_output(command, input=games, text=True))


def our_distances(file: Path, tables: str, seconds: int) -> list:
    output = file.with_suffix(".json")
    words = TB, "query", file, "--format", "json", "--keep-going", "--tables", tables
    # Status 1 says that some games are unknown.
    usage = run("sh", "-c", '"$@" > "$0" || [ $? = 1 ]', output, *words, "--seconds", seconds)
    distances = [row["dtq"] for row in json.loads(output.read_text())]
    report("this one", distances, f", in {usage.seconds:.1f} s and {usage.peak_bytes >> 20:,} MiB")
    return distances


def report(name: str, distances: list, rest: str = "") -> None:
    settled = len(distances) - distances.count(None)
    print(f"  {name}: {settled} of {len(distances)}, {distances.count(0)} draws{rest}", flush=True)


def race(python: str, file: Path, tables: str) -> None:
    words = "query", file, "--format", "csv", "--tables", tables, "--seconds", 600
    theirs, ours = run(Path(python).with_name("tb"), *words), run(TB, *words)
    ratio = theirs.seconds / ours.seconds
    print(f"  on those: {theirs.seconds:.1f} s against our {ours.seconds:.1f} s, {ratio:.1f}×")


def main(options: argparse.Namespace, scratch: Path) -> None:
    games = parse_games((GAMES / "crowded.txt").read_text(), "crowded.txt")
    boards = [games.board(number) for number in range(0, len(games), options.every)]
    file = scratch / "boards.txt"
    for tables, seconds in (options.seven, 2), (options.six, 2), (options.seven, 60):
        print(f"Settled with {tables}, {seconds} s a board")
        file.write_text(game_file(boards))
        ours = our_distances(file, tables, seconds)
        if not options.against or seconds > 2:
            continue
        theirs = their_distances(options.against, boards, tables, seconds)
        report("the other", theirs)
        if any(None not in pair and pair[0] != pair[1] for pair in zip(ours, theirs, strict=True)):
            sys.exit("the two disagree")
        if tables == options.seven:
            settled = [board for board, dtq in zip(boards, theirs, strict=True) if dtq is not None]
            file.write_text(game_file(settled))
            race(options.against, file, tables)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("six", help="a folder with the tables of up to six pieces")
    parser.add_argument("seven", help="one with those of up to seven")
    parser.add_argument("--against", metavar="PYTHON", help="another installation's interpreter")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth board")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
