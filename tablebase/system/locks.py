"""A lock between processes, which the system releases when its holder dies.

The filelock package is not used, because it reports a file system without locks as if the lock were
held, and because it leaves its file behind.
"""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .retry import when_not_in_use

_HELD = {errno.EAGAIN, errno.EACCES}


@contextmanager
def try_lock(path: Path) -> Iterator[bool | None]:
    """Yield True if we got the lock, False if another process has it, or None if locking fails.

    Locking fails on a file system without locks, and on a lock file that we may not even read.
    """
    if file := _open_lock_file(path):
        yield from _hold_lock(file, path)
    else:
        yield None


def _open_lock_file(path: Path) -> BinaryIO | None:
    try:
        return when_not_in_use(lambda: path.open("ab"))
    except PermissionError:
        pass
    try:
        return path.open("rb")  # it is another user's file, but reading is enough to lock it
    except FileNotFoundError:
        return path.open("ab")  # either it has just been deleted, or the folder is read-only
    except PermissionError:
        if os.path.lexists(path):
            return None
        raise


if sys.platform == "win32":
    import msvcrt

    def is_locked(descriptor: int) -> bool:
        """Does someone else hold the file's lock?"""
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        except OSError as error:
            return error.errno in _HELD
        return False

    def _hold_lock(file: BinaryIO, path: Path) -> Iterator[bool | None]:
        ours: bool | None = True
        try:
            with file:
                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                except OSError as error:
                    ours = False if error.errno in _HELD else None
                yield ours
        finally:
            with suppress(OSError):  # only the last process to close the file can delete it
                path.unlink()

else:
    import fcntl

    def is_locked(descriptor: int) -> bool:
        """Does someone else hold the file's lock?"""
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        except OSError as error:
            return error.errno in _HELD
        return False

    def _hold_lock(file: BinaryIO, path: Path) -> Iterator[bool | None]:
        ours = unsupported = False
        with file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # The last holder may have deleted this file after we opened it.
                ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
            except OSError as error:
                unsupported = error.errno not in {*_HELD, errno.ENOENT}
            if not ours:
                yield None if unsupported else False
                return
            try:
                yield True
            finally:
                # A shared folder may let only a file's owner delete it. Left there, it is harmless.
                with suppress(FileNotFoundError, PermissionError):
                    path.unlink()
