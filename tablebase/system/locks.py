"""Locks on files, which the system releases when their process ends, however it ends."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# Another user may have put a link or a named pipe in the file's place.
_CAUTIOUS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


@contextmanager
def open_lock_file(path: Path) -> Iterator[int]:
    """Open a file that every user may lock, and create it if it is not there."""
    descriptor = _create_for_all(path) if not os.path.lexists(path) else _open_existing(path)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _create_for_all(path: Path) -> int:
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
    except FileExistsError:
        return _open_existing(path)
    if sys.platform != "win32":
        with suppress(OSError):  # Some file systems have no modes.
            os.fchmod(descriptor, 0o666)
    return descriptor


def _open_existing(path: Path) -> int:
    """Leave out O_CREAT, with which Linux refuses another user's file in a sticky folder."""
    try:
        return os.open(path, os.O_RDWR | _CAUTIOUS)
    except PermissionError:  # Only NFS needs a file to be open for writing to lock it.
        return os.open(path, os.O_RDONLY | _CAUTIOUS)


def try_to_lock(descriptor: int) -> bool:
    """Take an exclusive lock, or return False at once if someone else holds one."""
    try:
        if sys.platform == "win32":
            os.lseek(descriptor, 0, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES):
            return False
        raise
    return True


def unlock(descriptor: int) -> None:
    """Closing the file is not enough, since a forked process would keep the lock."""
    if sys.platform == "win32":
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
    else:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
