"""Read the stored planes of one table and side to move, loading only what is touched.

A placement's number gives its page and its block, and those give the offset of its values in a
chunk. Nothing that is loaded changes or is freed while its `TableHalf` lives, so threads share it
without locks.
"""

from collections.abc import Callable
from typing import Any

import cython
from cython import (
    address,
    cast,
    cclass,
    cfunc,
    declare,
    exceptval,
    final,
    inline,
    nogil,
    pointer,
    sizeof,
    with_gil,
)
from cython.cimports.bits import (
    Squares,
    add_atomically,
    ceil_div,
    publish,
    published,
    read_atomically,
)
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy
from cython.cimports.planes import size_of
from cython.cimports.structs import (
    BLOCK,
    CHUNK,
    OVERRUN,
    PAGE,
    Block,
    Cursor,
    Page,
    Reader,
    StoredPlane,
)

if not cython.compiled:
    from ..board.quiet import attacked_by, quiet_positions
    from .anchors import allocate
    from .index import Index, advance, seek

BLOCK_PLACEMENTS = BLOCK
PAGE_BLOCKS = PAGE
CHUNK_BYTES = CHUNK
INDEX_BYTES_PER_PLANE = (sizeof(Block) + 24.0) / BLOCK  # 24 are for its page and for malloc
OBJECT_BYTES = declare(uint64_t, 1024)  # about what the Python objects of an open table take


@cfunc
@nogil
@exceptval(check=False)
def _account(reader: pointer[Reader], size: uint64_t) -> cython.void:
    add_atomically(address(reader.bytes_held), size)
    add_atomically(reader.meter, size)


@final
@cclass
class Meter:
    """Adds up the bytes that some `TableHalf` load, and calls `when_full()` above `limit`."""

    total: uint64_t
    limit = declare(object, visibility="public")
    when_full: Any

    def __init__(self, limit: int = 0, when_full: Callable[[], None] | None = None) -> None:
        self.limit, self.when_full = limit, when_full

    @property
    def bytes_held(self) -> int:
        return read_atomically(address(self.total))

    def subtract(self, size: uint64_t) -> None:
        add_atomically(address(self.total), -size)

    def check(self) -> None:
        if self.when_full is not None and self.bytes_held > self.limit:
            self.when_full()


@final
@cclass
class TableHalf:
    """The `size` values of a table's first `placements` placements, with one side to move.

    `source.read_page(side, number)` gives the offset of a page's first value and its block sizes,
    `source.read_chunk(side, number)` a chunk, and `source.damaged(cause)` the error to raise.
    """

    reader: Reader
    index: Index
    meter: Meter
    source: Any
    page_count: uint64_t
    chunk_count: uint64_t
    chunks: list[bytes]

    def __cinit__(
        self,
        index: Index,
        side: cython.int,
        placements: uint64_t,
        size: uint64_t,
        source: Any,
        meter: Meter,
    ) -> None:
        if side not in (0, 1) or placements > index.numbering.placements:
            raise ValueError("no such side or placements")
        if size > 256 * placements:
            raise source.damaged("its number of values does not fit its material")
        self.index, self.meter, self.source, self.chunks = index, meter, source, []
        self.page_count = ceil_div(placements, PAGE * BLOCK)
        self.chunk_count = ceil_div(size, CHUNK)
        reader = address(self.reader)
        reader.numbering, reader.side = address(index.numbering), side
        reader.placements, reader.size = placements, size
        reader.pages = cast(cython.pp_void, allocate(self.page_count, sizeof(cython.p_void)))
        reader.chunks = cast(cython.pp_void, allocate(self.chunk_count, sizeof(cython.p_void)))
        reader.meter, reader.owner = address(meter.total), cast(cython.p_void, self)
        _account(
            reader, OBJECT_BYTES + sizeof(cython.p_void) * (self.page_count + self.chunk_count)
        )

    def __dealloc__(self) -> None:
        for number in range(self.page_count if self.reader.pages else 0):
            page = cast(pointer[Page], self.reader.pages[number])
            for block in range(PAGE if page else 0):
                free(page.blocks[block])
            free(page)
        free(self.reader.pages)
        free(self.reader.chunks)

    @property
    def bytes_held(self) -> int:
        return read_atomically(address(self.reader.bytes_held))

    @property
    def size(self) -> int:
        return self.reader.size

    def load_chunks(self) -> None:
        for number in range(self.chunk_count):
            _load_chunk(address(self.reader), number)


