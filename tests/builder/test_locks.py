"""A folder that people share, in which another user's build was killed or still runs."""

import os
import shutil
import subprocess
import sys

import pytest
from support import PATIENCE, run_tb

from tablebase.system.locks import try_lock

pytestmark = pytest.mark.posix_only
LOCK = ".tb-build.lock"
ANOTHER_USER = 54321


@pytest.mark.parametrize("mode", [0o444, 0o000], ids=["read-only", "unreadable"])
def test_lock_file_that_cannot_be_written_does_not_block_a_build(tmp_path, unprivileged, mode):
    (tmp_path / LOCK).touch(mode)
    result = run_tb("build", "QvQ", "--tables", tmp_path, shell=unprivileged)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "QvQ.h5").exists()


def test_files_that_cannot_be_deleted_do_not_block_a_build(tmp_path):
    if os.geteuid() or not shutil.which("setpriv"):
        pytest.skip("only root can give files to another user, and then drop that right")
    leftovers = {tmp_path / LOCK, tmp_path / ".QvQ.0123.tb-partial"}
    for path in (*leftovers, tmp_path):
        path.touch(0o644)
        os.chown(path, ANOTHER_USER, ANOTHER_USER)
    tmp_path.chmod(0o1777)  # as /tmp is
    as_a_user = 'set -- setpriv --bounding-set=-dac_override,-fowner "$@"'
    result = run_tb("build", "QvQ", "--tables", tmp_path, shell=as_a_user)
    assert result.returncode == 0, result.stderr
    assert set(tmp_path.iterdir()) == {*leftovers, tmp_path / "QvQ.h5"}


def test_lock_file_that_cannot_be_written_still_shows_that_it_is_held(tmp_path, unprivileged):
    program = (
        "import pathlib, sys; from tablebase.system.locks import try_lock\n"
        "with try_lock(pathlib.Path(sys.argv[1])) as ours: print(ours)"
    )
    command = ["bash", "-c", f'{unprivileged}; exec "$@"', "bash", sys.executable, "-P", "-c"]
    with try_lock(tmp_path / LOCK) as ours:
        (tmp_path / LOCK).chmod(0o444)
        theirs = subprocess.check_output([*command, program, tmp_path / LOCK], timeout=PATIENCE)
    assert (ours, theirs) == (True, b"False\n")
