"""An exact search that asks: does the side to move win (odd plies) or lose (even) within so many?

The answers are bounds that hold whatever the path, and an entry keeps its whole board, so neither
repetitions nor hash collisions can make one wrong.
"""

import time
from collections.abc import Callable

import cython
from cython import (
    address,
    cast,
    cclass,
    cfunc,
    declare,
    exceptval,
    final,
    nogil,
    pointer,
    sizeof,
    with_gil,
)
from cython.cimports.bits import WHITE, bit_count
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free, malloc
from cython.cimports.search_structs import (
    DEEPEST,
    NO_MOVE,
    WALK_ROOM,
    Context,
    Entry,
    Moves,
    State,
    Walk,
)

if not cython.compiled:
    from ..board.codes import code_of
    from .moves import (
        after_move,
        attacks_queen,
        board_of,
        has_safe_move,
        kind_on,
        list_safe_moves,
        read_state,
    )

MOST_PLIES = DEEPEST
WORTH_REMEMBERING = declare(cython.int, 4)  # plies; shallower answers are quicker to find again
WORTH_A_PROBE = declare(cython.int, 4)
NOT_IN_TABLES = declare(cython.int, 1000)
BUCKET = declare(cython.int, 4)  # entries in a cache line
CAPTURE_VALUE = declare(cython.int[5], [0, 5, 3, 3, 1])  # nothing, then by kind


@cfunc
@with_gil
@exceptval(-1)
def _check_clock(context: pointer[Context]) -> cython.int:
    PyErr_CheckSignals()
    if context.owner != cython.NULL and time.monotonic() > cast(Search, context.owner).deadline:
        raise TimeoutError
    return 0


@cfunc
@with_gil
@exceptval(-1000)
def _ask_tables(context: pointer[Context], state: pointer[State]) -> cython.int:
    _check_clock(context)
    distance = cast(Search, context.owner).lookup(board_of(state), state.side == 0)
    return NOT_IN_TABLES if distance is None else distance


@cfunc
@nogil
@exceptval(-1000)
def _table_distance(context: pointer[Context], state: pointer[State]) -> cython.int:
    if bit_count(state.sides[0] | state.sides[1]) > context.table_pieces:
        return NOT_IN_TABLES
    return _ask_tables(context, state)


@cfunc
@nogil
@exceptval(check=False)
def _is_within(distance: cython.int, plies: cython.int) -> cython.bint:
    return 0 < (distance if plies & 1 else -distance) <= plies


@cfunc
@nogil
@exceptval(check=False)
def _question(state: pointer[State], plies: cython.int) -> uint8_t:
    return 1 + 2 * state.side + (plies & 1)


@cfunc
@nogil
@exceptval(check=False)
def _slot(context: pointer[Context], state: pointer[State], plies: cython.int) -> pointer[Entry]:
    """Return the question's entry, or else the one in its bucket that is least worth keeping."""
    question = _question(state, plies)
    golden: uint64_t = 0x9E3779B97F4A7C15
    mixed: uint64_t = (state.board ^ state.board >> 29) * golden + question * (golden >> 3)
    bucket = context.entries + ((mixed ^ mixed >> 32) * golden >> 32 & context.mask) * BUCKET
    cheapest = bucket
    for number in range(BUCKET):
        entry = bucket + number
        if entry.board == state.board and entry.question == question:
            return entry
        if max(entry.proven, entry.refuted) < max(cheapest.proven, cheapest.refuted):
            cheapest = entry
    return cheapest


@cfunc
@nogil
@exceptval(check=False)
def _recall(context: pointer[Context], state: pointer[State], plies: cython.int) -> pointer[Entry]:
    entry = _slot(context, state, plies)
    found: cython.bint = entry.board == state.board and entry.question == _question(state, plies)
    return entry if found else cython.NULL


@cfunc
@nogil
@exceptval(check=False)
def _remember(
    context: pointer[Context],
    state: pointer[State],
    plies: cython.int,
    answer: cython.bint,
    move: cython.int,
) -> cython.void:
    entry = _slot(context, state, plies)
    if entry.board != state.board or entry.question != _question(state, plies):
        entry[0] = Entry(state.board, NO_MOVE, _question(state, plies), 0, 0, 0)
    if answer:
        entry.proven = plies
    else:
        entry.refuted = plies
    if move != NO_MOVE:
        entry.move = move


