"""Count a solved slice's real positions by distance, and note a longest win."""

import cython
from cython import address, cfunc, exceptval, nogil, pointer
from cython.cimports.bits import bit_count, lowest_bit
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.planes import Plane, with_value, without, word_of
from cython.cimports.structs import Node, Slice, Tally

if not cython.compiled:
    from ..board.quiet import possible_positions


@cfunc
@nogil
@exceptval(check=False)
def _with_distance(node: pointer[Node], plies: cython.int) -> Plane:
    if plies == 1:
        return without(possible_positions(node.empty), node.quiet)
    return with_value(node.values, address(node.quiet), plies)


@cfunc
@nogil
@exceptval(check=False)
def _note_win(
    slice: pointer[Slice], side: cython.int, plies: cython.int, tally: pointer[Tally]
) -> cython.void:
    tally.longest_win = plies
    for plane in range(slice.size):
        found = _with_distance(slice.sides[side].nodes + plane, plies)
        for rank in range(4):
            if word_of(found, rank):
                tally.longest_placement = slice.first + plane
                tally.longest_queens = 64 * rank + lowest_bit(word_of(found, rank))
                return


@cfunc
@nogil
@exceptval(check=False)
def _count_anchor(
    first: pointer[Node], planes: uint64_t, images: uint64_t, tally: pointer[Tally]
) -> cython.void:
    values: pointer[uint8_t] = first.values
    quiet: uint64_t = first[planes - 1].values + first[planes - 1].size - values
    empty: uint64_t = bit_count(first.empty)
    tally.histogram[1] += images * (planes * empty * (empty - 1) - quiet)
    for number in range(quiet):
        tally.histogram[values[number]] += images


@cfunc
@nogil
@exceptval(check=False)
def tally_slice(slice: pointer[Slice], side: cython.int, tally: pointer[Tally]) -> cython.void:
    """A stored position counts as many times as its anchor has images."""
    per_anchor = slice.numbering.per_anchor
    for number in range(slice.size // per_anchor):
        images = slice.numbering.images[slice.first // per_anchor + number]
        _count_anchor(slice.sides[side].nodes + number * per_anchor, per_anchor, images, tally)
    longest: cython.int = 255
    while longest > tally.longest_win and not tally.histogram[longest]:
        longest -= 2
    if longest > tally.longest_win:
        _note_win(slice, side, longest, tally)
