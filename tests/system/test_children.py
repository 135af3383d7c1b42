"""Other people's programs are run within limits, and nothing of them stays."""

import signal
import subprocess
import sys

import psutil
import pytest
from support import PATIENCE, wait_until

from tablebase import InputError
from tablebase.system.children import MOST_OUTPUT, run_child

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
    assert (result.stdout, result.stderr.strip(), result.exceeded) == (data, b"oh", None)
    assert result.ending == "exit status 1"


def test_endless_output_is_cut_off():
    result = run_python("while True: print('YES' * 100_000)")
    assert (result.exceeded, len(result.stdout)) == ("output", MOST_OUTPUT)


def test_what_a_finished_program_left_running_is_ended():
    result = run_python(START_A_SLEEPER.format(""))
    assert (result.status, result.exceeded) == (0, None)
    wait_until(lambda: has_ended(int(result.stdout)))


def test_time_limit_ends_even_a_child_in_another_session():
    program = START_A_SLEEPER.format("start_new_session=True") + "time.sleep(200)"
    seconds = 0.25
    while not (result := run_python(program, seconds=seconds)).stdout:  # a slow start
        seconds *= 2
        assert seconds < PATIENCE
    assert result.exceeded == "time"
    wait_until(lambda: has_ended(int(result.stdout)))


def test_program_that_is_not_there_is_named():
    with pytest.raises(InputError, match="cannot run no-such-program: "):
        run_child(["no-such-program"], b"", 1)


@pytest.mark.posix_only
def test_crash_is_named_by_its_signal():
    result = run_python(f"import os; os.kill(os.getpid(), {signal.SIGSEGV:d})")
    assert result.ending.startswith("signal 11 (Segmentation fault")


def test_child_ends_when_its_runner_is_terminated(tmp_path):
    note = tmp_path / "pid"
    child = f"import os, time; print(os.getpid(), file=open({str(note)!r}, 'w')); time.sleep(200)"
    code = "import sys, tablebase.system.children as c; c.run_child(sys.argv[1:], b'', 200)"
    with subprocess.Popen([sys.executable, "-Pc", code, sys.executable, "-Sc", child]) as runner:
        wait_until(lambda: note.exists() and note.read_text())
        runner.terminate()
    wait_until(lambda: has_ended(int(note.read_text())))
