"""However a table's work is cut up and shared out, its values are the right ones."""

import threading
import zlib

import h5py
import pytest
from support import PATIENCE, digests, reference_rows

from tablebase import Tablebase, build
from tablebase.builder.table import build_table
from tablebase.forecast import batches, costs, passes
from tablebase.forecast.plan import Plan
from tablebase.game.dependencies import dependencies
from tablebase.game.material import parse_material
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of
from tablebase.store.cache import TableCache
from tablebase.workers.thread_pool import MemoryBudget, ThreadPool

pytestmark = [pytest.mark.kernels, pytest.mark.threads]

# The CRC-32 of White's and then Black's values, from release e65cf4e, whose solver was another.
RELEASED_VALUES = {
    "QRPvQNP": 873091946,
    "QRBNvQRN": 3756546230,
    "QRRRRvQRRRR": 3045940309,
    "QBBBBvQNNN": 236971904,
}


def has_released_values(folder, material):
    with h5py.File(folder / f"{material}.h5") as file:
        values = file["white"][:].tobytes() + file["black"][:].tobytes()
    return zlib.crc32(values) == RELEASED_VALUES[material]


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """A worker process would not see what these tests patch."""
    monkeypatch.setattr("tablebase.forecast.workload._LEAST_SECONDS_FOR_PROCESSES", float("inf"))


@pytest.fixture
def all_but(copy_of):
    def copy(material, name="tables"):
        return copy_of(" ".join(map(str, dependencies(parse_material(material)))), name)

    return copy


@pytest.fixture
def as_if_huge(monkeypatch):
    """Each slice is a batch that threads share, reads one exit at a time, and keeps no chunk."""
    monkeypatch.setattr(batches, "_BATCH_PLACEMENTS", 0)
    monkeypatch.setattr(passes, "_PASS_BYTES", 0)
    monkeypatch.setattr(passes, "induction_bytes", lambda table: 0)
    monkeypatch.setattr("tablebase.store.writer._RECENT_CHUNKS", 1)
    # Uncached, so that neither this test nor a later one gets the other's plans.
    monkeypatch.setattr("tablebase.builder.table.passes", passes.passes.__wrapped__)
    monkeypatch.setattr(costs, "passes", passes.passes.__wrapped__)
    costs.cost_of.cache_clear()
    yield
    costs.cost_of.cache_clear()


@pytest.mark.usefixtures("as_if_huge")
@pytest.mark.parametrize(("jobs", "memory"), [(5, "1G"), (3, None)])
def test_slices_side_by_side_give_the_right_values_and_the_same_bytes(all_but, jobs, memory):
    alone, shared = (all_but("QRPvQNP", name) for name in ("alone", "shared"))
    least = Plan.of(shared, [parse_material("QRPvQNP")]).workload.least_memory
    build("QRPvQNP", folder=alone, jobs=1)
    build("QRPvQNP", folder=shared, jobs=jobs, memory=memory or least)
    assert has_released_values(shared, "QRPvQNP")
    assert digests(alone) == digests(shared)


@pytest.mark.parametrize("jobs", [1, 40])
def test_threads_that_share_a_slice_give_the_right_values(all_but, jobs):
    assert batches.is_shared(parse_material("QRBNvQRN"))
    assert has_released_values(
        build("QRBNvQRN", folder=all_but("QRBNvQRN"), jobs=jobs).folder, "QRBNvQRN"
    )


@pytest.mark.parametrize("material", ["QRRRRvQRRRR", "QBBBBvQNNN"])
def test_packed_sets_give_the_right_values(tmp_path, material):
    """One is its own colour swap and packs into four bytes, and the other packs into eight."""
    assert batches.is_packed(parse_material(material))
    assert has_released_values(build(material, folder=tmp_path, jobs=24).folder, material)
    if material == "QRRRRvQRRRR":  # the reference comes from a solver that shares no code with ours
        rows = [r for r in reference_rows("histograms-crowded.csv") if r["material"] == material]
        expected = {int(row["dtq"]): int(row["positions"]) for row in rows}
        assert Tablebase(tmp_path).distribution(material).histogram == expected


class ObservedPool(ThreadPool):
    """Notes the progress at each step of a slice, and stops the work at the given one."""

    def __init__(self, monitor, last_step):
        super().__init__(MemoryBudget(0, is_tight=False))
        self.grow_to(3)
        self.monitor, self.last_step, self.seen = monitor, last_step, []

    def share(self, work, most_threads):
        self.seen.append(self.monitor.placements_done)
        if len(self.seen) == self.last_step:
            self.monitor.stop()
        super().share(work, most_threads)


def test_long_table_shows_progress_and_stops_in_mid_slice(all_but):
    table, folder, monitor = parse_material("QRBNvQRN"), all_but("QRBNvQRN"), kernels.Monitor()
    before = digests(folder)
    with ObservedPool(monitor, 20) as pool, pytest.raises(kernels.StoppedError):
        build_table(table, TableCache(folder, 2**27), pool, monitor)
    assert len(pool.seen) == 20
    assert len(set(pool.seen)) > 15
    assert 0.3 < pool.seen[-1] / index_of(table).placements < 0.7
    assert digests(folder) == before


def test_failed_batch_gives_back_the_memory_of_the_others():
    with ThreadPool(MemoryBudget(100, is_tight=False)) as pool:
        pool.grow_to(4)
        with pytest.raises(ZeroDivisionError):
            list(pool.map_in_order(lambda number: 1 / number, [2, 1, 0, 1, 2, 3], 30))
        assert pool.budget.try_reserve(100)
        assert not pool.budget.try_reserve(1)


def test_thread_that_is_added_later_joins_the_running_tasks():
    both = threading.Barrier(2, timeout=PATIENCE)

    def add_a_thread():
        pool.grow_to(2)
        both.wait()

    with ThreadPool(MemoryBudget(0, is_tight=False)) as pool:
        pool.grow_to(1)
        pool.run_all(iter([add_a_thread, both.wait]))
        with pytest.raises(ZeroDivisionError):
            pool.run_all(iter([lambda: 1 / 0]))
