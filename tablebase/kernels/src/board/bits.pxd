from libc.stdint cimport uint8_t, uint16_t, uint64_t

ctypedef unsigned int Squares  # bit 4 * rank + file

cdef enum:
    ALL_SQUARES = 0xFFFF

cdef enum:
    WHITE, BLACK

# A piece is 4 * side + kind. Queens are not numbered so, since a plane holds their squares.
cdef enum:
    ROOK, BISHOP, KNIGHT, PAWN, QUEEN

# Where every piece but the queens stands.
cdef struct Placement:
    uint16_t squares[8]

cdef extern from "bits.h" nogil:
    uint64_t ceil_div(uint64_t total, uint64_t size)
    int lowest_bit(uint64_t bits)
    int bit_count(uint64_t bits)
    unsigned int squeeze(Squares squares, Squares among)
    Squares unsqueeze(unsigned int places, Squares among)
    void *published(void **slot)
    bint publish(void **slot, void *value)
    uint64_t add_atomically(uint64_t *total, uint64_t amount)
    uint64_t read_atomically(const uint64_t *total)
    uint64_t read_shared(const uint64_t *word)
    void write_shared(uint64_t *word, uint64_t value)
    bint replace_shared(uint64_t *word, uint64_t old, uint64_t value)
    void raise_flag(uint8_t *flag)
    bint flag_is_set(const uint8_t *flag)
    void prefetch(const void *address)
    void prefetch_bytes(const uint8_t *first, int count)
