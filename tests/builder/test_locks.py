"""A folder that people share, in which another user's build was killed or still runs."""

import errno
import multiprocessing
import os
import shutil
import stat
import time
from contextlib import ExitStack

import pytest
from support import LOCK, PATIENCE, files_in, finish, run_tb, start_tb

from tablebase import build
from tablebase.builder.lock import try_to_claim
from tablebase.system.locks import try_to_lock

pytestmark = pytest.mark.posix_only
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


def test_build_that_opened_the_lock_file_earlier_excludes_a_third(tmp_path, monkeypatch):
    """The second build opens the file while the first holds it, and locks it after that."""

    def lock_after_the_first_ends(descriptor):
        monkeypatch.undo()
        first.close()
        return try_to_lock(descriptor)

    with ExitStack() as first:
        assert first.enter_context(try_to_claim(tmp_path))
        monkeypatch.setattr("tablebase.builder.lock.try_to_lock", lock_after_the_first_ends)
        with try_to_claim(tmp_path) as second, try_to_claim(tmp_path) as third:
            assert (second, third) == (True, False)


def test_forked_process_does_not_keep_the_lock(tmp_path):
    with try_to_claim(tmp_path):
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[PATIENCE])
        child.start()
    try:
        with try_to_claim(tmp_path) as is_free:
            assert is_free
    finally:
        child.kill()


def test_lock_file_that_was_copied_read_only_still_serves(tmp_path, unprivileged):
    with try_to_claim(tmp_path):
        (tmp_path / LOCK).chmod(0o444)
        process = start_tb("build", "QvQ", "--tables", tmp_path, shell=unprivileged)
        assert process.stderr.readline().startswith("Waiting for another build")
    assert finish(process).stdout.startswith("Built 1 table")


@pytest.mark.parametrize(
    "make",
    [lambda path: path.touch(0), lambda path: path.symlink_to("other"), lambda path: path.mkdir()],
    ids=["unreadable", "link", "folder"],
)
def test_build_that_may_not_take_the_lock_does_not_go_ahead(tmp_path, unprivileged, make):
    make(tmp_path / LOCK)
    result = run_tb("build", "QvQ", "--tables", tmp_path, shell=unprivileged)
    assert result.returncode == 1
    assert f"may not lock {LOCK}. If no build is running, delete it." in result.stderr
    assert files_in(tmp_path) == []


@pytest.mark.parametrize("folder_owner", [0, ANOTHER_USER])
def test_what_another_users_killed_build_left_does_not_block_a_build(tmp_path, folder_owner):
    if os.geteuid() or not shutil.which("setpriv"):
        pytest.skip("only root can give files to another user, and then drop that right")
    with try_to_claim(tmp_path):
        pass
    (unfinished := tmp_path / ".QvQ.0123.tb-partial").touch(0o644)
    for path in (tmp_path / LOCK, unfinished):
        os.chown(path, ANOTHER_USER, ANOTHER_USER)
    os.chown(tmp_path, folder_owner, folder_owner)
    tmp_path.chmod(0o1777)  # as /tmp is
    as_a_user = 'set -- setpriv --bounding-set=-dac_override,-fowner "$@"'
    result = run_tb("build", "QvQ", "--tables", tmp_path, shell=as_a_user)
    assert result.returncode == 0, result.stderr
    assert unfinished.exists() == bool(folder_owner)  # A folder's owner may delete any file.


def test_lock_file_that_is_there_is_opened_without_creating_it(tmp_path, monkeypatch):
    """With fs.protected_regular, Linux refuses O_CREAT on another user's file in /tmp."""

    def open_as_in_a_sticky_folder(path, flags, *mode, open_file=os.open):
        if flags & os.O_CREAT and not flags & os.O_EXCL:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return open_file(path, flags, *mode)

    (tmp_path / LOCK).touch()
    monkeypatch.setattr(os, "open", open_as_in_a_sticky_folder)
    with try_to_claim(tmp_path) as is_free:
        assert is_free
