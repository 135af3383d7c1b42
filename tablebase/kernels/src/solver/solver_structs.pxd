# The records of the solver.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from planes cimport Plane
from structs cimport Links, Numbering

cdef enum:
    MOST_MOVERS = 6  # rooks, bishops and knights of one side
    MOST_EDGES = 36
    AHEAD = 8  # planes between asking for memory and using it
    STRETCH = 2048  # about as many planes as are swept together; at least one backdrop's
    PART = 4096  # placements that one thread takes at a time, in the file's order

cdef enum:
    DEFENDER, ATTACKER  # by the parity of a ply

# What stands still while one side moves: the pawns and the opponent's pieces.
cdef struct Backdrop:
    uint64_t square_at  # four bits for each place among the free squares
    uint64_t place_of  # four bits for each square
    uint16_t free
    uint8_t symmetries  # those that leave it as it is, as bits

# One placement with one side to move.
cdef struct Node:
    uint32_t offset  # of its values, among those of its stretch
    uint32_t counterpart  # its plane with the other side to move
    uint16_t empty
    uint16_t safe[2]  # by colour: the empty squares that its pieces do not attack
    uint8_t size  # of its quiet set
    uint8_t symmetry  # turns it into its counterpart

# One side to move of the slices that are being solved.
cdef struct SliceSide:
    int colour
    int movers
    int kinds[MOST_MOVERS]
    uint32_t lineups
    uint32_t *hubs  # by lineup and mover: 16 * its row of neighbours + its place
    uint32_t *neighbours  # a row holds the lineup for each place of one mover
    uint32_t slice_backdrops
    uint32_t *backdrop_lookup  # by rank: 256 * backdrop + the symmetries that lead to it, as bits
    uint32_t *backdrop_ranks  # the other way; both are NULL where pawns rule out symmetry
    uint64_t stretch_planes
    uint64_t planes
    uint32_t *edges  # a row for each plane, or NULL if they are derived anew each time
    uint32_t edge_row
    Backdrop *backdrops
    Node *nodes
    uint8_t *values
    uint64_t values_used
    uint64_t *stretch_starts  # in `values`

# A set of quiet positions for each plane: whole, or packed into 4 or 8 bytes.
cdef struct Sets:
    uint8_t *bytes
    int width

# What the induction keeps for the attacker, or for the defender.
cdef struct Role:
    SliceSide *side
    Sets open  # the attacker's that have not won yet; the defender's whose exits have all lost
    Sets news  # the opponent's positions that closed on the ply before
    uint8_t *has_news
    uint8_t *next_exit  # the next ply on which one of the plane's exits is due, or 0

# The values of one side to move, as the file holds them.
cdef struct Output:
    uint8_t *plane_sizes
    uint8_t *values
    uint64_t *part_starts
    uint64_t size

cdef struct Signals:
    uint8_t stop
    uint64_t work_done  # a hundred for each placement

cdef enum Step:
    MEASURE, DESCRIBE, FILL, SWEEP, COLLECT

cdef struct Slice:
    Numbering *numbering
    Links *links
    bint is_filled  # by an earlier reading of other exits
    Signals *signals
    uint64_t batch_first  # the placement that the outputs start with
    uint64_t first
    uint64_t size  # placements of one slice, or of several tiny ones
    SliceSide *sides[2]  # the same twice if the material is its own colour swap
    Role roles[2]
    Sets holds  # for the defender: the attacker's positions that have not won yet
    Output outputs[2]
    # The step that the threads share.
    Step step
    SliceSide *side
    int ply
    uint64_t tasks
    uint64_t next_task
    void *owner  # the Solver

# What one thread needs for itself.
cdef struct Desk:
    Plane *reached  # by plane of a stretch; all empty between sweeps
    uint8_t *is_reached
    uint32_t *listed
    int last_ply  # the latest ply for which it has planned a visit
    uint64_t counts[2][1024]  # by side: four histograms, so that equal neighbours need not wait

# One role's planes in one stretch, counted from its start.
cdef struct Stretch:
    SliceSide *side
    int colour
    uint32_t planes
    uint64_t per_lineups  # 2**40 / lineups, which saves a division
    uint32_t *edges
    uint32_t edge_row
    Plane *unblocked
    Backdrop *backdrops
    Node *nodes
    uint8_t *values
    Role own
    Sets holds
    Plane *reached
    uint8_t *is_reached
    uint32_t *listed

cdef struct Route:
    uint8_t target_shift  # 4 * the target
    uint8_t crossing

# The moves of one kind of piece from one square.
cdef struct Routes:
    Route routes[8]
    uint8_t open[2][256]  # by half of the board and what stands in it: those that it allows

ctypedef Routes RoutesByPiece[3][16]  # kind, origin
ctypedef Route *RoutesByMover[MOST_MOVERS]
ctypedef uint32_t EdgeRow[1 + MOST_EDGES]
ctypedef uint16_t Binomials[17][5]
