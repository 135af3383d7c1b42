"""Move generation for the search, on bitboards.

The search tries only safe moves: those after which the opponent cannot take the queen. They follow
from checks and pins, as legal moves do in chess, but for captures of the queen, which always win.
"""

import cython
from cython import cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import (
    ALL_SQUARES,
    BISHOP,
    PAWN,
    QUEEN,
    ROOK,
    Squares,
    bit_count,
    lowest_bit,
)
from cython.cimports.grids import SquaresByMove
from cython.cimports.libc.stdint import int8_t, uint8_t, uint64_t
from cython.cimports.search_structs import (
    END_RANKS,
    PAWN_CODE,
    QUEEN_CODE,
    ROOK_CODE,
    Moves,
    State,
    Threats,
)

if not cython.compiled:
    from ..board.codes import kind_of_code
    from ..board.geometry import BETWEEN, REACH, hidden_from, only, pawn_step, promotes

TAKES = declare(SquaresByMove)  # by piece and square: where it captures on an empty board
WALKS = declare(SquaresByMove)  # where it moves without capturing, which differs for pawns
RAY = declare(SquaresByMove)  # from one square through another to the edge
SET_SIZE = declare(uint8_t[256])
BYTE_OF_PIECE = declare(int8_t[16])
PIECE_OF_BYTE = declare(uint8_t[256])  # by what a board's square holds
SETS_OF_BYTE = declare(uint64_t[256])  # 16 bits each for White, Black, and their two queens


@cfunc
@inline
@nogil
@exceptval(check=False)
def size_of_set(squares: Squares) -> cython.int:
    """Count squares by table, which beats `bit_count` without a popcount instruction."""
    return SET_SIZE[squares & 255] + SET_SIZE[squares >> 8]


@cfunc
@inline
@nogil
@exceptval(check=False)
def piece_on(state: State, square: cython.int) -> cython.int:
    return state.board >> 4 * square & 15


@cfunc
@nogil
@exceptval(check=False)
def can_take_queen(state: State) -> cython.bint:
    origins: Squares = state.own
    while origins:
        if _destinations(state, lowest_bit(origins)) & only(state.other_queen):
            return True
        origins &= origins - 1
    return False


@cfunc
@inline
@nogil
@exceptval(check=False)
def _destinations(state: State, origin: cython.int) -> Squares:
    piece = piece_on(state, origin)
    occupied: Squares = state.own | state.other
    reach: Squares = TAKES[piece][origin] & state.other | WALKS[piece][origin] & ~occupied
    return reach & ~hidden_from(origin, occupied)


@cfunc
@nogil
@exceptval(check=False)
def is_legal(
    state: State, origin: cython.int, target: cython.int, promotion: cython.int
) -> cython.bint:
    is_pawn: cython.bint = piece_on(state, origin) & 7 == PAWN_CODE
    must_promote: cython.bint = is_pawn & promotes(state.side, target)
    is_reached: cython.bint = state.own >> origin & _destinations(state, origin) >> target & 1
    return is_reached & (must_promote == (promotion != 0))


@cfunc
@nogil
@exceptval(check=False)
def has_no_move(state: State) -> cython.bint:
    """Has the side to move no legal move at all?"""
    origins: Squares = state.own
    while origins and not _destinations(state, lowest_bit(origins)):
        origins &= origins - 1
    return not origins


@cfunc
@inline
@nogil
@exceptval(check=False)
def _threats(state: State) -> Threats:
    queen: cython.int = state.own_queen
    obstacles: Squares = (state.own | state.other) ^ only(queen)
    threats = Threats(0, ALL_SQUARES, 0)
    origins: Squares = state.other
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        reach: Squares = TAKES[piece_on(state, origin)][origin]
        threats.attacked |= reach & ~hidden_from(origin, obstacles)
        # These masks are all ones or all zeros. Branches here would often be mispredicted.
        is_aimed: Squares = -(reach >> queen & 1)
        blockers: Squares = BETWEEN[queen][origin] & obstacles
        checks: Squares = is_aimed & -cast(Squares, blockers == 0)
        threats.evasions &= ~checks | BETWEEN[queen][origin] | only(origin)
        threats.pinned |= blockers & is_aimed & -cast(Squares, blockers & (blockers - 1) == 0)
    return threats


@cfunc
@inline
@nogil
@exceptval(check=False)
def _queen_targets(state: State, threats: Threats) -> Squares:
    return _destinations(state, state.own_queen) & ~threats.attacked


@cfunc
@inline
@nogil
@exceptval(check=False)
def _piece_targets(state: State, threats: Threats, origin: cython.int) -> Squares:
    unpinned: Squares = (threats.pinned >> origin & 1) - 1
    allowed: Squares = threats.evasions & (unpinned | RAY[state.own_queen][origin])
    return _destinations(state, origin) & allowed


@cfunc
@nogil
@exceptval(check=False)
def has_safe_move(state: State) -> cython.bint:
    threats = _threats(state)
    if _queen_targets(state, threats):
        return True
    origins: Squares = state.own ^ only(state.own_queen)
    while origins and not _piece_targets(state, threats, lowest_bit(origins)):
        origins &= origins - 1
    return origins != 0


