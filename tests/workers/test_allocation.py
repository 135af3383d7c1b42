"""Whatever the machine, the scheduler keeps to its cores and its memory."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from replay import ReplayedWorkers

from tablebase.forecast.costs import BASE_MEMORY, WORKER_MEMORY
from tablebase.forecast.plan import Plan
from tablebase.game.dependencies import dependencies, with_dependencies
from tablebase.game.material import tables_up_to
from tablebase.workers.allocation import Allocation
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
        assert {each.worker for each in grants} <= set(range(layout.workers))
        assert len(grants) <= layout.most_tables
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


@pytest.mark.parametrize(("workers", "expected"), [(6, [1] * 6), (3, [2] * 3), (1, [6])])
def test_tables_share_a_worker_only_if_too_few_workers_fit(tmp_path, workers, expected):
    workload = Plan.of(tmp_path, tables_up_to(5)).workload
    allocation = Allocation(workload, workload.layout(6, 10**10)._replace(workers=workers))
    running = [table for table in workload.costs if allocation.start(table)]
    for table in running[1::2]:
        allocation.finish(table)
        assert allocation.start(table)
    assert list(Counter(each.worker for each in allocation.grants.values()).values()) == expected


def test_tables_that_need_only_a_cache_never_share_one(tmp_path):
    workload = Plan.of(tmp_path, tables_up_to(7)).workload
    costs = {table: cost._replace(memory=0) for table, cost in workload.costs.items()}
    workload = replace(workload, costs=costs)
    allocation = Allocation(workload, workload.layout(6, workload.least_memory))
    assert sum(map(allocation.start, costs)) == 1


def test_large_table_that_others_wait_for_gets_the_idle_cores(tmp_path):
    table = max(tables_up_to(9), key=lambda each: (not each.pawns, each.positions()))
    workload = Plan.of(tmp_path, with_dependencies([table])).workload
    workers = WatchedWorkers(workload, 16, 10**10)
    list(schedule(workload, workers, lambda _: None))
    assert workers.most_threads == 16
