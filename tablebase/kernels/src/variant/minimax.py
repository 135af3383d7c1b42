"""A plain minimax whose rules are data, so that it can play as a solution with a bug would.

`tablebase/generate/rules.py` makes the rules and explains their columns. The minimax is compiled
because generating one file of tests takes about a million searches.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.libc.stdint import int8_t, int32_t
from cython.cimports.libc.string import memcpy

VariantStep = cython.struct(
    piece=int32_t, origin=int32_t, target=int32_t, arriving=int32_t, path=int32_t, onto=int32_t[6]
)
Variant = cython.struct(steps=pointer[VariantStep], starts=pointer[int32_t], limit=cython.int)


@cfunc
@inline
@nogil
@exceptval(check=False)
def _step_is_open(
    step: pointer[VariantStep], board: pointer[int8_t], occupied: cython.uint, ply: cython.int
) -> cython.bint:
    return step.onto[ply] >> (board[step.target] + 5) & 1 and not step.path & occupied


@cfunc
@nogil
@exceptval(check=False)
def _wins_variant(
    variant: pointer[Variant], board: pointer[int8_t], ply: cython.int
) -> cython.bint:
    """Does White capture a queen within the limit, with `ply` plies already played?"""
    if ply == variant.limit:
        return False
    white: cython.bint = ply % 2 == 0
    sign: cython.int = 1 if white else -1
    occupied: cython.uint = 0
    movers: cython.int = 0
    square: cython.int
    mover: cython.int
    row: cython.int
    step: pointer[VariantStep]
    starts = declare(pointer[int32_t][16])
    for square in range(16):
        is_taken: cython.uint = board[square] != 0
        occupied |= is_taken << (square + 16 * (board[square] * sign < 0))
        starts[movers] = variant.starts + 16 * (board[square] + 5) + square
        movers += board[square] * sign > 0

    for mover in range(movers):
        for row in range(starts[mover][0], starts[mover][1]):
            step = variant.steps + row
            if board[step.target] == -5 * sign and _step_is_open(step, board, occupied, ply):
                return white
    if ply + 1 == variant.limit:
        return False

    has_moved: cython.bint = False
    after = declare(int8_t[16])
    for mover in range(movers):
        for row in range(starts[mover][0], starts[mover][1]):
            step = variant.steps + row
            if _step_is_open(step, board, occupied, ply):
                has_moved = True
                memcpy(after, board, 16)
                after[step.origin] = 0
                after[step.target] = step.arriving
                if _wins_variant(variant, after, ply + 1) == white:
                    return white
    return has_moved and not white


def first_with_answer(
    steps: int32_t[:, ::1],
    starts: int32_t[::1],
    boards: int8_t[:, ::1],
    limit: cython.int,
    answer: cython.bint,
) -> int | None:
    """Find the first board whose game has this answer under these rules.

    White has not won if either side is left with no move.
    """
    if steps.shape[1] != 11 or len(starts) != 177 or boards.shape[1] != 16 or not 0 <= limit <= 6:
        raise ValueError("expected rules, boards of 16 squares, and at most six plies")
    rows = cast(pointer[VariantStep], address(steps[0, 0]))
    variant = Variant(rows, address(starts[0]), limit)
    number: cython.Py_ssize_t
    for number in range(len(boards)):
        if _wins_variant(address(variant), address(boards[number, 0]), 0) == answer:
            return number
    return None
