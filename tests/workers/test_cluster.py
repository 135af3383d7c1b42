"""Builds on a real Dask scheduler and worker processes, all on the loopback address."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import dask.config
import psutil
import pytest
from dask.utils import parse_bytes
from distributed import Client, LocalCluster
from support import (
    PATIENCE,
    damage_values,
    files_in,
    finish,
    run_tb,
    same_tables,
    start_tb,
    wait_until,
)

from tablebase import BuildError, __version__, build
from tablebase.forecast.costs import BASE_MEMORY, cost_of
from tablebase.game.material import parse_material, tables_up_to
from tablebase.workers.cluster.connection import connected
from tablebase.workers.cluster.members import limit_for
from tablebase.workers.cluster.worker import can_hold, least_limit

DASK = [sys.executable, "-P", "-m", "dask"]
BELOW_SEVEN = "QRBNvQR QRBNvQN QRBvQRN QRNvQRN QBNvQRN"
ENDLESS_TABLES = """
import pathlib, time
from tablebase.builder import table as builder

def build_table(table, cache, pool, monitor):
    pathlib.Path("started").touch()
    try:
        while not monitor.raise_if_stopped():
            time.sleep(0.01)
    finally:
        pathlib.Path("stopped").touch()

builder.build_table = build_table
"""
ENDLESS_CHECKS = """
from tablebase.proof import table as verify

verify._TableCheck._check_file = lambda check: build_table(None, None, None, check._monitor)
"""
SLOW_TABLES = """
import time, tablebase
from tablebase.workers.cluster import worker as cluster_worker

tablebase.offered_to = []

def can_hold(limit, table):
    tablebase.offered_to.append(limit)
    time.sleep(0.1)
    return limit > 1.5e9

