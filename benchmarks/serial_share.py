"""Say how much of a build more threads cannot speed up. The arguments are those of `tb build`.

It builds with one job, and times the work that other threads could have joined or run beside.
Reading a chunk holds the GIL for all but its inflating, so that counts as serial.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable

from tablebase_cli import main

from tablebase.forecast import workload
from tablebase.kernels.dispatch import kernels
from tablebase.store import reader
from tablebase.workers.thread_pool import ThreadPool

seconds: Counter[str] = Counter()


def timed(name: str, function: Callable) -> Callable:
    def run(*arguments: object) -> object:
        began = time.perf_counter()
        result = function(*arguments)
        seconds[name] += time.perf_counter() - began
        return result

    return run


class TimedSolver:
    """A small slice runs beside others as a whole. Of a large one, only the shared steps count."""

    def __init__(self, *arguments: object, solver: type = kernels.Solver) -> None:
        solve, share = solver(*arguments).solve, arguments[4]
        self.solve = solve if share else timed("parallel", solve)


if __name__ == "__main__":
    workload._LEAST_SECONDS_FOR_PROCESSES = float("inf")  # The timers are in this process.
    kernels.Solver = TimedSolver
    ThreadPool.share = timed("parallel", ThreadPool.share)
    reader.TableFile.read_chunk = timed("reading", reader.TableFile.read_chunk)
    reader.TableFile.read_page = timed("reading", reader.TableFile.read_page)
    reader.inflate = timed("parallel", reader.inflate)
    timed("all", lambda: main(["build", *sys.argv[1:], "--jobs", "1"], standalone_mode=False))()
    serial = seconds["all"] - seconds["parallel"] + seconds["reading"]
    print(f"{serial:.1f} of {seconds['all']:.1f} s are serial: {serial / seconds['all']:.1%}")
