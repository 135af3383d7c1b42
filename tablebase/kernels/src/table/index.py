"""Number a material's placements, and find the placement that has a number.

    number = (((anchor * ways_1 + digit_1) * ways_2 + digit_2) ...

Each digit is the colexicographic rank of one group of like pieces among the squares still free.
"""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, final, nogil, pointer, sizeof
from cython.cimports.bits import (
    ALL_SQUARES,
    Squares,
    bit_count,
    lowest_bit,
    squeeze,
    unsqueeze,
)
from cython.cimports.grids import SquaresByRank
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.structs import MIRROR_RANKS, Cursor, Location, Numbering, Placement

from tablebase.kernels.layout import Layout

if not cython.compiled:
    from ..board.symmetry import after_mirror, image_of, inverse_of

MOST_ALIKE = declare(cython.int, 4)
COLEX_RANK = declare(uint16_t[1 << 16])  # among the sets of the same size
COLEX_SET = declare(SquaresByRank)


@cfunc
@nogil
@exceptval(check=False)
def anchor_key(first: Squares, second: Squares) -> uint32_t:
    """Number an anchor of two groups of pawns, or of one group that is given twice."""
    return COLEX_RANK[first] + (0 if first == second else 120 * COLEX_RANK[second])


@cfunc
@nogil
@exceptval(check=False)
def anchor_entry(
    numbering: pointer[Numbering], placement: pointer[Placement], swapped: cython.bint
) -> uint32_t:
    mirror: cython.int = MIRROR_RANKS * swapped
    first = image_of(mirror, placement.squares[numbering.anchor_pieces[0] ^ 4 * swapped])
    second = image_of(mirror, placement.squares[numbering.anchor_pieces[1] ^ 4 * swapped])
    return numbering.anchor_lookup[anchor_key(first, second)]


@cfunc
@nogil
@exceptval(check=False)
def locate_image(
    numbering: pointer[Numbering],
    placement: pointer[Placement],
    swapped: cython.bint,
    anchor: uint32_t,
    symmetry: cython.int,
) -> Location:
    """Number the placement's image under a symmetry that turns its anchor into `anchor`."""
    number: uint64_t = anchor
    empty: Squares = ALL_SQUARES ^ (
        numbering.anchors[2 * anchor] | numbering.anchors[2 * anchor + 1]
    )
    for group in range(numbering.groups):
        squares = image_of(symmetry, placement.squares[numbering.group_piece[group] ^ 4 * swapped])
        number = number * numbering.group_ways[group] + COLEX_RANK[squeeze(squares, empty)]
        empty ^= squares
    return Location(number, symmetry, empty)


@cfunc
@nogil
@exceptval(check=False)
def locate(
    numbering: pointer[Numbering], placement: pointer[Placement], swapped: cython.bint
) -> Location:
    """Find a legal placement of the material, or with `swapped` one of its colour swap."""
    entry = anchor_entry(numbering, placement, swapped)
    symmetry = after_mirror(lowest_bit(entry), MIRROR_RANKS * swapped)
    return locate_image(numbering, placement, swapped, entry >> 8, symmetry)


@cfunc
@nogil
@exceptval(check=False)
def _place_pieces(numbering: pointer[Numbering], cursor: pointer[Cursor]) -> cython.void:
    empty: Squares = ALL_SQUARES
    for group in range(2):
        squares: Squares = numbering.anchors[2 * cursor.anchor + group]
        cursor.placement.squares[numbering.anchor_pieces[group]] = squares
        empty &= ~squares
    for group in range(numbering.groups):
        piece = numbering.group_piece[group]
        squares = unsqueeze(COLEX_SET[numbering.counts[piece]][cursor.digits[group]], empty)
        cursor.placement.squares[piece] = squares
        empty ^= squares
    cursor.empty = empty


@cfunc
@nogil
@exceptval(check=False)
def seek(numbering: pointer[Numbering], cursor: pointer[Cursor], number: uint64_t) -> cython.void:
    for piece in range(8):
        cursor.placement.squares[piece] = 0
    for group in range(numbering.groups - 1, -1, -1):
        cursor.digits[group] = number % numbering.group_ways[group]
        number //= numbering.group_ways[group]
    cursor.anchor = number
    _place_pieces(numbering, cursor)


@cfunc
@nogil
@exceptval(check=False)
def advance(numbering: pointer[Numbering], cursor: pointer[Cursor]) -> cython.void:
    """Step to the next placement; after the last one, round to the first."""
    group: cython.int = numbering.groups - 1
    while group >= 0 and cursor.digits[group] + 1 == numbering.group_ways[group]:
        cursor.digits[group] = 0
        group -= 1
    if group >= 0:
        cursor.digits[group] += 1
    elif (cursor.anchor + 1) * numbering.per_anchor < numbering.placements:
        cursor.anchor += 1
    else:
        cursor.anchor = 0
    _place_pieces(numbering, cursor)


@cfunc
def allocate(count: cython.size_t, size: cython.size_t) -> cython.p_void:
    memory = calloc(max(count, 1), size)
    if not memory:
        raise MemoryError
    return memory


@final
@cclass
class Index:
    """The numbering of one material, with the anchors that `layout.py` lists for it."""

    numbering: Numbering

    def __cinit__(self, counts: tuple[int, ...]) -> None:
        layout = Layout(counts)
        numbering = address(self.numbering)
        numbering.counts = counts
        numbering.anchor_pieces = layout.anchor_pieces
        numbering.has_pawns = layout.has_pawns
        numbering.per_anchor = layout.per_anchor
        numbering.per_slice = layout.per_slice
        numbering.placements = layout.placements
        numbering.groups = len(layout.groups)
        for group, (piece, ways) in enumerate(layout.groups):
            numbering.group_piece[group] = piece
            numbering.group_ways[group] = ways
        self._list_anchors(layout.anchors)

    @cfunc
    def _list_anchors(self, anchors: tuple[tuple[int, int], ...]) -> cython.void:
        numbering = address(self.numbering)
        keys = 120 * 120 if numbering.has_pawns else 1820
        numbering.anchor_lookup = cast(pointer[uint32_t], allocate(keys, sizeof(uint32_t)))
        numbering.anchors = cast(pointer[uint16_t], allocate(2 * len(anchors), sizeof(uint16_t)))
        numbering.images = cast(pointer[uint8_t], allocate(len(anchors), 1))
        anchor: uint32_t
        first: Squares
        second: Squares
        for anchor, (first, second) in enumerate(anchors):
            numbering.anchors[2 * anchor] = first
            numbering.anchors[2 * anchor + 1] = second
            for symmetry in range(2 if numbering.has_pawns else 8):
                back = inverse_of(symmetry)
                key = anchor_key(image_of(back, first), image_of(back, second))
                numbering.images[anchor] += numbering.anchor_lookup[key] == 0
                numbering.anchor_lookup[key] |= anchor << 8 | 1 << symmetry

    def __dealloc__(self) -> None:
        free(self.numbering.anchor_lookup)
        free(self.numbering.anchors)
        free(self.numbering.images)


@cfunc
def _derive_colex() -> cython.void:
    seen = declare(cython.int[5], [0, 0, 0, 0, 0])
    for squares in range(1 << 16):
        size = bit_count(squares)
        if size <= MOST_ALIKE:
            COLEX_RANK[squares] = seen[size]
            COLEX_SET[size][seen[size]] = squares
            seen[size] += 1


_derive_colex()
