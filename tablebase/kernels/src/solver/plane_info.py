"""Describe each plane: its quiet positions, where their values go, and its opposite plane.

If a row is its own mirror image, some of its planes are mirror images of each other. Only the first
of them is solved. Its duplicates have no values, but un-moves still start from them.
"""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import ALL_SQUARES, PAWN, Placement, Squares, add_atomically, lowest_bit
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import size_of
from cython.cimports.solver_structs import PlaneInfo, Row, Slice, SliceHalf
from cython.cimports.structs import SLACK

if not cython.compiled:
    from ..board.quiet import attacked_by
    from .moves import list_moves
    from .numbering import locate_plane, place_arrangement, place_column
    from .sets import quiet_in


@cfunc
@nogil
@exceptval(check=False)
def _describe_row(
    slice: pointer[Slice], half: pointer[SliceHalf], number: uint64_t, placement: pointer[Placement]
) -> cython.void:
    """Fill in the row with this number, and put its pawns and pieces in `placement`."""
    row: pointer[Row] = half.rows + number
    memset(row, 0, cython.sizeof(Row))
    memset(placement, 0, cython.sizeof(Placement))
    arrangement: uint32_t = number % half.rows_per_slice
    if slice.numbering.has_pawns:
        anchor = slice.first // slice.numbering.per_anchor + number // half.rows_per_slice
        placement.squares[PAWN] = slice.numbering.anchors[2 * anchor]
        placement.squares[4 + PAWN] = slice.numbering.anchors[2 * anchor + 1]
        row.symmetries = 1
    else:
        arrangement = half.arrangement_by_row[arrangement]
        row.symmetries = half.row_by_arrangement[arrangement] & 255
    opponent: cython.int = 1 - half.colour
    free: Squares = ALL_SQUARES ^ placement.squares[PAWN] ^ placement.squares[4 + PAWN]
    free = place_arrangement(
        placement, opponent, slice.numbering.counts + 4 * opponent, arrangement, free
    )
    row.free = free
    place: uint64_t = 0
    while free and half.pieces:
        square: uint64_t = lowest_bit(free)
        row.square_at |= square << 4 * place
        row.place_of |= place << 4 * square
        place += 1
        free &= free - 1


@cfunc
@nogil
@exceptval(check=False)
def _describe_plane(
    slice: pointer[Slice],
    half: pointer[SliceHalf],
    number: uint64_t,
    column: uint32_t,
    placement: pointer[Placement],
) -> cython.void:
    row: pointer[Row] = half.rows + number
    plane: uint64_t = number * half.columns + column
    slice_number: uint32_t = cython.cast(uint32_t, number) // half.rows_per_slice
    info: pointer[PlaneInfo] = half.infos + plane
    info.empty = place_column(placement, half, row, column)
    for colour in range(2):
        info.safe[colour] = info.empty & ~attacked_by(colour, placement, info.empty)
    if row.symmetries != 1 and locate_plane(slice, half.colour, placement, 0).number != plane:
        info.safe[half.colour] = 0  # a duplicate has no quiet positions
    info.size = size_of(quiet_in(info, half.colour))
    opposite = locate_plane(slice, 1 - half.colour, placement, slice_number)
    info.opposite, info.symmetry = opposite.number, opposite.symmetry


@cfunc
@nogil
@exceptval(check=False)
def describe_tile(slice: pointer[Slice], half: pointer[SliceHalf], tile: uint64_t) -> cython.void:
    first: uint64_t = tile * half.tile_planes
    end: uint64_t = min(half.planes, first + half.tile_planes)
    placement = declare(Placement)
    size: uint64_t = 0
    for number in range(first // half.columns, end // half.columns):
        _describe_row(slice, half, number, address(placement))
        for column in range(half.columns):
            _describe_plane(slice, half, number, column, address(placement))
            info = half.infos + number * half.columns + column
            if half.move_lists:
                moves = half.move_lists + (number * half.columns + column) * half.list_size
                row = half.rows + number
                list_moves(half, row, number * half.columns - first, column, info.empty, moves)
            info.offset = size
            size += info.size
    # Vector stores run past the last value, so the slack keeps them out of the next tile.
    half.tile_starts[tile] = add_atomically(address(half.values_used), size + SLACK)


@cfunc
@nogil
@exceptval(check=False)
def values_of(half: pointer[SliceHalf], plane: uint32_t) -> pointer[uint8_t]:
    tile: uint32_t = plane // cython.cast(uint32_t, half.tile_planes)
    return half.values + half.tile_starts[tile] + half.infos[plane].offset
