"""Read table files, and trust nothing in them.

HDF5 is asked once for a table's header and for where its chunks lie. Chunks are then read straight
from the file, so no handle stays open and no thread waits for h5py's lock.

Only a failed check of what was read is damage. A failure to read is the system's.
"""

import io
import os
import stat
from array import array
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from h5py import h5a, h5d, h5f, h5fd, h5p, h5s
from h5py.version import hdf5_version
from numpy.typing import NDArray

from ..errors import DamagedTableError, NewerFormatError, TablebaseError
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.layout import layout_of
from ..system.headroom import require_headroom
from .advice import missing_tables
from .folder import build_command, table_path
from .format import (
    BLOCK,
    CHUNK,
    FORMAT_VERSION,
    SIDES,
    Summary,
    block_starts,
    checksum,
    hdf5_type,
    index_of,
    inflate,
    pieces_in,
)

if not hasattr(h5d.DatasetID, "chunk_iter"):
    raise TablebaseError(
        f"this h5py is built on HDF5 {hdf5_version}, but tables need 1.10.10 or a later 1.10, or "
        "1.12.3 or later. Run `pip install --force-reinstall --only-binary h5py h5py`."
    )


class _FaultError(Exception):
    """What is wrong with a file, before the file and the remedy are named."""


class _Source(io.FileIO):
    """What HDF5 reads through. It keeps a failed read, which HDF5 would blame on the file.

    HDF5 also takes it for a file of its own: it locks nothing, and shares nothing with an
    `h5py.File` that has the same table open.
    """

    failure: OSError | None = None

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer) or 0
        except OSError as error:
            self.failure = error
            return 0


class Stamp(NamedTuple):
    """Tells a file from another that has taken its name."""

    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


@dataclass(frozen=True)
class _Chunks:
    """Where one side's chunks lie in the file, and their checksums."""

    block_starts: NDArray[np.uint64]
    offsets: "array[int]"
    sizes: "array[int]"
    checksums: NDArray[np.uint32]


class TableFile:
    """One table's file. Making this object reads nothing."""

    def __init__(self, folder: Path, material: Material) -> None:
        self.material = material
        self.path = table_path(folder, material)
        self.opened_stamp: Stamp | None = None
        self.is_outdated = False  # its name now belongs to a file with other values
        self._chunks: list[_Chunks] = []

    def stamp(self) -> Stamp:
        try:
            status = self.path.stat()
        except OSError as error:
            raise self._unreadable(error) from None
        if not stat.S_ISREG(status.st_mode):
            raise missing_tables(self.path.parent, [self.material])
        return Stamp.of(status)

    def damaged(self, cause: str) -> DamagedTableError:
        repair = build_command(self.path.parent, "--repair")
        return DamagedTableError(f"{self.path} is damaged ({cause}). Run {repair}.")

    def summary(self) -> Summary:
        with self._opened() as (file, _):
            histogram = _attribute(file, "histogram", "u8", (2, None))
            longest = _attribute(file, "longest_wins", "S32", (2,))
            return Summary(histogram, [fen.decode("ascii") for fen in longest])

    def sides(
        self, meter: kernels.Meter, after_load: Callable[[], None] | None = None
    ) -> list[kernels.SideValues]:
        """Return the values for White and for Black to move. They load as they are used."""
        self._open()
        index, placements = index_of(self.material), layout_of(self.material).placements
        return [
            kernels.SideValues(
                index,
                side,
                placements,
                chunks.block_starts,
                partial(self._chunk, side),
                self.damaged,
                meter,
                after_load,
            )
            for side, chunks in enumerate(self._chunks)
        ]

    def check(self) -> None:
        """Read the whole file, and raise `DamagedTableError` unless every checksum holds."""
        self.summary()
        self._open()
        for side, chunks in enumerate(self._chunks):
            for number in range(len(chunks.checksums)):
                self._chunk(side, number)

    def _open(self) -> None:
        """Locate the chunks. In a file that has replaced ours, they must hold the same values."""
        stamp, found = self._contents()
        for old, new in zip(self._chunks, found, strict=False):
            if not np.array_equal(old.checksums, new.checksums):
                self.is_outdated = True
                raise TablebaseError(f"{self.path} was replaced while it was being read; try again")
        self._chunks, self.opened_stamp = found, stamp

    def _contents(self) -> tuple[Stamp, list[_Chunks]]:
        blocks = pieces_in(layout_of(self.material).placements, BLOCK)
        with self._opened() as (file, stamp):
            expected = _attribute(file, "index_checksums", "u4", (2,))
            sizes = _dataset(file, "block_sizes", "<u2", (2, blocks), expected[0])
            starts = [block_starts(side) for side in sizes]
            counts = [pieces_in(int(side[-1]), CHUNK) for side in starts]
            checksums = _dataset(file, "chunk_checksums", "<u4", (sum(counts),), expected[1])
            by_side = checksums[: counts[0]], checksums[counts[0] :]
            return stamp, [
                _locate_chunks(file, name, starts[side], by_side[side])
                for side, name in enumerate(SIDES)
            ]

    def _chunk(self, side: int, number: int) -> bytes:
        expected, chunks = self.opened_stamp, self._chunks[side]
        try:
            with self.path.open("rb", buffering=0) as file:
                if not expected or Stamp.of(os.fstat(file.fileno())) != expected:
                    self._open()
                    return self._chunk(side, number)
                file.seek(min(chunks.offsets[number], expected.size))
                data = inflate(file.read(chunks.sizes[number]))
        except OSError as error:
            raise self._unreadable(error) from None
        if len(data) != CHUNK or checksum(data) != chunks.checksums[number]:
            raise self.damaged(f"chunk {number} fails its checksum")
        return data

    @contextmanager
    def _opened(self) -> Iterator[tuple[h5f.FileID, Stamp]]:
        require_headroom()
        self.stamp()  # opening a named pipe would hang
        try:
            source = _Source(self.path)
            stamp = Stamp.of(os.fstat(source.fileno()))
        except OSError as error:
            raise self._unreadable(error) from None
        try:
            with source, closing(_open_hdf5(source)) as file:
                self._check_identity(file)
                yield file, stamp
        except _FaultError as fault:
            raise self.damaged(str(fault)) from None
        except OSError as error:
            cut_short = "truncated file" in str(error)
            cause = "it is cut short" if cut_short else "it cannot be read as HDF5"
            raise self.damaged(cause) from None
        except (KeyError, ValueError, TypeError, RuntimeError):  # h5py's names for a bad file
            raise self.damaged("its HDF5 structure cannot be read") from None
        finally:
            if source.failure:  # then nothing is known about the contents
                raise self._unreadable(source.failure) from None

    def _check_identity(self, file: h5f.FileID) -> None:
        if not h5a.exists(file, b"queen_tablebase_format"):
            raise _FaultError("it is an HDF5 file, but no table")
        version = int(_attribute(file, "queen_tablebase_format", "i8", ()))
        if version > FORMAT_VERSION:
            raise NewerFormatError(
                f"{self.path} has format version {version}, but this release reads up to "
                f"{FORMAT_VERSION}. Upgrade queen-tablebase, or delete the file and run "
                f"{build_command(self.path.parent, self.material)}."
            )
        if version < 1:
            raise _FaultError(f"there is no format version {version}")
        name = _attribute(file, "material", "S32", ()).item().decode("ascii")
        if name != str(self.material):
            raise _FaultError(f"it holds the table {name!r}")

    def _unreadable(self, error: OSError) -> TablebaseError:
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            return missing_tables(self.path.parent, [self.material])
        return TablebaseError(f"cannot read {self.path}: {error.strerror}")


