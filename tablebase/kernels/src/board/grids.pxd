# The shapes of the look-up tables. Cython's Python syntax would list dimensions back to front.

from libc.stdint cimport uint8_t, uint16_t

ctypedef uint16_t SquaresByPiece[8][16]  # piece, square
ctypedef uint16_t SquaresByMove[16][16]  # origin or piece, then a square
ctypedef uint16_t SquaresByHalf[16][2][256]  # square or symmetry, half of the board, its occupancy
ctypedef uint8_t SquareBySymmetry[8][16]  # symmetry, square
ctypedef uint16_t SquaresByIndex[5][1820]  # size of the set, its index
