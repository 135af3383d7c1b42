"""What a build makes, in which order, and what it refuses."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support import TB, finish, run_tb, same_tables, start_tb

from tablebase import BuildError, InputError, build
from tablebase.forecast import costs
from tablebase.forecast.costs import WORKER_MEMORY
from tablebase.forecast.plan import Plan
from tablebase.game.dependencies import dependencies, with_dependencies
from tablebase.game.material import parse_materials, tables_up_to
from tablebase.game.problems import problem_tables
from tablebase.kernels import dispatch
from tablebase.kernels._search import HAS_AVX2
from tablebase.util.wording import parse_size

MINORS = ["", "B", "N", "BB", "BN", "NN"]


def test_default_build_is_all_of_six_pieces_in_50_megabytes(six_pieces):
    sizes = [path.stat().st_size for path in six_pieces.glob("*.h5")]
    assert len(sizes) == 246
    assert sum(sizes) <= 50e6


def test_material_brings_what_it_leads_to_and_a_second_run_only_the_rest(tb, tmp_path, six_pieces):
    first = tb("build", "q", "vs", "pq", "--tables", tmp_path)
    assert "Built 5 tables with 25,440 positions" in first.stdout
    assert first.stderr == ""
    written = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert "Built 20 tables" in tb("build", "--pieces", 4, "--tables", tmp_path).stdout
    assert "Nothing to build" in tb("build", "--pieces", 4, "--tables", tmp_path).stdout
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert same_tables(tmp_path, six_pieces)


@pytest.mark.skipif(sys.platform != "linux", reason="other platforms ignore XDG_DATA_HOME")
def test_folder_is_the_option_else_the_variable_else_the_data_folder(tb, tmp_path, monkeypatch):
    monkeypatch.setenv("TB_TABLES", str(tmp_path / "variable"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    tb("build", "QvQ", "--tables", tmp_path / "option")
    tb("build", "QvQ")
    monkeypatch.delenv("TB_TABLES")
    tb("build", "QvQ")
    folders = {path.parent.name for path in tmp_path.glob("*/QvQ.h5")}
    assert folders == {"option", "variable", "queen-tablebase"}


@pytest.mark.posix_only
def test_terminal_gets_a_bar_with_the_time_left(tmp_path):
    screen, terminal = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    command = [*TB, "build", "--pieces", "7", "--tables", tmp_path]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux reports the end of a terminal's output
            while b" left" not in shown and (more := os.read(screen, 4096)):
                shown += more
        process.kill()
    os.close(screen)
    assert b"Building 588 tables" in shown
    assert b" left" in shown


def peak_of_all_processes(process):
    """Add up the resident sizes of a command and its workers, many times a second."""
    peak, processes, command = 0, 0, psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            sizes = [each.memory_info().rss for each in (command, *command.children())]
            peak, processes = max(peak, sum(sizes)), max(processes, len(sizes))
        time.sleep(0.005)
    return peak, processes


@pytest.mark.skipif(sys.platform != "linux", reason="other allocators keep more freed memory")
@pytest.mark.parametrize(("more", "workers"), [(0, 1), (450 * 10**6, 3)])
def test_real_peak_memory_stays_within_the_limit(copy_of, more, workers):
    """Unchecked, sixteen jobs would start these tables together, in about twice the limit."""
    even = [t for t in problem_tables(1, 7) if (len(t.white), len(t.black)) == (4, 3)]
    wanted = [t for t in even if len(set(t.white)) + len(set(t.black)) >= 6]  # the largest
    folder = copy_of(" ".join(str(needed) for t in wanted for needed in dependencies(t)))
    plan = Plan.of(folder, with_dependencies(wanted))
    limit = plan.workload.least_memory + more
    assert sum(WORKER_MEMORY + cost.memory for cost in plan.costs.values()) > 1.8 * limit
    process = start_tb("build", *wanted, "--jobs", 16, "--memory", limit, "--tables", folder)
    peak, processes = peak_of_all_processes(process)
    assert finish(process).returncode == 0
    assert peak <= limit
    assert processes > workers


def test_problem_chooses_the_tables_that_its_games_reach(tb, tmp_path):
    sides = ["Q" + rooks + minors for rooks in ("", "R", "RR") for minors in MINORS]
    starts = parse_materials(" ".join(f"{white}v{black}" for white in sides for black in sides))
    assert set(problem_tables(1)) == set(with_dependencies(starts))
    assert sum(table.table_positions() for table in problem_tables(1)) == 65_460_921_360
    assert "6,670 tables" in tb("build", "--problem", 2, "--dry-run", "--tables", tmp_path).stdout
    assert build(problem=1, pieces=3, folder=tmp_path).built == ["QvQ", "QRvQ", "QBvQ", "QNvQ"]
    short = ["--problem", 1, "--pieces", 4, "--tables", tmp_path]
    assert "`tb build --problem 1 --pieces 4 " in tb("stats", *short).stderr
    assert "Built 12 tables" in tb("build", *short).stdout
    assert "16 tables passed" in tb("verify", *short).stdout
    assert "806,640" in tb("stats", *short).stdout
    with pytest.raises(InputError, match="not 3"):
        build(problem=3, folder=tmp_path)


def test_list_says_when_a_problem_is_complete(tb, tmp_path, monkeypatch):
    monkeypatch.setattr("tablebase.store.reader.TableFile.check_identity", lambda _: True)
    for table in problem_tables(1)[:-1]:
        (tmp_path / f"{table}.h5").touch()
    assert "(part I): 170 of 171 tables; incomplete" in tb("list", "--tables", tmp_path).stdout
    (tmp_path / f"{problem_tables(1)[-1]}.h5").touch()
    printed = tb("list", "--tables", tmp_path).stdout
    assert "(part I): 171 of 171 tables; complete" in printed
    assert "(part II): 171 of 6,670 tables; incomplete" in printed


def test_whole_game_needs_no_more_than_128_gigabytes(tmp_path):
    assert Plan.of(tmp_path, problem_tables(2)).workload.least_memory <= 128e9


def test_tables_that_others_wait_for_are_more_urgent(tmp_path):
    workload = Plan.of(tmp_path, with_dependencies(parse_materials("QRPvQNP"))).workload
    priority = workload.priority
    pairs = [(needed, waiter) for waiter, needs in workload.waits_for.items() for needed in needs]
    assert pairs
    assert all(priority[needed] > priority[waiter] for needed, waiter in pairs)


def test_dry_run_counts_the_whole_game_and_writes_nothing(tb, tmp_path):
    printed = tb("build", "--pieces", 14, "--dry-run", "--tables", tmp_path / "new").stdout
    assert "6,670 tables to build" in printed
    assert "147,827,417,075,072" in printed
    assert "estimates" in printed
    assert "would refuse" in printed
    assert not (tmp_path / "new").exists()


def test_dry_run_counts_only_what_is_still_needed(tb, six_pieces):
    printed = tb("build", "--pieces", 7, "--dry-run", "--tables", six_pieces).stdout
    assert "342 tables to build" in printed
    assert "11,045,730,960" in printed


def test_disk_estimate_is_within_a_factor_of_two(six_pieces):
    estimate = sum(costs.cost_of(material).disk for material in tables_up_to(6))
    assert 0.5 < estimate / sum(path.stat().st_size for path in six_pieces.glob("*.h5")) < 2


def test_work_that_cannot_fit_is_refused_before_it_starts(tb, tmp_path):
    result = tb("build", "QRBNPvQRBP", "--memory", "200M", "--tables", tmp_path)
    assert result.exit_code == 1
    assert "of memory, but the limit is 210 MB" in result.stderr
    with pytest.raises(BuildError, match=r"need about .* TB of disk"):
        build(pieces=14, memory="1000T", folder=tmp_path)
    assert tb("build", "--pieces", 15, "--tables", tmp_path).exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "size"), [("8G", 8 << 30), ("512 MiB", 512 << 20), ("1.5gb", 1.5e9), ("100", 100)]
)
def test_sizes_as_they_are_typed(text, size):
    assert parse_size(text) == size


def test_unknown_kernel_is_refused(tmp_path):
    result = run_tb("build", "--tables", tmp_path, TB_KERNEL="fast")
    assert result.returncode == 2
    assert "avx2 or portable" in result.stderr


@pytest.mark.skipif(not HAS_AVX2, reason="this CPU runs only the portable kernel")
@pytest.mark.parametrize(("has_avx2", "kernel"), [(True, "avx2"), (False, "portable")])
def test_kernel_follows_the_cpu(monkeypatch, has_avx2, kernel):
    monkeypatch.delenv("TB_KERNEL", raising=False)
    monkeypatch.setattr("tablebase.kernels.dispatch.HAS_AVX2", has_avx2)
    assert dispatch._chosen_kernel() == kernel
