"""What the readers and the writer of table files agree on."""

from typing import NamedTuple

from isal import isal_zlib

from ..kernels.dispatch import kernels

FORMAT_VERSION = 1
HALF_NAMES = ("white", "black")  # the datasets of values, by side to move
BLOCK = kernels.BLOCK_PLACEMENTS
PAGE = kernels.PAGE_BLOCKS
CHUNK = kernels.CHUNK_BYTES

checksum = isal_zlib.crc32


class FaultError(Exception):
    """What is wrong with a file. `TableFile` adds the file's name and the remedy."""


class Summary(NamedTuple):
    """For White and then Black to move: real positions by plies, and a longest win as FEN."""

    histogram: list[list[int]]
    longest_wins: list[str]


def deflate(chunks: list[memoryview]) -> list[bytes]:
    """Do what HDF5's gzip filter would, but outside h5py's lock."""
    blocks = kernels.deflate_chunks(b"".join(chunks))
    return [
        b"\x78\x01" + block + isal_zlib.adler32(chunk).to_bytes(4, "big")
        for chunk, block in zip(chunks, blocks, strict=True)
    ]


def inflate(deflated: bytes) -> bytes:
    """Undo HDF5's gzip filter, but never into more than one chunk. Bad data gives no bytes."""
    try:
        # Skip zlib's header and checksum, since every caller checks the stronger CRC-32.
        return isal_zlib.decompressobj(-15).decompress(deflated[2:], CHUNK)
    except isal_zlib.error:  # type: ignore[misc]  # its stub calls this class an instance
        return b""
