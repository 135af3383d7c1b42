# The records of the search.

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    MOST_MOVES = 64  # seven pieces have at most 11 + 6 * 6
    NO_MOVE = 0
    NO_MOVE_PIECES = 6  # a side with fewer always has a legal move
    BUCKET = 4  # entries of the transposition table in one cache line
    BUSY_SLOTS = 1024
    LINK_SLOTS = 4096
    MOVE_BITS = 11
    NODES_PER_CHARGE = 512
    ARMIES = 115  # the sets of pieces that one side can have
    GROUPS = 4 * ARMIES * ARMIES + 1
    MOVE_COUNT = 260  # the moves that any piece can make

# The codes on a board, and where pawns promote.
cdef enum:
    PAWN_CODE = 1
    ROOK_CODE = 4
    QUEEN_CODE = 5
    END_RANKS = 0xF00F

# Bounds on the ply of a capture.
cdef enum:
    SHORT = 6  # a search this deep takes microseconds, so no time limit applies to it
    DEEPEST = 253  # the most plies that a search can be asked about
    FAR = 254  # as an earliest ply, "254 or later"; as a latest, "at some time"
    NEVER = 255  # as an earliest ply, "never"; as a latest, "not known"

# The two questions about the side to move. Each is the parity of its plies.
cdef enum:
    LOSS, WIN

# Whether the side to move wins within m plies, and the distance of a board that is not settled.
cdef enum:
    VERDICT_NO, VERDICT_YES, VERDICT_OPEN
    NO_DISTANCE = -32768

# A position. A piece is its code on a board (pawn 1 to queen 5) + 8 * side.
cdef struct State:
    uint64_t board  # four bits a square
    uint16_t own  # the squares of the side to move
    uint16_t other
    uint8_t own_queen
    uint8_t other_queen
    uint8_t side

# What the opponent's pieces forbid.
cdef struct Threats:
    unsigned int attacked  # where the queen may not go
    unsigned int evasions  # where other pieces may go: anywhere, unless the queen is attacked
    unsigned int pinned

# A move is 256 * the code that arrives + 16 * origin + target.
cdef struct Moves:
    int count
    uint16_t move[MOST_MOVES]

cdef struct Children:
    Moves moves
    State state[MOST_MOVES]
    int priority[MOST_MOVES]

# The mover's best bound so far, or 0, and the move that settled the question, if one has.
cdef struct Best:
    int bound
    int move

# By question: the queen is captured no sooner than ply `earliest`, and no later than `latest`.
cdef struct Bounds:
    uint8_t earliest[2]
    uint8_t latest[2]
    uint16_t work_and_move  # 2048 * log2(the nodes that it took) + the move that last decided
    uint16_t version  # odd while a thread writes the entry

cdef union BoundsWord:
    Bounds bounds
    uint64_t bits

cdef struct Entry:
    uint64_t board
    uint64_t bounds

cdef struct TranspositionTable:
    Entry *entries
    uint64_t buckets  # how many are in use; this doubles as they fill
    uint64_t most_buckets
    uint64_t threads
    uint64_t busy[BUSY_SLOTS]  # keys of the positions that threads are searching now
    uint64_t filled

# Returns the plies that a table stores for a board.
ctypedef int (*Probe)(void *reader, bint swapped, const int8_t *board) except -1 nogil

cdef struct TableLink:
    Probe probe  # NULL if the table is not built
    void *reader
    bint swapped
    uint32_t key  # the material and side to move; 0 in a free slot

# One thread's search.
cdef struct Context:
    TranspositionTable *tt  # NULL in a search that stores nothing
    TableLink *links
    int link_count
    int table_pieces  # positions of up to this many pieces may be in a table
    bint no_move_loses  # whether a side with no legal move loses, or draws
    uint64_t nodes
    uint64_t added  # new entries that `tt.filled` does not count yet
    int until_poll
    uint8_t halted
    void *owner  # the SearchThread

# A position with the attacker to move, and the attack on its parent that led to it.
cdef struct ProofNode:
    State state
    int parent
    uint32_t slot  # in `Proof.boards`
    uint16_t attack
    uint8_t refuted

# An attempt to prove that the attacker never wins.
cdef struct Proof:
    Context *context
    State root
    ProofNode *nodes
    uint64_t *boards  # a hash set of the nodes' boards, with 2 * capacity slots
    int count
    int capacity
    bint repaired  # a node has been refuted during the current walk
    uint64_t node_limit
