"""Worker processes start wherever `build` is called, and end with it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support import (
    PATIENCE,
    TB,
    damage_values,
    finish,
    same_tables,
    start_tb,
    wait_until,
)

from tablebase import DamagedTableError, build
from tablebase.forecast import workload

# Even a few small tables are given to two processes. Each that starts is noted on stderr.
PRELUDE = """
import sys
from tablebase import build
from tablebase.forecast import workload
workload._LEAST_SECONDS_FOR_PROCESSES, workload._LEAST_SECONDS_FOR_A_WORKER = 0, 0.001
is_worker = lambda event, details: event == "subprocess.Popen" and ":serve" in str(details[1])
sys.addaudithook(lambda *call: is_worker(*call) and print("worker", file=sys.__stderr__))
def work():
    print(len(build(pieces=3, jobs=2, folder="tables").built), file=sys.__stdout__, flush=True)
"""
CALLERS = {
    "a script with no guard": "work()",
    "a thread": "import threading; (t := threading.Thread(target=work)).start(); t.join()",
    "a pool's worker": """
if __name__ == "__main__":
    import multiprocessing
    with multiprocessing.Pool(1) as pool:
        pool.apply(work)
""",
    "a notebook": """
import io
sys.stdin, sys.stdout, sys.stderr = io.StringIO(), io.StringIO(), io.StringIO()
sys.modules["__main__"] = type(sys)("__main__")
work()
""",
    "a Python that prints as it starts": """
import os, pathlib
pathlib.Path("sitecustomize.py").write_text("print('hello', end='', flush=True)")
os.environ["PYTHONPATH"] = os.getcwd()
work()
""",
}


def run_script(folder, text):
    (script := folder / "script.py").write_text(PRELUDE + text)
    result = subprocess.run(
        [sys.executable, script], cwd=folder, capture_output=True, text=True, timeout=PATIENCE
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split(), result.stderr.split()


@pytest.mark.parametrize("caller", CALLERS)
def test_build_starts_workers_from(tmp_path, six_pieces, caller):
    assert run_script(tmp_path, CALLERS[caller]) == (["5"], ["worker", "worker"])
    assert same_tables(tmp_path / "tables", six_pieces)


@pytest.mark.parametrize(("program", "tries"), [("game.exe", 0), ("python-that-is-gone", 2)])
def test_threads_do_the_work_where_no_python_can_be_started(tmp_path, six_pieces, program, tries):
    text = f"sys.executable = {str(tmp_path / program)!r}; work()"
    assert run_script(tmp_path, text) == (["5"], tries * ["worker"])
    assert same_tables(tmp_path / "tables", six_pieces)


@pytest.fixture
def always_processes(monkeypatch):
    monkeypatch.setattr(workload, "_LEAST_SECONDS_FOR_PROCESSES", 0)


@pytest.mark.parametrize("least_seconds", [0, 1000], ids=["processes", "threads"])
def test_callers_allocator_is_left_alone(tmp_path, monkeypatch, least_seconds):
    calls = []
    monkeypatch.setattr(workload, "_LEAST_SECONDS_FOR_PROCESSES", least_seconds)
    monkeypatch.setattr("tablebase.system.memory._call_glibc", lambda name, *_: calls.append(name))
    monkeypatch.setattr("tablebase.system.memory.address_limit", lambda: 2**40)
    build(pieces=4, folder=tmp_path, memory="140M")
    assert "mallopt" not in calls
    assert bool(calls) == bool(least_seconds)  # The limit is tight, so threads return memory.


@pytest.mark.usefixtures("always_processes")
def test_damaged_child_is_named_by_a_worker(copy_of):
    folder = copy_of("QRvQ")
    damage_values(folder / "QRvQ.h5")
    with pytest.raises(DamagedTableError, match=r"QRvQ.h5 is damaged .* --repair") as raised:
        build("QRRvQN", folder=folder)
    assert raised.value.table == "QRvQ"
    assert not list(folder.glob(".*partial"))


@pytest.mark.usefixtures("always_processes")
def test_workers_name_the_same_bad_tables_as_threads(tb, copy_of, monkeypatch):
    folder = copy_of("QRPvQN")
    damage_values(folder / "QPvQ.h5")
    by_processes = tb("verify", "--tables", folder).stdout
    monkeypatch.setattr(workload, "_LEAST_SECONDS_FOR_PROCESSES", 1000)
    assert "QPvQ.h5 is damaged" in by_processes
    assert by_processes == tb("verify", "--tables", folder).stdout


def workers_of(process, count):
    """Wait until so many workers are at work, which gives each further threads."""
    workers = []

    def are_all_there():
        children = psutil.Process(process.pid).children(recursive=True)
        with suppress(psutil.NoSuchProcess):  # Importing h5py runs a short command.
            workers[:] = [child for child in children if child.num_threads() > 2]
        return len(workers) >= count

    wait_until(are_all_there)
    return workers


def has_ended(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def long_build(copy_of):
    """Give the arguments of a build that takes longer than any test waits."""
    return ["build", "--pieces", 8, "--jobs", 2, "--memory", "4G", "--tables", copy_of("QRvQN")]


@pytest.mark.posix_only
@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("kill", ["kill", "killpg"], ids=["alone", "with its group"])
def test_workers_end_with_the_command(long_build, six_pieces, sent, kill):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([*TB, *map(str, long_build)], start_new_session=True, **pipes)
    try:
        workers = workers_of(process, 2)
        assert not [each.net_connections("all") for each in workers if each.net_connections("all")]
    finally:
        getattr(os, kill)(process.pid, signal.Signals[sent])
    process.wait(PATIENCE)
    assert sent == "SIGKILL" or all(map(has_ended, workers))
    folder = build("QRPvQN", folder=long_build[-1]).folder  # at once, beside any that are left
    result = finish(process)
    wait_until(lambda: all(map(has_ended, workers)))
    assert result.returncode == -signal.Signals[sent]
    assert sent == "SIGKILL" or result.stderr.startswith("\nStopped.")
    for path in folder.glob("*.h5"):
        if len(path.stem) > 7:  # There is no copy to compare it with.
            path.unlink()
    assert same_tables(folder, six_pieces)


@pytest.mark.posix_only
def test_ctrl_c_while_the_workers_start_shows_no_traceback(long_build):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([*TB, *map(str, long_build)], start_new_session=True, **pipes)
    wait_until(psutil.Process(process.pid).children)
    time.sleep(0.02)  # Python has then put its own handler in place.
    os.killpg(process.pid, signal.SIGINT)
    assert finish(process).returncode == -signal.SIGINT


@pytest.mark.parametrize("command", ["build", "verify"])
def test_killed_worker_is_a_clear_error(long_build, six_pieces, command):
    verify = ["verify", "--jobs", 2, "--tables", six_pieces]
    process = start_tb(*(long_build if command == "build" else verify))
    try:
        workers = workers_of(process, 2)
        workers[-1].kill()
    finally:
        result = finish(process)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: a worker process ")
    assert all(map(has_ended, workers))
    assert not list(long_build[-1].glob(".*partial"))
