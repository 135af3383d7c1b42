import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import PATIENCE, TB, finish, start_tb

pytestmark = pytest.mark.posix_only

TERMINATED_TWICE = """
import signal
from tablebase.system.signals import signals_as_interrupts

with signals_as_interrupts("SIGTERM"):
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.raise_signal(signal.SIGTERM)
        print("cleaned up")
"""


SWALLOWED_BY_AN_IMPORT = """
import signal, sys
from contextlib import suppress
from tablebase_cli import main

class Swallower:
    def find_spec(self, name, *_):
        if name == "tablebase.kernels._search":
            with suppress(BaseException):  # as a module that Cython has compiled does
                signal.raise_signal(int(sys.argv[1]))

sys.meta_path.insert(0, Swallower())
main(sys.argv[2:])
"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("words", [["build", "--pieces", "7"], ["query"]], ids=["busy", "waiting"])
def test_signal_that_an_import_swallows_still_stops_the_command(tmp_path, sent, words):
    command = [sys.executable, "-P", "-c", SWALLOWED_BY_AN_IMPORT, str(int(sent)), *words]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--tables", tmp_path], **pipes) as process:
        try:
            assert process.wait(PATIENCE) == -sent
        finally:
            process.kill()
        assert "Stopped." in process.stderr.read()
    assert len(list(tmp_path.glob("*.h5"))) < 246


def test_second_sigterm_does_not_cut_the_cleaning_up_short():
    command = [sys.executable, "-P", "-c", TERMINATED_TWICE]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (result.returncode, result.stdout) == (-signal.SIGTERM, "cleaned up\n")


def test_first_process_of_a_container_ends_at_sigterm_with_status_143():
    container = "unshare --map-root-user --pid --fork --kill-child"
    if not shutil.which("unshare") or subprocess.call([*container.split(), "true"]):
        pytest.skip("this machine does not let a process number its children anew")
    process = start_tb("serve", "--port", 0, shell=f'set -- {container} "$@"')
    try:
        assert process.stdout.readline().startswith("Serving")
        psutil.Process(process.pid).children()[0].terminate()
    finally:
        result = finish(process)
    assert result.returncode == 143


def test_ctrl_c_stops_a_shell_script_too():
    command = ["bash", "-c", '"$@"; echo went on', "bash", *TB, "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    script = subprocess.Popen(command, start_new_session=True, **pipes)
    assert script.stdout.readline().startswith("Serving")
    os.killpg(script.pid, signal.SIGINT)
    assert finish(script).stdout == ""


@pytest.mark.parametrize("shell", ["true", "exec 2>&1"])
def test_sigterm_ends_a_command_whose_output_nobody_reads(tmp_path, shell):
    import fcntl
    import termios

    def unread_bytes():
        return int.from_bytes(
            fcntl.ioctl(process.stdout, termios.FIONREAD, bytes(4)), sys.byteorder
        )

    (fens := tmp_path / "fens").write_text(5000 * "q3/4/4/Q3 w\n")
    with start_tb("probe", fens, "--seconds", 0, shell=shell, PYTHONUNBUFFERED="") as process:
        try:
            sizes = [0]  # The pipe is full once it stops filling.
            while not sizes[-1] or sizes[-1] != sizes[-2]:
                time.sleep(0.1)
                sizes.append(unread_bytes())
            process.terminate()
            assert process.wait(PATIENCE) == -signal.SIGTERM
        finally:
            process.kill()
