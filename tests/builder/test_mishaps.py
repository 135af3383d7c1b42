"""Builds that are killed, starved or doubled, and folders that are awkward."""

import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from support import (
    GAMES,
    PATIENCE,
    digests,
    expected_answers,
    files_in,
    finish,
    run_tb,
    same_tables,
    start_tb,
    wait_until,
)

from tablebase import Tablebase, build
from tablebase.builder.lock import try_to_claim
from tablebase.system import progress
from tablebase.util.wording import format_size

SPARSE = GAMES / "sparse.txt"
needs_address_limit = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux enforces ulimit -v"
)


def count_tables(folder):
    return len(list(folder.glob("*.h5")))


def whole_tables_only(folder, whole):
    return all(
        path.read_bytes() == (whole / path.name).read_bytes() for path in folder.glob("*.h5")
    )


def test_killed_build_resumes_to_the_same_bytes(tmp_path, six_pieces):
    left_something = False
    for jobs, tables in [(2, 1), (1, 30), (4, 90), (2, 140)]:
        process = start_tb("build", "--jobs", jobs, "--tables", tmp_path)
        wait_until(lambda: count_tables(tmp_path) >= tables)  # noqa: B023
        for each in [process, *psutil.Process(process.pid).children()]:
            each.kill()  # as a power cut would, so that no worker cleans up
        assert finish(process).returncode != 0
        assert count_tables(tmp_path) < 246
        assert whole_tables_only(tmp_path, six_pieces)
        left_something |= any(tmp_path.glob(".*partial"))
    assert left_something
    assert run_tb("build", "--jobs", 3, "--tables", tmp_path).returncode == 0
    assert digests(tmp_path) == digests(six_pieces)


@pytest.mark.posix_only
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, -2), (signal.SIGTERM, -15)])
def test_stopped_build_says_how_to_go_on_and_leaves_only_whole_tables(
    tmp_path, six_pieces, sent, status
):
    process = start_tb("build", "--tables", tmp_path)
    wait_until(lambda: count_tables(tmp_path) >= 40)
    process.send_signal(sent)
    result = finish(process)
    assert result.returncode == status
    assert "run the same command again" in result.stderr
    assert count_tables(tmp_path) < 246
    assert same_tables(tmp_path, six_pieces)


def test_build_logs_its_tables_and_bytes_on_stderr_only(tb, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "_MOST_SECONDS_BETWEEN_LINES", 0)
    for name in ("QvQ.h5", "QRvQ.h5"):
        (tmp_path / name).write_text("junk")
    result = tb("build", "--repair", "--tables", tmp_path)
    counts = re.findall(r"(\d) tables? finished", result.stderr)
    assert counts[0] in "01"  # The junk does not count.
    size = format_size(sum(path.stat().st_size for path in tmp_path.iterdir()))
    last = result.stderr.splitlines()[-1]
    assert last.startswith("Building 2 tables: 100.0% done in ")
    assert f"left; 2 tables finished, {size} of about " in last
    assert result.stdout.startswith("Repaired: QvQ, QRvQ\nBuilt 2 tables")


def test_wait_for_another_build_is_logged_at_once_and_not_counted(tmp_path, monkeypatch, capsys):
    now, said = [0], []

    def let_an_hour_pass(_):
        said.append(capsys.readouterr().err)
        now[0] += 3600
        other_build.close()

    clock = SimpleNamespace(perf_counter=lambda: now[0], sleep=let_an_hour_pass)
    monkeypatch.setattr("tablebase.builder.run.time", clock)
    with ExitStack() as other_build:
        other_build.enter_context(try_to_claim(tmp_path))
        report = build("QvQ", folder=tmp_path, progress=True)
    assert said == [f"Waiting for another build in {tmp_path} ...\n"]
    assert (report.built, report.seconds) == (["QvQ"], 0)


@pytest.mark.posix_only
def test_disk_that_fills_up_during_a_build_is_a_clear_error(tmp_path, six_pieces, own_disk):
    disk, saved = tmp_path / "disk", tmp_path / "saved"
    disk.mkdir()
    fill_up = f"""
        "$@" & build=$!
        until [ -e '{disk}/tables/QRvQ.h5' ] || ! kill -0 $build; do sleep 0.01; done
        cat /dev/zero > '{disk}/filler' 2> /dev/null
        wait $build; status=$?
        cp -r '{disk}/tables' '{saved}'
        exit $status
    """
    wrapper = shlex.join([*own_disk(disk), "sh", "-c", fill_up, "sh"])
    result = run_tb("build", "--tables", disk / "tables", shell=f'set -- {wrapper} "$@"')
    assert result.returncode == 1
    assert "No space left on device" in result.stderr
    assert same_tables(saved, six_pieces)


@pytest.mark.posix_only
def test_write_that_fails_halfway_is_a_clear_error(tmp_path, six_pieces):
    result = run_tb("build", "--tables", tmp_path, shell="ulimit -f 30")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: cannot write Q")
    assert same_tables(tmp_path, six_pieces)


@pytest.mark.posix_only
def test_write_that_fails_halfway_through_a_large_table_is_a_clear_error(copy_of, six_pieces):
    """Unlike the small ones, this table goes to the disk while it is still being solved."""
    folder = copy_of("QRBvQRB QRNvQRB QBNvQRB QRBNvQR QRBNvQB")
    before = files_in(folder)
    result = run_tb("build", "QRBNvQRB", "--tables", folder, shell="ulimit -f 300")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: cannot write QRBNvQRB")
    assert files_in(folder) == before
    assert same_tables(folder, six_pieces)


