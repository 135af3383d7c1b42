"""The directory and footer that follow a table's HDF5 data, so that a lookup needs no HDF5.

Each record lies at an offset that follows from its number, and has a checksum of its own. So a
lookup reads the footer and two records, whatever the size of the table.
"""

from collections.abc import Callable, Iterable, Iterator
from struct import Struct
from typing import NamedTuple

from ..game.material import Material
from ..kernels.encoding import index_of
from ..util.ranges import ceil_div
from .format import BLOCK, CHUNK, FORMAT_VERSION, PAGE, FaultError, checksum

Read = Callable[[int, int], bytes]  # takes an offset in the file and a number of bytes

_MAGIC = b"QUEEN-TB"
_FOOTER = Struct("<8sI16sQQQQI")
_CHUNK = Struct("<QHI")
_START_BYTES, _CRC_BYTES = 8, 4
_FOOTER_BYTES = _FOOTER.size + _CRC_BYTES
_PAGE_BYTES = _START_BYTES + 2 * PAGE + _CRC_BYTES


class ChunkRecord(NamedTuple):
    offset: int
    size: int  # compressed
    checksum: int  # of the values


class HalfContents(NamedTuple):
    """What the directory says about one side to move."""

    block_sizes: bytes  # two for each block, little-endian
    page_starts: list[int]  # the offset of each page's first value, and last the number of values
    chunks: list[ChunkRecord]


def encode_directory(table: Material, start: int, halves: list[HalfContents], crc: int) -> bytes:
    """Return the bytes that follow `start` bytes of HDF5. `crc` is that of `chunk_checksums`."""
    data = bytearray()

    def add(records: Iterable[bytes]) -> None:
        for record in records:
            data.extend(record + _record_checksum(record, start + len(data)))

    for half in halves:
        add(_page_records(half))
        add(_CHUNK.pack(*chunk) for chunk in half.chunks)
    length, sizes = start + len(data) + _FOOTER_BYTES, [half.page_starts[-1] for half in halves]
    add([_FOOTER.pack(_MAGIC, FORMAT_VERSION, str(table).encode(), length, start, *sizes, crc)])
    return bytes(data)


def _page_records(half: HalfContents) -> Iterator[bytes]:
    for page, start in enumerate(half.page_starts[:-1]):
        sizes = half.block_sizes[2 * PAGE * page : 2 * PAGE * (page + 1)]
        yield start.to_bytes(_START_BYTES, "little") + sizes


def _record_checksum(record: bytes, offset: int) -> bytes:
    """The checksum starts from the offset, so that a record in the wrong place fails it."""
    return checksum(record, offset % 2**32).to_bytes(_CRC_BYTES, "little")


def _read_record(read: Read, offset: int, size: int) -> bytes:
    data = read(offset, size + _CRC_BYTES)
    record = data[:size]
    if data[size:] != _record_checksum(record, offset):
        raise FaultError(f"its directory fails a checksum at byte {offset}")
    return record


class Directory:
    """Finds the records of a file of `length` bytes.

    It raises `FaultError` unless the file ends in a sound footer of this table and format version.
    """

    def __init__(self, table: Material, read: Read, length: int) -> None:
        footer = _read_record(read, max(0, length - _FOOTER_BYTES), _FOOTER.size)
        magic, version, name, stated_length, start, white, black, crc = _FOOTER.unpack(footer)
        expected = _MAGIC, FORMAT_VERSION, str(table).encode(), length
        if (magic, version, name.rstrip(b"\0"), stated_length) != expected:
            raise FaultError("its footer is that of another file")
        self.start: int = start
        self.sizes: tuple[int, int] = white, black  # the number of values, by side to move
        self.fingerprint: int = crc  # the same in all files that hold the same values
        self._blocks = ceil_div(index_of(table).placements, BLOCK)
        pages = ceil_div(self._blocks, PAGE)
        self._page_bytes = 2 * self._blocks + pages * (_START_BYTES + _CRC_BYTES)
        white_bytes = self._page_bytes + ceil_div(white, CHUNK) * (_CHUNK.size + _CRC_BYTES)
        self._half_starts: tuple[int, int] = start, start + white_bytes

    def page(self, read: Read, side: int, number: int) -> tuple[int, bytes]:
        """Return the offset of the page's first value, and the sizes of its blocks."""
        size = _START_BYTES + 2 * min(PAGE, self._blocks - PAGE * number)
        record = _read_record(read, self._half_starts[side] + number * _PAGE_BYTES, size)
        return int.from_bytes(record[:_START_BYTES], "little"), record[_START_BYTES:]

    def chunk(self, read: Read, side: int, number: int) -> tuple[int, int, int]:
        """Return the fields of a `ChunkRecord`."""
        offset = self._half_starts[side] + self._page_bytes + number * (_CHUNK.size + _CRC_BYTES)
        return _CHUNK.unpack(_read_record(read, offset, _CHUNK.size))
