"""Write a table front to back under a temporary name, so that it is whole or absent."""

import io
import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from ..errors import BuildError
from ..folder import table_path
from ..game.material import Material
from ..kernels.planes import kernels
from .format import BLOCK, CHUNK, FORMAT_VERSION, SIDES, block_starts, checksum, index_of, inflate
from .reader import Summary

_PARTIAL = ".tb-partial"


def partial_path(folder: Path, name: object) -> Path:
    return folder / f".{name}.{secrets.token_hex(8)}{_PARTIAL}"


def clear_partial_files(folder: Path) -> None:
    """Delete what killed builds left. Only the holder of the folder's lock may call this."""
    for path in partial_files(folder):
        path.unlink(missing_ok=True)


def partial_files(folder: Path) -> list[Path]:
    return list(folder.glob(f".*{_PARTIAL}"))


def _deflate(chunk: bytes | memoryview) -> bytes:
    # The values hardly repeat in runs, so looking for matches costs time and gains nothing.
    deflater = zlib_ng.compressobj(1, zlib_ng.DEFLATED, 15, 9, zlib_ng.Z_HUFFMAN_ONLY)
    return deflater.compress(chunk) + deflater.flush()


class _PatientFile(io.FileIO):
    """Keeps a failed write for later. HDF5 cannot close a file after one, and may then crash."""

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

    def raise_failure(self) -> None:
        if self.failure:
            raise self.failure


class _SideWriter:
    """The values for one side to move."""

    def __init__(self, file: h5py.File, name: str) -> None:
        self.dataset = file.create_dataset(
            name, (0,), "u1", maxshape=(None,), chunks=(CHUNK,), compression="gzip"
        ).id
        self.checksums: list[int] = []
        self.placements = 0
        self._tail = b""  # values that do not fill a chunk yet
        self._block_sizes: list[NDArray[np.uint16]] = []
        self._open_block: NDArray[np.uint8] = np.empty(0, np.uint8)

    def append(self, values: NDArray[np.uint8], plane_sizes: NDArray[np.uint8]) -> None:
        self.placements += len(plane_sizes)
        sizes = np.concatenate([self._open_block, plane_sizes])
        whole = len(sizes) - len(sizes) % BLOCK
        self._block_sizes.append(sizes[:whole].reshape(-1, BLOCK).sum(axis=1, dtype=np.uint16))
        self._open_block = sizes[whole:].copy()

        self.dataset.set_extent((CHUNK * len(self.checksums) + len(self._tail) + len(values),))
        rest = values.data
        while len(rest) >= (wanted := CHUNK - len(self._tail)):
            self._write_chunk(self._tail + rest[:wanted])
            self._tail, rest = b"", rest[wanted:]
        self._tail += rest

    def finish(self) -> None:
        if self._tail:
            self._write_chunk(self._tail.ljust(CHUNK, b"\0"))

    def _write_chunk(self, chunk: bytes) -> None:
        self.dataset.write_direct_chunk((CHUNK * len(self.checksums),), _deflate(chunk))
        self.checksums.append(checksum(chunk))

    def block_sizes(self) -> NDArray[np.uint16]:
        last = [self._open_block.sum()] if len(self._open_block) else []
        return np.concatenate([*self._block_sizes, np.array(last, np.uint16)])

    def chunk_reader(self) -> Callable[[int], bytes]:
        """Read back what has been appended so far, whatever is appended later."""
        written, tail = len(self.checksums), self._tail

        def read_chunk(number: int) -> bytes:
            if number == written:
                return tail
            chunk = inflate(self.dataset.read_direct_chunk((CHUNK * number,))[1])
            if checksum(chunk) != self.checksums[number]:
                raise _changed_on_disk(f"chunk {number} fails its checksum")
            return chunk

        return read_chunk


def _changed_on_disk(cause: str) -> BuildError:
    return BuildError(f"a table changed on disk while it was being written ({cause})")


class TableWriter:
    """A context manager. Unless `publish` is reached, it leaves nothing behind."""

    def __init__(self, folder: Path, material: Material) -> None:
        self._material = material
        self._final_path = table_path(folder, material)
        self._path = partial_path(folder, material)

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.callback(self._path.unlink, missing_ok=True)
            self._raw = cleanup.enter_context(_PatientFile(self._path, "x+"))
            # This layout checksums all of HDF5's own records.
            self._file = cleanup.enter_context(h5py.File(self._raw, "w", libver=("v110", "v110")))
            self._sides = [_SideWriter(self._file, name) for name in SIDES]
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def append(self, side: int, values: NDArray[np.uint8], plane_sizes: NDArray[np.uint8]) -> None:
        self._sides[side].append(values, plane_sizes)
        self._raw.raise_failure()

    def stream_makers(self) -> list[Callable[[], kernels.Stream]]:
        """For each side to move, a maker of streams over the placements appended so far."""
        return [
            partial(
                kernels.Stream,
                index_of(self._material),
                side,
                writer.placements,
                block_starts(writer.block_sizes()),
                writer.chunk_reader(),
                _changed_on_disk,
            )
            for side, writer in enumerate(self._sides)
        ]

    def publish(self, summary: Summary) -> None:
        for side in self._sides:
            side.finish()
        block_sizes = np.array([side.block_sizes() for side in self._sides], "<u2")
        checksums = np.array([crc for side in self._sides for crc in side.checksums], "<u4")
        self._file["block_sizes"] = block_sizes
        self._file["chunk_checksums"] = checksums
        # Only fixed-length strings: HDF5 keeps the others outside its checksums.
        attributes = {
            "queen_tablebase_format": np.array(FORMAT_VERSION, "<i4"),
            "material": np.array(str(self._material), "S"),
            "histogram": summary.histogram.astype("<u8"),
            "longest_wins": np.array(summary.longest_wins, "S"),
            "index_checksums": np.array([checksum(block_sizes.data), checksum(checksums.data)], "<u4"),
        }
        for name, value in attributes.items():
            self._file.attrs[name] = value
        self._file.close()
        self._raw.raise_failure()
        os.fsync(self._raw.fileno())
        self._path.replace(self._final_path)
