"""Write a table front to back, as its slices are solved."""

import os
import threading
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from h5py import h5a, h5d, h5f, h5p, h5s, h5t
from numpy.typing import NDArray

from ..errors import BuildError
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..system.files import AtomicFile, partial_files
from ..system.memory import require_headroom, reserve
from .chunk_directory import encode_directory
from .folder import path_to_write
from .format import (
    BLOCK,
    CHUNK,
    FORMAT_VERSION,
    HALF_NAMES,
    PAGE,
    Summary,
    checksum,
    deflate,
    inflate,
)
from .hdf5 import access_through, half_contents, hdf5_type, page_starts

_SMALL_PLACEMENTS = 2**16  # Such a file takes about a megabyte, and is assembled in memory.
_ROOM_TO_CLOSE = 2 * 2**20
_RECENT_CHUNKS = 128  # These stay in memory uncompressed, since the next level reads them.
# h5py takes a lock for each call. Handing that lock between threads is slow, so a thread holds this
# one for a whole series of calls. A forked process gets a lock of its own.
_HDF5_LOCKS: dict[int, threading.Lock] = defaultdict(threading.Lock)


def _settings(kind: h5p.PropClassID) -> Any:
    settings = h5p.create(kind)
    settings.set_obj_track_times(False)  # so that two builds of a table are the same bytes
    return settings


# h5py's low-level calls take a third of the time of its usual ones, which matters for small tables.
_FILE_SETTINGS = _settings(h5p.FILE_CREATE)
_PLAIN_SETTINGS = _settings(h5p.DATASET_CREATE)
_VALUES_SETTINGS = _settings(h5p.DATASET_CREATE)
_VALUES_SETTINGS.set_chunk((CHUNK,))
_VALUES_SETTINGS.set_deflate(1)


def _create_file(atomic: AtomicFile) -> h5f.FileID:
    with access_through(atomic.target) as access:
        access.set_libver_bounds(h5f.LIBVER_V110, h5f.LIBVER_V110)  # checksums HDF5's own records
        return h5f.create(os.fsencode(atomic.path), h5f.ACC_TRUNC, _FILE_SETTINGS, access)


def _write_dataset(file: h5f.FileID, name: str, values: NDArray[Any]) -> None:
    kind, space = hdf5_type(values.dtype), h5s.create_simple(values.shape)
    h5d.create(file, name.encode(), kind, space, _PLAIN_SETTINGS).write(
        h5s.ALL, h5s.ALL, values, kind
    )


def _write_attribute(file: h5f.FileID, name: str, values: NDArray[Any]) -> None:
    kind, space = hdf5_type(values.dtype), h5s.create_simple(values.shape)
    h5a.create(file, name.encode(), kind, space).write(values, kind)


class Chunk(NamedTuple):
    values: memoryview
    deflated: bytes
    checksum: int


def compress(run: list[memoryview]) -> list[Chunk]:
    """Compress whole chunks, on any thread."""
    return list(map(Chunk, run, deflate(run), map(checksum, run)))


class HalfWriter:
    """Writes half of a table: the values for one side to move."""

    def __init__(self, file: h5f.FileID, name: str, atomic: AtomicFile) -> None:
        space = h5s.create_simple((0,), (h5s.UNLIMITED,))
        self.dataset = h5d.create(file, name.encode(), h5t.STD_U8LE, space, _VALUES_SETTINGS)
        self.checksums: list[int] = []
        self.placements = 0
        self.tail = b""  # values that do not fill a chunk yet
        self._atomic = atomic
        self._recent: dict[int, bytes] = {}
        self._first_recent = 0
        self._block_sizes: list[NDArray[np.uint16]] = []
        self._open_block: NDArray[np.uint8] = np.empty(0, np.uint8)

    def extend(self, values: NDArray[np.uint8], plane_sizes: NDArray[np.uint8]) -> list[memoryview]:
        """Add planes, and return the chunks that they fill, to be compressed and then written."""
        self.placements += len(plane_sizes)
        sizes = np.concatenate([self._open_block, plane_sizes])
        whole = len(sizes) - len(sizes) % BLOCK
        self._block_sizes.append(sizes[:whole].reshape(-1, BLOCK).sum(axis=1, dtype=np.uint16))
        self._open_block = sizes[whole:].copy()

        require_headroom()
        with _HDF5_LOCKS[os.getpid()]:
            self.dataset.set_extent((CHUNK * len(self.checksums) + len(self.tail) + len(values),))
        wanted = CHUNK - len(self.tail)
        chunks = [memoryview(self.tail + values.data[:wanted])]
        chunks += [
            values.data[start : start + CHUNK] for start in range(wanted, len(values), CHUNK)
        ]
        self.tail = bytes(chunks.pop()) if len(chunks[-1]) < CHUNK else b""
        self._first_recent = len(self.checksums) + len(chunks) - _RECENT_CHUNKS
        return chunks

    def write(self, chunks: list[Chunk]) -> None:
        require_headroom()
        with _HDF5_LOCKS[os.getpid()]:
            for number, chunk in enumerate(chunks, len(self.checksums)):
                self.dataset.write_direct_chunk((CHUNK * number,), chunk.deflated)
                if number >= self._first_recent:
                    self._recent[number] = bytes(chunk.values)
                self._recent.pop(number - _RECENT_CHUNKS, None)
                self.checksums.append(chunk.checksum)
        self._atomic.raise_failure()

    def finish(self) -> None:
        if self.tail:
            self.write(compress([memoryview(self.tail.ljust(CHUNK, b"\0"))]))

    def block_sizes(self) -> NDArray[np.uint16]:
        last = [self._open_block.sum()] if len(self._open_block) else []
        return np.concatenate([*self._block_sizes, np.array(last, np.uint16)])

    def read_back(self, number: int) -> bytes:
        if recent := self._recent.get(number):
            return recent
        require_headroom()
        chunk = inflate(self.dataset.read_direct_chunk((CHUNK * number,))[1])
        if checksum(chunk) != self.checksums[number]:
            raise _changed_on_disk(f"chunk {number} fails its checksum")
        return chunk


