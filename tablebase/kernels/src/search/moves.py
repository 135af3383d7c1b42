"""Move generation for the search, on sets of squares.

A move that lets the opponent take the queen is never worth trying, so only safe moves are listed.
"""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import BISHOP, KNIGHT, PAWN, QUEEN, ROOK, Squares, bit_count, lowest_bit
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.search_structs import MOST_MOVES, Moves, State

if not cython.compiled:
    from ..board.codes import code_of, kind_of_code
    from ..board.geometry import (
        REACH,
        attacks,
        hidden_from,
        only,
        pawn_step,
        promotes,
        queen_attacks,
    )


@cfunc
@nogil
@exceptval(check=False)
def kind_on(state: pointer[State], square: cython.int) -> cython.int:
    """Return -1 for an empty square."""
    return cython.cast(cython.int, state.board >> 4 * square & 7) - 1


@cfunc
@nogil
@exceptval(check=False)
def _attackers(
    state: pointer[State], side: cython.int, square: cython.int, occupied: Squares
) -> Squares:
    straight: Squares = REACH[ROOK][square] & (state.kinds[ROOK] | state.kinds[QUEEN])
    diagonal: Squares = REACH[BISHOP][square] & (state.kinds[BISHOP] | state.kinds[QUEEN])
    knights: Squares = REACH[KNIGHT][square] & state.kinds[KNIGHT]
    pawns: Squares = REACH[4 * (1 - side) + PAWN][square] & state.kinds[PAWN]
    sliders: Squares = (straight | diagonal) & ~hidden_from(square, occupied)
    return (sliders | knights | pawns) & state.sides[side]


@cfunc
@nogil
@exceptval(check=False)
def attacks_queen(state: pointer[State], side: cython.int) -> cython.bint:
    queen = lowest_bit(state.kinds[QUEEN] & state.sides[1 - side])
    return _attackers(state, side, queen, state.sides[0] | state.sides[1]) != 0


@cfunc
@nogil
@exceptval(check=False)
def _destinations(state: pointer[State], kind: cython.int, origin: cython.int) -> Squares:
    occupied: Squares = state.sides[0] | state.sides[1]
    if kind == QUEEN:
        return queen_attacks(origin, occupied) & ~state.sides[state.side]
    attacked = attacks(4 * state.side + kind, origin, occupied)
    if kind == PAWN:
        return attacked & state.sides[1 - state.side] | pawn_step(state.side, origin) & ~occupied
    return attacked & ~state.sides[state.side]


@cfunc
@nogil
@exceptval(check=False)
def _list_safe_moves(
    state: pointer[State], origins: Squares, moves: pointer[Moves], enough: cython.int
) -> cython.void:
    occupied: Squares = state.sides[0] | state.sides[1]
    queen = lowest_bit(state.kinds[QUEEN] & state.sides[state.side])
    while origins and moves.count < enough:
        origin = lowest_bit(origins)
        origins &= origins - 1
        kind = kind_on(state, origin)
        targets = _destinations(state, kind, origin)
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            after: Squares = occupied ^ only(origin) | only(target)
            guarded: cython.int = target if kind == QUEEN else queen
            if _attackers(state, 1 - state.side, guarded, after) & ~only(target):
                continue
            promoting: cython.bint = kind == PAWN and promotes(state.side, target)
            for arriving in range(ROOK if promoting else kind, PAWN if promoting else kind + 1):
                moves.move[moves.count] = 256 * arriving + 16 * origin + target
                moves.count += 1


@cfunc
@nogil
@exceptval(check=False)
def list_safe_moves(state: pointer[State], moves: pointer[Moves]) -> cython.void:
    """The side to move must not be able to take the queen."""
    moves.count = 0
    _list_safe_moves(state, state.sides[state.side], moves, MOST_MOVES)


@cfunc
@nogil
@exceptval(check=False)
def has_safe_move(state: pointer[State]) -> cython.bint:
    moves = declare(Moves)
    moves.count = 0
    _list_safe_moves(state, state.sides[state.side], address(moves), 1)
    return moves.count > 0


@cfunc
@nogil
@exceptval(check=False)
def after_move(state: pointer[State], move: cython.int) -> State:
    origin: cython.int = move >> 4 & 15
    target: cython.int = move & 15
    arriving: cython.int = move >> 8
    child: State = state[0]
    for kind in range(QUEEN + 1):
        child.kinds[kind] &= ~(only(origin) | only(target))
    child.kinds[arriving] |= only(target)
    child.sides[state.side] ^= only(origin) | only(target)
    child.sides[1 - state.side] &= ~only(target)
    nibble: uint64_t = 15
    piece: uint64_t = 1 + arriving + 8 * state.side
    child.board = state.board & ~(nibble << 4 * origin | nibble << 4 * target) | piece << 4 * target
    child.side = 1 - state.side
    return child


@cfunc
@nogil
@exceptval(-1)
def read_state(
    board: pointer[cython.const[uint8_t]], side: cython.int, state: pointer[State]
) -> cython.int:
    memset(state, 0, cython.sizeof(State))
    state.side = side
    for square in range(16):
        owner: cython.int = board[square] >> 7
        code: cython.int = 256 - board[square] if owner else board[square]
        if code > 5 or (code == 1 and promotes(owner, square)):
            raise ValueError("the board holds no position")
        if code:
            kind: uint64_t = kind_of_code(code)
            state.board |= (1 + kind + 8 * owner) << 4 * square
            state.sides[owner] |= only(square)
            state.kinds[kind] |= only(square)
    for owner in range(2):
        if (
            bit_count(state.sides[owner] & state.kinds[QUEEN]) != 1
            or bit_count(state.sides[owner]) > 7
        ):
            raise ValueError("a side has one queen and at most seven pieces")
    return 0


@cfunc
def board_of(state: pointer[State]) -> bytes:
    board = declare(cython.char[16])
    for square in range(16):
        kind = kind_on(state, square)
        board[square] = 0 if kind < 0 else code_of(state.sides[1] >> square & 1, kind)
    return board[:16]
