# The records of the search.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    MOST_MOVES = 64  # seven pieces have at most 11 + 6 * 6
    DEEPEST = 254  # plies
    NO_MOVE = 0xFFFF
    WALK_ROOM = 1 << 18

cdef struct State:
    uint64_t board  # four bits a square: 0 if empty, else 1 + kind + 8 * side
    uint16_t sides[2]
    uint16_t kinds[5]
    uint8_t side

# A move is 256 * the kind that arrives + 16 * origin + target.
cdef struct Moves:
    int count
    uint16_t move[MOST_MOVES]
    int promise[MOST_MOVES]

# What is known about one question: "does the side to move win (or lose) within so many plies?"
cdef struct Entry:
    uint64_t board
    uint16_t move  # the one that won, or that held
    uint8_t question  # 1 + 2 * side + (1 if it asks for a win); 0 in a free entry
    uint8_t proven  # true within this many plies; 0 if not known
    uint8_t refuted  # false within this many plies
    uint16_t visited  # the number of the last walk that came by

cdef struct Context:
    Entry *entries
    uint64_t mask
    int table_pieces  # positions of up to this many pieces may be in a table
    uint32_t nodes
    void *owner  # the Search, for the clock and the tables

# An attempt to show that a defence holds for ever.
cdef struct Walk:
    Context *context
    State *stack  # positions with the attacker to move, still to be followed
    int pending
    int number
