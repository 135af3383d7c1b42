"""Read a FEN that is written as programs write it, and write many.

`tablebase/game/fen.py` defines the notation, words every error, and reads whatever is left here.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, pointer
from cython.cimports.cpython.unicode import PyUnicode_DecodeASCII
from cython.cimports.libc.stdint import int8_t, uint8_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from ..search.materials import is_reachable

SYMBOLS = declare(cython.p_char, b"qrbnp.PNBRQ")  # by a piece's code + 5


@cfunc
@exceptval(-1)
def _read_ranks(fen: str, board: pointer[uint8_t]) -> cython.int:
    """Return the length of the four ranks, or 0 if they are not plainly written."""
    rank: cython.int = 3
    file: cython.int = 0
    offset: cython.int
    for offset in range(min(len(fen), 19)):
        symbol: cython.uint = ord(fen[offset])
        if file == 4 and symbol == ord("/"):
            rank, file = rank - 1, -1
        elif ord("1") <= symbol <= ord("4"):
            file += symbol - ord("1")
        elif file < 4:
            for place in range(11):
                board[4 * rank + file] += (place - 5) * (symbol == SYMBOLS[place])
            if not board[4 * rank + file]:
                return 0
        file += 1
        if file > 4:
            return 0
        if file == 4 and rank == 0:
            return offset + 1
    return 0


def pack_plain_fen(fen: str) -> bytes | None:
    """Return the 16 squares and the turn of a FEN such as `q3/1P2/4/1Q2 w`, or None."""
    row = declare(uint8_t[17])
    memset(row, 0, 16)
    if fen is None or not (end := _read_ranks(fen, row)) or not is_reachable(row, 2):
        return None
    has_side: cython.bint = len(fen) >= end + 2 and fen[end] == " " and fen[end + 1] in "wb"
    if not has_side or (len(fen) > end + 2 and fen[end + 2 :] != " - - 0 1"):
        return None
    row[16] = fen[end + 1] == "w"
    return cast(cython.p_char, row)[:17]


@cfunc
def _fen_of(board: pointer[cython.const[uint8_t]], is_white: cython.bint) -> str:
    fen = declare(cython.char[21])
    length: cython.int = 0
    square: cython.int
    for square in range(16):
        code: cython.int = cast(int8_t, board[square ^ 12])
        if abs(code) > 5:
            raise ValueError("the board holds no position")
        if not code and square % 4 and fen[length - 1] <= ord("3"):
            fen[length - 1] += 1
        else:
            fen[length] = SYMBOLS[code + 5] if code else ord("1")
            length += 1
        if square % 4 == 3:
            fen[length] = ord("/") if square < 15 else ord(" ")
            length += 1
    fen[length] = ord("w") if is_white else ord("b")
    return PyUnicode_DecodeASCII(fen, length + 1, cython.NULL)


def format_fens(
    squares: cython.const[uint8_t][::1], turns: cython.const[uint8_t][::1]
) -> list[str]:
    if len(squares) != 16 * len(turns):
        raise ValueError("expected 16 squares for each side to move")
    return [_fen_of(address(squares[16 * row]), turns[row]) for row in range(len(turns))]
