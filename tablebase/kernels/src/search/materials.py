"""Check packed boards, and sort them by material. A row has 16 squares, and a turn (1 is White)."""

from array import array

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.libc.stdint import int8_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.search_structs import ARMIES, GROUPS, PAWN_CODE, QUEEN_CODE

# A board's counts have five bits for each piece: White's pawn to queen, then Black's, then faults.
COUNT_OF_BYTE = declare(uint64_t[256])
FAULT = declare(uint64_t, 1 << 50)
NO_ARMY = declare(cython.int, 255)
ARMY_NUMBER = declare(uint8_t[4096])  # by the pawns, knights, bishops and rooks, three bits each
ARMY_SIZE = declare(uint8_t[256])


@cfunc
@inline
@nogil
@exceptval(check=False)
def _counts_on(board: pointer[cython.const[uint8_t]]) -> uint64_t:
    counts: uint64_t = 0
    for square in range(16):
        counts += COUNT_OF_BYTE[board[square]]
    return counts


@cfunc
@inline
@nogil
@exceptval(check=False)
def _army_in(counts: uint64_t, side: cython.int) -> cython.int:
    """Number the side's pieces other than its queen, or return NO_ARMY if no game has them."""
    key: cython.int = 0
    for kind in range(4):
        key |= min(counts >> 25 * side + 5 * kind & 31, 7) << 3 * kind
    return ARMY_NUMBER[key]


@cfunc
@nogil
@exceptval(check=False)
def _queens_in(counts: uint64_t, side: cython.int) -> cython.int:
    return counts >> 25 * side + 20 & 31


@cfunc
@nogil
@exceptval(check=False)
def is_finished(board: pointer[cython.const[uint8_t]]) -> cython.bint:
    counts = _counts_on(board)
    return not _queens_in(counts, 0) or not _queens_in(counts, 1)


@cfunc
@nogil
@exceptval(check=False)
def has_pawn_on_last_rank(board: pointer[cython.const[int8_t]]) -> cython.bint:
    found: cython.bint = False
    for file in range(4):
        found |= (board[12 + file] == PAWN_CODE) | (board[file] == -PAWN_CODE)
    return found


@cfunc
@nogil
@exceptval(check=False)
def is_reachable(board: pointer[cython.const[uint8_t]], fewest_queens: cython.int) -> cython.bint:
    counts = _counts_on(board)
    white, black = _queens_in(counts, 0), _queens_in(counts, 1)
    is_sound: cython.bint = counts < FAULT and max(white, black) == 1
    is_sound &= not has_pawn_on_last_rank(cast(pointer[int8_t], board))
    has_armies: cython.bint = _army_in(counts, 0) != NO_ARMY and _army_in(counts, 1) != NO_ARMY
    return is_sound and has_armies and white + black >= fewest_queens


def first_fault(squares: cython.const[uint8_t][::1], may_be_over: cython.bint) -> int | None:
    """Find the first row that no game can reach, or in which the game is over if it may not be."""
    row: cython.Py_ssize_t
    for row in range(len(squares) // 16):
        if not is_reachable(address(squares[16 * row]), 2 - may_be_over):
            return row
    return None


@cfunc
@nogil
@exceptval(check=False)
def _group_of(
    board: pointer[cython.const[uint8_t]], turn: cython.bint, most_pieces: cython.int
) -> cython.int:
    """Number the materials so that the groups of one table are neighbours. 0 is for the rest."""
    counts = _counts_on(board)
    white, black = _army_in(counts, 0), _army_in(counts, 1)
    has_queens: cython.bint = _queens_in(counts, 0) and _queens_in(counts, 1)
    if not has_queens or ARMY_SIZE[white] + ARMY_SIZE[black] > most_pieces:
        return 0
    return 1 + 4 * (ARMIES * max(white, black) + min(white, black)) + 2 * (white < black) + turn


def piece_counts(board: bytes) -> int:
    """Return a number that two boards share exactly if they have the same pieces."""
    if len(board) != 16:
        raise ValueError("expected a board of 16 squares")
    return _counts_on(cast(pointer[uint8_t], cast(cython.p_char, board)))


def rows_by_material(
    squares: cython.const[uint8_t][::1], turns: cython.const[uint8_t][::1], most_pieces: cython.int
) -> tuple[memoryview, list[memoryview]]:
    """Sort the rows by material and side to move, with a counting sort.

    Return them all, and the groups of those with at most that many pieces and both queens.
    """
    if len(squares) != 16 * len(turns) or len(turns) >> 32 or most_pieces > 14:
        raise ValueError("expected 16 squares for each of under 2**32 turns, and 14 pieces at most")
    groups: uint16_t[::1] = array("H", [0]) * len(turns)
    starts: int64_t[::1] = array("q", [0]) * (GROUPS + 1)
    whole = memoryview(array("I", [0]) * len(turns))
    rows: uint32_t[::1] = whole
    row: cython.Py_ssize_t
    group: cython.int
    with nogil:
        for row in range(len(turns)):
            groups[row] = _group_of(address(squares[16 * row]), turns[row] != 0, most_pieces)
            starts[groups[row]] += 1
        for group in range(GROUPS):
            starts[group + 1] += starts[group]
        for row in range(len(turns) - 1, -1, -1):
            starts[groups[row]] -= 1
            rows[starts[groups[row]]] = row
    parts = []
    for group in range(1, GROUPS):
        if starts[group] < starts[group + 1]:
            parts.append(whole[starts[group] : starts[group + 1]])
    return whole, parts


@cfunc
def _derive_armies() -> cython.void:
    byte: cython.int
    key: cython.int
    for byte in range(1, 256):
        code: cython.int = cast(int8_t, byte)
        place: cython.int = 10 if abs(code) > QUEEN_CODE else 5 * (code < 0) + abs(code) - 1
        COUNT_OF_BYTE[byte] = cast(uint64_t, 1) << 5 * place
    ARMY_SIZE[NO_ARMY], number = 16, 0
    for key in range(4096):
        pawns, minors, rooks = key & 7, (key >> 3 & 7) + (key >> 6 & 7), key >> 9
        ARMY_NUMBER[key] = NO_ARMY
        if pawns + max(0, minors - 2) + max(0, rooks - 2) <= 2:
            ARMY_NUMBER[key], ARMY_SIZE[number] = number, 1 + pawns + minors + rooks
            number += 1


_derive_armies()
