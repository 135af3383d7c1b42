"""Time `tb build` into an empty folder, files included. Unknown arguments go to `tb build`."""

import argparse
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import ROOT, TB, Usage, compare, run


def build(
    arguments: list[str], keep: Path | None, given: Path | None, tb: str = TB, **environment: str
) -> Usage:
    with tempfile.TemporaryDirectory(dir=given and given.parent) as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        linked = (
            {path.name for path in given.glob("*.h5") if path.stem not in arguments}
            if given
            else set()
        )
        for name in linked:
            (folder / name).hardlink_to(given / name)
        usage = run(tb, "build", *arguments, "--tables", folder, **environment)
        sizes = [path.stat().st_size for path in folder.glob("*.h5") if path.name not in linked]
    print(f"{len(sizes)} tables, {sum(sizes) / 1e6:,.1f} MB, {usage.seconds:.1f} s", flush=True)
    return usage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--against", metavar="COMMAND", help="time this too, as the baseline")
    parser.add_argument("--portable", action="store_true", help="compare the portable kernel")
    parser.add_argument("--one-job", action="store_true", help="compare a build on one core")
    parser.add_argument("--plain", type=int, metavar="N", help="compare plain Python, to N pieces")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build into this new folder")
    parser.add_argument("--given", type=Path, metavar="DIR", help="start with its other tables")
    parser.add_argument("--other", metavar="TB", help="another installation's tb, as the baseline")
    options, arguments = parser.parse_known_args()
    if options.keep and (options.keep.exists() or options.rounds > 1):
        parser.error("--keep needs a new folder and one round")

    contenders = {}
    if options.against:
        contenders[options.against] = partial(run, *shlex.split(options.against))
    if options.other:
        contenders[options.other] = partial(build, arguments, None, options.given, options.other)
    contenders[shlex.join(["tb", "build", *arguments])] = partial(
        build, arguments, options.keep, options.given
    )
    if options.portable:
        contenders["portable kernel"] = partial(
            build, arguments, None, options.given, TB_KERNEL="portable"
        )
    if options.one_job:
        contenders["one job"] = partial(build, [*arguments, "--jobs", "1"], None, options.given)
    if options.plain:
        solver = ROOT / "tests" / "plain.py"
        contenders["plain Python"] = partial(run, sys.executable, solver, options.plain)
    compare(contenders, options.rounds)


if __name__ == "__main__":
    main()
