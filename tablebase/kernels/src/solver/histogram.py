"""Count solved positions by distance, and find a longest win."""

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import lowest_bit
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memchr
from cython.cimports.packing import with_value
from cython.cimports.planes import Plane, without, word_of
from cython.cimports.solver_structs import Slice
from cython.cimports.structs import Cursor

if not cython.compiled:
    from ..board.quiet import attacked_by, possible_positions, quiet_positions
    from ..table.index import seek


@cfunc
@nogil
@exceptval(check=False)
def total_of(sizes: pointer[uint8_t], count: uint64_t) -> uint64_t:
    total: uint64_t = 0
    for number in range(count):
        total += sizes[number]
    return total


@cfunc
@nogil
@exceptval(check=False)
def count_values(
    slice: pointer[Slice],
    colour: cython.int,
    first: uint64_t,
    count: uint64_t,
    values: pointer[uint8_t],
    counts: pointer[uint64_t],
) -> cython.void:
    """Add to the histogram. A stored position counts once for each mirror image of its anchor."""
    numbering = slice.numbering
    empty: uint64_t = 16
    for piece in range(8):
        empty -= numbering.counts[piece]
    while count:
        planes: uint64_t = min(count, numbering.per_anchor - first % numbering.per_anchor)
        images: uint64_t = numbering.images[first // numbering.per_anchor]
        quiet = total_of(slice.outputs[colour].plane_sizes + first - slice.batch_first, planes)
        counts[1] += images * (planes * empty * (empty - 1) - quiet)  # all that are not quiet
        for group in range(quiet // 4):
            for lane in range(4):
                counts[256 * lane + values[4 * group + lane]] += images
        for number in range(quiet - quiet % 4, quiet):
            counts[values[number]] += images
        values, first, count = values + quiet, first + planes, count - planes


@cfunc
@nogil
@exceptval(check=False)
def first_with_distance(
    slice: pointer[Slice], colour: cython.int, plies: cython.int, count: uint64_t
) -> uint64_t:
    """Find the first position with that distance, as 256 * its placement + its bit in the plane."""
    output = slice.outputs + colour
    found = cast(pointer[uint8_t], memchr(output.values, plies, output.size))
    values = output.values
    cursor = declare(Cursor)
    for place in range(count):
        if not found or values + output.plane_sizes[place] > found:
            seek(slice.numbering, address(cursor), slice.batch_first + place)
            safe = cursor.empty & ~attacked_by(colour, address(cursor.placement), cursor.empty)
            quiet = quiet_positions(colour, cursor.empty, safe)
            positions: Plane = without(possible_positions(cursor.empty), quiet)
            if found:
                positions = with_value(values, quiet, plies)
            for rank in range(4):
                if word_of(positions, rank):
                    queens: uint64_t = 64 * rank + lowest_bit(word_of(positions, rank))
                    return 256 * (slice.batch_first + place) + queens
        values += output.plane_sizes[place]
    return 0