cluster_worker.can_hold = can_hold
"""


class Cluster:
    """Started by the documented commands, so each worker has a nanny."""

    def __init__(self, folder):
        self.folder, self.processes, self.file = folder, [], folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port=0", f"--scheduler-file={self.file}")
        wait_until(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def start(self, *arguments, prefix=(), **environment):
        command = [*prefix, *DASK, *arguments, "--host=127.0.0.1", "--no-dashboard"]
        process = psutil.Popen(
            [*command, "--dashboard-address=127.0.0.1:0"],
            cwd=self.folder,
            env=os.environ | environment,
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process

    def add_worker(self, *options, threads=1, **settings):
        before = len(self.client.nthreads())
        arguments = ["worker", self.address, f"--nthreads={threads}", *options]
        nanny = self.start(*arguments, f"--local-directory={self.folder}", **settings)
        self.client.wait_for_workers(before + 1, PATIENCE)
        return nanny

    def kill(self, processes):
        for process in [each for each in processes if each.poll() is None]:
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()

    def remove_workers(self):
        self.kill(self.processes[1:])
        wait_until(lambda: not self.client.nthreads())

    def close(self):
        self.client.close()
        self.kill(self.processes)


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("dask"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(scheduler):
    yield scheduler
    scheduler.remove_workers()


def count_tables(folder):
    return len(list(folder.glob("*.h5")))


def test_build_waits_for_workers_and_survives_their_loss(cluster, tmp_path, six_pieces):
    process = start_tb("build", "--pieces", 5, "--scheduler", cluster.file, "--tables", tmp_path)
    assert "has no workers; waiting" in process.stderr.readline()
    cluster.add_worker()
    wait_until(lambda: count_tables(tmp_path) > 5)
    cluster.remove_workers()
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.h5")}
    assert len(finished) < 84
    assert "has no workers; waiting" in process.stderr.readline()
    cluster.add_worker(threads=2)
    result = finish(process)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Built 84 tables" in result.stdout
    assert count_tables(tmp_path) == 84
    assert same_tables(tmp_path, six_pieces)
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_worker_that_builds_between_two_polls_is_noticed(cluster, tmp_path, monkeypatch, caplog):
    met = []
    monkeypatch.setattr("tablebase.workers.cluster.members._SECONDS_BETWEEN_POLLS", PATIENCE)
    monkeypatch.setattr(
        "tablebase.workers.cluster.members.Members._check", lambda _, new: met.extend(new)
    )
    with ThreadPoolExecutor(1) as pool:
        report = pool.submit(build, pieces=3, folder=tmp_path, scheduler=cluster.client)
        wait_until(lambda: "has no workers" in caplog.text)
        cluster.add_worker()
        assert len(report.result(PATIENCE).built) == 5
    assert met == list(cluster.client.nthreads())


def test_small_worker_hands_a_table_back_for_a_large_one(cluster, copy_of, monkeypatch, caplog):
    """The table is submitted to an empty cluster, so the first worker to come gets it."""
    table, folder = parse_material("QRBNvQRN"), copy_of(BELOW_SEVEN)
    # Enough for the table, but not before Dask would pause the worker.
    small = int(0.8 * least_limit(table))
    assert small > cost_of(table).memory + BASE_MEMORY
    with ThreadPoolExecutor(1) as pool:
        report = pool.submit(build, str(table), folder=folder, scheduler=cluster.client)
        wait_until(lambda: "has no workers" in caplog.text)
        cluster.add_worker(f"--memory-limit={small}")
        wait_until(lambda: "QRBNvQRN needs a worker with a --memory-limit" in caplog.text)
        assert "Waiting 60 s" in caplog.text
        cluster.add_worker(f"--memory-limit={least_limit(table)}", threads=2)
        assert report.result(PATIENCE).built == ["QRBNvQRN"]
    assert cluster.client.status == "running"

    monkeypatch.setattr("tablebase.workers.cluster.members._LARGER_WORKER_SECONDS", 0.5)
    monkeypatch.setattr("tablebase.workers.cluster.members.can_hold", lambda limit, table: False)
    with pytest.raises(BuildError, match=r"QRRBvQRN needs .* MB.* None came in 0.5 s"):
        build(
            "QRRBvQRN",
            folder=copy_of("QRRBvQR QRRBvQN QRRvQRN QRBvQRN", "b"),
            scheduler=cluster.file,
        )


@pytest.mark.posix_only
def test_ctrl_c_stops_the_workers_too(cluster, copy_of):
    folder = copy_of(BELOW_SEVEN)
    cluster.add_worker()
    # A table that never ends by itself, with the real way of stopping it.
    cluster.client.run(exec, ENDLESS_TABLES, {})
    process = start_tb("build", "QRBNvQRN", "--scheduler", cluster.address, "--tables", folder)
    wait_until((cluster.folder / "started").exists)
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == -signal.SIGINT
    wait_until((cluster.folder / "stopped").exists)


def test_advised_memory_limit_is_accepted_as_it_is_printed():
    assert all(can_hold(parse_bytes(limit_for(table)), table) for table in tables_up_to(8))


def test_small_worker_cannot_steal_tables_that_it_cannot_hold(cluster, copy_of, monkeypatch):
    """The large worker has tables waiting while the small one is idle, which invites stealing."""
    cluster.add_worker("--memory-limit=1GB")
    cluster.add_worker("--memory-limit=2GB")
    monkeypatch.setattr(
        "tablebase.workers.cluster.members.can_hold", lambda limit, _: limit > 1.5e9
    )
    cluster.client.run(exec, SLOW_TABLES, {})
    assert len(build(pieces=4, folder=copy_of("QvQ"), scheduler=cluster.client).built) == 24
    limits = cluster.client.run(eval, "__import__('tablebase').offered_to", {})
    assert sorted(limits.values(), key=len) == [[], 24 * [2_000_000_000]]


def test_table_moves_on_when_the_only_worker_that_could_hold_it_is_replaced(cluster, copy_of):
    table, folder = parse_material("QRBNvQRN"), copy_of(BELOW_SEVEN)
    cluster.add_worker(f"--memory-limit={int(0.8 * least_limit(table))}")
    large = cluster.add_worker("--memory-limit=2GB")
    cluster.client.run(exec, ENDLESS_TABLES, {})
    (cluster.folder / "started").unlink(missing_ok=True)
    with ThreadPoolExecutor(1) as pool:
        report = pool.submit(build, str(table), folder=folder, scheduler=cluster.client)
        wait_until((cluster.folder / "started").exists)
        cluster.kill([large])
        (cluster.folder / "started").unlink()
        wait_until(lambda: len(cluster.client.nthreads()) == 1)
        cluster.add_worker("--memory-limit=2GB")
        assert report.result(PATIENCE).built == [str(table)]


def test_cluster_verifies_without_writing_and_names_each_bad_table(cluster, tb, copy_of):
    folder = copy_of("QRPvQN")
    cluster.add_worker(threads=2)
    words = "verify", "--scheduler", cluster.file, "--tables", folder
    untouched = folder.stat().st_mtime_ns
    assert "tables passed" in tb(*words).stdout
    assert folder.stat().st_mtime_ns == untouched
    damage_values(folder / "QPvQ.h5")
    damage_values(folder / "QRRvQN.h5")
    result = tb(*words)
    assert (result.exit_code, "QPvQ.h5 is damaged" in result.stdout) == (1, True)
    assert "QRPvQN could not be checked" in result.stdout
    assert result.stdout.count("\n") == tb(*words[:1], *words[3:]).stdout.count("\n")


@pytest.mark.posix_only
def test_ctrl_c_stops_a_check_on_the_workers_too(cluster, copy_of):
    cluster.add_worker()
    cluster.client.run(exec, ENDLESS_TABLES + ENDLESS_CHECKS, {})
    for name in ("started", "stopped"):
        (cluster.folder / name).unlink(missing_ok=True)
    process = start_tb("verify", "--scheduler", cluster.address, "--tables", copy_of("QvQ"))
    wait_until((cluster.folder / "started").exists)
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == -signal.SIGINT
    wait_until((cluster.folder / "stopped").exists)
    for name in ("started", "stopped"):
        (cluster.folder / name).unlink()


def test_adaptive_cluster_that_starts_empty_builds(tmp_path, six_pieces):
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=0, **settings) as local,
        Client(local, set_as_default=False) as client,
    ):
        local.adapt(minimum=0, maximum=1, interval="100ms", wait_count=50)
        assert len(build(pieces=3, folder=tmp_path, scheduler=client).built) == 5
    assert same_tables(tmp_path, six_pieces)


def test_lost_scheduler_is_a_clear_error(tmp_path_factory, tmp_path, six_pieces):
    with closing(Cluster(tmp_path_factory.mktemp("dask"))) as cluster:
        cluster.add_worker()
        cluster.client.close()
        process = start_tb("build", "--scheduler", cluster.address, "--tables", tmp_path)
        wait_until(lambda: count_tables(tmp_path) > 5)
        cluster.scheduler.kill()
        result = finish(process)
    assert result.returncode == 1
    assert "lost the scheduler" in result.stderr
    assert run_tb("build", "--pieces", 3, "--tables", tmp_path).returncode == 0
    assert same_tables(tmp_path, six_pieces)


def test_no_part_of_dask_logs_a_traceback_during_a_build(cluster):
    script = """
