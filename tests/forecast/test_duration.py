"""The model of how long a build takes on many cores."""

import re

import pytest
from dask.utils import parse_bytes

from tablebase.forecast.duration import faster_workers, seconds_here
from tablebase.forecast.plan import Plan
from tablebase.game.dependencies import solving_order
from tablebase.game.material import parse_materials, tables_up_to
from tablebase.workers.cluster.members import _limit_for
from tablebase.workers.cluster.worker import can_hold, least_limit

AMPLE = 10**13


@pytest.fixture(scope="module")
def nine(tmp_path_factory):
    return Plan.of(tmp_path_factory.mktemp("empty"), sorted(tables_up_to(9), key=solving_order))


def test_serial_share_bounds_the_gain_of_one_process(nine):
    gain = {jobs: nine.seconds / seconds_here(nine, jobs, AMPLE) for jobs in (1, 2, 64, 1024)}
    assert gain[1] == pytest.approx(1)
    assert 1.8 < gain[2] < 2
    assert 9 < gain[64] < gain[1024] < 12


def test_build_is_slower_if_fewer_tables_fit_in_memory(nine):
    assert seconds_here(nine, 64, nine.least_memory) > 1.05 * seconds_here(nine, 64, AMPLE)


def test_workers_gain_nothing_on_tables_that_wait_for_one_another(tmp_path):
    chain = Plan.of(tmp_path, parse_materials("QRRBNvQRRB QRRBNvQRRBN QRRBBNvQRRBN QRRBBNvQRRBBN"))
    assert all(chain.waits_for[table] for table in chain.wanted[1:])
    assert faster_workers(chain, 64, AMPLE) is None


def test_advised_workers_fit_the_machine_and_hold_every_table(nine):
    memory = 5 * least_limit(nine.largest)
    workers = faster_workers(nine, 64, memory)
    assert (workers.number, workers.threads) == (4, 16)
    assert workers.number * workers.memory_limit <= memory
    assert all(can_hold(workers.memory_limit, table) for table in nine.costs)
    assert nine.seconds / 64 < workers.seconds < seconds_here(nine, 64, memory)
    assert faster_workers(nine, 64, memory // 3) is None


def test_dry_run_says_what_its_times_stand_for(tb, tmp_path):
    def dry_run(*options):
        words = "build", "--dry-run", "--pieces", 8, "--memory", "64GB", "--tables", tmp_path
        printed = tb(*words, *options).stdout
        return [note in printed for note in ("a model", "--nworkers", "not for the cluster")]

    assert dry_run("--jobs", 2) == [False, False, False]
    assert dry_run("--jobs", 64) == [True, True, False]
    assert dry_run("--jobs", 2, "--scheduler", tmp_path / "s.json") == [False, False, True]


def test_advised_memory_limit_is_accepted_as_it_is_printed(nine):
    assert all(can_hold(parse_bytes(_limit_for(table)), table) for table in nine.costs)


def test_advised_commands_listen_on_loopback_alone(tb, tmp_path):
    words = "--dry-run", "--pieces", 8, "--jobs", 64, "--memory", "64GB", "--tables", tmp_path
    commands = re.findall(r"^ +dask (\w+) (.*)", tb("build", *words).stdout, re.M)
    assert [program for program, _ in commands] == ["scheduler", "worker"]
    for _, options in commands:
        assert "--host 127.0.0.1 " in options
        assert "--dashboard-address 127.0.0.1:0 " in options
