"""List what a table holds: as boards with their distances, or as the bytes of its planes."""

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import Placement, Squares, lowest_bit
from cython.cimports.libc.stdint import int8_t, int16_t, uint8_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.planes import contains, size_before, size_of, word_of
from cython.cimports.structs import MOST_QUIET, Cursor, StoredPlane

if not cython.compiled:
    from ..board.codes import code_of
    from ..board.quiet import possible_positions
    from .index import Index, advance, seek
    from .lookup import BOARD_QUEEN, signed_distance
    from .values import TableHalf, read_plane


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


@cfunc
def _check_range(values: TableHalf, first: uint64_t, count: uint64_t) -> cython.void:
    if first >= values.reader.placements or count > values.reader.placements - first:
        raise IndexError("no such placements")


def stored_planes(values: TableHalf, first: uint64_t, count: uint64_t) -> tuple[object, object]:
    """Return the values of some placements and the size of each plane, as the solver gave them."""
    import numpy as np

    reader = address(values.reader)
    _check_range(values, first, count)
    value_array, size_array = np.empty(MOST_QUIET * count, np.uint8), np.empty(count, np.uint8)
    output: uint8_t[::1] = value_array
    sizes: uint8_t[::1] = size_array
    cursor = declare(Cursor)
    plane = declare(StoredPlane)
    total: uint64_t = 0
    with cython.nogil:
        seek(reader.numbering, address(cursor), first)
        for place in range(count):
            read_plane(reader, first + place, cursor.empty, address(plane))
            sizes[place] = size_of(plane.quiet)
            memcpy(address(output[total]), plane.values, sizes[place])
            total += sizes[place]
            advance(reader.numbering, address(cursor))
    return value_array[:total], size_array


def stored_positions(
    values: TableHalf, first: uint64_t, count: uint64_t, least: cython.int, most: cython.int
) -> tuple[object, object]:
    """List the boards and distances of some placements, where least <= distance <= most."""
    import numpy as np

    reader = address(values.reader)
    _check_range(values, first, count)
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
