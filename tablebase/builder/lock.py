"""Let one build at a time write in a folder. Readers never need the lock.

The lock file is never deleted. A build that had just opened it would go on to lock the deleted
file, and run beside one that has locked a new file.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..system.files import partial_files
from ..system.locks import open_lock_file, try_to_lock, unlock

_NAME = ".tb-build.lock"
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP}
_NOT_ALLOWED = {errno.EACCES, errno.EBADF, errno.EISDIR, errno.ELOOP}


@contextmanager
def try_to_claim(folder: Path) -> Iterator[bool]:
    """Yield whether this build may go ahead. Unfinished files are deleted before and after it."""
    with ExitStack() as cleanup:
        try:
            descriptor = cleanup.enter_context(open_lock_file(folder / _NAME))
            may_go_ahead = is_locked = try_to_lock(descriptor)
        except OSError as error:
            if error.errno in _NOT_ALLOWED and os.path.lexists(folder / _NAME):
                error.strerror = (
                    f"this user may not lock {_NAME}. If no build is running, delete it."
                )
            if error.errno not in _NO_LOCKS:
                raise
            # Where nobody can lock, nobody deletes anything, so two builds only repeat work.
            may_go_ahead, is_locked = True, False
        if is_locked:
            cleanup.callback(unlock, descriptor)
            cleanup.callback(_delete_unfinished, folder)
            _delete_unfinished(folder)
        yield may_go_ahead


def _delete_unfinished(folder: Path) -> None:
    for path in partial_files(folder):
        with suppress(FileNotFoundError, PermissionError):  # Another user's file may have to stay.
            path.unlink()
