"""Time the commands that read tables, as whole processes, on a fresh six-piece build."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import GAMES, TB, compare, run


def main(scratch: Path) -> None:
    # As a user runs it, the folder comes from the platform's rules, and that takes time too.
    usual = {"TB_TABLES": "", "XDG_DATA_HOME": str(scratch), "HOME": str(scratch)}
    run(TB, "build", **usual)

    def tb(*arguments: object) -> partial:
        return partial(run, TB, *arguments, **usual)

    compare(
        {
            "import click": partial(run, sys.executable, "-c", "import click"),
            "tb query, 1,000 full boards": tb("query", GAMES / "crowded.txt"),
        },
        11,
    )
    compare(
        {
            "tb stats": tb("stats"),
            "tb build --dry-run --pieces 14": tb("build", "--dry-run", "--pieces", 14),
            "tb verify --quick": tb("verify", "--quick"),
        },
        3,
    )
    compare(
        {
            "tb generate": tb("generate"),
            "tb find, 100,000 positions": tb("find", "--pieces", 6, "--count", 100_000),
        },
        1,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