@cfunc
@nogil
@exceptval(check=False)
def count_safe_moves(state: State) -> cython.int:
    """A promotion counts as one move, not three."""
    threats = _threats(state)
    count = size_of_set(_queen_targets(state, threats))
    origins: Squares = state.own ^ only(state.own_queen)
    while origins:
        count += size_of_set(_piece_targets(state, threats, lowest_bit(origins)))
        origins &= origins - 1
    return count


@cfunc
@inline
@nogil
@exceptval(check=False)
def _add_moves(
    moves: pointer[Moves], arriving: cython.int, origin: cython.int, targets: Squares
) -> cython.void:
    while targets:
        moves.move[moves.count] = 256 * arriving + 16 * origin + lowest_bit(targets)
        moves.count += 1
        targets &= targets - 1


@cfunc
@inline
@nogil
@exceptval(check=False)
def _add_moves_or_promotions(
    moves: pointer[Moves], state: State, origin: cython.int, targets: Squares
) -> cython.void:
    code: cython.int = piece_on(state, origin) & 7
    if code == PAWN_CODE and targets & END_RANKS:
        for arriving in range(ROOK_CODE, PAWN_CODE, -1):
            _add_moves(moves, arriving, origin, targets)
    else:
        _add_moves(moves, code, origin, targets)


@cfunc
@nogil
@exceptval(check=False)
def list_safe_moves(state: State, moves: pointer[Moves]) -> cython.void:
    threats = _threats(state)
    moves.count = 0
    _add_moves(moves, QUEEN_CODE, state.own_queen, _queen_targets(state, threats))
    origins: Squares = state.own ^ only(state.own_queen)
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        _add_moves_or_promotions(moves, state, origin, _piece_targets(state, threats, origin))


@cfunc
@nogil
@exceptval(check=False)
def list_legal_moves(state: State, moves: pointer[Moves]) -> cython.void:
    moves.count = 0
    origins: Squares = state.own
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        _add_moves_or_promotions(moves, state, origin, _destinations(state, origin))


@cfunc
@inline
@nogil
@exceptval(check=False)
def after_move(state: State, move: cython.int) -> State:
    origin: cython.int = move >> 4 & 15
    target: cython.int = move & 15
    nibble: uint64_t = 15
    piece: uint64_t = (move >> 8) + 8 * state.side
    return State(
        state.board & ~(nibble << 4 * origin | nibble << 4 * target) | piece << 4 * target,
        state.other & ~only(target),
        state.own ^ only(origin) ^ only(target),
        state.other_queen,
        target if origin == state.own_queen else state.own_queen,
        1 - state.side,
    )


@cfunc
@nogil
@exceptval(-1)
def read_state(
    board: pointer[cython.const[uint8_t]], side: cython.int, state: pointer[State]
) -> cython.int:
    pieces: uint64_t = 0
    sets: uint64_t = 0
    is_faulty: cython.bint = False
    for square in range(16):  # Branches here would often be mispredicted.
        pieces |= cast(uint64_t, PIECE_OF_BYTE[board[square]]) << 4 * square
        sets |= SETS_OF_BYTE[board[square]] << square
        is_faulty |= cast(uint8_t, board[square] + QUEEN_CODE) > 2 * QUEEN_CODE
    for file in range(4):
        is_faulty |= (board[12 + file] == PAWN_CODE) | (board[file] == 256 - PAWN_CODE)
    if is_faulty:
        raise ValueError("the board holds no position")
    sides = declare(Squares[2], [sets & ALL_SQUARES, sets >> 16 & ALL_SQUARES])
    queens = declare(Squares[2], [sets >> 32 & ALL_SQUARES, sets >> 48])
    for owner in range(2):
        if size_of_set(queens[owner]) != 1 or size_of_set(sides[owner]) > 7:
            raise ValueError("a side has one queen and at most seven pieces")
    own_queen, other_queen = lowest_bit(queens[side]), lowest_bit(queens[1 - side])
    state[0] = State(pieces, sides[side], sides[1 - side], own_queen, other_queen, side)
    return 0


@cfunc
@nogil
@exceptval(check=False)
def write_state(state: State, board: pointer[int8_t]) -> cython.void:
    for square in range(16):
        piece = piece_on(state, square)
        board[square] = BYTE_OF_PIECE[piece]


@cfunc
def _derive_moves() -> cython.void:
    side: cython.int
    code: cython.int
    for square in range(16):
        for side in range(2):
            for code in range(PAWN_CODE, QUEEN_CODE + 1):
                kind = kind_of_code(code)
                reach: Squares = REACH[ROOK][square] | REACH[BISHOP][square]
                if kind != QUEEN:
                    reach = REACH[4 * side + kind][square]
                TAKES[code + 8 * side][square] = reach
                if kind == PAWN and not promotes(side, square):
                    reach = pawn_step(side, square)
                WALKS[code + 8 * side][square] = reach
        for through in range(16):
            behind = hidden_from(square, only(through))
            RAY[square][through] = BETWEEN[square][through] | behind
    for squares in range(256):
        SET_SIZE[squares] = bit_count(squares)
    for side in range(2):
        for code in range(PAWN_CODE, QUEEN_CODE + 1):
            byte: uint8_t = -code if side else code
            PIECE_OF_BYTE[byte], BYTE_OF_PIECE[code + 8 * side] = code + 8 * side, byte
            SETS_OF_BYTE[byte] = (1 | cast(uint64_t, code == QUEEN_CODE) << 32) << 16 * side


_derive_moves()