@cfunc
@with_gil
@exceptval(-1)
def _load_chunk(reader: pointer[Reader], number: uint64_t) -> cython.int:
    values = cast(TableHalf, reader.owner)
    data: bytes = values.source.read_chunk(reader.side, number)
    if data is None or len(data) < min(CHUNK, reader.size - number * CHUNK):
        raise values.source.damaged(f"chunk {number} is too short")
    values.chunks.append(data)
    publish(reader.chunks + number, cast(cython.p_char, data))
    _account(reader, len(data))
    values.meter.check()
    return 0


@cfunc
@with_gil
@exceptval(-1)
def _load_page(reader: pointer[Reader], number: uint64_t) -> cython.int:
    """Add up a page's block sizes, which gives the offset of each block's values."""
    source = cast(TableHalf, reader.owner).source
    start: uint64_t
    data: bytes
    start, data = source.read_page(reader.side, number)
    blocks: uint64_t = min(PAGE, ceil_div(reader.placements, BLOCK) - number * PAGE)
    if data is None or len(data) != 2 * blocks:
        raise source.damaged(f"page {number} of its block sizes has the wrong length")
    sizes = cast(pointer[uint8_t], cast(cython.p_char, data))
    page = cast(pointer[Page], allocate(1, sizeof(Page)))
    page.starts[0] = start
    for block in range(blocks):
        page.starts[block + 1] = page.starts[block] + sizes[2 * block] + 256 * sizes[2 * block + 1]
    if publish(reader.pages + number, page):
        _account(reader, sizeof(Page))
    else:
        free(page)
    return 0


@cfunc
@nogil
@exceptval(-1)
def find_page(
    reader: pointer[Reader], number: uint64_t, page: pointer[pointer[Page]]
) -> cython.int:
    if not published(reader.pages + number):
        _load_page(reader, number)
    page[0] = cast(pointer[Page], published(reader.pages + number))
    return 0


@cfunc
@with_gil
@exceptval(-1)
def _reject_block(reader: pointer[Reader], block: uint64_t) -> cython.int:
    raise cast(TableHalf, reader.owner).source.damaged(f"block {block} has the wrong size")


@cfunc
@nogil
@exceptval(-1)
def _load_block(reader: pointer[Reader], number: uint64_t) -> cython.int:
    """Work out where each of a block's planes starts, which also checks the stored offsets."""
    page: pointer[Page] = cython.NULL
    find_page(reader, number // PAGE, address(page))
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
    block.start = page.starts[number % PAGE]
    end = page.starts[number % PAGE + 1]
    if not block.start <= end <= reader.size or end - block.start != size:
        free(block)
        return _reject_block(reader, number)
    if publish(page.blocks + number % PAGE, block):
        _account(reader, sizeof(Block))
    else:
        free(block)
    return 0


@cfunc
@inline
@nogil
@exceptval(check=False)
def loaded_block(reader: pointer[Reader], number: uint64_t) -> pointer[Block]:
    """Return NULL unless the block has been loaded."""
    page = cast(pointer[Page], published(reader.pages + number // PAGE))
    return cast(pointer[Block], published(page.blocks + number % PAGE) if page else cython.NULL)


@cfunc
@nogil
@exceptval(-1)
def point_at(reader: pointer[Reader], offset: uint64_t, plane: pointer[StoredPlane]) -> cython.int:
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
    while not (block := loaded_block(reader, number // BLOCK)):
        _load_block(reader, number // BLOCK)
    entry = block.entries[number % BLOCK]
    plane.quiet = quiet_positions(reader.side, empty, entry.safe)
    plane.values = plane.joined
    size: uint64_t = size_of(plane.quiet)
    plane.size = size
    start: uint64_t = block.start + entry.offset
    room: uint64_t = min(CHUNK - start % CHUNK, reader.size - start)
    if size:
        point_at(reader, start, plane)
    if size and size + OVERRUN > room:
        memcpy(plane.joined, plane.values, min(size, room))
        if size > room:
            point_at(reader, start + room, plane)
            memcpy(plane.joined + room, plane.values, size - room)
        plane.values = plane.joined
    return 0
