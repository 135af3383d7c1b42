"""The steps that visit placements in the file's order, before the induction and after it.

Conversions are looked up in this order because it reads the child tables nearly front to back.
"""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import (
    ALL_SQUARES,
    BLACK,
    Squares,
    ceil_div,
    lowest_bit,
    prefetch,
    prefetch_bytes,
)
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.planes import size_of
from cython.cimports.queen_lists import (
    LIST_ROOM,
    STAYS,
    QueenList,
    list_pairs,
    look_up,
    map_squares,
)
from cython.cimports.solver_structs import SEGMENT, PlaneInfo, Slice, WaitingPlanes
from cython.cimports.structs import BLOCK, QUEUE_PLANES, QUEUE_READS, Cursor, Location

if not cython.compiled:
    from ..board.quiet import attacked_by, quiet_positions
    from ..board.symmetry import SQUARE_IMAGE, SQUARE_ORIGIN, image_of, inverse_of
    from ..table.index import advance, anchor_entry, locate_image, seek
    from ..table.lookup_queue import read_queue
    from .conversions import queue_conversions, store_best_conversions
    from .histogram import total_of
    from .numbering import locate_plane
    from .plane_info import values_of
    from .sets import quiet_in


@cfunc
@nogil
@exceptval(check=False)
def measure_planes(slice: pointer[Slice], first: uint64_t, count: uint64_t) -> cython.void:
    """Count each plane's quiet positions, which says how much memory the values will take."""
    cursor = declare(Cursor)
    seek(slice.numbering, address(cursor), first)
    for place in range(first - slice.batch_first, first - slice.batch_first + count):
        for colour in range(2):
            safe = cursor.empty & ~attacked_by(colour, address(cursor.placement), cursor.empty)
            size = size_of(quiet_positions(colour, cursor.empty, safe))
            slice.outputs[colour].plane_sizes[place] = size
        advance(slice.numbering, address(cursor))


@cfunc
@nogil
@exceptval(check=False)
def _plane_at(
    slice: pointer[Slice], colour: cython.int, cursor: pointer[Cursor], number: uint64_t
) -> Location:
    """Find the plane of placement `number`. With pawns, Black's planes are in the file's order."""
    if not slice.numbering.has_pawns:
        return locate_plane(slice, colour, address(cursor.placement), 0)
    plane: uint64_t = number - slice.first
    return Location(plane if colour == BLACK else slice.halves[BLACK].infos[plane].opposite, 0, 0)


@cfunc
@nogil
@exceptval(check=False)
def _is_duplicate(slice: pointer[Slice], cursor: pointer[Cursor], number: uint64_t) -> cython.bint:
    """Does the file hold an earlier mirror image of this placement, with the same planes?"""
    if slice.numbering.has_pawns:
        return False
    placement = address(cursor.placement)
    symmetries: uint32_t = anchor_entry(slice.numbering, placement, False) & 254
    while symmetries:
        symmetry = lowest_bit(symmetries)
        if locate_image(slice.numbering, placement, False, cursor.anchor, symmetry).number < number:
            return True
        symmetries &= symmetries - 1
    return False


@cfunc
@inline
@nogil
@exceptval(check=False)
def _list_quiet(
    positions: pointer[QueenList], colour: cython.int, empty: Squares, safe: Squares
) -> cython.void:
    """List a plane's quiet positions in the order of their values. The mover's queen is `own`."""
    quiet = quiet_positions(colour, empty, safe)
    if colour == BLACK:
        positions.count = list_pairs(positions.other, positions.own, address(quiet), empty)
    else:
        positions.count = list_pairs(positions.own, positions.other, address(quiet), empty)


@cfunc
@nogil
@exceptval(check=False)
def _queue_placement_conversions(
    slice: pointer[Slice],
    waiting: pointer[WaitingPlanes],
    cursor: pointer[Cursor],
    number: uint64_t,
) -> cython.void:
    placement, empty = address(cursor.placement), cursor.empty
    attacked = declare(Squares[2])
    for colour in range(2):
        attacked[colour] = attacked_by(colour, placement, empty)
    for colour in range(2):
        half = slice.halves[colour]
        if half.colour == colour and slice.outputs[colour].plane_sizes[number - slice.batch_first]:
            plane = waiting.planes + waiting.count
            waiting.count += 1
            location = _plane_at(slice, colour, cursor, number)
            prefetch(half.infos + location.number)
            plane.half, plane.number, plane.first = half, location.number, waiting.queue.count
            # The values are in the order of the mirror image that is solved.
            positions, symmetry = address(plane.positions), location.symmetry
            safe = image_of(symmetry, empty & ~attacked[colour])
            _list_quiet(positions, colour, image_of(symmetry, empty), safe)
            if half.row_by_arrangement:
                map_squares(positions.own, positions.count, SQUARE_ORIGIN[symmetry])
                map_squares(positions.other, positions.count, SQUARE_ORIGIN[symmetry])
            queue_conversions(
                address(waiting.queue), slice.links, colour, placement, empty, attacked[1 - colour]
            )
            plane.end = waiting.queue.count


