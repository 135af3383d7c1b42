# The records that the table kernels share.

from libc.stdint cimport int8_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from bits cimport Placement, Squares
from planes cimport Plane
from queen_lists cimport QueenList

cdef enum:
    BLOCK = 64  # placements whose number of values is stored as one sum
    PAGE = 256  # blocks whose sizes are read together
    CHUNK = 16384  # bytes that are compressed together
    MOST_QUIET = 94  # the most quiet positions that any plane has
    SLACK = 64  # spare bytes after a buffer that vector instructions read
    OVERRUN = 16  # bytes after a stored plane's values that may be read
    QUEUE_READS = 64  # lookups that are read together
    QUEUE_ROOM = 192  # those, and 64 moves for each side of one more placement
    QUEUE_PLANES = 32  # planes that may wait for their lookups
    LONGEST = 254  # the most plies that a byte holds
    MIRROR_RANKS = 2  # the symmetry that goes with a colour swap
    NOTHING = 4  # in place of a kind: no capture, or no promotion

# How a material's placements are numbered. Like pieces form a group; the anchor's are not listed.
cdef struct Numbering:
    int counts[8]
    int anchor_pieces[2]  # the same piece twice if the anchor is one group
    uint16_t *anchors  # two sets of squares for each stored anchor
    uint32_t *anchor_lookup  # by anchor_key: 256 * anchor + the symmetries that lead to it, as bits
    uint8_t *images  # how many real anchors each stored one stands for
    uint8_t *symmetries  # a bit for one symmetry that leads to each of those
    int groups
    int group_piece[6]
    uint32_t group_ways[6]
    uint64_t per_anchor
    uint64_t placements
    uint64_t per_slice
    bint has_pawns

# Walks through placements in order.
cdef struct Cursor:
    Placement placement
    Squares empty
    uint32_t anchor
    uint32_t digits[6]

# Where a placement is stored, and as which of its images.
cdef struct Location:
    uint64_t number
    int symmetry
    Squares empty

# A plane's offset within its block, and the empty squares that the mover's pieces do not attack.
cdef struct BlockEntry:
    uint16_t offset
    uint16_t safe

cdef struct Block:
    uint64_t start
    BlockEntry entries[BLOCK]

# Where the values of each block start, and the blocks that have been used.
cdef struct Page:
    uint64_t starts[PAGE + 1]
    void *blocks[PAGE]

# One side to move of one table.
cdef struct Reader:
    Numbering *numbering
    int side
    uint64_t placements  # fewer than all while the table is being built
    uint64_t size  # in values
    void **pages
    void **chunks
    uint64_t bytes_held
    uint64_t *meter  # the bytes that all tables of its cache hold
    void *owner  # the TableHalf, which loads pages and chunks

cdef struct StoredPlane:
    Plane quiet
    int size
    const uint8_t *values
    uint8_t joined[MOST_QUIET + OVERRUN]  # for values that lie at the end of a chunk

# Walks through the matches of a block.
cdef struct MatchWalk:
    Cursor cursor
    uint64_t next  # the placement after the cursor's
    int64_t first  # the cursor's placement has the matches from `first` up to `end`
    int64_t end
    unsigned int count  # of its matches in one image, which are listed here
    uint8_t queens[256]
    uint8_t plies[256]
    int symmetry
    int8_t image[16]  # the placement under that symmetry

# The values that a kind of move leads to, and whether that table has the colours swapped.
cdef struct Link:
    Reader *reader
    bint swapped

# A child's plane, and where the mover's queen may stand before the move and stands after it.
cdef struct Lookup:
    Reader *reader
    Location location
    Squares origins
    int8_t target
    uint8_t own_is_black  # in the stored colours
    StoredPlane plane

cdef struct LookupQueue:
    int count
    Lookup lookups[QUEUE_ROOM]

# Links by mover, captured kind and promoted kind.
cdef struct Links:
    Link to[2][NOTHING + 1][NOTHING + 1]

ctypedef uint16_t TargetsByPiece[2][5][16]
ctypedef uint16_t PathsByPiece[2][5][16][16]

# A placement that is being verified. Its own plane is its first lookup, and the last is before `end`.
cdef struct Audit:
    Cursor cursor
    QueenList positions
    Squares queen_reach[16]
    int first
    int end

# A position whose stored plies are not those that its children give.
cdef struct Fault:
    Placement placement
    int own_queen
    int other_queen
    int stored
    int derived

# Collects the bits of a deflate stream, lowest first.
cdef struct BitWriter:
    uint8_t *next
    uint64_t bits
    uint64_t count
