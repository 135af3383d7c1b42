"""One build at a time in a folder. Readers never need the lock."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..store.draft import clear_partial_files

_NAME = ".tb-build.lock"
_HELD = {errno.EAGAIN, errno.EACCES}


def has_leftovers(folder: Path) -> bool:
    return os.path.lexists(folder / _NAME)


@contextmanager
def try_lock(folder: Path) -> Iterator[bool]:
    """Yield whether this build may go ahead. The system frees the lock of a build that dies.

    The holder clears what earlier builds left, and leaves nothing itself.
    """
    path = folder / _NAME
    ours = unsupported = False
    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have deleted this file after we opened it.
            ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
        except OSError as error:
            # Without locks two builds only repeat work, as long as neither clears up.
            unsupported = error.errno not in {*_HELD, errno.ENOENT}
        if not ours:
            yield unsupported
            return
        try:
            clear_partial_files(folder)
            yield True
        finally:
            clear_partial_files(folder)
            path.unlink(missing_ok=True)
