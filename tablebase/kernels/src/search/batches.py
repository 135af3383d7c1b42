"""Answer many packed boards: by their tables, or by a search of a few plies."""

from typing import Any

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer, sizeof
from cython.cimports.bits import prefetch
from cython.cimports.libc.stdint import int16_t, int64_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memset
from cython.cimports.search_structs import (
    DEEPEST,
    NO_DISTANCE,
    SHORT,
    VERDICT_NO,
    VERDICT_OPEN,
    VERDICT_YES,
    Context,
    Moves,
    State,
)

if not cython.compiled:
    from .best_move import depth_to_find_move, exported_move, move_by_search, move_without_search
    from .interface import Search
    from .materials import is_finished
    from .moves import after_move, can_take_queen, has_no_move, list_safe_moves, read_state
    from .search import search_root
    from .table_probes import NOT_IN_TABLES, read_tables

NO, YES, OPEN = VERDICT_NO, VERDICT_YES, VERDICT_OPEN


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
    boards: cython.const[uint8_t][::1], m_values: cython.const[uint8_t][::1]
) -> bytearray:
    """Search boards with White to move, each to its m, with no transposition table.

    Return a byte for each: the plies to the capture (odd if White wins), or 0 if none is forced.
    """
    if len(boards) != 16 * len(m_values):
        raise ValueError("expected 16 squares for each m")
    result = bytearray(len(m_values))
    distances: uint8_t[::1] = result
    context = _context_without_tables()
    state = declare(State)
    with nogil:
        for row in range(len(m_values)):
            read_state(address(boards[16 * row]), 0, address(state))
            distances[row] = _plies_to_capture(address(context), state, min(m_values[row], DEEPEST))
    return result


@cfunc
@nogil
@exceptval(check=False)
def _wins_if_no_move_wins(state: State, plies: cython.int) -> cython.bint:
    """Does White win in time, if it has won as soon as either side has no legal move?"""
    is_white: cython.bint = state.side == 0
    if can_take_queen(state):
        return is_white
    if has_no_move(state):
        return True
    if plies == 1:
        return False
    moves = declare(Moves)
    list_safe_moves(state, address(moves))
    for number in range(moves.count):
        if _wins_if_no_move_wins(after_move(state, moves.move[number]), plies - 1) == is_white:
            return is_white
    return not is_white


def wins_if_no_move_wins(board: cython.const[uint8_t][::1], plies: cython.int) -> bool:
    """Search a board, with White to move, under the rule that is best for White."""
    if len(board) != 16 or not 1 <= plies <= SHORT:
        raise ValueError("expected a board of 16 squares and 1 to 6 plies")
    state = declare(State)
    read_state(address(board[0]), 0, address(state))
    return _wins_if_no_move_wins(state, plies)


@cython.final
@cython.cclass
class QuickAnswerer:
    """Packed boards, their m (one for all, or one each), and the columns of `engine.results`.

    `detail` is 0 for the verdict alone, 1 to add the distance, 2 for a winning move too, and 3 for
    a longest defence too.
    """

    squares: cython.const[uint8_t][::1]
    turns: cython.const[uint8_t][::1]
    m_values: cython.const[uint8_t][::1]
    verdicts: uint8_t[::1]
    distances: int16_t[::1]
    moves: uint16_t[::1]
    is_from_table: uint8_t[::1]
    depths: uint8_t[::1]
    detail: cython.int

    def __cinit__(
        self, squares: object, turns: object, m_values: object, columns: Any, detail: cython.int
    ) -> None:
        self.squares, self.turns, self.m_values, self.detail = squares, turns, m_values, detail
        self.verdicts, self.distances, self.moves, self.is_from_table, self.depths = columns
        rows = len(self.turns)
        fits = len(self.squares) == 16 * rows and len(self.m_values) in (1, rows)
        if not fits or set(map(len, columns)) != {rows}:
            raise ValueError("expected 16 squares and one entry of each column for each board")

    def mark_as_built(self, rows: cython.const[uint32_t][::1]) -> None:
        """Let `answer` look these rows up."""
        check_rows(rows, len(self.turns))
        for number in range(len(rows)):
            self.is_from_table[rows[number]] = True

    def answer(self, rows: cython.const[uint32_t][::1], search: Search) -> None:
        """Fill in the rows. Those that need more than `SHORT_PLIES` get the verdict OPEN."""
        if search is None:
            raise TypeError("expected a search")
        check_rows(rows, len(self.turns))
        plain = _context_without_tables()
        with nogil:
            for number in range(len(rows)):
                # The rows lie far apart, so each would otherwise wait for a cache miss.
                later: int64_t = rows[min(number + 8, len(rows) - 1)]
                prefetch(address(self.squares[16 * later]))
                self._answer_row(rows[number], address(search.context), address(plain))

    @cfunc
    @nogil
    @exceptval(-1)
    def _answer_row(
        self, row: int64_t, context: pointer[Context], plain: pointer[Context]
    ) -> cython.int:
        board = address(self.squares[16 * row])
        self.verdicts[row], self.distances[row] = VERDICT_NO, NO_DISTANCE
        if not self.is_from_table[row] and is_finished(board):
            return 0
        state = declare(State)
        read_state(board, not self.turns[row], address(state))
        m: cython.int = self.m_values[row if len(self.m_values) > 1 else 0]
        plies: cython.int = NOT_IN_TABLES
        if self.is_from_table[row]:  # No table stores a win on ply 1, so none is opened for it.
            plies = 1 if can_take_queen(state) else read_tables(context, state)
        if plies == NOT_IN_TABLES:
            depth: cython.int = min(m, SHORT)
            # A win ends on an odd ply, so an even last ply is searched only to find a loss.
            if depth and depth % 2 == 0 and not self.detail:
                depth -= 1
            self.is_from_table[row] = False
            if not (plies := _plies_to_capture(plain, state, depth)):
                self.verdicts[row] = VERDICT_OPEN if m > SHORT else VERDICT_NO
                self.depths[row] = depth
                return 0
        self.distances[row] = plies if plies & 1 else -plies
        self.verdicts[row] = VERDICT_YES if plies & 1 and plies <= m else VERDICT_NO
        if plies and self.detail + (plies & 1) >= 3:
            self.moves[row] = _best_move_if_easy(context, state, plies)
            self.verdicts[row] = self.verdicts[row] if self.moves[row] else VERDICT_OPEN
        return 0


@cfunc
@nogil
@exceptval(-1)
def _best_move_if_easy(context: pointer[Context], state: State, plies: cython.int) -> cython.int:
    move = move_without_search(context, state, plies)
    if not move and plies > 2 and depth_to_find_move(plies) <= SHORT and not can_take_queen(state):
        move = move_by_search(context, state, plies)
    return exported_move(state, move)


@cfunc
def check_rows(rows: cython.const[uint32_t][::1], count: int64_t) -> cython.void:
    for number in range(len(rows)):
        if rows[number] >= count:
            raise IndexError("no such row of 16 squares")