@cfunc
@nogil
@exceptval(check=False)
def _order_moves(state: pointer[State], moves: pointer[Moves], plies: cython.int) -> cython.void:
    """Put first the moves that take most and, in a deep search, leave the fewest replies."""
    replies = declare(Moves)
    for number in range(moves.count):
        move = moves.move[number]
        promise: cython.int = 2 * CAPTURE_VALUE[1 + kind_on(state, move & 15)]
        if plies >= WORTH_REMEMBERING:
            child = after_move(state, move)
            list_safe_moves(address(child), address(replies))
            promise -= replies.count
        place = number
        while place > 0 and moves.promise[place - 1] < promise:
            moves.move[place], moves.promise[place] = (
                moves.move[place - 1],
                moves.promise[place - 1],
            )
            place -= 1
        moves.move[place], moves.promise[place] = move, promise


@cfunc
@nogil
@exceptval(-1)
def _decides(
    context: pointer[Context], state: pointer[State], move: cython.int, plies: cython.int
) -> cython.int:
    """Does the move win within `plies` (odd), or hold out beyond them (even)?"""
    child = after_move(state, move)
    return _forced(context, address(child), plies - 1) == plies & 1


@cfunc
@nogil
@exceptval(-1)
def _deciding_move(
    context: pointer[Context], state: pointer[State], plies: cython.int, hint: cython.int
) -> cython.int:
    if hint != NO_MOVE and _decides(context, state, hint, plies):
        return hint
    moves = declare(Moves)
    list_safe_moves(state, address(moves))
    _order_moves(state, address(moves), plies)
    for number in range(moves.count):
        if moves.move[number] != hint and _decides(context, state, moves.move[number], plies):
            return moves.move[number]
    return NO_MOVE


@cfunc
@nogil
@exceptval(-1)
def _forced(context: pointer[Context], state: pointer[State], plies: cython.int) -> cython.int:
    """Answer the question for a side that cannot take the queen at once."""
    if plies <= 2:
        return plies == 2 and not has_safe_move(state)
    context.nodes += 1
    if context.nodes % 32768 == 0:
        _check_clock(context)
    remembering: cython.bint = context.entries != cython.NULL and plies >= WORTH_REMEMBERING
    entry = _recall(context, state, plies) if remembering else cython.NULL
    if entry and (0 < entry.proven <= plies or plies <= entry.refuted):
        return plies > entry.refuted
    hint: cython.int = entry.move if entry else NO_MOVE
    if plies >= WORTH_A_PROBE:
        distance = _table_distance(context, state)
        if distance != NOT_IN_TABLES:
            return _is_within(distance, plies)
    move = _deciding_move(context, state, plies, hint)
    answer: cython.bint = (move != NO_MOVE) == plies & 1
    if remembering:
        _remember(context, state, plies, answer, move)
    return answer


@cfunc
@nogil
@exceptval(-1)
def _forced_from_root(
    context: pointer[Context], state: pointer[State], plies: cython.int
) -> cython.int:
    if attacks_queen(state, state.side):
        return plies & 1
    return _forced(context, state, plies)


@cfunc
@nogil
@exceptval(-1)
def _defend(walk: pointer[Walk], state: pointer[State]) -> cython.int:
    """Play the defender's remembered move and queue the attacker's turn. False if there is none."""
    entry = _recall(walk.context, state, 0)
    if not entry:
        distance = _table_distance(walk.context, state)
        return distance != NOT_IN_TABLES and distance >= 0
    if entry.proven or walk.pending == WALK_ROOM:
        return False
    if entry.visited != walk.number:
        entry.visited = walk.number
        walk.stack[walk.pending] = after_move(state, entry.move)
        walk.pending += 1
    return True


@cfunc
@nogil
@exceptval(-1)
def _attack(walk: pointer[Walk], state: pointer[State]) -> cython.int:
    """Meet each of the attacker's safe moves. False if one of them has no known defence."""
    distance = _table_distance(walk.context, state)
    if distance != NOT_IN_TABLES:
        return distance <= 0
    moves = declare(Moves)
    list_safe_moves(state, address(moves))
    for number in range(moves.count):
        child = after_move(state, moves.move[number])
        if not _defend(walk, address(child)):
            return False
    return True


@cfunc
@nogil
@exceptval(-1)
def _defence_closes(
    walk: pointer[Walk], root: pointer[State], attacking: cython.bint
) -> cython.int:
    """Follow the remembered defence against every attack. If it never runs out, it never loses."""
    holds: cython.bint = _attack(walk, root) if attacking else _defend(walk, root)
    while holds and walk.pending:
        walk.pending -= 1
        state: State = walk.stack[walk.pending]
        holds = _attack(walk, address(state))
    return holds


