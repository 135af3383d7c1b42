from types import SimpleNamespace

import pytest

from tablebase.system import machine
from tablebase.system.containers import cores_in_containers, memory_in_containers

V2 = "0::/box/job"
V1 = "4:memory:/box/job\n2:cpu,cpuacct:/box/job\n1:cpuset:/other"


@pytest.fixture
def groups(tmp_path):
    def make(membership, files):
        for name, text in {"cgroup": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return tmp_path / "cgroup", tmp_path

    return make


def test_memory_high_is_a_limit_and_shared_memory_is_not_free(groups):
    files = {
        "box/job/memory.max": "max",
        "box/memory.max": 2000,
        "box/memory.high": 1000,
        "box/memory.stat": "anon 300\nfile 600\nshmem 200",
    }
    assert sorted(memory_in_containers(*groups(V2, files))) == [(1000, 500), (2000, 500)]


def test_version_1_counts_the_memory_of_all_groups_below(groups):
    files = {
        "memory/box/memory.limit_in_bytes": 1000,
        "memory/box/memory.stat": "shmem 50\ntotal_rss 300\ntotal_cache 600\ntotal_shmem 200",
    }
    assert list(memory_in_containers(*groups(V1, files))) == [(1000, 500)]


def test_version_1_limit_on_a_parent_group_that_is_out_of_sight(groups):
    files = {
        "memory/memory.limit_in_bytes": 2**63 - 4096,
        "memory/memory.stat": "hierarchical_memory_limit 1000\ntotal_rss 300\ntotal_shmem 200",
    }
    assert min(memory_in_containers(*groups(V1, files))) == (1000, 500)


def test_cpu_quota_is_rounded_up_to_cores(groups):
    files = {"box/job/cpu.max": "max 100000", "box/cpu.max": "250000 100000"}
    assert list(cores_in_containers(*groups(V2, files))) == [3]


def test_version_1_cpu_quota_of_minus_one_is_none(groups):
    files = {
        "cpu/box/job/cpu.cfs_quota_us": -1,
        "cpu/box/job/cpu.cfs_period_us": 100000,
        "cpu/cpu.cfs_quota_us": 50000,
        "cpu/cpu.cfs_period_us": 100000,
    }
    assert list(cores_in_containers(*groups(V1, files))) == [1]


def test_cores_are_counted_within_the_quota(monkeypatch):
    monkeypatch.setattr(machine, "cores_in_containers", lambda: [64, 1])
    assert machine.core_count() == 1


@pytest.mark.parametrize(
    ("available", "container", "is_short"),
    [(26, (2**63, 70), False), (24, (2**63, 70), True), (90, (8, 7), True), (90, (8, 5), False)],
)
def test_memory_is_short_below_a_quarter(monkeypatch, available, container, is_short):
    whole = SimpleNamespace(total=100, available=available)
    monkeypatch.setattr("psutil.virtual_memory", lambda: whole)
    monkeypatch.setattr(machine, "memory_in_containers", lambda: [container])
    assert machine.is_memory_short() == is_short
