"""What the reader and the writer of table files agree on."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from h5py import h5t
from isal import isal_zlib
from numpy.typing import NDArray

from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.layout import layout_of

FORMAT_VERSION = 1
SIDES = ("white", "black")  # the datasets of values, by side to move
BLOCK = kernels.BLOCK_PLACEMENTS
CHUNK = kernels.CHUNK_BYTES

# Makes values that add the bytes they load to the given meter.
ValuesMaker = Callable[[kernels.Meter], kernels.SideValues]


class Summary(NamedTuple):
    """For White and then Black to move: real positions by plies, and a longest win as FEN."""

    histogram: NDArray[np.uint64]
    longest_wins: list[str]


def pieces_in(total: int, piece: int) -> int:
    """Count the blocks or chunks that `total` fills, the last one in part."""
    return -(-total // piece)


def block_starts(block_sizes: NDArray[np.uint16]) -> NDArray[np.uint64]:
    starts = np.zeros(len(block_sizes) + 1, np.uint64)
    np.cumsum(block_sizes, dtype=np.uint64, out=starts[1:])
    return starts


def checksum(data: bytes | memoryview) -> int:
    return isal_zlib.crc32(data)


def deflate(chunks: list[memoryview]) -> list[bytes]:
    """Do what HDF5's gzip filter would, but outside h5py's lock."""
    blocks = kernels.deflate_chunks(b"".join(chunks))
    return [
        b"\x78\x01" + block + isal_zlib.adler32(chunk).to_bytes(4, "big")
        for chunk, block in zip(chunks, blocks, strict=True)
    ]


def inflate(deflated: bytes) -> bytes:
    """Undo HDF5's gzip filter, but never into more than one chunk. Nonsense gives no bytes."""
    try:
        return isal_zlib.decompressobj().decompress(deflated, CHUNK)
    except isal_zlib.error:  # type: ignore[misc]  # its stub calls this class an instance
        return b""


@cache
def hdf5_type(dtype: np.dtype[Any]) -> h5t.TypeID:
    return h5t.py_create(dtype)


@lru_cache(maxsize=256)
def index_of(material: Material) -> kernels.Index:
    return kernels.Index(layout_of(material).counts)
