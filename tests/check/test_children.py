"""Other people's programs are run within limits, and nothing of them stays."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import PATIENCE, wait_until

from tablebase import InputError
from tablebase.check.children import MAX_OUTPUT_BYTES, run_child
from tablebase.system.processes import describe_exit

START_A_SLEEPER = """
import subprocess, sys, time
sleeper = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(200)"], {})
print(sleeper.pid, flush=True)
"""


def run_python(code, stdin=b"", seconds=PATIENCE):
    return run_child([sys.executable, "-Sc", code], stdin, seconds)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_more_bytes_than_a_pipe_holds_pass_unchanged():
    data = bytes(range(256)) * 4096
    echo = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.exit('oh')"
    result = run_python(echo, data)
    assert (result.output, result.stderr.strip(), result.exceeded) == (data, b"oh", None)
    assert describe_exit(result.status) == "exit status 1"


@pytest.mark.parametrize("file", ["sys.stdout", "open(os.environ['OUTPUT_PATH'], 'w')"])
def test_endless_output_is_cut_off(file):
    result = run_python(f"import os, sys\nfile = {file}\nwhile True: file.write('YES' * 100_000)")
    assert (result.exceeded, len(result.output)) == ("output", MAX_OUTPUT_BYTES)


def test_each_run_has_a_fresh_output_file_which_is_then_removed(monkeypatch, tmp_path):
    monkeypatch.setenv("OUTPUT_PATH", str(tmp_path / "inherited"))
    append = "import os; path = os.environ['OUTPUT_PATH']; open(path, 'a').write(path); print('x')"
    paths = {Path(os.fsdecode(run_python(append).output)) for _ in range(2)}
    assert [path.name for path in paths] == ["output.txt"] * 2
    assert not any(path.parent.exists() for path in paths)


@pytest.mark.parametrize("action", ["open(path, 'w')", "os.remove(path)"])
def test_standard_output_counts_if_the_output_file_holds_nothing(action):
    result = run_python(f"import os; path = os.environ['OUTPUT_PATH']; {action}; print('NO')")
    assert (result.output.strip(), result.used_output_file) == (b"NO", False)


@pytest.mark.posix_only
def test_opening_standard_output_again_loses_nothing():
    result = run_child(["sh", "-c", "echo YES > /dev/stdout; echo NO > /dev/stdout"], b"", PATIENCE)
    assert result.output == b"YES\nNO\n"


def test_only_the_end_of_standard_error_is_kept():
    result = run_python(
        "import sys\nfor _ in range(70): sys.stderr.write('x' * 10**6)\nsys.exit('end')"
    )
    assert result.exceeded is None
    assert result.stderr.strip().endswith(b"xxxend")
    assert len(result.stderr) < 100_000


def test_what_a_finished_program_left_running_is_ended():
    result = run_python(START_A_SLEEPER.format(""))
    assert (result.status, result.exceeded) == (0, None)
    wait_until(lambda: has_ended(int(result.output)))


def test_time_limit_ends_even_a_child_in_another_session():
    program = START_A_SLEEPER.format("start_new_session=True") + "time.sleep(200)"
    seconds = 0.25
    while not (result := run_python(program, seconds=seconds)).output:  # a slow start
        seconds *= 2
        assert seconds < PATIENCE
    assert result.exceeded == "time"
    wait_until(lambda: has_ended(int(result.output)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_detached_processes_are_ended_but_our_other_children_are_not():
    inner = START_A_SLEEPER.format("start_new_session=True") + "time.sleep(200)"
    outer = f"""
import subprocess, sys
command = [sys.executable, "-Sc", {inner!r}]
detached = subprocess.Popen(command, start_new_session=True, stdout=subprocess.PIPE)
print(detached.pid, int(detached.stdout.readline()))
"""
    wait_for_input = [sys.executable, "-Sc", "import sys; sys.stdin.read()"]
    with subprocess.Popen(wait_for_input, stdin=subprocess.PIPE, start_new_session=True) as other:
        pids = run_python(outer).output.split()
        assert [psutil.pid_exists(int(pid)) for pid in pids] == [False, False]
        assert other.poll() is None


def test_program_that_is_not_there_is_named():
    with pytest.raises(InputError, match="cannot run no-such-program: "):
        run_child(["no-such-program"], b"", 1)


@pytest.mark.posix_only
def test_crash_is_named_by_its_signal():
    result = run_python(f"import os; os.kill(os.getpid(), {signal.SIGSEGV:d})")
    assert describe_exit(result.status).startswith("signal 11 (Segmentation fault")


def test_child_ends_when_its_runner_is_terminated(tmp_path):
    note = tmp_path / "pid"
    child = f"import os, time; print(os.getpid(), file=open({str(note)!r}, 'w')); time.sleep(200)"
    code = "import sys, tablebase.check.children as c; c.run_child(sys.argv[1:], b'', 200)"
    with subprocess.Popen([sys.executable, "-Pc", code, sys.executable, "-Sc", child]) as runner:
        wait_until(lambda: note.exists() and note.read_text())
        runner.terminate()
    wait_until(lambda: has_ended(int(note.read_text())))
