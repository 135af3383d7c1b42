"""Between kinds (rook 0 to pawn 3, queen 4) and the codes on a board (pawn 1 to queen 5)."""

import cython
from cython import cfunc, exceptval, nogil
from cython.cimports.bits import QUEEN, WHITE


@cfunc
@nogil
@exceptval(check=False)
def code_of(side: cython.int, kind: cython.int) -> cython.int:
    code: cython.int = 5 if kind == QUEEN else 4 - kind
    return code if side == WHITE else -code


@cfunc
@nogil
@exceptval(check=False)
def kind_of_code(code: cython.int) -> cython.int:
    """Takes a code without its sign. No piece, 0, gives 4, which a link reads as no kind."""
    return QUEEN if code == 5 else 4 - code
