from libc.stdint cimport uint8_t, uint32_t, uint64_t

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

    uint64_t packed(Plane plane, Plane among)
    Plane unpacked(uint64_t places, Plane among)

    uint32_t matching_bytes(const uint8_t *bytes, int value)
    uint64_t places_with_value(const uint8_t *values, int count, int value)
    void set_bytes(uint8_t *bytes, uint64_t places, int value)
    Plane with_value(const uint8_t *values, Plane quiet, int value)
    void set_values(uint8_t *values, Plane quiet, Plane among, int value)
    int take_value(uint8_t *values, int count, int ply)

ctypedef Plane PlanePairs[2][256]  # a look-up table, by side or half of the board and by a byte
