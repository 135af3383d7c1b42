"""Number a material's placements, and find the placement that has a number.

    number = (((anchor * ways_1 + digit_1) * ways_2 + digit_2) ...

Each digit is the colexicographic index of one group of like pieces among the squares still free.
"""

from functools import cache
from math import comb

import cython
from cython import address, cclass, cfunc, exceptval, final, nogil, pointer
from cython.cimports.bits import (
    ALL_SQUARES,
    PAWN,
    Placement,
    Squares,
    bit_count,
    lowest_bit,
    squeeze,
    unsqueeze,
)
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.structs import MIRROR_RANKS, Cursor, Location, Numbering

if not cython.compiled:
    from ..board.symmetry import after_mirror, image_of
    from .anchors import COLEX_INDEX, COLEX_SET, MOST_ALIKE, Anchors, anchor_key

shared_anchors = cache(Anchors)


@cfunc
@nogil
@exceptval(check=False)
def anchor_entry(
    numbering: pointer[Numbering], placement: pointer[Placement], swapped: cython.bint
) -> uint32_t:
    """Return 256 * the stored anchor's number + a bit for each symmetry that leads to it."""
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
        number = number * numbering.group_ways[group] + COLEX_INDEX[squeeze(squares, empty)]
        empty ^= squares
    return Location(number, symmetry, empty)


@cfunc
@nogil
@exceptval(check=False)
def locate(
    numbering: pointer[Numbering], placement: pointer[Placement], swapped: cython.bint
) -> Location:
    """Find where a placement is stored. With `swapped`, its colours are exchanged first."""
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
    """Step to the next placement. The last one is followed by the first."""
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


@final
@cclass
class Index:
    """The numbering of one material. `counts` says how many of each piece it has."""

    numbering: Numbering
    anchors: Anchors

    def __cinit__(self, counts: tuple[int, ...]) -> None:
        fits = len(counts) == 8 and 0 <= min(counts) <= max(counts) <= MOST_ALIKE
        if not fits or sum(counts) > 12 or max(counts[PAWN], counts[4 + PAWN]) > 2:
            raise ValueError(f"no material has the piece counts {counts}")
        numbering = address(self.numbering)
        numbering.counts = counts
        self._choose_anchors()
        self._list_groups()
        numbering.placements = numbering.per_anchor * len(self.anchors.entries)
        numbering.per_slice = numbering.per_anchor if numbering.has_pawns else numbering.placements

    @cfunc
    def _choose_anchors(self) -> cython.void:
        """The anchor is the pawns or, without pawns, the rarest kind of piece."""
        numbering = address(self.numbering)
        counts = numbering.counts
        numbering.has_pawns = counts[PAWN] or counts[4 + PAWN]
        if numbering.has_pawns:
            numbering.anchor_pieces = [PAWN, 4 + PAWN]
            self.anchors = shared_anchors(counts[PAWN], counts[4 + PAWN], 0)
        else:
            rarest: cython.int = 0
            for piece in range(8):
                if counts[piece] and (not counts[rarest] or counts[piece] < counts[rarest]):
                    rarest = piece
            numbering.anchor_pieces = [rarest, rarest]
            self.anchors = shared_anchors(0, 0, counts[rarest])
        numbering.anchors, numbering.images = self.anchors.squares, self.anchors.images
        numbering.anchor_lookup, numbering.symmetries = self.anchors.lookup, self.anchors.distinct

    @cfunc
    def _list_groups(self) -> cython.void:
        numbering = address(self.numbering)
        free_squares: cython.int = 16 - bit_count(numbering.anchors[0] | numbering.anchors[1])
        numbering.per_anchor = 1
        for piece in range(8):
            count = numbering.counts[piece]
            if count and piece not in (numbering.anchor_pieces[0], numbering.anchor_pieces[1]):
                numbering.group_piece[numbering.groups] = piece
                numbering.group_ways[numbering.groups] = comb(free_squares, count)
                numbering.per_anchor *= numbering.group_ways[numbering.groups]
                numbering.groups += 1
                free_squares -= count

    @property
    def placements(self) -> int:
        return self.numbering.placements

    @property
    def per_anchor(self) -> int:
        return self.numbering.per_anchor

    @property
    def per_slice(self) -> int:
        return self.numbering.per_slice

    def pawn_steps(self) -> list[int]:
        """For each anchor, count the steps that its pawns have left before they promote."""
        return [entry >> 32 for entry in self.anchors.entries]
