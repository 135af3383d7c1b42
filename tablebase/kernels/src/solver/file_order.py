"""The steps that visit placements in the file's order, before the induction and after it.

Conversions are looked up in this order because it reads the child tables nearly front to back.
"""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import BLACK, Squares, ceil_div, lowest_bit, prefetch
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.planes import Plane, size_of, word_of
from cython.cimports.solver_structs import SEGMENT, PlaneInfo, Slice
from cython.cimports.structs import BLOCK, Cursor, Location

if not cython.compiled:
    from ..board.quiet import attacked_by, quiet_positions
    from ..board.symmetry import image_of, inverse_of
    from ..table.index import advance, anchor_entry, locate_image, seek
    from .conversions import SCORE_INDEX, merge_stored_scores, score_conversions, store_scores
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
@nogil
@exceptval(-1)
def _convert_placement(
    slice: pointer[Slice], cursor: pointer[Cursor], number: uint64_t
) -> cython.int:
    placement = address(cursor.placement)
    scores = declare(uint8_t[256])
    attacked = declare(Squares[2])
    for colour in range(2):
        attacked[colour] = attacked_by(colour, placement, cursor.empty)
    for colour in range(2):
        half = slice.halves[colour]
        size = slice.outputs[colour].plane_sizes[number - slice.batch_first]
        if size and half.colour == colour:
            location = _plane_at(slice, colour, cursor, number)
            prefetch(half.infos + location.number)
            safe: Squares = cursor.empty & ~attacked[colour]
            defended = attacked[1 - colour]
            score_conversions(scores, slice.links, colour, placement, cursor.empty, safe, defended)
            quiet = quiet_in(half.infos + location.number, colour)
            values = values_of(half, location.number)
            if slice.is_later_pass:
                merge_stored_scores(scores, values, colour, location.symmetry, quiet)
            store_scores(values, scores, colour, location.symmetry, quiet)
    return 0


@cfunc
@nogil
@exceptval(-1)
def convert_planes(slice: pointer[Slice], first: uint64_t, count: uint64_t) -> cython.int:
    """Give each quiet position the distance of its best conversion."""
    cursor = declare(Cursor)
    seek(slice.numbering, address(cursor), first)
    for number in range(first, first + count):
        if not _is_duplicate(slice, address(cursor), number):
            _convert_placement(slice, address(cursor), number)
        advance(slice.numbering, address(cursor))
    return 0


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
    by_queens = declare(uint8_t[256])
    quiet: Plane = quiet_in(info, solved_as)
    for rank in range(4):
        index = SCORE_INDEX[solved_as][symmetry] + 64 * rank
        left: uint64_t = word_of(quiet, rank)
        while left:
            by_queens[index[lowest_bit(left)]] = values[0]
            values += 1
            left &= left - 1
    back = inverse_of(symmetry)
    empty, safe = image_of(back, info.empty), image_of(back, info.safe[solved_as])
    quiet = quiet_positions(colour, empty, safe)
    for rank in range(4):
        index = SCORE_INDEX[colour][0] + 64 * rank
        left = word_of(quiet, rank)
        while left:
            output[0] = by_queens[index[lowest_bit(left)]]
            output += 1
            left &= left - 1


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
            prefetch(values[plane])
        for plane in range(planes):
            info, symmetry = half.infos + locations[plane].number, locations[plane].symmetry
            if symmetry or half.colour != colour:
                _reorder_values(output, values[plane], info, half.colour, colour, symmetry)
            else:
                memcpy(output, values[plane], info.size)
            output += info.size
