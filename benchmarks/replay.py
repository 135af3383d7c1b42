"""Replay the real scheduler on any number of cores, with a clock in place of the workers.

A table takes the time that the forecast gives for its cost, its serial share, and the threads and
memory that it has at each moment. What real cores share, such as the memory's bandwidth and the
disk, is left out. So this is a replay, not a measurement.
"""

import argparse
import tempfile
from pathlib import Path

from tablebase.forecast.duration import START_SECONDS, table_seconds
from tablebase.forecast.plan import Plan
from tablebase.forecast.workload import Workload
from tablebase.game.dependencies import with_dependencies
from tablebase.game.material import Material, tables_up_to
from tablebase.game.problems import problem_tables
from tablebase.util.wording import format_duration, parse_size
from tablebase.workers.allocation import Allocation, Grant
from tablebase.workers.scheduler import Report, schedule


class ReplayedWorkers:
    def __init__(self, workload: Workload, cores: int, memory: int) -> None:
        self.workload, self.layout = workload, workload.layout(cores, memory)
        self.allocation = Allocation(workload, self.layout)
        self.start = self.allocation.start
        self.clock = START_SECONDS * self.layout.are_processes
        self._left = dict.fromkeys(workload.costs, 1.0)

    def reports(self, waiting: list[Material]) -> list[Report]:
        self.allocation.share_spare_cores()
        whole = {table: self._seconds(grant) for table, grant in self.allocation.grants.items()}
        first = min(whole, key=lambda table: self._left[table] * whole[table])
        step = self._left[first] * whole[first]
        self.clock += step
        for table, seconds in whole.items():
            self._left[table] -= step / seconds
        self.allocation.finish(first)
        return [Report(first)]

    def _seconds(self, grant: Grant) -> float:
        batches = 1 + grant.spare_memory // self.workload.costs[grant.table].memory
        sharing = sum(each.worker == grant.worker for each in self.allocation.grants.values())
        return table_seconds(grant.table, grant.threads, batches, sharing)


def replay(workload: Workload, cores: int, memory: int) -> float:
    workers = ReplayedWorkers(workload, cores, memory)
    list(schedule(workload, workers, lambda _: None))
    return workers.clock


def main(options: argparse.Namespace, empty: Path) -> None:
    plans = {f"--pieces {pieces}": tables_up_to(pieces) for pieces in options.pieces}
    for name, tables in (plans | {"--problem 1": problem_tables(1)}).items():
        plan = Plan.of(empty, with_dependencies(tables))
        for cores in options.cores:
            seconds = replay(plan.workload, cores, options.memory)
            forecast = plan.seconds(cores, options.memory)
            print(
                f"{name:12} on {cores:3} cores: {format_duration(seconds):>9} in the replay, "
                f"{plan.workload.seconds / seconds:4.1f}× one core; "
                f"the dry run forecasts {forecast / seconds:.2f} of that time"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, nargs="+", default=[8, 16, 64])
    parser.add_argument("--pieces", type=int, nargs="+", default=[7, 9])
    parser.add_argument("--memory", type=parse_size, default="24GB")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
