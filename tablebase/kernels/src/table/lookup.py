"""Between boards and tables: the value of a board, and the boards that a table holds."""

import cython
import numpy as np
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import BLACK, PAWN, WHITE, Squares, bit_count, lowest_bit
from cython.cimports.cpython.pycapsule import PyCapsule_New, PyCapsule_SetContext
from cython.cimports.libc.stdint import int8_t, int16_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import contains, size_before, word_of
from cython.cimports.structs import Cursor, Link, Numbering, Placement, Reader, StoredPlane

if not cython.compiled:
    from ..board.codes import code_of
    from ..board.geometry import only
    from ..board.quiet import possible_positions
    from ..board.symmetry import SQUARE_IMAGE
    from .index import Index, advance, locate, seek
    from .values import SideValues, read_plane

BOARD_QUEEN = declare(cython.int, 5)  # on a board, pawn to queen are 1 to 5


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
def stored_plies(link: Link, board: pointer[cython.const[int8_t]]) -> cython.int:
    placement = declare(Placement)
    queens = declare(Squares[2])
    numbering = link.reader.numbering
    if not _read_board(board, address(placement), queens) or not _has_material(
        numbering, address(placement), link.swapped
    ):
        raise ValueError("the board is not a position of this table")
    location = locate(numbering, address(placement), link.swapped)
    plane = declare(StoredPlane)
    read_plane(link.reader, location.number, location.empty, address(plane))
    white = SQUARE_IMAGE[location.symmetry][lowest_bit(queens[link.swapped])]
    black = SQUARE_IMAGE[location.symmetry][lowest_bit(queens[1 - link.swapped])]
    if not contains(plane.quiet, 16 * white + black):
        return 1
    return plane.values[size_before(plane.quiet, 16 * white + black)]


def probe_board(values: SideValues, swapped: cython.bint, board: bytes) -> int:
    if len(board) != 16:
        raise ValueError("a board has 16 squares")
    squares = cast(pointer[int8_t], cast(cython.p_char, board))
    return signed_distance(stored_plies(Link(address(values.reader), swapped), squares))


@cfunc
@nogil
@exceptval(-1)
def _probe_reader(
    reader: cython.p_void, swapped: cython.bint, board: pointer[cython.const[int8_t]]
) -> cython.int:
    return stored_plies(Link(cast(pointer[Reader], reader), swapped), board)


def probe_capsule(values: SideValues) -> object:
    """Let the compiled search probe these values. It must keep them alive while it does."""
    capsule = PyCapsule_New(address(values.reader), "tablebase.probe", cython.NULL)
    PyCapsule_SetContext(capsule, cast(cython.p_void, _probe_reader))
    return capsule


def probe_boards(
    values: SideValues,
    swapped: cython.bint,
    boards: cython.const[int8_t][:, ::1],
    rows: cython.const[int64_t][::1],
    distances: int16_t[::1],
) -> None:
    """Fill in the distances of the chosen rows."""
    if boards.shape[1] != 16 or len(distances) != len(boards):
        raise ValueError("expected N boards of 16 squares and N distances")
    link = Link(address(values.reader), swapped)
    with cython.nogil:
        for number in range(len(rows)):
            row = rows[number]
            if not 0 <= row < len(boards):
                raise IndexError("no such row")
            distances[row] = signed_distance(stored_plies(link, address(boards[row, 0])))


def material_keys(boards: cython.const[int8_t][:, ::1]) -> object:
    """Give boards of one material the same key. Those that hold no position share another."""
    if boards.shape[1] != 16:
        raise ValueError("a board has 16 squares")
    result = np.full(len(boards), 0xFFFFFFFF, np.uint32)
    keys: uint32_t[::1] = result
    placement = declare(Placement)
    queens = declare(Squares[2])
    with cython.nogil:
        for row in range(len(boards)):
            if _read_board(address(boards[row, 0]), address(placement), queens):
                key: uint32_t = 0
                for piece in range(8):
                    key = 16 * key + bit_count(placement.squares[piece])
                keys[row] = key
    return result


@cfunc
@nogil
@exceptval(check=False)
def write_board(
    board: pointer[int8_t], placement: pointer[Placement], queens: cython.int
) -> cython.void:
    memset(board, 0, 16)
    for piece in range(8):
        squares: Squares = placement.squares[piece]
        while squares:
            board[lowest_bit(squares)] = code_of(piece >> 2, piece & 3)
            squares &= squares - 1
    board[queens >> 4] = BOARD_QUEEN
    board[queens & 15] = -BOARD_QUEEN


@cfunc
def board_at(index: Index, number: uint64_t, queens: cython.int) -> bytes:
    cursor = declare(Cursor)
    board = declare(int8_t[16])
    seek(address(index.numbering), address(cursor), number)
    write_board(board, address(cursor.placement), queens)
    return cast(cython.p_char, board)[:16]


def stored_positions(
    values: SideValues, first: uint64_t, count: uint64_t, least: cython.int, most: cython.int
) -> tuple[object, object]:
    """List the boards and distances of some placements, where least <= distance <= most."""
    reader = address(values.reader)
    if first >= reader.placements or count > reader.placements - first:
        raise IndexError("no such placements")
    board_array = np.empty((240 * count, 16), np.int8)
    distance_array = np.empty(240 * count, np.int16)
    boards: int8_t[:, ::1] = board_array
    distances: int16_t[::1] = distance_array
    cursor = declare(Cursor)
    plane = declare(StoredPlane)
    found: cython.Py_ssize_t = 0
    with cython.nogil:
        seek(reader.numbering, address(cursor), first)
        for number in range(first, first + count):
            read_plane(reader, number, cursor.empty, address(plane))
            listed = possible_positions(cursor.empty) if least <= 1 <= most else plane.quiet
            for rank in range(4):
                left = word_of(listed, rank)
                while left:
                    queens: cython.int = 64 * rank + lowest_bit(left)
                    left &= left - 1
                    distance: cython.int = 1
                    if contains(plane.quiet, queens):
                        distance = signed_distance(plane.values[size_before(plane.quiet, queens)])
                    if least <= distance <= most:
                        write_board(address(boards[found, 0]), address(cursor.placement), queens)
                        distances[found] = distance
                        found += 1
            advance(reader.numbering, address(cursor))
    return board_array[:found], distance_array[:found]
