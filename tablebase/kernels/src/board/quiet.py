"""Quiet positions: those in which the side to move cannot capture the queen at once."""

import cython
from cython import cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import ALL_SQUARES, BLACK, WHITE, Placement, Squares, lowest_bit
from cython.cimports.planes import Plane, PlanePairs, both, either, queen_on, same_square, without

if not cython.compiled:
    from .geometry import attacks, only, queen_attacks

# By half of the board and its occupancy: positions where the queens do not attack each other.
OUT_OF_SIGHT = declare(PlanePairs)


@cfunc
@nogil
@exceptval(check=False)
def attacked_by(side: cython.int, placement: pointer[Placement], empty: Squares) -> Squares:
    """Squares that the side's pieces attack.

    Its own queen can be ignored as a blocker: it would attack the squares behind it anyway.
    """
    attacked: Squares = 0
    for piece in range(4 * side, 4 * side + 4):
        squares: Squares = placement.squares[piece]
        while squares:
            attacked |= attacks(piece, lowest_bit(squares), ALL_SQUARES ^ empty)
            squares &= squares - 1
    return attacked


@cfunc
@nogil
@exceptval(check=False)
def possible_positions(empty: Squares) -> Plane:
    return without(both(queen_on(WHITE, empty), queen_on(BLACK, empty)), same_square())


@cfunc
@inline
@nogil
@exceptval(check=False)
def quiet_positions(side: cython.int, empty: Squares, safe: Squares) -> Plane:
    """`safe` holds the empty squares that the pieces of `side`, to move, do not attack."""
    occupied: Squares = ALL_SQUARES ^ empty
    apart = either(OUT_OF_SIGHT[0][occupied & 255], OUT_OF_SIGHT[1][occupied >> 8])
    return both(apart, both(queen_on(side, empty), queen_on(1 - side, safe)))


@cfunc
def _derive_sight() -> cython.void:
    for square in range(16):
        white_queen = queen_on(WHITE, only(square))
        for half in range(2):
            for occupied in range(256):
                seen: Squares = only(square) | queen_attacks(square, occupied << 8 * half)
                unseen = without(white_queen, queen_on(BLACK, seen))
                OUT_OF_SIGHT[half][occupied] = either(OUT_OF_SIGHT[half][occupied], unseen)


_derive_sight()
