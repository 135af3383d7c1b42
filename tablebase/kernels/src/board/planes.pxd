from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport Squares

cdef extern from "planes.h" nogil:
    ctypedef struct Plane:
        pass

    Plane no_positions()
    Plane both(Plane a, Plane b)
    Plane either(Plane a, Plane b)
    Plane without(Plane a, Plane b)
    Plane differing(Plane a, Plane b)
    uint64_t word_of(Plane plane, int rank)
    bint contains(Plane plane, int queens)
    bint is_empty(Plane plane)
    int size_of(Plane plane)
    int size_before(Plane plane, int queens)

    Plane queen_on(int side, Squares squares)
    Plane queen_moves(int side, Plane plane, Squares empty)
    Plane before_symmetry(Plane plane, int symmetry)
    Plane swap_queens(Plane plane)

    uint64_t packed(Plane plane, Plane among)
    Plane unpacked(uint64_t places, Plane among)

    uint32_t matching_bytes(const uint8_t *bytes, int value)
    Plane with_value(const uint8_t *values, const Plane *quiet, int value)
    void set_values(uint8_t *values, const Plane *quiet, Plane among, int value)
    int take_value(uint8_t *values, int count, int ply)

ctypedef Plane PlanePairs[2][256]  # a look-up table, by side or half of the board and by a byte
