"""Read a table's file, and check every byte that is read.

No file stays open between reads. Only a failed check counts as damage: a failed read is reported
as the system's error, so a repair never deletes a table because of one.
"""

import os
import stat
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..errors import DamagedTableError, TablebaseError
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..util.ranges import ceil_div
from .chunk_directory import Directory, Read
from .folder import SUFFIX, build_command, not_built, table_path
from .format import CHUNK, FaultError, Summary, checksum, inflate

Result = TypeVar("Result")
Stamp = tuple[int, int, int]  # It tells a file from another that has replaced it.

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def _stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read_file(descriptor: int, offset: int, size: int) -> bytes:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, size)


def _read_memory(data: bytes, offset: int, size: int) -> bytes:
    return data[offset : offset + size]


class _Contents(NamedTuple):
    """Where things are in the file that has this stamp."""

    stamp: Stamp
    directory: Directory
    read_directory: Read | None  # This is set if the file has no directory of its own.


class TableFile:
    """One table's file. Making this object reads nothing."""

    def __init__(self, folder: Path, table: Material) -> None:
        self.folder, self.table = folder, table
        self.is_outdated = False  # Has a file with other values replaced it?
        self._name = f"{folder}{os.sep}{table}{SUFFIX}"  # Making a Path is slower than a lookup.
        self._contents: _Contents | None = None

    @property
    def path(self) -> Path:
        return table_path(self.folder, self.table)

    @property
    def opened_stamp(self) -> Stamp | None:
        return self._contents and self._contents.stamp

    def stamp(self) -> Stamp:
        try:
            status = os.stat(self._name)  # noqa: PTH116
        except OSError as error:
            raise self._unreadable(error) from None
        if not stat.S_ISREG(status.st_mode):
            raise not_built(self.folder, [self.table])
        return _stamp_of(status)

    def damaged(self, cause: str) -> DamagedTableError:
        repair = build_command(self.folder, "--repair")
        error = DamagedTableError(f"{self.path} is damaged ({cause}). Run {repair}.")
        error.table = str(self.table)
        return error

    def check_identity(self) -> None:
        """Raise if the file is plainly not this table. This reads no values."""
        if not self._with_file(self._stored_contents):
            self.summary()

    def summary(self) -> Summary:
        from .hdf5 import read_summary

        return self._with_file(lambda file, _: read_summary(file, self.path, self.table))

    def halves(self, meter: kernels.Meter) -> list[kernels.TableHalf]:
        """Return the values for White and for Black to move. They load as they are used."""
        index, (white, black) = index_of(self.table), self._with_file(self._open).directory.sizes
        return [
            kernels.TableHalf(index, 0, index.placements, white, self, meter),
            kernels.TableHalf(index, 1, index.placements, black, self, meter),
        ]

    def read_page(self, side: int, number: int) -> tuple[int, bytes]:
        return self._with_file(self._page, side, number)

    def read_chunk(self, side: int, number: int) -> bytes:
        return self._with_file(self._chunk, side, number)

    def check(self, before_chunk: Callable[[], object] = lambda: None) -> None:
        """Read the whole file, and raise `DamagedTableError` unless all of it is sound."""
        self.summary()
        self._with_file(partial(self._check, before_chunk))

    def _with_file(self, action: Callable[..., Result], *arguments: int) -> Result:
        """Open the file, and call `action(descriptor, stamp, *arguments)`."""
        if not self._contents:
            self.stamp()  # This refuses a named pipe, which would hang when it is opened.
        try:
            file = os.open(self._name, _READ_ONLY)
            try:
                return action(file, _stamp_of(os.fstat(file)), *arguments)
            finally:
                os.close(file)
        except OSError as error:
            raise self._unreadable(error) from None
        except FaultError as fault:
            raise self.damaged(str(fault)) from None

    def _open(self, file: int, stamp: Stamp) -> _Contents:
        """Find the directory. A file that has replaced ours must hold the same values."""
        old = self._contents
        if old and old.stamp == stamp:
            return old
        new = self._stored_contents(file, stamp) or self._derived_contents(file, stamp)
        if old and old.directory.fingerprint != new.directory.fingerprint:
            self.is_outdated = True
            raise TablebaseError(f"{self.path} was replaced while it was being read; try again")
        self._contents = new
        return new

    def _stored_contents(self, file: int, stamp: Stamp) -> _Contents | None:
        """A bad footer counts as absent, and HDF5 then shows whether the table is at fault."""
        try:
            return _Contents(
                stamp, Directory(self.table, partial(_read_file, file), stamp[1]), None
            )
        except FaultError:
            return None

    def _derived_contents(self, file: int, stamp: Stamp) -> _Contents:
        from .hdf5 import derive_directory

        data = derive_directory(file, self.path, self.table, 0)
        read = partial(_read_memory, data)
        return _Contents(stamp, Directory(self.table, read, len(data)), read)

    def _page(self, file: int, stamp: Stamp, side: int, number: int) -> tuple[int, bytes]:
        _, directory, read = self._open(file, stamp)
        return directory.page(read or partial(_read_file, file), side, number)

    def _chunk(self, file: int, stamp: Stamp, side: int, number: int) -> bytes:
        _, directory, read = self._open(file, stamp)
        offset, size, expected = directory.chunk(read or partial(_read_file, file), side, number)
        values = inflate(_read_file(file, min(offset, stamp[1]), size))
        if len(values) != CHUNK or checksum(values) != expected:
            raise FaultError(f"chunk {number} fails its checksum")
        return values

    def _check(self, before_chunk: Callable[[], object], file: int, stamp: Stamp) -> None:
        from .hdf5 import check_closed, derive_directory

        check_closed(file)
        _, directory, in_memory = self._open(file, stamp)
        if not in_memory:
            expected = derive_directory(file, self.path, self.table, directory.start)
            if _read_file(file, min(directory.start, stamp[1]), len(expected)) != expected:
                raise FaultError("its directory does not match its HDF5 data")
        for side, size in enumerate(directory.sizes):
            for number in range(ceil_div(size, CHUNK)):
                before_chunk()
                self._chunk(file, stamp, side, number)

    def _unreadable(self, error: OSError) -> TablebaseError:
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            return not_built(self.folder, [self.table])
        return TablebaseError(f"cannot read {self.path}: {error.strerror}")


def plainly_damaged(folder: Path, tables: Iterable[Material]) -> dict[Material, str]:
    """Say which files are plainly not their tables. An unreadable one is reported when used."""
    damaged = {}
    for table in tables:
        try:
            TableFile(folder, table).check_identity()
        except TablebaseError as error:
            if isinstance(error, DamagedTableError):
                damaged[table] = str(error)
    return damaged
