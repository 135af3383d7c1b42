"""A lock between processes, which the system frees when its holder dies."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_HELD = {errno.EAGAIN, errno.EACCES}


@contextmanager
def try_lock(path: Path) -> Iterator[bool | None]:
    """Yield whether the lock is ours, or None where the file system has no locks."""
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