@pytest.mark.posix_only
def test_unwritable_folder_is_a_clear_error_but_can_be_read(copy_of, six_pieces, unprivileged):
    folder = copy_of("QRvQN")
    folder.chmod(0o555)
    result = run_tb("build", "--tables", folder, shell=unprivileged)
    assert result.returncode == 1
    assert f"cannot write in {folder}: Permission denied" in result.stderr
    assert same_tables(folder, six_pieces)
    assert run_tb("build", "QRvQN", "--tables", folder, shell=unprivileged).returncode == 0


@needs_address_limit
@pytest.mark.parametrize("megabytes", [60, 80, 110, 150, 190, 260, 400])
def test_running_out_of_memory_is_a_clear_error(copy_of, six_pieces, megabytes):
    """--memory promises more than there is, so the build is not refused: it really runs out."""
    folder = copy_of("QRvQN")
    before = digests(folder)
    limit = f"ulimit -v {1024 * megabytes}"
    result = run_tb("build", "QRBNvQRBN", "--memory", "8G", "--tables", folder, shell=limit)
    assert result.returncode == 1
    assert "out of memory" in result.stderr
    assert before.items() <= digests(folder).items()
    assert run_tb("verify", "--quick", "--tables", folder).returncode == 0


@needs_address_limit
def test_no_address_limit_crashes_hdf5(tmp_path):
    """HDF5's own allocations fail only under about one limit in ten, so try many."""
    for megabytes in range(135, 255, 4):
        limit = f"ulimit -v {1024 * megabytes}"
        folder = tmp_path / str(megabytes)
        result = run_tb("build", "QRBNvQRBN", "--memory", "8G", "--tables", folder, shell=limit)
        assert result.returncode == 1, megabytes
        assert result.stderr.startswith("Error: out of memory"), megabytes


THREAD_WITH_ONLY_A_STACK = """
import resource, sys, threading, psutil
from tablebase.workers.thread_pool import MemoryBudget, ThreadPool

threading.stack_size(8 * 2**20)
with ThreadPool(MemoryBudget(0, is_tight=False)) as pool:
    limit = psutil.Process().memory_info().vms + 8 * 2**20 + int(sys.argv[1])
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    try:
        pool.grow_to(1)
    except MemoryError:
        print("refused")
"""


@needs_address_limit
@pytest.mark.parametrize("spare", [8_192, 16_384])
def test_thread_with_room_only_for_its_stack_is_refused_not_awaited(spare):
    command = [sys.executable, "-P", "-c", THREAD_WITH_ONLY_A_STACK, str(spare)]
    assert subprocess.check_output(command, text=True, timeout=PATIENCE) == "refused\n"


@needs_address_limit
@pytest.mark.parametrize("megabytes", [300, 360, 420])
def test_build_that_fits_an_address_limit_succeeds(tmp_path, six_pieces, megabytes):
    limit = f"ulimit -v {1024 * megabytes}"
    result = run_tb("build", "QRBvQRN", "--jobs", 2, "--tables", tmp_path, shell=limit)
    assert result.returncode == 0, result.stderr
    assert same_tables(tmp_path, six_pieces)


@needs_address_limit
def test_search_fits_itself_to_an_address_limit(six_pieces):
    arguments = ["probe", "RnBN/pQP1/PRrb/q2r w", "--jobs", 2, "--tables", six_pieces]
    result = run_tb(*arguments, shell=f"ulimit -v {1024 * 300}")
    assert result.returncode == 0, result.stderr
    assert "19 plies" in result.stdout


def test_two_builds_both_succeed_while_queries_stay_right(tb, tmp_path, six_pieces):
    builds = [start_tb("build", "--tables", tmp_path) for _ in range(2)]
    for tables in (5, 60, 120):
        wait_until(lambda: count_tables(tmp_path) >= tables)  # noqa: B023
        assert tb("query", SPARSE, "--tables", tmp_path).stdout.split() == expected_answers(
            "sparse"
        )
    assert [finish(process).returncode for process in builds] == [0, 0]
    assert digests(tmp_path) == digests(six_pieces)


@pytest.mark.posix_only
def test_copied_cluttered_read_only_folder_with_64_open_files(tmp_path, six_pieces, unprivileged):
    folder = shutil.copytree(six_pieces, tmp_path / "tables de Zoë [copy] 表")
    for name in ("notes.txt", "model.h5", "._QvQ.h5", "QvQ (1).h5", "QvQR.h5", "qvq.h5.bak"):
        (folder / name).write_text("not a table")
    (folder / "QRRRRvQRR.h5").mkdir()
    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)

    def output(*arguments):
        result = run_tb(*arguments, "--tables", folder, shell=f"ulimit -n 64; {unprivileged}")
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    assert output("query", SPARSE, "--tables-only").split() == expected_answers("sparse")
    assert "162 of 162" in output("list")
    assert "791,548,712" in output("stats")
    assert "246 tables passed" in output("verify", "--quick")
    assert "on ply 87" in output("probe", "3Q/1n1N/1p1q/1P2 w")
    assert "Nothing to build" in output("build")


@pytest.mark.posix_only
def test_build_into_an_odd_path_with_64_open_files(tmp_path, six_pieces):
    folder = tmp_path / "new [a] folder" / "Zoë"
    result = run_tb("build", "--jobs", 200, "--tables", folder, shell="ulimit -n 64")
    assert result.returncode == 0, result.stderr
    assert len(Tablebase(folder).materials()) == 246
    assert same_tables(folder, six_pieces)
