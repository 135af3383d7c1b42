"""Read a table's HDF5 structure. A lookup needs this only for a file that has no directory."""

import io
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from h5py import h5a, h5d, h5f, h5fd, h5p, h5s, h5t
from h5py.version import hdf5_version
from numpy.typing import NDArray

from ..errors import ForeignFileError, TablebaseError
from ..game.material import Material
from ..kernels.encoding import index_of
from ..system.locks import try_to_lock
from ..system.memory import require_headroom
from ..util.ranges import ceil_div
from .chunk_directory import ChunkRecord, HalfContents, encode_directory
from .folder import build_command
from .format import (
    BLOCK,
    CHUNK,
    FORMAT_VERSION,
    HALF_NAMES,
    PAGE,
    FaultError,
    Summary,
    checksum,
)

_SUPERBLOCK_3 = b"\x89HDF\r\n\x1a\n\x03"  # HDF5's signature, and the superblock's version
_WRITE_FLAGS = 0b101  # open for writing, or for writing while others read

if not hasattr(h5d.DatasetID, "chunk_iter"):
    raise TablebaseError(
        f"this h5py is built on HDF5 {hdf5_version}, but tables need 1.10.10 or a later 1.10, or "
        "1.12.3 or later. Run `pip install --force-reinstall --only-binary h5py h5py`."
    )


@cache
def hdf5_type(dtype: np.dtype[Any]) -> h5t.TypeID:
    return h5t.py_create(dtype)


def read_summary(descriptor: int, path: Path, table: Material) -> Summary:
    with _opened(descriptor, path, table) as file:
        histogram = _attribute(file, "histogram", "u8", (2, None)).tolist()
        if any(sum(counts) != table.positions() for counts in histogram):
            raise FaultError("its histogram does not add up to its positions")
        longest = _attribute(file, "longest_wins", "S32", (2,))
        return Summary(histogram, [fen.decode("ascii") for fen in longest])


def derive_directory(descriptor: int, path: Path, table: Material, start: int) -> bytes:
    """Make the directory and footer that would stand at offset `start` of this file."""
    blocks = ceil_div(index_of(table).placements, BLOCK)
    with _opened(descriptor, path, table) as file:
        sizes_crc, checksums_crc = _attribute(file, "index_checksums", "u4", (2,)).tolist()
        sizes = _dataset(file, "block_sizes", "<u2", (2, blocks), sizes_crc)
        white, black = (ceil_div(int(half.sum(dtype=np.uint64)), CHUNK) for half in sizes)
        checksums = _dataset(file, "chunk_checksums", "<u4", (white + black,), checksums_crc)
        by_side = checksums[:white].tolist(), checksums[white:].tolist()
        halves = [
            half_contents(h5d.open(file, name.encode()), sizes[side], by_side[side])
            for side, name in enumerate(HALF_NAMES)
        ]
    return encode_directory(table, start, halves, checksums_crc)


def check_closed(descriptor: int) -> None:
    """Raise if the superblock marks the file as open for writing, but its writer has gone.

    HDF5 refuses such a file when it is opened by name, though not through a file object.
    """
    os.lseek(descriptor, 0, os.SEEK_SET)
    start = os.read(descriptor, len(_SUPERBLOCK_3) + 3)  # The flags follow two bytes of sizes.
    if start.startswith(_SUPERBLOCK_3) and start[-1] & _WRITE_FLAGS:
        with suppress(OSError):  # Without locks, nothing shows that the writer has gone.
            if try_to_lock(descriptor):
                raise FaultError("a program opened it for writing, and did not close it")


def page_starts(block_sizes: NDArray[np.uint16]) -> list[int]:
    """List the offset of each page's first value, and last the number of values."""
    ends = np.cumsum(block_sizes, dtype=np.uint64)
    return [0, *ends[PAGE - 1 : -1 : PAGE].tolist(), *ends[-1:].tolist()]


