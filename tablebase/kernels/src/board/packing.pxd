from libc.stdint cimport uint8_t, uint32_t, uint64_t

from planes cimport Plane

cdef extern from "packing.h" nogil:
    uint64_t packed(Plane plane, Plane among)
    Plane unpacked(uint64_t places, Plane among)

    uint32_t matching_bytes(const uint8_t *bytes, int value)
    uint64_t places_with_value(const uint8_t *values, int count, int value)
    void set_bytes(uint8_t *bytes, uint64_t places, int value)
    Plane with_value(const uint8_t *values, Plane quiet, int value)
    void set_values(uint8_t *values, Plane quiet, Plane among, int value)
    int take_value(uint8_t *values, int count, int ply)