class WrittenHalf:
    """A snapshot of the values written so far, from which later levels read."""

    def __init__(self, table: Material, side: int, writer: HalfWriter) -> None:
        self._index, self._side, self._writer = index_of(table), side, writer
        self._placements, self._block_sizes = writer.placements, writer.block_sizes()
        self._page_starts = page_starts(self._block_sizes)
        self._whole_chunks, self._tail = len(writer.checksums), writer.tail

    def values(self, meter: kernels.Meter) -> kernels.TableHalf:
        size = self._page_starts[-1]
        return kernels.TableHalf(self._index, self._side, self._placements, size, self, meter)

    def read_page(self, side: int, number: int) -> tuple[int, bytes]:
        sizes = self._block_sizes[PAGE * number : PAGE * (number + 1)]
        return self._page_starts[number], sizes.astype("<u2").tobytes()

    def read_chunk(self, side: int, number: int) -> bytes:
        return self._tail if number == self._whole_chunks else self._writer.read_back(number)

    def damaged(self, cause: str) -> BuildError:
        return _changed_on_disk(cause)


def _changed_on_disk(cause: str) -> BuildError:
    return BuildError(f"a table changed on disk while it was being written ({cause})")


class TableWriter:
    """A context manager that leaves no file behind unless `publish` is called."""

    def __init__(self, folder: Path, material: Material) -> None:
        self._material = material
        self._path = path_to_write(folder, material)
        if self._path.parent != folder:  # A build clears the leftovers of its own folder only.
            for leftover in partial_files(self._path.parent, f"{self._path.stem}."):
                with suppress(OSError):
                    leftover.unlink()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            small = index_of(self._material).placements <= _SMALL_PLACEMENTS
            self._atomic = cleanup.enter_context(closing(AtomicFile(self._path, small=small)))
            # The file has to be closed also when memory has run out.
            self._room_to_close = cleanup.enter_context(reserve(_ROOM_TO_CLOSE))
            require_headroom()
            self.halves: list[HalfWriter] = []
            with _HDF5_LOCKS[os.getpid()]:
                self._file = _create_file(self._atomic)
                cleanup.callback(self._close_hdf5)
                self.halves += [HalfWriter(self._file, name, self._atomic) for name in HALF_NAMES]
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _close_hdf5(self) -> None:
        self._room_to_close.close()
        for handle in (*(half.dataset for half in self.halves), self._file):
            if handle.valid:
                handle.close()

    @property
    def is_in_memory(self) -> bool:
        return all(len(half.checksums) <= _RECENT_CHUNKS for half in self.halves)

    def written(self) -> list[WrittenHalf]:
        return [WrittenHalf(self._material, *entry) for entry in enumerate(self.halves)]

    def publish(self, summary: Summary) -> None:
        for half in self.halves:
            half.finish()
        block_sizes = np.array([half.block_sizes() for half in self.halves], "<u2")
        checksums = np.array([crc for half in self.halves for crc in half.checksums], "<u4")
        # The strings have fixed lengths, since HDF5's checksums do not cover any others.
        attributes = {
            "queen_tablebase_format": np.array(FORMAT_VERSION, "<i4"),
            "material": np.array(str(self._material), "S"),
            "histogram": np.array(summary.histogram, "<u8"),
            "longest_wins": np.array(summary.longest_wins, "S"),
            "index_checksums": np.array(
                [checksum(block_sizes.data), checksum(checksums.data)], "<u4"
            ),
        }
        require_headroom()
        with _HDF5_LOCKS[os.getpid()]:
            _write_dataset(self._file, "block_sizes", block_sizes)
            _write_dataset(self._file, "chunk_checksums", checksums)
            for name, value in attributes.items():
                _write_attribute(self._file, name, value)
            contents = [
                half_contents(half.dataset, sizes, half.checksums)
                for half, sizes in zip(self.halves, block_sizes, strict=True)
            ]
            self._close_hdf5()
        target = self._atomic.target
        end = target.seek(0, os.SEEK_END)
        target.write(encode_directory(self._material, end, contents, checksum(checksums.data)))
        self._atomic.publish()