def half_contents(
    dataset: h5d.DatasetID, block_sizes: NDArray[np.uint16], checksums: list[int]
) -> HalfContents:
    """A chunk that is absent or too large keeps size 0, and so fails its checksum when read."""
    chunks = [ChunkRecord(0, 0, crc) for crc in checksums]

    def note(chunk: h5d.StoreInfo) -> None:
        number = chunk.chunk_offset[0] // CHUNK
        if number < len(chunks) and chunk.size <= 2 * CHUNK:
            chunks[number] = ChunkRecord(chunk.byte_offset, chunk.size, checksums[number])

    dataset.chunk_iter(note)
    return HalfContents(block_sizes.tobytes(), page_starts(block_sizes), chunks)


class _Source(io.FileIO):
    """The file object that HDF5 reads. It records a failed read, which HDF5 would call damage.

    Through a file object HDF5 also takes no lock, and shares nothing with an `h5py.File` that has
    the same table open.
    """

    failure: OSError | None = None

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer) or 0
        except OSError as error:
            self.failure = error
            return 0


@contextmanager
def access_through(file: io.IOBase) -> Iterator[h5p.PropFAID]:
    """Yield the settings with which HDF5 uses a file object.

    They must be closed even if an error's traceback holds them. Otherwise HDF5 releases the file
    object at exit, after Python has shut down, and crashes.
    """
    with closing(h5p.create(h5p.FILE_ACCESS)) as access:
        access.set_fileobj_driver(h5fd.fileobj_driver, file)
        yield access


@contextmanager
def _opened(descriptor: int, path: Path, table: Material) -> Iterator[h5f.FileID]:
    """Raise `FaultError` for a bad file, and `OSError` only for a failed read."""
    require_headroom()
    source = _Source(descriptor, closefd=False)
    try:
        with source, access_through(source) as access:
            access.set_fclose_degree(h5f.CLOSE_STRONG)  # even if a traceback holds its datasets
            with closing(h5f.open(os.fsencode(path), h5f.ACC_RDONLY, access)) as file:
                _check_identity(file, path, table)
                yield file
    except OSError as error:
        cut_short = "truncated file" in str(error)
        raise FaultError("it is cut short" if cut_short else "it cannot be read as HDF5") from None
    except (KeyError, ValueError, TypeError, RuntimeError):  # h5py raises these for a bad file
        raise FaultError("its HDF5 structure cannot be read") from None
    finally:
        if source.failure:  # then nothing is known about the contents
            raise source.failure from None


def _check_identity(file: h5f.FileID, path: Path, table: Material) -> None:
    def foreign(cause: str) -> ForeignFileError:
        error = ForeignFileError(f"{path} {cause} and run {build_command(path.parent, table)}.")
        error.table = str(table)
        return error

    if not h5a.exists(file, b"queen_tablebase_format"):
        raise foreign("is an HDF5 file, but no table, so it is left alone. Move it away")
    version = int(_attribute(file, "queen_tablebase_format", "i8", ()))
    if version > FORMAT_VERSION:
        raise foreign(
            f"has format version {version}, but this release reads up to {FORMAT_VERSION}. "
            "Upgrade queen-tablebase, or delete the file"
        )
    if version < 1:
        raise FaultError(f"there is no format version {version}")
    name = _attribute(file, "material", "S32", ()).item().decode("ascii")
    if name != str(table):
        raise FaultError(f"it holds the table {name!r}")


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
        raise FaultError(f"its attribute {name} has the wrong shape")
    values = np.empty(found, dtype)
    attribute.read(values, hdf5_type(values.dtype))
    return values


def _dataset(
    file: h5f.FileID, name: str, dtype: str, shape: tuple[int, ...], expected: int
) -> NDArray[Any]:
    dataset = h5d.open(file, name.encode())
    if dataset.shape != shape:
        raise FaultError(f"its dataset {name} has the wrong shape")
    values = np.empty(shape, dtype)
    dataset.read(h5s.ALL, h5s.ALL, values, hdf5_type(values.dtype))
    if checksum(values.data) != expected:
        raise FaultError(f"its dataset {name} fails its checksum")
    return values
