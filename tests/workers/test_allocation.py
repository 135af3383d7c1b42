"""Whatever the machine, the scheduler keeps to its cores and its memory."""

import random

import pytest
from replay import ReplayedWorkers

from tablebase.forecast.costs import BASE_MEMORY, WORKER_MEMORY
from tablebase.forecast.plan import Plan
from tablebase.game.dependencies import dependencies, with_dependencies
from tablebase.game.material import tables_up_to
from tablebase.workers.scheduler import schedule


class WatchedWorkers(ReplayedWorkers):
    def __init__(self, workload, cores, memory):
        super().__init__(workload, cores, memory)
        self.cores, self.memory, self.done, self.most_threads = cores, memory, set(), 0

    def reports(self, waiting):
        self.allocation.share_spare_cores()
        grants, layout = self.allocation.grants.values(), self.layout
        workers = layout.workers * (WORKER_MEMORY + 2 * layout.cache_bytes)
        batches = sum(self.workload.costs[each.table].memory + each.spare_memory for each in grants)
        assert BASE_MEMORY - WORKER_MEMORY + workers + batches <= self.memory
        assert sum(each.threads for each in grants) <= self.cores
        assert len({each.worker for each in grants} & set(range(layout.workers))) == len(grants)
        assert all(dependencies(each.table) <= self.done for each in grants)
        self.most_threads = max(self.most_threads, *(each.threads for each in grants))
        reports = super().reports(waiting)
        self.done.update(report.table for report in reports)
        return reports


@pytest.mark.parametrize("seed", range(24))
def test_every_table_is_done_in_order_within_the_cores_and_the_memory(tmp_path, seed):
    rng = random.Random(seed)
    tables = with_dependencies(rng.sample(tables_up_to(rng.randint(4, 10)), 2))
    workload = Plan.of(tmp_path, tables).workload
    memory = workload.least_memory + rng.choice([0, 1, 10**8, 10**9, 10**11])
    workers, work = WatchedWorkers(workload, rng.choice([1, 2, 5, 16, 64]), memory), []
    assert list(schedule(workload, workers, work.append)) == []
    assert workers.done == set(tables)
    assert sum(work) == pytest.approx(workload.seconds)


def test_more_memory_gives_more_workers_up_to_one_for_each_core(tmp_path):
    workload = Plan.of(tmp_path, with_dependencies(tables_up_to(7))).workload
    more = [0, 10**8, 5 * 10**8, 10**10]
    counts = [workload.layout(16, workload.least_memory + size).workers for size in more]
    assert (counts[0], counts[-1]) == (1, 16)
    assert counts == sorted(counts)
    assert 1 < counts[2] < 16


def test_large_table_that_others_wait_for_gets_the_idle_cores(tmp_path):
    table = max(tables_up_to(9), key=lambda each: (not each.pawns, each.positions()))
    workload = Plan.of(tmp_path, with_dependencies([table])).workload
    workers = WatchedWorkers(workload, 16, 10**10)
    list(schedule(workload, workers, lambda _: None))
    assert workers.most_threads == 16
