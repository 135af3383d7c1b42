"""Read the stored planes of one table and side to move, loading only what is touched.

What is loaded only ever grows, so threads share it without locks. Dropping it frees its memory.
"""

from collections.abc import Callable

import cython
from cython import (
    address,
    cast,
    cclass,
    cfunc,
    declare,
    exceptval,
    final,
    nogil,
    pointer,
    sizeof,
    with_gil,
)
from cython.cimports.bits import Squares, add_atomically, publish, published, read_atomically
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy
from cython.cimports.planes import size_of
from cython.cimports.structs import BLOCK, CHUNK, Block, Cursor, Reader, StoredPlane

if not cython.compiled:
    from ..board.quiet import attacked_by, quiet_positions
    from .index import Index, advance, allocate, seek

BLOCK_PLACEMENTS = BLOCK
CHUNK_BYTES = CHUNK
UPKEEP = declare(uint64_t, 1 << 15)  # about what its index and its list of chunks take


@cfunc
@nogil
@exceptval(check=False)
def _account(reader: pointer[Reader], size: uint64_t) -> cython.void:
    add_atomically(address(reader.bytes_held), size)
    add_atomically(reader.meter, size)


@final
@cclass
class Meter:
    """Adds up the bytes that some `SideValues` have loaded."""

    total: uint64_t

    @property
    def bytes_loaded(self) -> int:
        return read_atomically(address(self.total))


@final
@cclass
class SideValues:
    """`block_starts` ends with the number of values; `damaged(cause)` makes the error to raise.

    `after_load()` is called whenever a chunk has been loaded.
    """

    reader: Reader
    index: Index
    block_starts: cython.const[uint64_t][::1]
    meter: Meter
    after_load: object
    read_chunk: object
    damaged: object
    chunks: list[bytes]

    def __cinit__(
        self,
        index: Index,
        side: cython.int,
        placements: uint64_t,
        block_starts: cython.const[uint64_t][::1],
        read_chunk: Callable[[int], bytes],
        damaged: Callable[[str], Exception],
        meter: Meter,
        after_load: Callable[[], None] | None = None,
    ) -> None:
        if side not in (0, 1) or placements > index.numbering.placements:
            raise ValueError("no such side or placements")
        blocks: uint64_t = (placements + BLOCK - 1) // BLOCK
        if len(block_starts) != blocks + 1 or block_starts[blocks] > 256 * placements:
            raise damaged("its block sizes do not fit its material")
        self.index, self.block_starts, self.meter = index, block_starts, meter
        self.read_chunk, self.damaged, self.chunks = read_chunk, damaged, []
        reader = address(self.reader)
        reader.numbering = address(index.numbering)
        reader.side = side
        reader.placements = placements
        reader.size = block_starts[blocks]
        reader.block_starts = address(block_starts[0])
        reader.blocks = cast(cython.pp_void, allocate(blocks, sizeof(cython.p_void)))
        reader.chunks = cast(
            cython.pp_void, allocate(reader.size // CHUNK + 1, sizeof(cython.p_void))
        )
        reader.meter = address(meter.total)
        self.after_load = after_load
        _account(reader, 16 * blocks + UPKEEP)
        reader.owner = cast(cython.p_void, self)

    def __dealloc__(self) -> None:
        if self.reader.blocks:
            for block in range((self.reader.placements + BLOCK - 1) // BLOCK):
                free(self.reader.blocks[block])
        free(self.reader.blocks)
        free(self.reader.chunks)

    @property
    def bytes_held(self) -> int:
        return read_atomically(address(self.reader.bytes_held))

    def load_all(self) -> None:
        """Load every chunk now, and let go of their source."""
        for chunk in range((self.reader.size + CHUNK - 1) // CHUNK):
            if not published(address(self.reader.chunks[chunk])):
                _load_chunk(address(self.reader), chunk)
        self.read_chunk = None


@cfunc
@with_gil
@exceptval(-1)
def _load_chunk(reader: pointer[Reader], chunk: uint64_t) -> cython.int:
    values = cast(SideValues, reader.owner)
    data: bytes = values.read_chunk(chunk)
    if data is None or len(data) < min(CHUNK, reader.size - chunk * CHUNK):
        raise values.damaged(f"chunk {chunk} is too short")
    values.chunks.append(data)
    publish(address(reader.chunks[chunk]), cast(cython.p_char, data))
    _account(reader, len(data))
    if values.after_load is not None:
        values.after_load()
    return 0


@cfunc
@with_gil
@exceptval(-1)
def _reject_block(reader: pointer[Reader], block: uint64_t) -> cython.int:
    raise cast(SideValues, reader.owner).damaged(f"block {block} has the wrong size")


@cfunc
@nogil
@exceptval(-1)
def _load_block(reader: pointer[Reader], number: uint64_t) -> cython.int:
    """Work out where each of a block's planes starts, which also checks the stored offsets."""
    block = cast(pointer[Block], malloc(sizeof(Block)))
    if not block:
        raise MemoryError
    cursor = declare(Cursor)
    seek(reader.numbering, address(cursor), number * BLOCK)
    size: uint64_t = 0
    for entry in range(min(BLOCK, reader.placements - number * BLOCK)):
        safe: Squares = cursor.empty & ~attacked_by(
            reader.side, address(cursor.placement), cursor.empty
        )
        block.entries[entry].offset = size
        block.entries[entry].safe = safe
        size += size_of(quiet_positions(reader.side, cursor.empty, safe))
        advance(reader.numbering, address(cursor))
    block.start = reader.block_starts[number]
    end = reader.block_starts[number + 1]
    if not block.start <= end <= reader.size or end - block.start != size:
        free(block)
        return _reject_block(reader, number)
    if publish(address(reader.blocks[number]), block):
        _account(reader, sizeof(Block))
    else:
        free(block)
    return 0


@cfunc
@nogil
@exceptval(-1)
def _point_at(reader: pointer[Reader], offset: uint64_t, plane: pointer[StoredPlane]) -> cython.int:
    slot = address(reader.chunks[offset // CHUNK])
    if not published(slot):
        _load_chunk(reader, offset // CHUNK)
    plane.values = cast(pointer[uint8_t], published(slot)) + offset % CHUNK
    return 0


@cfunc
@nogil
@exceptval(-1)
def read_plane(
    reader: pointer[Reader], number: uint64_t, empty: Squares, plane: pointer[StoredPlane]
) -> cython.int:
    """Fill `plane` for the placement that has this number and these empty squares."""
    if number >= reader.placements:
        raise IndexError("that placement has not been solved")
    slot = address(reader.blocks[number // BLOCK])
    if not published(slot):
        _load_block(reader, number // BLOCK)
    block = cast(pointer[Block], published(slot))
    entry = block.entries[number % BLOCK]
    plane.quiet = quiet_positions(reader.side, empty, entry.safe)
    plane.values = plane.joined
    size: uint64_t = size_of(plane.quiet)
    start: uint64_t = block.start + entry.offset
    room: uint64_t = CHUNK - start % CHUNK
    if size:
        _point_at(reader, start, plane)
    if size > room:
        memcpy(plane.joined, plane.values, room)
        _point_at(reader, start + room, plane)
        memcpy(plane.joined + room, plane.values, size - room)
        plane.values = plane.joined
    return 0
