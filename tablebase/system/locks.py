"""A lock between processes, which the system frees when its holder dies.

`try_lock` yields whether the lock is ours, or None where the file system has no locks. Unlike
filelock, it tells those from a lock that is held, and leaves no file in a folder that people share.
"""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .sharing import when_not_in_use

_HELD = {errno.EAGAIN, errno.EACCES}

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def try_lock(path: Path) -> Iterator[bool | None]:
        ours: bool | None = True
        try:
            with when_not_in_use(lambda: path.open("ab")) as file:
                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                except OSError as error:
                    ours = False if error.errno in _HELD else None
                yield ours
        finally:
            with suppress(OSError):  # only the last to close it can delete it
                path.unlink()

else:
    import fcntl

    @contextmanager
    def try_lock(path: Path) -> Iterator[bool | None]:
        ours = unsupported = False
        with path.open("ab") as file:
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
                path.unlink(missing_ok=True)
