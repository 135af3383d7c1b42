"""Work on many packed boards at once. A row has 16 squares, and a turn that is 1 for White."""

from array import array

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer, sizeof
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.stdint import int8_t, int16_t, int64_t, uint8_t, uint16_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.search_structs import DEEPEST, PAWN_CODE, QUEEN_CODE, SHORT, Context, State

if not cython.compiled:
    from ..board.geometry import promotes
    from .best_move import depth_to_find_move, exported_move, move_by_search, move_without_search
    from .interface import Search
    from .moves import can_take_queen, read_state
    from .search import search_root

ROWS_PER_POLL = declare(cython.int, 1 << 16)


@cfunc
@nogil
@exceptval(check=False)
def _group_key(board: pointer[cython.const[uint8_t]], turn: cython.bint) -> uint64_t:
    """Pack the side to move, and five bits each for the count of every code and of faults."""
    key: uint64_t = turn
    one: uint64_t = 1
    for square in range(16):
        code: cython.int = cast(int8_t, board[square])
        is_fault: cython.bint = (abs(code) > QUEEN_CODE) | (
            (abs(code) == PAWN_CODE) & promotes(code < 0, square)
        )
        key += one << 1 + 5 * (11 if is_fault else code + QUEEN_CODE)
    return key


def rows_by_material(
    squares: cython.const[uint8_t][::1], turns: cython.const[uint8_t][::1]
) -> list[memoryview]:
    """Group the rows by material and side to move, with a counting sort.

    A board with an unknown code or a misplaced pawn never shares a group with a sound one.
    """
    if len(squares) != 16 * len(turns):
        raise ValueError("expected 16 squares for each side to move")
    numbers: dict[int, int] = {}
    group_of: cython.int[::1] = array("i", [0]) * len(turns)
    for row in range(len(turns)):
        key = _group_key(address(squares[16 * row]), turns[row] != 0)
        group_of[row] = numbers.setdefault(key, len(numbers))
        if row % ROWS_PER_POLL == 0:
            PyErr_CheckSignals()
    starts: int64_t[::1] = array("q", [0]) * (len(numbers) + 1)
    for row in range(len(turns)):
        starts[group_of[row]] += 1
    for number in range(len(numbers)):
        starts[number + 1] += starts[number]
    whole = memoryview(array("q", [0]) * len(turns))
    rows: int64_t[::1] = whole
    for row in range(len(turns) - 1, -1, -1):
        starts[group_of[row]] -= 1
        rows[starts[group_of[row]]] = row
    return [whole[starts[n] : starts[n + 1]] for _, n in sorted(numbers.items())]


@cfunc
@nogil
@exceptval(-1)
def _plies_to_capture(context: pointer[Context], state: State, limit: cython.int) -> cython.int:
    """Return the ply on which a queen is captured, or 0 if none is forced within the limit."""
    plies: cython.int
    for plies in range(1, limit + 1):
        if search_root(context, state, plies) <= plies:
            return plies
    return 0


@cfunc
def _context_without_tables() -> Context:
    context = declare(Context)
    memset(address(context), 0, sizeof(Context))
    context.no_move_loses = True
    return context


def short_distances(
    boards: cython.const[uint8_t][::1], limits: cython.const[uint8_t][::1]
) -> bytearray:
    """Search boards with White to move, each to its limit of plies, with no transposition table.

    Return a byte for each: the plies to the capture (odd if White wins), or 0 if none is forced.
    """
    if len(boards) != 16 * len(limits):
        raise ValueError("expected 16 squares for each limit")
    result = bytearray(len(limits))
    distances: uint8_t[::1] = result
    context = _context_without_tables()
    state = declare(State)
    with nogil:
        for row in range(len(limits)):
            read_state(address(boards[16 * row]), 0, address(state))
            distances[row] = _plies_to_capture(address(context), state, min(limits[row], DEEPEST))
    return result


@cython.final
@cython.cclass
class Batch:
    """Packed boards with a limit of plies each, and the columns that hold what is found."""

    squares: cython.const[uint8_t][::1]
    turns: cython.const[uint8_t][::1]
    limits: cython.const[int64_t][::1]
    distances: int16_t[::1]
    is_searched: uint8_t[::1]
    moves: uint16_t[::1]

    def __cinit__(
        self,
        squares: object,
        turns: object,
        limits: object,
        distances: object,
        is_searched: object,
        moves: object,
    ) -> None:
        self.squares, self.turns, self.limits = squares, turns, limits
        self.distances, self.is_searched, self.moves = distances, is_searched, moves
        sizes = {len(self.limits), len(self.distances), len(self.is_searched), len(self.moves)}
        if sizes != {len(self.turns)} or len(self.squares) != 16 * len(self.turns):
            raise ValueError("expected 16 squares and one entry of each column for each board")

    @cfunc
    def _state_in(self, row: int64_t) -> State:
        if not 0 <= row < len(self.turns):
            raise IndexError("no such row of 16 squares")
        state = declare(State)
        read_state(address(self.squares[16 * row]), not self.turns[row], address(state))
        return state

    def search(self, rows: cython.const[int64_t][::1], wins_only: cython.bint) -> list[int]:
        """Search the rows to their limit, or to `SHORT_PLIES`. Return those that need more."""
        context, still_open = _context_without_tables(), []
        for number in range(len(rows)):
            row = rows[number]
            state = self._state_in(row)
            limit: cython.int = max(0, min(self.limits[row], SHORT))
            # A win ends on an odd ply, so an even last ply is searched only to find a loss.
            plies = _plies_to_capture(address(context), state, limit - (wins_only & ~limit & 1))
            self.distances[row], self.is_searched[row] = plies if plies & 1 else -plies, True
            if not plies and self.limits[row] > SHORT:
                still_open.append(row)
        return still_open

    def find_moves(
        self, rows: cython.const[int64_t][::1], search: Search, wins_only: cython.bint
    ) -> list[int]:
        """Find a best move for the won or lost rows. Return those that need a deeper search."""
        if search is None:
            raise TypeError("expected a search")
        context, still_open = address(search.context), []
        for number in range(len(rows)):
            row = rows[number]
            state = self._state_in(row)
            plies: cython.int = abs(self.distances[row])
            if not plies or (wins_only and not plies & 1):
                continue
            move = move_without_search(context, state, plies)
            is_short: cython.bint = plies > 2 and depth_to_find_move(plies) <= SHORT
            if not move and is_short and not can_take_queen(state):
                move = move_by_search(context, state, plies)
            self.moves[row] = exported_move(state, move)
            if not move:
                still_open.append(row)
        return still_open
