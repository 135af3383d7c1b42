# The records of the solver. The glossary in docs/solver.md defines their words.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from planes cimport Plane
from queen_lists cimport QueenList
from structs cimport QUEUE_PLANES, Links, LookupQueue, Numbering

cdef enum:
    MAX_ROOKS_AND_MINORS = 6  # rooks, bishops and knights of one side
    MOST_PIECE_MOVES = 36
    PREFETCH = 8  # how many planes ahead a loop prefetches
    TILE = 2048  # planes in a tile, rounded down to whole rows but at least one row
    SEGMENT = 4096  # placements in one task of a step that follows the file's order

cdef enum:
    DEFENDER, ATTACKER  # each is the parity of the plies on which its positions are decided

cdef enum Step:
    MEASURE, DESCRIBE, CONVERT, DECIDE, COLLECT

# One arrangement of the pawns and the opponent's pieces. Places number the squares left free.
cdef struct Row:
    uint64_t square_at  # four bits for each place
    uint64_t place_of  # four bits for each square
    uint16_t free
    uint8_t symmetries  # a bit for each symmetry that leaves the arrangement unchanged

# One placement with one side to move.
cdef struct PlaneInfo:
    uint32_t offset  # where its values start among those of its tile
    uint32_t opposite  # the plane of the same placement with the other side to move
    uint16_t empty
    uint16_t safe[2]  # by colour: the empty squares that its pieces do not attack
    uint8_t size  # the number of its quiet positions
    uint8_t symmetry  # turns this placement into the mirror image that `opposite` stands for

# The planes of a slice that have one side to move.
cdef struct SliceHalf:
    int colour
    int pieces  # its rooks, bishops and knights
    int kinds[MAX_ROOKS_AND_MINORS]
    uint32_t columns
    uint32_t *column_pieces  # by column and piece: 16 * its offset in `destinations` + its place
    uint32_t *destinations  # by such an offset + a place: the column with the piece moved there
    uint32_t rows_per_slice
    uint32_t *row_by_arrangement  # 256 * the row + a bit for each symmetry that leads to it
    uint32_t *arrangement_by_row  # both are NULL with pawns, where arrangement and row are the same
    uint64_t tile_planes
    uint64_t planes
    uint32_t *move_lists  # one for each plane, or NULL if moves are generated when needed
    uint32_t list_size  # the room for each of them
    Row *rows
    PlaneInfo *infos
    uint8_t *values  # a byte for each quiet position
    uint64_t values_used
    uint64_t *tile_starts  # in `values`

# A plane whose conversions are the lookups from `first` up to `end` of a queue.
cdef struct WaitingPlane:
    SliceHalf *half
    uint64_t number
    uint8_t *values
    int first
    int end
    QueenList positions

cdef struct WaitingPlanes:
    int count
    WaitingPlane planes[QUEUE_PLANES]
    LookupQueue queue

# A set of quiet positions for each plane, in `width` bytes each: 32, or 4 or 8 if packed.
cdef struct Sets:
    uint8_t *bytes
    int width

# What the induction keeps for each plane of the attacker, or of the defender.
cdef struct Player:
    SliceHalf *half
    Sets eligible  # undecided positions; for the defender, only those whose conversions all lose
    Sets frontier  # the opponent's positions that were decided on the previous ply
    uint8_t *has_frontier
    uint8_t *next_conversion  # the next ply that is the distance of a best conversion, or 0

# The results for one side to move, in the file's order.
cdef struct Output:
    uint8_t *plane_sizes
    uint8_t *values
    uint64_t *segment_starts
    uint64_t size

cdef struct ProgressState:
    uint8_t stop
    uint64_t work_done  # in hundredths of a placement

# One thread's working memory.
cdef struct Scratch:
    Plane *candidates  # by plane of a tile: the positions that this ply may decide
    uint8_t *has_candidates
    uint32_t *worklist  # the planes that the current loop visits
    int last_ply  # the latest ply on which this thread knows of work to do
    uint64_t counts[2][1024]  # by side: four histograms, so that repeated values do not stall

# The slice that is being solved, or several tiny ones that are solved as one.
cdef struct Slice:
    Numbering *numbering
    Links *links
    bint is_later_pass  # the values already hold the conversions into other child tables
    ProgressState *progress
    uint64_t batch_first  # the first placement of the outputs
    uint64_t first  # the first placement of the slice
    uint64_t size  # in placements
    SliceHalf *halves[2]  # the same twice if the material is its own colour swap
    Player players[2]
    Sets not_won  # by plane of the defender: the attacker's positions that are not won yet
    Output outputs[2]
    # The current step, whose tasks the threads share.
    Step step
    SliceHalf *half
    int ply
    uint64_t tasks
    uint64_t next_task
    void *solver  # the Solver, or NULL if one thread does all the work
    int (*share_step)(void *solver, Scratch *scratch) except? -1 nogil

# All that one ply needs of one tile. Its arrays start at the tile's first plane.
cdef struct Tile:
    SliceHalf *half
    int colour
    uint32_t planes
    uint64_t column_reciprocal  # 2**40 / columns, to divide by multiplying
    uint32_t *move_lists
    uint32_t list_size
    Plane *unblocked
    Row *rows
    PlaneInfo *infos
    uint8_t *values
    Player own
    Sets not_won
    Plane *candidates
    uint8_t *has_candidates
    uint32_t *worklist

cdef struct PieceMove:
    uint8_t target_shift  # 4 * the target square
    uint8_t path  # the number of the set of squares that the move passes over

# The moves of one kind of piece from one square.
cdef struct PieceMoves:
    PieceMove moves[8]
    uint8_t allowed[2][256]  # by half of the board and its occupancy: a bit for each move

ctypedef PieceMoves MovesByOrigin[3][16]  # kind, origin
ctypedef PieceMove *MovesByPiece[MAX_ROOKS_AND_MINORS]
ctypedef uint32_t MoveList[1 + MOST_PIECE_MOVES]
ctypedef uint16_t Binomials[17][5]
