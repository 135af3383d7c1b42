"""Number one side's planes as a matrix, in which every reversible move stays within its row.

    plane = row * columns + column

A row fixes what stands still while the side moves: the pawns and the opponent's pieces. A column
says where the side's own rooks, bishops and knights stand on the squares left free. The
arrangements of some pieces are numbered from 0.
"""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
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
from cython.cimports.solver_structs import Binomials, Row, Slice, SliceHalf
from cython.cimports.structs import Location, Numbering

if not cython.compiled:
    from ..board.geometry import only
    from ..board.symmetry import image_of, inverse_of
    from ..table.anchors import COLEX_INDEX, COLEX_SET

CHOOSE = declare(Binomials)


@cfunc
@nogil
@exceptval(check=False)
def colours_solved(slice: pointer[Slice]) -> cython.int:
    """Only White is solved if the material has no pawns and is its own colour swap."""
    return 1 if slice.halves[0] == slice.halves[1] else 2


@cfunc
@nogil
@exceptval(check=False)
def count_arrangements(counts: pointer[cython.int], squares: cython.int) -> uint32_t:
    """Count the ways to put `counts` rooks, bishops and knights on that many squares."""
    ways: uint32_t = 1
    for kind in range(PAWN):
        ways *= CHOOSE[squares][counts[kind]]
        squares -= counts[kind]
    return ways


@cfunc
@nogil
@exceptval(check=False)
def arrangement_of(
    placement: pointer[Placement], colour: cython.int, symmetry: cython.int, free: Squares
) -> uint32_t:
    """Number one colour's rooks, bishops and knights on the `free` squares, after `symmetry`."""
    arrangement: uint32_t = 0
    for piece in range(4 * colour, 4 * colour + PAWN):
        if placement.squares[piece]:
            squares = image_of(symmetry, placement.squares[piece])
            ways = CHOOSE[bit_count(free)][bit_count(squares)]
            arrangement = arrangement * ways + COLEX_INDEX[squeeze(squares, free)]
            free ^= squares
    return arrangement


@cfunc
@nogil
@exceptval(check=False)
def place_arrangement(
    placement: pointer[Placement],
    colour: cython.int,
    counts: pointer[cython.int],
    arrangement: uint32_t,
    free: Squares,
) -> Squares:
    """Undo `arrangement_of`, and return the squares that stay free."""
    ways = count_arrangements(counts, bit_count(free))
    for kind in range(PAWN):
        squares: Squares = 0
        if counts[kind]:
            ways //= CHOOSE[bit_count(free)][counts[kind]]
            squares = unsqueeze(COLEX_SET[counts[kind]][arrangement // ways], free)
            arrangement %= ways
        placement.squares[4 * colour + kind] = squares
        free ^= squares
    return free


@cfunc
@nogil
@exceptval(check=False)
def place_column(
    placement: pointer[Placement], half: pointer[SliceHalf], row: pointer[Row], column: uint32_t
) -> Squares:
    """Add the side's own pieces to those of the row, and return the squares that stay empty."""
    own = placement.squares + 4 * half.colour
    own[0] = own[1] = own[2] = 0
    for piece in range(half.pieces):
        place: uint32_t = half.column_pieces[column * half.pieces + piece] & 15
        own[half.kinds[piece]] |= only(row.square_at >> 4 * place & 15)
    return row.free ^ (own[0] | own[1] | own[2])


@cfunc
@nogil
@exceptval(check=False)
def locate_plane(
    slice: pointer[Slice], colour: cython.int, placement: pointer[Placement], slice_number: uint64_t
) -> Location:
    """Find a placement's plane with `colour` to move. Among duplicates, choose the first."""
    half = slice.halves[colour]
    free: Squares = ALL_SQUARES ^ placement.squares[PAWN] ^ placement.squares[4 + PAWN]
    arrangement = arrangement_of(placement, 1 - colour, 0, free)
    entry: uint32_t = (
        half.row_by_arrangement[arrangement] if half.row_by_arrangement else arrangement << 8 | 1
    )
    theirs = placement.squares + 4 * (1 - colour)
    free ^= theirs[0] | theirs[1] | theirs[2]
    found = Location(half.columns, 0, 0)
    symmetries: uint32_t = entry & 255
    while symmetries:
        symmetry = lowest_bit(symmetries)
        symmetries &= symmetries - 1
        column = arrangement_of(placement, colour, symmetry, image_of(symmetry, free))
        if column < found.number:
            found.number, found.symmetry = column, symmetry
    found.number += (slice_number * half.rows_per_slice + (entry >> 8)) * half.columns
    return found


@cfunc
@nogil
@exceptval(check=False)
def choose_rows(half: pointer[SliceHalf], numbering: pointer[Numbering]) -> cython.void:
    """Without pawns, keep only the first of any rows that are mirror images of one another."""
    if numbering.has_pawns:
        return
    counts = numbering.counts + 4 * (1 - half.colour)
    placement = declare(Placement)
    arrangements, half.rows_per_slice = half.rows_per_slice, 0
    for arrangement in range(arrangements):
        if half.row_by_arrangement[arrangement]:
            continue
        place_arrangement(address(placement), 0, counts, arrangement, ALL_SQUARES)
        for symmetry in range(8):
            image = arrangement_of(address(placement), 0, inverse_of(symmetry), ALL_SQUARES)
            half.row_by_arrangement[image] |= half.rows_per_slice << 8 | 1 << symmetry
        half.arrangement_by_row[half.rows_per_slice] = arrangement
        half.rows_per_slice += 1


@cfunc
def _derive_binomials() -> cython.void:
    for squares in range(17):
        CHOOSE[squares][0] = 1
        for pieces in range(1, 5 if squares else 1):
            CHOOSE[squares][pieces] = CHOOSE[squares - 1][pieces - 1] + CHOOSE[squares - 1][pieces]


_derive_binomials()
