"""Edges: the moves of rooks, bishops and knights to empty squares, which stay in the slice.

An edge names the target's plane, the squares that the piece crosses, and the symmetry under which
the target is stored. Such a move can be taken back, so the edges also lead to the predecessors.
"""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import ALL_SQUARES, PAWN, Squares, lowest_bit
from cython.cimports.grids import ByteByMove
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.planes import PlanePairs, queen_on
from cython.cimports.structs import Cursor, Slice, SliceSide

if not cython.compiled:
    from ..board.geometry import BETWEEN, attacks, only
    from ..table.index import anchor_entry, locate_image

CROSSING = declare(ByteByMove)  # numbers the 23 sets of squares that a move can cross
UNBLOCKED = declare(PlanePairs)  # by side and crossing: its queen is not in the way


@cfunc
@nogil
@exceptval(check=False)
def _add_edges(
    slice: pointer[Slice],
    half: pointer[SliceSide],
    cursor: pointer[Cursor],
    piece: cython.int,
    crossing: cython.int,
) -> cython.void:
    """Add the move that the cursor's placement shows as made."""
    numbering = slice.numbering
    placement = address(cursor.placement)
    entry: uint32_t = cursor.anchor << 8 | 1
    if piece == numbering.anchor_pieces[0]:
        entry = anchor_entry(numbering, placement, False)
    # An anchor that is its own image is stored with twin placements. An edge to each twin
    # repeats a move, but without it one of them would not be woken.
    symmetries: uint32_t = entry & 255
    while symmetries:
        location = locate_image(numbering, placement, False, entry >> 8, lowest_bit(symmetries))
        half.edge_targets[half.edge_count] = location.number - slice.first
        half.edge_routes[half.edge_count] = 8 * crossing + location.symmetry
        half.edge_count += 1
        symmetries &= symmetries - 1


@cfunc
@nogil
@exceptval(check=False)
def list_edges(slice: pointer[Slice], side: cython.int, cursor: pointer[Cursor]) -> cython.void:
    half = address(slice.sides[side])
    for piece in range(4 * side, 4 * side + PAWN):
        group: Squares = cursor.placement.squares[piece]
        origins = group
        while origins:
            origin = lowest_bit(origins)
            origins &= origins - 1
            targets: Squares = attacks(piece, origin, ALL_SQUARES ^ cursor.empty) & cursor.empty
            while targets:
                target = lowest_bit(targets)
                targets &= targets - 1
                cursor.placement.squares[piece] = group ^ only(origin) ^ only(target)
                _add_edges(slice, half, cursor, piece, CROSSING[origin][target])
        cursor.placement.squares[piece] = group


@cfunc
def _derive_crossings() -> cython.void:
    numbers: dict[int, int] = {}
    for origin in range(16):
        for target in range(16):
            crossed: Squares = BETWEEN[origin][target]
            crossing: uint64_t = numbers.setdefault(crossed, len(numbers))
            CROSSING[origin][target] = crossing
            for side in range(2):
                UNBLOCKED[side][crossing] = queen_on(side, ALL_SQUARES ^ crossed)


_derive_crossings()
