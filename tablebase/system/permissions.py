"""Give a new file the permissions of the one that it replaces."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def copy_permissions(old: Path, descriptor: int) -> None:
    """Copy the mode, the group and the owner, as far as this user and the file system allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = old.stat()
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
            os.fchown(descriptor, -1, status.st_gid)
            os.fchown(descriptor, status.st_uid, -1)  # This comes last, since only root may do it.
