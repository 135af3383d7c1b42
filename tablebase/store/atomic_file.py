"""Files that are written under a temporary name, so that they are whole or absent."""

import glob
import io
import os
from pathlib import Path
from typing import Any

from ..system.permissions import copy_permissions
from ..system.retry import when_not_in_use

_PARTIAL = ".tb-partial"


def partial_path(folder: Path, name: object) -> Path:
    return folder / f".{name}.{os.urandom(8).hex()}{_PARTIAL}"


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
        copy_permissions(path, self._disk.fileno())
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
        when_not_in_use(lambda: self.path.replace(self._final_path))

    def close(self) -> None:
        try:
            self.target.close()
            self._disk.close()
        finally:
            when_not_in_use(lambda: self.path.unlink(missing_ok=True))