@cfunc
@nogil
@exceptval(-1)
def _convert_waiting(slice: pointer[Slice], waiting: pointer[WaitingPlanes]) -> cython.int:
    for number in range(waiting.count):
        plane = waiting.planes + number
        plane.values = values_of(plane.half, plane.number)
        prefetch_bytes(plane.values, 16)
    read_queue(address(waiting.queue))
    for number in range(waiting.count):
        plane = waiting.planes + number
        lookups, count = waiting.queue.lookups + plane.first, plane.end - plane.first
        store_best_conversions(
            plane.values, address(plane.positions), lookups, count, slice.is_later_pass
        )
    waiting.count = waiting.queue.count = 0
    return 0


@cfunc
@nogil
@exceptval(-1)
def convert_planes(slice: pointer[Slice], first: uint64_t, count: uint64_t) -> cython.int:
    """Give each quiet position the distance of its best conversion."""
    cursor = declare(Cursor)
    waiting = declare(WaitingPlanes)
    waiting.count = waiting.queue.count = 0
    seek(slice.numbering, address(cursor), first)
    for number in range(first, first + count):
        if not _is_duplicate(slice, address(cursor), number):
            _queue_placement_conversions(slice, address(waiting), address(cursor), number)
        if waiting.queue.count >= QUEUE_READS or waiting.count + 2 > QUEUE_PLANES:
            _convert_waiting(slice, address(waiting))
        advance(slice.numbering, address(cursor))
    return _convert_waiting(slice, address(waiting))


@cfunc
@nogil
@exceptval(check=False)
def plan_outputs(slice: pointer[Slice]) -> cython.void:
    """Find where each segment's values start, so that threads can collect them in any order."""
    for colour in range(2):
        output = slice.outputs + colour
        sizes = output.plane_sizes + slice.first - slice.batch_first
        for segment in range(ceil_div(slice.size, SEGMENT)):
            first: uint64_t = segment * SEGMENT
            output.segment_starts[segment] = output.size
            output.size += total_of(sizes + first, min(SEGMENT, slice.size - first))


@cfunc
@nogil
@exceptval(check=False)
def _reorder_values(
    output: pointer[uint8_t],
    values: pointer[uint8_t],
    info: pointer[PlaneInfo],
    solved_as: cython.int,
    colour: cython.int,
    symmetry: cython.int,
) -> cython.void:
    """Copy out a plane that was solved as a mirror image, or with the colours swapped."""
    positions = declare(QueenList)
    found = declare(uint8_t[LIST_ROOM])
    back = inverse_of(symmetry)
    _list_quiet(
        address(positions), colour, image_of(back, info.empty), image_of(back, info.safe[solved_as])
    )
    quiet, image = quiet_in(info, solved_as), SQUARE_IMAGE[symmetry]
    look_up(found, address(positions), ALL_SQUARES, STAYS, address(quiet), values, image, solved_as)
    memcpy(output, found, info.size)


@cfunc
@nogil
@exceptval(check=False)
def collect_values(
    slice: pointer[Slice],
    colour: cython.int,
    first: uint64_t,
    count: uint64_t,
    output: pointer[uint8_t],
) -> cython.void:
    """Copy the results to `output`, a block at a time so that its planes can be prefetched."""
    half = slice.halves[colour]
    locations = declare(Location[64])
    values = declare(cython.p_uchar[64])
    cursor = declare(Cursor)
    seek(slice.numbering, address(cursor), first)
    while count:
        planes: cython.int = min(count, BLOCK)
        count -= planes
        for plane in range(planes):
            locations[plane] = _plane_at(slice, colour, address(cursor), first + plane)
            prefetch(half.infos + locations[plane].number)
            if not slice.numbering.has_pawns:
                advance(slice.numbering, address(cursor))
        first += planes
        for plane in range(planes):
            values[plane] = values_of(half, locations[plane].number)
            prefetch_bytes(values[plane], 16)
        for plane in range(planes):
            info, symmetry = half.infos + locations[plane].number, locations[plane].symmetry
            if symmetry or half.colour != colour:
                _reorder_values(output, values[plane], info, half.colour, colour, symmetry)
            else:
                memcpy(output, values[plane], info.size)
            output += info.size
