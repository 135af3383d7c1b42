"""Read many planes together, so that their cache misses overlap.

Finding a plane's values takes three loads, each of which needs the one before: its block's address,
its entry there, and the values. Each is prefetched for the whole queue before the next is made.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import (
    ALL_SQUARES,
    Placement,
    Squares,
    prefetch,
    prefetch_bytes,
    published,
)
from cython.cimports.libc.stdint import uint8_t, uint16_t
from cython.cimports.libc.string import memset
from cython.cimports.queen_lists import STAYS, QueenList, list_pairs, look_up
from cython.cimports.structs import BLOCK, PAGE, Link, Lookup, LookupQueue, Page

if not cython.compiled:
    from ..board.symmetry import SQUARE_IMAGE
    from .index import locate
    from .lookup import read_position, squares_in
    from .values import TableHalf, loaded_block, read_plane


@cfunc
@inline
@nogil
@exceptval(check=False)
def queue_lookup(
    queue: pointer[LookupQueue],
    link: Link,
    placement: pointer[Placement],
    side: cython.int,
    origins: Squares,
    target: cython.int,
) -> cython.void:
    """Ask for a placement's plane. The side's queen goes from `origins` to `target`, or STAYS."""
    lookup = queue.lookups + queue.count
    queue.count += 1
    lookup.reader = link.reader
    lookup.location = locate(link.reader.numbering, placement, link.swapped)
    lookup.origins, lookup.target, lookup.own_is_black = origins, target, side ^ link.swapped
    if lookup.location.number < link.reader.placements:
        block = lookup.location.number // BLOCK
        page = cast(pointer[Page], published(link.reader.pages + block // PAGE))
        prefetch(address(page.blocks[block % PAGE]) if page else cython.NULL)


@cfunc
@nogil
@exceptval(-1)
def read_queue(queue: pointer[LookupQueue]) -> cython.int:
    for number in range(queue.count):
        lookup = queue.lookups + number
        is_stored: cython.bint = lookup.location.number < lookup.reader.placements
        if is_stored and (block := loaded_block(lookup.reader, lookup.location.number // BLOCK)):
            prefetch(block)
            prefetch(block.entries + lookup.location.number % BLOCK)
    for number in range(queue.count):
        lookup = queue.lookups + number
        read_plane(
            lookup.reader, lookup.location.number, lookup.location.empty, address(lookup.plane)
        )
        prefetch_bytes(lookup.plane.values, 16)
    return 0


@cfunc
@inline
@nogil
@exceptval(check=False)
def values_after(
    lookup: pointer[Lookup], positions: pointer[QueenList], found: pointer[uint8_t]
) -> cython.void:
    """Give each position a probe's plies after the move, or 1 if it has no such move."""
    plane, image = address(lookup.plane), SQUARE_IMAGE[lookup.location.symmetry]
    look_up(
        found,
        positions,
        lookup.origins,
        lookup.target,
        address(plane.quiet),
        plane.values,
        image,
        lookup.own_is_black,
    )


def grid_of(values: TableHalf, swapped: cython.bint, board: bytes, row_side: bool) -> bytes:
    """Look up 16 × 16 squares of `row_side`'s queen and the other, to be compared with probes."""
    link = Link(address(values.reader), swapped)
    placement = declare(Placement)
    queens = declare(Squares[2])
    queue = declare(LookupQueue)
    positions = declare(QueenList)
    lanes = declare(uint16_t[16])
    memset(lanes, 255, 32)
    grid = declare(uint8_t[256])
    read_position(link, squares_in(board), address(placement), queens)
    queue.count = 0
    queue_lookup(address(queue), link, address(placement), bool(row_side), ALL_SQUARES, STAYS)
    read_queue(address(queue))
    for rank in range(4):
        positions.count = list_pairs(positions.own, positions.other, lanes, 15 << 4 * rank)
        values_after(queue.lookups, address(positions), grid + 64 * rank)
    return cast(cython.p_char, grid)[:256]
