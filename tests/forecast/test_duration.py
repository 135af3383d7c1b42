"""The model of how long a build takes on many cores."""

import pytest
from replay import replay

from tablebase.forecast.plan import Plan
from tablebase.game.dependencies import with_dependencies
from tablebase.game.material import parse_materials, tables_up_to
from tablebase.game.problems import problem_tables

AMPLE = 10**13


@pytest.fixture(scope="module")
def nine(tmp_path_factory):
    return Plan.of(tmp_path_factory.mktemp("empty"), with_dependencies(tables_up_to(9)))


@pytest.mark.parametrize(
    ("tables", "least_gain"),
    [(tables_up_to(7), 13), (tables_up_to(9), 13), (problem_tables(1), 10)],
    ids=["seven", "nine", "part I"],
)
@pytest.mark.parametrize("memory", [4 * 10**9, AMPLE])
def test_replay_keeps_16_cores_busy_as_forecast(tmp_path, tables, least_gain, memory):
    plan = Plan.of(tmp_path, with_dependencies(tables))
    seconds = replay(plan.workload, 16, memory)
    assert least_gain < plan.workload.seconds / seconds < 16
    assert plan.seconds(16, memory) == pytest.approx(seconds, rel=0.15)


def test_one_core_takes_the_sum_of_the_costs(nine):
    assert nine.seconds(1, AMPLE) == pytest.approx(nine.workload.seconds, rel=0.001)


def test_build_is_slower_if_fewer_tables_fit_in_memory(nine):
    assert nine.seconds(64, nine.workload.least_memory) > 3 * nine.seconds(64, AMPLE)


def test_serial_share_bounds_the_gain_on_tables_that_wait_for_one_another(tmp_path):
    chain = Plan.of(tmp_path, parse_materials("QRRBNvQRRB QRRBNvQRRBN QRRBBNvQRRBN QRRBBNvQRRBBN"))
    assert all(chain.workload.waits_for[table] for table in chain.wanted[1:])
    assert 10 < chain.workload.seconds / chain.seconds(64, AMPLE) < 20


def test_dry_run_says_what_its_times_stand_for(tb, tmp_path):
    def dry_run(*options):
        words = "build", "--dry-run", "--pieces", 8, "--memory", "64GB", "--tables", tmp_path
        printed = tb(*words, *options).stdout
        return [note in printed for note in ("a model", "not for the cluster")]

    assert dry_run("--jobs", 2) == [False, False]
    assert dry_run("--jobs", 64) == [True, False]
    assert dry_run("--jobs", 2, "--scheduler", tmp_path / "s.json") == [False, True]
