"""Write files under a temporary name, so that each appears whole or not at all."""

import errno
import glob
import io
import os
import re
import stat
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_PARTIAL = ".tb-partial"
_OPEN_DESCRIPTOR = "/dev/std(out|err)|/(dev|proc/[^/]+)/fd/.*"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1) if sys.platform == "win32" else ()


def write_file(path: str | Path, data: bytes) -> None:
    """Replace a file, or the target of a link. A device or a pipe is written to directly."""
    try:
        target = Path(os.path.realpath(path))
        if is_stream(path):
            with Path(path).open("ab") as stream:
                stream.write(data)
        elif target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            with closing(AtomicFile(target, small=False)) as file:
                file.target.write(data)
                file.publish()
    except OSError as error:  # Name the user's file, not the temporary one.
        raise OSError(error.errno, error.strerror, str(path)) from None


def is_stream(path: str | Path) -> bool:
    """Is this a device, a pipe, or a name such as /dev/stdout for a file that is already open?"""
    is_special = Path(path).exists() and not Path(path).is_file()
    return is_special or bool(re.fullmatch(_OPEN_DESCRIPTOR, str(path)))


def partial_path(folder: Path, name: str) -> Path:
    return folder / f".{name[:50]}.{os.urandom(8).hex()}{_PARTIAL}"


def partial_files(folder: Path, name: str = "") -> list[Path]:
    """List the unfinished files, or only those whose name starts so."""
    return list(folder.glob(f".{glob.escape(name)}*{_PARTIAL}"))


class _DeferredErrorFile(io.FileIO):
    """Records a failed write instead of raising, since HDF5 may crash after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        size = len(rest)
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = self.failure or error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0


class AtomicFile:
    """A file that gets its name in `publish`. A small one is assembled in memory first."""

    def __init__(self, path: Path, *, small: bool) -> None:
        self._final_path = path
        self.path = partial_path(path.parent, path.stem)
        self._disk = _DeferredErrorFile(self.path, "x+")
        _copy_permissions(path, self._disk.fileno())
        self.target = io.BytesIO() if small else self._disk

    def raise_failure(self) -> None:
        if self._disk.failure:
            raise self._disk.failure

    def publish(self) -> None:
        if isinstance(self.target, io.BytesIO):
            self._disk.write(self.target.getvalue())
        self.raise_failure()
        os.fsync(self._disk.fileno())
        self._disk.close()  # Windows neither renames nor deletes an open file
        _when_not_in_use(lambda: self.path.replace(self._final_path))

    def close(self) -> None:
        try:
            self.target.close()
            self._disk.close()
        finally:
            _when_not_in_use(lambda: self.path.unlink(missing_ok=True))


def _copy_permissions(old: Path, descriptor: int) -> None:
    """Copy the mode, the group and the owner, as far as this user and the file system allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = old.stat()
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
            os.fchown(descriptor, -1, status.st_gid)
            os.fchown(descriptor, status.st_uid, -1)  # This comes last, since only root may do it.


def _when_not_in_use(action: Callable[[], object]) -> object:
    """Retry briefly on Windows, which refuses while, say, a virus scanner has the file open."""
    for seconds in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(seconds)
    return action()
