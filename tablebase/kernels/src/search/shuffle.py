"""Shuffle the squares of boards, to draw random positions."""

import cython
from cython import address, cfunc, exceptval, nogil, pointer
from cython.cimports.libc.stdint import int8_t, int64_t, uint64_t

if not cython.compiled:
    from .materials import has_pawn_on_last_rank


@cfunc
@nogil
@exceptval(check=False)
def _shuffle(board: pointer[int8_t], order: uint64_t) -> cython.void:
    """Do Fisher and Yates's shuffle. Its choices are the digits of `order` in factorial base."""
    square: uint64_t
    for square in range(1, 16):
        other = order % (square + 1)
        order //= square + 1
        board[square], board[other] = board[other], board[square]


def shuffle_boards(
    boards: int8_t[:, ::1], rows: int64_t[::1], orders: cython.const[int64_t][::1]
) -> int:
    """Put each row's squares in an order, from 0 to 16! - 1.

    Move the rows that now have a pawn on its last rank to the front of `rows`, and count them.
    """
    if boards.shape[1] != 16 or len(orders) != len(rows):
        raise ValueError("expected boards of 16 squares, and an order for each row")
    illegal: int64_t = 0
    for number in range(len(rows)):
        row: int64_t = rows[number]
        if not 0 <= row < boards.shape[0]:
            raise IndexError("no such row of 16 squares")
        _shuffle(address(boards[row, 0]), orders[number])
        rows[illegal] = row
        illegal += has_pawn_on_last_rank(address(boards[row, 0]))
    return illegal
