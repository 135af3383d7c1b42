"""List and play the moves of many packed boards.

A move is 256 * the code of a promotion + 16 * the origin + the target. `numbers` gives each its
place among all moves.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import prefetch
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.libc.stdint import int8_t, int16_t, int64_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.search_structs import MOST_MOVES, MOVE_BITS, MOVE_COUNT, Moves, State

if not cython.compiled:
    from .batches import check_rows
    from .best_move import exported_move
    from .materials import is_finished
    from .moves import (
        after_move,
        is_legal,
        list_legal_moves,
        list_safe_moves,
        read_state,
        write_state,
    )


@cython.final
@cython.cclass
class MoveArrays:
    squares: cython.const[uint8_t][::1]
    turns: cython.const[uint8_t][::1]
    numbers: cython.const[int16_t][::1]

    def __cinit__(self, squares: object, turns: object, numbers: object) -> None:
        self.squares, self.turns, self.numbers = squares, turns, numbers
        fits = len(self.squares) == 16 * len(self.turns) and len(self.numbers) == 1 << MOVE_BITS
        for code in range(len(self.numbers)):
            fits = fits and 0 <= self.numbers[code] < MOVE_COUNT
        if not fits:
            raise ValueError("expected 16 squares for each board, and a number for each move")

    @cfunc
    @nogil
    @exceptval(-1)
    def _list_moves(self, row: int64_t, state: pointer[State], moves: pointer[Moves]) -> cython.int:
        """Read a row, and count its legal moves. A finished game has none."""
        if is_finished(address(self.squares[16 * row])):
            return 0
        read_state(address(self.squares[16 * row]), not self.turns[row], state)
        list_legal_moves(state[0], moves)
        return moves.count

    @cfunc
    def _check_shape(self, rows: int64_t, columns: int64_t, expected: int64_t) -> cython.void:
        if rows != len(self.turns) or columns != expected:
            raise ValueError("expected a row for each board")

    @cfunc
    @nogil
    @exceptval(check=False)
    def _prefetch(self, row: int64_t, outcomes: pointer[int16_t]) -> cython.void:
        prefetch(address(self.squares[16 * row]))
        for column in range(0, MOVE_COUNT + 31, 32):
            prefetch(outcomes + MOVE_COUNT * row + column)

    def mark_legal(self, mask: uint8_t[:, ::1]) -> None:
        self._check_shape(mask.shape[0], mask.shape[1], MOVE_COUNT)
        state = declare(State)
        moves = declare(Moves)
        with nogil:
            for row in range(len(self.turns)):
                for number in range(self._list_moves(row, address(state), address(moves))):
                    mask[row, self.numbers[exported_move(state, moves.move[number])]] = True

    def play(self, moves: cython.const[uint16_t][::1], after: int8_t[:, ::1]) -> int | None:
        """Write the boards after one move each. Return the first row whose move is illegal."""
        self._check_shape(after.shape[0], after.shape[1], 16)
        self._check_shape(len(moves), 1, 1)
        state = declare(State)
        for row in range(len(self.turns)):
            board = address(self.squares[16 * row])
            promotion, origin, target = moves[row] >> 8 & 7, moves[row] >> 4 & 15, moves[row] & 15
            if is_finished(board):
                return row
            read_state(board, not self.turns[row], address(state))
            if not is_legal(state, origin, target, promotion):
                return row
            memcpy(address(after[row, 0]), board, 16)
            after[row, target] = cast(int8_t, board[origin]) * max(1, promotion)
            after[row, origin] = 0
        return None

    def expand(
        self, rows: cython.const[uint32_t][::1], outcomes: int16_t[:, ::1]
    ) -> tuple[memoryview, memoryview, memoryview]:
        """Write the outcomes of the moves that take the queen, or that let their own be taken.

        Return the squares and turns after the other moves, and their places in the flat outcomes.
        """
        self._check_shape(outcomes.shape[0], outcomes.shape[1], MOVE_COUNT)
        check_rows(rows, len(self.turns))
        room = MOST_MOVES * len(rows) + 1  # Little of it is touched, or takes any memory.
        squares: int8_t[::1] = _unfilled(16 * room).cast("b")
        turns: uint8_t[::1] = _unfilled(room)
        places: int64_t[::1] = _unfilled(8 * room).cast("q")
        state = declare(State)
        moves = declare(Moves)
        count: int64_t = 0
        with nogil:
            for at in range(len(rows)):
                row: int64_t = rows[at]
                self._prefetch(rows[min(at + 4, len(rows) - 1)], address(outcomes[0, 0]))
                if not self._list_moves(row, address(state), address(moves)):
                    continue
                for number in range(moves.count):
                    move = exported_move(state, moves.move[number])
                    outcomes[row, self.numbers[move]] = 1 if move & 15 == state.other_queen else -2
                list_safe_moves(state, address(moves))
                for number in range(moves.count):
                    move = moves.move[number]
                    write_state(after_move(state, move), address(squares[16 * count]))
                    turns[count] = state.side
                    places[count] = MOVE_COUNT * row + self.numbers[exported_move(state, move)]
                    count += move & 15 != state.other_queen
        packed = memoryview(squares.base).cast("B")[: 16 * count], turns.base[:count]
        return (*packed, places.base[:count])


@cfunc
def _unfilled(size: cython.Py_ssize_t) -> object:
    return memoryview(PyByteArray_FromStringAndSize(cython.NULL, size))
