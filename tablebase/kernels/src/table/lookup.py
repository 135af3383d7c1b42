"""Look up the value of a board."""

from array import array

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import (
    ALL_SQUARES,
    BLACK,
    PAWN,
    WHITE,
    Placement,
    Squares,
    bit_count,
    lowest_bit,
)
from cython.cimports.cpython.pycapsule import PyCapsule_New, PyCapsule_SetContext
from cython.cimports.libc.stdint import int8_t, uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import contains, size_before
from cython.cimports.structs import Link, Numbering, Reader, StoredPlane

if not cython.compiled:
    from ..board.codes import code_of
    from ..board.geometry import only, queen_attacks
    from ..board.quiet import attacked_by
    from ..board.symmetry import SQUARE_IMAGE
    from .index import locate
    from .values import TableHalf, read_plane

BOARD_QUEEN = declare(cython.int, 5)  # on a board, pawn to queen are 1 to 5
SORTED_PARTS = declare(uint64_t, 4096)


@cfunc
@nogil
@exceptval(check=False)
def signed_distance(plies: cython.int) -> cython.int:
    """A table's byte counts plies; odd ones win."""
    return plies if plies & 1 else -plies


@cfunc
@nogil
@exceptval(check=False)
def _read_board(
    board: pointer[cython.const[int8_t]], placement: pointer[Placement], queens: pointer[Squares]
) -> cython.bint:
    """Sort a board's pieces by kind. False unless it has one queen a side and legal pawns."""
    by_code = declare(Squares[12])  # 5 + the board's code, and one more for any other byte
    memset(by_code, 0, cython.sizeof(by_code))
    for square in range(16):
        by_code[min(cast(cython.uint, board[square] + BOARD_QUEEN), 11)] |= only(square)
    queens[WHITE], queens[BLACK] = by_code[10], by_code[0]
    for kind in range(4):
        placement.squares[kind] = by_code[BOARD_QUEEN + code_of(WHITE, kind)]
        placement.squares[4 + kind] = by_code[BOARD_QUEEN + code_of(BLACK, kind)]
    strays: Squares = by_code[11] | placement.squares[PAWN] >> 12 | placement.squares[4 + PAWN] & 15
    return not strays and bit_count(queens[WHITE]) == 1 and bit_count(queens[BLACK]) == 1


@cfunc
@nogil
@exceptval(check=False)
def _has_material(
    numbering: pointer[Numbering], placement: pointer[Placement], swapped: cython.bint
) -> cython.bint:
    differences: cython.int = 0
    for piece in range(8):
        differences |= bit_count(placement.squares[piece ^ 4 * swapped]) ^ numbering.counts[piece]
    return not differences


@cfunc
@nogil
@exceptval(-1)
def read_position(
    link: Link,
    board: pointer[cython.const[int8_t]],
    placement: pointer[Placement],
    queens: pointer[Squares],
) -> cython.int:
    is_legal = _read_board(board, placement, queens)
    if not is_legal or not _has_material(link.reader.numbering, placement, link.swapped):
        raise ValueError("the board is not a position of this table")
    return 0


@cfunc
@nogil
@exceptval(-1)
def stored_plies(link: Link, board: pointer[cython.const[int8_t]]) -> cython.int:
    """Find the placement, read its plane, and pick the value for the queens' squares."""
    placement = declare(Placement)
    queens = declare(Squares[2])
    read_position(link, board, address(placement), queens)
    location = locate(link.reader.numbering, address(placement), link.swapped)
    plane = declare(StoredPlane)
    read_plane(link.reader, location.number, location.empty, address(plane))
    white = SQUARE_IMAGE[location.symmetry][lowest_bit(queens[link.swapped])]
    black = SQUARE_IMAGE[location.symmetry][lowest_bit(queens[1 - link.swapped])]
    if not contains(plane.quiet, 16 * white + black):
        return 1
    return plane.values[size_before(plane.quiet, 16 * white + black)]


@cfunc
@nogil
@exceptval(check=False)
def _wins_on_ply_one(board: pointer[cython.const[int8_t]], side: cython.int) -> cython.bint:
    placement = declare(Placement)
    queens = declare(Squares[2])
    if not _read_board(board, address(placement), queens):
        return False
    occupied: Squares = 0
    for piece in range(8):
        occupied |= placement.squares[piece]
    attacked = attacked_by(side, address(placement), ALL_SQUARES ^ occupied)
    return (attacked | queen_attacks(lowest_bit(queens[side]), occupied)) & queens[1 - side] != 0


@cfunc
def squares_in(board: bytes) -> pointer[int8_t]:
    if len(board) != 16:
        raise ValueError("a board has 16 squares")
    return cast(pointer[int8_t], cast(cython.p_char, board))


def wins_on_ply_one(board: bytes, white_to_move: cython.bint) -> bool:
    """Can the side to move capture the queen at once? No table stores such a position."""
    return _wins_on_ply_one(squares_in(board), not white_to_move)


def probe_board(values: TableHalf, swapped: cython.bint, board: bytes) -> int:
    return signed_distance(stored_plies(Link(address(values.reader), swapped), squares_in(board)))


def sort_by_placement(
    values: TableHalf,
    swapped: cython.bint,
    squares: cython.const[uint8_t][::1],
    rows: uint32_t[::1],
) -> None:
    """Sort rows of packed boards by the part of the table that they need, with a counting sort."""
    link = Link(address(values.reader), swapped)
    per_part: uint64_t = link.reader.placements // SORTED_PARTS + 1
    unsorted: uint32_t[::1] = array("I", bytes(rows.base))
    parts: uint32_t[::1] = array("I", bytes(rows.base))
    starts = declare(uint32_t[4097])
    memset(starts, 0, cython.sizeof(starts))
    placement = declare(Placement)
    queens = declare(Squares[2])
    with nogil:
        for number in range(len(rows)):
            if rows[number] >= len(squares) // 16:
                raise IndexError("no such row of 16 squares")
            board = cast(pointer[int8_t], address(squares[16 * cast(uint64_t, rows[number])]))
            read_position(link, board, address(placement), queens)
            location = locate(link.reader.numbering, address(placement), swapped)
            parts[number] = min(location.number // per_part, SORTED_PARTS - 1)
            starts[parts[number] + 1] += 1
        for part in range(SORTED_PARTS):
            starts[part + 1] += starts[part]
        for number in range(len(rows)):
            rows[starts[parts[number]]] = unsorted[number]
            starts[parts[number]] += 1


@cfunc
@nogil
@exceptval(-1)
def _probe_reader(
    reader: cython.p_void, swapped: cython.bint, board: pointer[cython.const[int8_t]]
) -> cython.int:
    return stored_plies(Link(cast(pointer[Reader], reader), swapped), board)


def probe_capsule(values: TableHalf) -> object:
    """Let the compiled search probe these values. It must keep them alive while it does."""
    capsule = PyCapsule_New(address(values.reader), "tablebase.probe", cython.NULL)
    PyCapsule_SetContext(capsule, cast(cython.p_void, _probe_reader))
    return capsule
