"""Look up all positions of a placement at once, as a 16 × 16 grid by the queens' squares."""

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import Placement, Squares, lowest_bit
from cython.cimports.grids import QueensBySymmetry
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import word_of
from cython.cimports.structs import Link, StoredPlane

if not cython.compiled:
    from ..board.symmetry import SQUARE_ORIGIN
    from .index import locate
    from .lookup import read_position, squares_in
    from .values import TableHalf, read_plane

# By the stored colour whose queen gives the row, the symmetry, and the bit of the stored plane.
GRID_CELL = declare(QueensBySymmetry)


@cfunc
@nogil
@exceptval(-1)
def read_grid(
    link: Link, placement: pointer[Placement], row_side: cython.int, grid: pointer[uint8_t]
) -> cython.int:
    """Set `grid[16 * row_side's queen + the other queen]` to the plies that a probe would give.

    A cell that is no position, since a queen's square is taken, gets 1 as a win on ply 1 does.
    """
    location = locate(link.reader.numbering, placement, link.swapped)
    plane = declare(StoredPlane)
    read_plane(link.reader, location.number, location.empty, address(plane))
    memset(grid, 1, 256)
    values = plane.values
    for rank in range(4):
        cells = GRID_CELL[row_side ^ link.swapped][location.symmetry] + 64 * rank
        stored: uint64_t = word_of(plane.quiet, rank)
        while stored:
            grid[cells[lowest_bit(stored)]] = values[0]
            values += 1
            stored &= stored - 1
    return 0


def grid_of(values: TableHalf, swapped: cython.bint, board: bytes, row_side: bool) -> bytes:
    """Return the grid of the board's placement, so that a test can compare it with probes."""
    link = Link(address(values.reader), swapped)
    placement = declare(Placement)
    queens = declare(Squares[2])
    grid = declare(uint8_t[256])
    read_position(link, squares_in(board), address(placement), queens)
    read_grid(link, address(placement), bool(row_side), grid)
    return cast(cython.p_char, grid)[:256]


@cfunc
def _derive_grid_cells() -> cython.void:
    for symmetry in range(8):
        for bit in range(256):
            white, black = SQUARE_ORIGIN[symmetry][bit >> 4], SQUARE_ORIGIN[symmetry][bit & 15]
            GRID_CELL[0][symmetry][bit] = 16 * white + black
            GRID_CELL[1][symmetry][bit] = 16 * black + white


_derive_grid_cells()