def _open_hdf5(source: _Source) -> h5f.FileID:
    access = h5p.create(h5p.FILE_ACCESS)
    access.set_fileobj_driver(h5fd.fileobj_driver, source)
    access.set_fclose_degree(h5f.CLOSE_STRONG)  # even if an error's traceback holds its datasets
    return h5f.open(os.fsencode(source.name), h5f.ACC_RDONLY, access)


def _attribute(
    file: h5f.FileID, name: str, dtype: str, shape: tuple[int | None, ...]
) -> NDArray[Any]:
    """Read an attribute, which HDF5 itself checksums. None in `shape` allows up to 256."""
    attribute = h5a.open(file, name.encode())
    found = attribute.shape
    fits = len(found) == len(shape) and all(
        size == wanted or (wanted is None and 2 <= size <= 256)
        for size, wanted in zip(found, shape, strict=False)
    )
    if not fits:
        raise _FaultError(f"its attribute {name} has the wrong shape")
    values = np.empty(found, dtype)
    attribute.read(values, hdf5_type(values.dtype))
    return values


def _dataset(
    file: h5f.FileID, name: str, dtype: str, shape: tuple[int, ...], expected: int
) -> NDArray[Any]:
    dataset = h5d.open(file, name.encode())
    if dataset.shape != shape:
        raise _FaultError(f"its dataset {name} has the wrong shape")
    values = np.empty(shape, dtype)
    dataset.read(h5s.ALL, h5s.ALL, values, hdf5_type(values.dtype))
    if checksum(values.data) != expected:
        raise _FaultError(f"its dataset {name} fails its checksum")
    return values


def _locate_chunks(
    file: h5f.FileID, name: str, starts: NDArray[np.uint64], checksums: NDArray[np.uint32]
) -> _Chunks:
    """A chunk that is absent or absurd keeps size 0, and so fails its checksum when it is read."""
    zeros = array("Q", [0]) * len(checksums)
    chunks = _Chunks(starts, zeros, zeros[:], checksums)

    def note(chunk: h5d.StoreInfo) -> None:
        number = chunk.chunk_offset[0] // CHUNK
        if number < len(checksums) and chunk.size <= 2 * CHUNK:
            chunks.offsets[number], chunks.sizes[number] = chunk.byte_offset, chunk.size

    h5d.open(file, name.encode()).chunk_iter(note)
    return chunks
