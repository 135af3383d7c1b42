import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from support import PATIENCE, finish, start_tb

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
