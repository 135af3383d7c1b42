"""A folder that people share, in which another user's build was killed or still runs."""

import errno
import os
import shutil
import stat

import pytest
from support import run_tb

from tablebase import build
from tablebase.builder.lock import try_to_claim

pytestmark = pytest.mark.posix_only
LOCK = ".tb-build.lock"
ANOTHER_USER = 54321


def test_lock_file_is_open_to_every_user_whatever_the_umask(tmp_path):
    umask = os.umask(0o077)
    try:
        with try_to_claim(tmp_path):
            assert stat.S_IMODE((tmp_path / LOCK).stat().st_mode) == 0o666
    finally:
        os.umask(umask)


def test_second_build_waits_where_only_a_file_open_for_writing_can_be_locked(tmp_path, monkeypatch):
    import fcntl

    def flock_as_on_nfs(descriptor, operation, flock=fcntl.flock):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        flock(descriptor, operation)

    monkeypatch.setattr(fcntl, "flock", flock_as_on_nfs)
    with try_to_claim(tmp_path) as first, try_to_claim(tmp_path) as second:
        assert (first, second) == (True, False)


def test_file_system_without_locks_is_built_in_and_nothing_is_deleted(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr("fcntl.flock", flock)
    (unfinished := tmp_path / ".QRvQ.0123.tb-partial").touch()
    assert build("QvQ", folder=tmp_path).built == ["QvQ"]
    assert unfinished.exists()


@pytest.mark.parametrize("mode", [0o444, 0o000], ids=["read-only", "unreadable"])
def test_build_that_may_not_take_the_lock_does_not_go_ahead(tmp_path, unprivileged, mode):
    (tmp_path / LOCK).touch(mode)
    result = run_tb("build", "QvQ", "--tables", tmp_path, shell=unprivileged)
    assert result.returncode == 1
    assert f"may not open {LOCK}. If no build is running, delete it." in result.stderr
    assert not (tmp_path / "QvQ.h5").exists()


def test_files_that_cannot_be_deleted_do_not_block_a_build(tmp_path):
    if os.geteuid() or not shutil.which("setpriv"):
        pytest.skip("only root can give files to another user, and then drop that right")
    leftovers = {tmp_path / LOCK, tmp_path / ".QvQ.0123.tb-partial"}
    for path in (*leftovers, tmp_path):
        path.touch(0o644)
        os.chown(path, ANOTHER_USER, ANOTHER_USER)
    (tmp_path / LOCK).chmod(0o666)  # as a build leaves it
    tmp_path.chmod(0o1777)  # as /tmp is
    as_a_user = 'set -- setpriv --bounding-set=-dac_override,-fowner "$@"'
    result = run_tb("build", "QvQ", "--tables", tmp_path, shell=as_a_user)
    assert result.returncode == 0, result.stderr
    assert set(tmp_path.iterdir()) == {*leftovers, tmp_path / "QvQ.h5"}