import logging, sys
from tablebase.workers.cluster.connection import connected

with connected(sys.argv[1]):
    for part in ("batched", "client", "core"):
        logging.getLogger(f"distributed.{part}").error("during")
logging.getLogger("distributed.batched").error("after")
"""
    command = [sys.executable, "-P", "-c", script, cluster.address]
    logged = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert "during" not in logged
    assert "after" in logged


def test_damaged_table_stops_the_cluster_with_its_own_error(cluster, copy_of):
    folder = copy_of("QRvQ")
    damage_values(folder / "QRvQ.h5")
    cluster.add_worker()
    result = run_tb("build", "QRRvQN", "--scheduler", cluster.address, "--tables", folder)
    assert result.returncode == 1
    assert "QRvQ.h5 is damaged" in result.stderr


def refusal(cluster, folder):
    result = run_tb("build", "--scheduler", cluster.address, "--tables", folder)
    assert result.returncode == 1
    assert not files_in(folder)
    return result.stderr


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ("tablebase.__version__ = '0.0.1'", "0.0.1"),
        ("del tablebase.__version__", "of an earlier version"),
    ],
)
def test_worker_that_was_upgraded_but_not_restarted_is_refused(cluster, tmp_path, edit, named):
    cluster.add_worker()
    cluster.client.run(exec, f"import tablebase; {edit}", {})
    assert f"runs queen-tablebase {named}; install" in refusal(cluster, tmp_path)


def test_scheduler_with_another_version_is_refused(cluster, tmp_path):
    set_version = "import tablebase; tablebase.__version__ = {!r}".format
    cluster.client.run_on_scheduler(exec, set_version("0.0.1"), {})
    try:
        with pytest.raises(BuildError) as refused:
            build(folder=tmp_path, scheduler=cluster.client)
    finally:
        cluster.client.run_on_scheduler(exec, set_version(__version__), {})
    assert f"the scheduler at {cluster.address} runs queen-tablebase 0.0.1" in str(refused.value)
    assert not files_in(tmp_path)


@pytest.mark.posix_only
def test_worker_that_sees_another_folder_is_refused(cluster, tmp_path, own_disk):
    cluster.add_worker(prefix=own_disk(tmp_path))
    assert f"cannot see or write to {tmp_path}" in refusal(cluster, tmp_path)


def test_scheduler_file_that_comes_late_is_waited_for(cluster, tmp_path, caplog):
    def address_in(file):
        with connected(file) as client:
            return client.scheduler.address

    late = tmp_path / "late.json"
    late.touch()  # as it is while the scheduler writes it
    with ThreadPoolExecutor(1) as pool:
        address = pool.submit(address_in, late)
        wait_until(lambda: f"Waiting up to 30 s for the scheduler file {late}" in caplog.text)
        late.write_bytes(cluster.file.read_bytes())
        assert address.result(PATIENCE) == cluster.address


@pytest.fixture
def short_timeout():
    with dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        yield


@pytest.mark.usefixtures("short_timeout")
@pytest.mark.parametrize(
    ("given", "status", "cause"),
    [
        ("tls://127.0.0.1:1", 1, "needs TLS certificates. Name their files in DASK_DISTRIBUTED_"),
        ("gone.json", 2, "cannot read the scheduler file gone.json: No such file"),
        (__file__, 2, "it holds no address"),
    ],
)
def test_scheduler_that_cannot_be_used_says_what_is_missing(tb, tmp_path, given, status, cause):
    result = tb("build", "--scheduler-file", given, "--tables", tmp_path)
    assert result.exit_code == status
    assert cause in result.stderr


@pytest.mark.usefixtures("short_timeout")
def test_address_where_no_scheduler_answers_is_a_clear_error(tb, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = tb("build", "--scheduler", address, "--tables", tmp_path)
    assert result.exit_code == 1
    assert f"no Dask scheduler answers at {address}" in result.stderr
