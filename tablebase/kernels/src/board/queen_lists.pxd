from libc.stdint cimport uint8_t

from bits cimport Squares
from planes cimport Plane

cdef extern from "queen_lists.h" nogil:
    enum:
        LIST_ROOM
        LIST_STEP  # Whole steps of a list's arrays may be read and written.
        STAYS

    ctypedef struct QueenList:
        uint8_t own[128]
        uint8_t other[128]
        int count

    int list_pairs(uint8_t *firsts, uint8_t *seconds, const void *lanes, Squares squares)
    void map_squares(uint8_t *squares, int count, const uint8_t *image)

    # Give each position's stored byte, once the own queen has gone from one of `origins` to `target`,
    # and the squares are mapped by `image`. Any other position gets 1, as a win on ply 1 does.
    void look_up(
        uint8_t *found, const QueenList *list, Squares origins, int target,
        const Plane *quiet, const uint8_t *values, const uint8_t *image, bint own_is_black,
    )
