from libc.stdint cimport uint64_t

from bits cimport Squares

cdef extern from "planes.h" nogil:
    ctypedef struct Plane:
        pass

    Plane no_positions()
    Plane of_words(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth)
    Plane both(Plane a, Plane b)
    Plane either(Plane a, Plane b)
    Plane without(Plane a, Plane b)
    Plane differing(Plane a, Plane b)
    uint64_t word_of(Plane plane, int rank)
    bint contains(Plane plane, int queens)
    bint is_empty(Plane plane)
    int size_of(Plane plane)
    int size_before(Plane plane, int queens)

    Plane same_square()
    Plane queen_on(int side, Squares squares)
    Squares queen_squares(int side, Plane plane)
    Plane queen_moves(int side, Plane plane, Squares empty)
    Plane before_symmetry(Plane plane, int symmetry)
    Plane swap_queens(Plane plane)

ctypedef Plane PlanePairs[2][256]  # a look-up table, by side or half of the board and by a byte
