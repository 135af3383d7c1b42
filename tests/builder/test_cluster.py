"""Builds on a real Dask scheduler and worker processes, all on the loopback address."""

import json
import os
import socket
import subprocess
import sys

import pytest
from distributed import Client
from support import (
    PATIENCE,
    damage_values,
    digests,
    finish,
    run_tb,
    same_tables,
    start_tb,
    wait_until,
)

DASK = [sys.executable, "-P", "-m", "dask"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        contact = folder / "scheduler.json"
        self.scheduler = self.start(
            "scheduler",
            "--port=0",
            "--dashboard-address=127.0.0.1:0",
            f"--scheduler-file={contact}",
        )
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]

    def start(self, *arguments, prefix=(), **environment):
        command = [*prefix, *DASK, *arguments, "--host=127.0.0.1", "--no-dashboard"]
        process = subprocess.Popen(
            command, cwd=self.folder, env=os.environ | environment, stderr=subprocess.DEVNULL
        )
        self.processes.append(process)
        return process

    def add_workers(self, count, *options, **settings):
        arguments = ["worker", self.address, "--nthreads=1", "--no-nanny", *options]
        arguments += ["--dashboard-address=127.0.0.1:0", f"--local-directory={self.folder}"]
        workers = [self.start(*arguments, **settings) for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(self.processes) - 1, PATIENCE)
        return workers


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_build_survives_a_killed_worker_with_the_bytes_of_a_local_one(cluster, copy_of, six_pieces):
    folder = copy_of("QRvQN")
    doomed, _ = cluster.add_workers(2)
    process = start_tb("build", "--scheduler", cluster.address, "--tables", folder)
    wait_until(lambda: len(list(folder.glob("*.h5"))) > 90)
    finished = {path: path.stat().st_mtime_ns for path in folder.glob("*.h5")}
    doomed.kill()
    result = finish(process)
    assert len(finished) < 246
    assert (result.returncode, result.stderr) == (0, "")
    assert "Built 242 tables" in result.stdout
    assert digests(folder) == digests(six_pieces)
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_lost_scheduler_is_a_clear_error(cluster, tmp_path, six_pieces):
    [worker] = cluster.add_workers(1)
    process = start_tb("build", "--scheduler", cluster.address, "--tables", tmp_path)
    wait_until(lambda: len(list(tmp_path.glob("*.h5"))) > 5)
    cluster.scheduler.kill()
    result = finish(process)
    worker.kill()
    worker.wait()
    assert result.returncode == 1
    assert "lost the scheduler" in result.stderr
    assert run_tb("build", "--pieces", 3, "--tables", tmp_path).returncode == 0
    assert same_tables(tmp_path, six_pieces)


def test_damaged_table_stops_the_cluster_with_its_own_error(cluster, copy_of):
    folder = copy_of("QRvQ")
    damage_values(folder / "QRvQ.h5")
    cluster.add_workers(1)
    result = run_tb("build", "QRRvQN", "--scheduler", cluster.address, "--tables", folder)
    assert result.returncode == 1
    assert "QRvQ.h5 is damaged" in result.stderr


def refusal(cluster, folder):
    result = run_tb("build", "--scheduler", cluster.address, "--tables", folder)
    assert result.returncode == 1
    assert not list(folder.iterdir())
    return result.stderr


def test_worker_with_another_version_is_refused(cluster, tmp_path):
    (record := cluster.folder / "site" / "queen_tablebase-0.0.1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: queen-tablebase\nVersion: 0.0.1\n"
    )
    cluster.add_workers(1, PYTHONPATH=str(record.parent))
    assert "runs queen-tablebase 0.0.1" in refusal(cluster, tmp_path)


def test_worker_that_sees_another_folder_is_refused(cluster, tmp_path, own_disk):
    cluster.add_workers(1, prefix=own_disk(tmp_path))
    assert f"cannot see or write to {tmp_path}" in refusal(cluster, tmp_path)


def test_worker_with_too_little_memory_is_refused(cluster, tmp_path):
    cluster.add_workers(1, "--memory-limit=200MB")
    assert "--memory-limit" in refusal(cluster, tmp_path)


def test_address_where_no_scheduler_answers_is_a_clear_error(tb, tmp_path, monkeypatch):
    monkeypatch.setattr("tablebase.builder.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = tb("build", "--scheduler", address, "--tables", tmp_path)
    assert result.exit_code == 1
    assert f"no Dask scheduler answers at {address}" in result.stderr
