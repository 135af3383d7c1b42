"""The moves of rooks, bishops and knights to empty squares, which change only a plane's column.

Such a move is reversible, so the same list gives a plane's successors and its predecessors. The
column that it leads to is the same in every row, so one small table serves the whole slice.
"""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import ALL_SQUARES, PAWN, Placement, Squares, bit_count, lowest_bit
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.planes import PlanePairs, queen_on
from cython.cimports.solver_structs import MovesByOrigin, MovesByPiece, Row, SliceHalf, Tile
from cython.cimports.structs import Numbering

if not cython.compiled:
    from ..board.geometry import BETWEEN, REACH, only
    from .numbering import arrangement_of, count_arrangements, place_arrangement

PIECE_MOVES = declare(MovesByOrigin)
UNBLOCKED = declare(PlanePairs)  # by side and path: the positions where its queen is off the path


@cfunc
@nogil
@exceptval(check=False)
def count_lifted(counts: pointer[cython.int], kind: cython.int, free: cython.int) -> uint32_t:
    """Count the arrangements that remain when one piece of this kind is lifted off the board."""
    rest = declare(cython.int[3], [counts[0], counts[1], counts[2]])
    rest[kind] -= 1
    return count_arrangements(rest, free) if counts[kind] else 0


@cfunc
@nogil
@exceptval(check=False)
def link_columns(half: pointer[SliceHalf], numbering: pointer[Numbering]) -> cython.void:
    """Fill in `destinations`: the column that results from putting a lifted piece on each place."""
    counts = numbering.counts + 4 * half.colour
    free: cython.int = 16 + half.pieces
    for piece in range(8):
        free -= numbering.counts[piece]
    first = declare(uint32_t[3], [0, 0, 0])  # by kind: the number of its first lifted arrangement
    for kind in range(1, PAWN):
        first[kind] = first[kind - 1] + count_lifted(counts, kind - 1, free)
    placement = declare(Placement)
    entry: pointer[uint32_t] = half.column_pieces
    for column in range(half.columns):
        place_arrangement(address(placement), 0, counts, column, only(free) - 1)
        for kind in range(PAWN):
            places: Squares = placement.squares[kind]
            while places:
                place = lowest_bit(places)
                places &= places - 1
                placement.squares[kind] ^= only(place)
                lifted = first[kind] + arrangement_of(address(placement), 0, 0, only(free) - 1)
                placement.squares[kind] ^= only(place)
                half.destinations[lifted * free + place] = column
                entry[0] = 16 * lifted * free + place
                entry += 1


@inline
@cfunc
@nogil
@exceptval(check=False)
def row_number(tile: pointer[Tile], plane: uint32_t) -> uint32_t:
    return plane * tile.column_reciprocal >> 40


@cfunc
@nogil
@exceptval(check=False)
def list_moves(
    half: pointer[SliceHalf],
    row: pointer[Row],
    first: uint32_t,
    column: uint32_t,
    empty: Squares,
    moves: pointer[uint32_t],
) -> cython.void:
    """Write the count, then 32 * plane + path for each move. The row starts at plane `first`."""
    destinations = declare(cython.p_uint[6])
    piece_moves = declare(MovesByPiece)
    occupied: cython.size_t = ALL_SQUARES ^ empty
    entries = half.column_pieces + column * half.pieces
    left: uint64_t = 0  # eight bits for each piece, so that one loop lists the moves of all
    for piece in range(half.pieces):
        origin: cython.size_t = row.square_at >> 4 * (entries[piece] & 15) & 15
        options = PIECE_MOVES[half.kinds[piece]] + origin
        destinations[piece] = half.destinations + (entries[piece] >> 4)
        piece_moves[piece] = options.moves
        allowed: uint64_t = options.allowed[0][occupied & 255] & options.allowed[1][occupied >> 8]
        left |= allowed << 8 * piece
    moves[0] = bit_count(left)
    place_of = row.place_of
    while left:
        bit: cython.size_t = lowest_bit(left)
        left &= left - 1
        move = piece_moves[bit >> 3] + (bit & 7)
        moves += 1
        target = first + destinations[bit >> 3][place_of >> move.target_shift & 15]
        moves[0] = 32 * target + move.path


@inline
@cfunc
@nogil
@exceptval(check=False)
def moves_of(tile: pointer[Tile], plane: cython.size_t, room: cython.p_uint) -> cython.p_uint:
    """Return the plane's stored move list, or generate the list in `room`."""
    if tile.move_lists:
        return tile.move_lists + plane * tile.list_size
    number = row_number(tile, plane)
    first: uint32_t = number * tile.half.columns
    list_moves(tile.half, tile.rows + number, first, plane - first, tile.infos[plane].empty, room)
    return room


@cfunc
def _derive_piece_moves() -> cython.void:
    paths: dict[int, int] = {}  # numbers the 23 sets of squares that a move can pass over
    target: cython.int
    number: cython.int
    for kind in range(PAWN):
        for origin in range(16):
            reach: Squares = REACH[kind][origin]
            for number, target in enumerate([t for t in range(16) if reach >> t & 1]):
                crossed: Squares = BETWEEN[origin][target]
                path: cython.int = paths.setdefault(crossed, len(paths))
                PIECE_MOVES[kind][origin].moves[number].target_shift = 4 * target
                PIECE_MOVES[kind][origin].moves[number].path = path
                for half in range(2):
                    UNBLOCKED[half][path] = queen_on(half, ALL_SQUARES ^ crossed)
                    for occupied in range(256):
                        if not (crossed | only(target)) >> 8 * half & occupied:
                            PIECE_MOVES[kind][origin].allowed[half][occupied] |= 1 << number


_derive_piece_moves()