@final
@cclass
class Search:
    """A search that remembers its work. Use one from one thread at a time.

    `lookup(board, white_to_move)` gives a table's distance or None, and is asked about positions
    of up to `table_pieces` pieces. Past the monotonic `deadline`, calls raise TimeoutError.
    """

    context: Context
    walks: cython.int
    lookup: object
    deadline = declare(cython.double, visibility="public")

    def __cinit__(
        self,
        size_bits: cython.int,
        lookup: Callable[[bytes, bool], int | None],
        table_pieces: cython.int,
    ) -> None:
        if not 4 <= size_bits <= 28:
            raise ValueError("a search remembers 2**4 to 2**28 positions")
        self.context.entries = cast(pointer[Entry], calloc(1 << size_bits, sizeof(Entry)))
        if not self.context.entries:
            raise MemoryError
        self.context.mask = (1 << size_bits) // BUCKET - 1
        self.context.table_pieces = table_pieces
        self.context.owner = cast(cython.p_void, self)
        self.lookup = lookup
        self.deadline = float("inf")

    def __dealloc__(self) -> None:
        free(self.context.entries)

    def forced(self, board: bytes, white_to_move: cython.bint, plies: cython.int) -> bool:
        """Does the side to move win (odd plies) or lose (even plies) within that many?"""
        state = _root(board, white_to_move, plies)
        _check_clock(address(self.context))
        with cython.nogil:
            answer = _forced_from_root(address(self.context), address(state), plies)
        return answer == 1

    def deciding_move(
        self, board: bytes, white_to_move: cython.bint, plies: cython.int
    ) -> tuple[int, int, int] | None:
        """Find a move that wins within `plies` (odd) or holds out beyond them (even).

        Return its origin, its target and the board's code of the kind that arrives.
        """
        state = _root(board, white_to_move, plies)
        if plies < 2 or attacks_queen(address(state), state.side):
            raise ValueError("a capture of the queen needs no search")
        entry = _recall(address(self.context), address(state), plies)
        hint: cython.int = entry.move if entry else NO_MOVE
        with cython.nogil:
            move = _deciding_move(address(self.context), address(state), plies, hint)
        if move == NO_MOVE:
            return None
        return move >> 4 & 15, move & 15, code_of(WHITE, move >> 8)

    def never_forced(self, board: bytes, white_to_move: cython.bint, plies: cython.int) -> bool:
        """After `forced` has said no: can its defence be shown to hold at any depth?"""
        state = _root(board, white_to_move, plies)
        if attacks_queen(address(state), state.side):
            return plies & 1 == 0
        self.walks += 1
        if self.walks > 0xFFFF:
            return False
        walk = Walk(address(self.context), cython.NULL, 0, self.walks)
        walk.stack = cast(pointer[State], malloc(WALK_ROOM * sizeof(State)))
        if not walk.stack:
            raise MemoryError
        try:
            with cython.nogil:
                holds = _defence_closes(address(walk), address(state), plies & 1)
        finally:
            free(walk.stack)
        return holds == 1


@cfunc
def _root(board: bytes, white_to_move: cython.bint, plies: cython.int) -> State:
    if board is None or len(board) != 16 or not 1 <= plies <= DEEPEST:
        raise ValueError("expected a board of 16 squares and 1 to 254 plies")
    state = declare(State)
    read_state(
        cast(pointer[uint8_t], cast(cython.p_char, board)), not white_to_move, address(state)
    )
    return state


def short_distances(
    boards: cython.const[uint8_t][::1], limits: cython.const[uint8_t][::1]
) -> bytearray:
    """Search boards with White to move, each to its own few plies, remembering nothing.

    Return a byte for each: the plies to the capture (odd if White wins), or 0 if none is forced.
    """
    if len(boards) != 16 * len(limits):
        raise ValueError("expected 16 squares for each limit")
    result = bytearray(len(limits))
    distances: uint8_t[::1] = result
    context = Context(cython.NULL, 0, 0, 0, cython.NULL)
    state = declare(State)
    plies: cython.int
    with cython.nogil:
        for game in range(len(limits)):
            read_state(address(boards[16 * game]), 0, address(state))
            for plies in range(1, limits[game] + 1):
                if _forced_from_root(address(context), address(state), plies):
                    distances[game] = plies
                    break
    return result
