"""List and play the moves of many packed boards.

`numbers` gives each move its place among all moves. It is indexed by 256 * the code of a promotion
+ 16 * the origin + the target.
"""

from array import array

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.libc.stdint import int8_t, int16_t, int64_t, uint8_t
from cython.cimports.search_structs import MOST_MOVES, MOVE_BITS, MOVE_COUNT, Moves, State

if not cython.compiled:
    from .batches import check_rows
    from .best_move import exported_move
    from .materials import is_finished
    from .moves import after_move, can_take_queen, list_legal_moves, read_state, write_state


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

    def mark_legal(self, mask: uint8_t[:, ::1]) -> None:
        self._check_shape(mask.shape[0], mask.shape[1], MOVE_COUNT)
        state = declare(State)
        moves = declare(Moves)
        with nogil:
            for row in range(len(self.turns)):
                for number in range(self._list_moves(row, address(state), address(moves))):
                    mask[row, self.numbers[exported_move(state, moves.move[number])]] = True

    def play(self, chosen: cython.const[int64_t][::1], after: int8_t[:, ::1]) -> int | None:
        """Write the boards after the chosen moves. Return the first row whose move is illegal."""
        self._check_shape(after.shape[0], after.shape[1], 16)
        self._check_shape(len(chosen), 1, 1)
        state = declare(State)
        moves = declare(Moves)
        for row in range(len(self.turns)):
            for number in range(self._list_moves(row, address(state), address(moves))):
                if self.numbers[exported_move(state, moves.move[number])] == chosen[row]:
                    write_state(after_move(state, moves.move[number]), address(after[row, 0]))
                    break
            else:
                return row
        return None

    def expand(
        self, rows: cython.const[int64_t][::1], outcomes: int16_t[:, ::1]
    ) -> tuple[memoryview, memoryview, memoryview]:
        """Write the outcomes of the moves that take the queen, or that let their own be taken.

        Return the squares and turns after the other moves, and their places in the flat outcomes.
        """
        self._check_shape(outcomes.shape[0], outcomes.shape[1], MOVE_COUNT)
        check_rows(rows, len(self.turns))
        room = MOST_MOVES * len(rows) + 1
        squares: uint8_t[::1] = bytearray(16 * room)
        turns: uint8_t[::1] = bytearray(room)
        places: int64_t[::1] = array("q", [0]) * room
        state = declare(State)
        moves = declare(Moves)
        count: int64_t = 0
        with nogil:
            for at in range(len(rows)):
                for number in range(self._list_moves(rows[at], address(state), address(moves))):
                    column = self.numbers[exported_move(state, moves.move[number])]
                    child = after_move(state, moves.move[number])
                    if moves.move[number] & 15 == state.other_queen:
                        outcomes[rows[at], column] = 1
                    elif can_take_queen(child):
                        outcomes[rows[at], column] = -2
                    else:
                        write_state(child, cast(pointer[int8_t], address(squares[16 * count])))
                        turns[count], places[count] = state.side, MOVE_COUNT * rows[at] + column
                        count += 1
        return (
            memoryview(squares)[: 16 * count],
            memoryview(turns)[:count],
            memoryview(places)[:count],
        )
