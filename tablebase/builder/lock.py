"""Let one build at a time write in a folder. Readers never need the lock."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..system.files import partial_files

_NAME = ".tb-build.lock"
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP}


def has_leftovers(folder: Path) -> bool:
    """Is the lock file or an unfinished table there, as after a build was killed?"""
    return os.path.lexists(folder / _NAME) or bool(partial_files(folder))


@contextmanager
def try_to_claim(folder: Path) -> Iterator[bool]:
    """Yield whether this build may go ahead. Unfinished files are deleted before and after it."""
    from filelock import FileLock, Timeout  # It is slow to import, and a dry run needs no lock.

    # Every user may write the file, since NFS locks only a file that is open for writing.
    lock = FileLock(folder / _NAME, mode=0o666, fallback_to_soft=False)
    may_go_ahead = True
    try:
        lock.acquire(blocking=False)
    except Timeout:
        may_go_ahead = False
    except OSError as error:
        if isinstance(error, PermissionError) and os.path.lexists(folder / _NAME):
            error.strerror = f"this user may not open {_NAME}. If no build is running, delete it."
        if error.errno not in _NO_LOCKS:
            raise
    if not lock.is_locked:
        # Where nobody can lock, nobody deletes anything, so two builds only repeat work.
        yield may_go_ahead
        return
    try:
        _delete(partial_files(folder))
        yield True
    finally:
        _delete([*partial_files(folder), folder / _NAME])
        lock.release()


def _delete(paths: list[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError, PermissionError):  # Another user's file may have to stay.
            path.unlink()
