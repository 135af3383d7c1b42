"""Derive each position's value from its children's, and compare it with the stored one.

The rules are written out again here, and nothing of the solver is used. The positions of a
placement differ only in the queens' squares, so those that are not won on ply 1 are listed and
checked together. Moves are generated as if neither queen were on the board, which is exact:

- If a piece attacks the other queen, the position is won on ply 1, and is not listed. That holds
  too if the mover's own queen stands between them, since she then attacks as well.
- A move that ends on a queen's square leads to no position, for which a lookup gives 1. That rates
  the move as a loss on ply 2, the worst result and also that of having no move.
- A move that crosses the mover's own queen is rated so too, by leaving her square out of `origins`.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import (
    ALL_SQUARES,
    BISHOP,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Placement,
    Squares,
    bit_count,
    ceil_div,
    lowest_bit,
)
from cython.cimports.grids import SquaresByHalf
from cython.cimports.libc.stdint import int8_t, uint8_t, uint16_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.queen_lists import LIST_ROOM, LIST_STEP, STAYS, list_pairs
from cython.cimports.structs import (
    NOTHING,
    QUEUE_PLANES,
    QUEUE_READS,
    Audit,
    Cursor,
    Fault,
    Links,
    Lookup,
    LookupQueue,
    PathsByPiece,
    TargetsByPiece,
)

if not cython.compiled:
    from .index import advance, seek
    from .links import TableLinks
    from .listing import write_board
    from .lookup_queue import queue_lookup, read_queue, values_after

# By side, kind and origin: where the piece can capture on an empty board, and the squares that it
# crosses on the way to each target.
TARGETS = declare(TargetsByPiece)
PATHS = declare(PathsByPiece)
# By origin, half of the board and its occupancy: the targets whose path is not clear.
CUT_OFF = declare(SquaresByHalf)
# The mover's own plies, if its best move has that rating.
PLIES_BY_RATING = declare(cython.int[256])


@cfunc
def _add_paths(
    side: cython.int, kind: cython.int, steps: list[tuple[int, int]], most_steps: cython.int
) -> cython.void:
    for origin in range(16):
        for file_step, rank_step in steps:
            file: cython.int = origin % 4
            rank: cython.int = origin // 4
            crossed: Squares = 0
            for _ in range(most_steps):
                file, rank = file + file_step, rank + rank_step
                if 0 <= file < 4 and 0 <= rank < 4:
                    TARGETS[side][kind][origin] |= 1 << 4 * rank + file
                    PATHS[side][kind][origin][4 * rank + file] = crossed
                    crossed |= 1 << 4 * rank + file


@cfunc
def _write_out_rules() -> cython.void:
    straight = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    diagonal = [(1, 1), (1, -1), (-1, -1), (-1, 1)]
    jumps = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
    for side, forward in enumerate([1, -1]):
        _add_paths(side, ROOK, straight, 3)
        _add_paths(side, BISHOP, diagonal, 3)
        _add_paths(side, QUEEN, straight + diagonal, 3)
        _add_paths(side, KNIGHT, jumps, 1)
        _add_paths(side, PAWN, [(-1, forward), (1, forward)], 1)
    for origin in range(16):
        for target in range(16):
            for half in range(2):
                crossed: Squares = PATHS[WHITE][QUEEN][origin][target] >> 8 * half
                for occupied in range(256):
                    CUT_OFF[origin][half][occupied] |= (crossed & occupied != 0) << target
    for plies in range(256):
        PLIES_BY_RATING[_rating(plies)] = plies + 1 if plies else 0


@cfunc
@inline
@nogil
@exceptval(check=False)
def _rating(child_plies: uint8_t) -> uint8_t:
    """Rate a move by its child's plies. From worst to best: 1, 3, 5, ..., 0, ..., 6, 4, 2."""
    earlier: uint8_t = child_plies - 1
    return 255 - (earlier >> 1) if earlier & 1 else earlier >> 1


@cfunc
@inline
@nogil
@exceptval(check=False)
def _attacked_squares(
    side: cython.int, kind: cython.int, origin: cython.int, occupied: Squares
) -> Squares:
    cut_off: Squares = CUT_OFF[origin][0][occupied & 255] | CUT_OFF[origin][1][occupied >> 8]
    return TARGETS[side][kind][origin] & ~cut_off


@cfunc
@nogil
@exceptval(check=False)
def _capture(placement: pointer[Placement], side: cython.int, target: cython.int) -> cython.int:
    """Remove the opponent's piece from `target`, and return its kind, or NOTHING."""
    captured: cython.int = NOTHING
    for kind in range(4):
        captured = kind if placement.squares[4 * (1 - side) + kind] >> target & 1 else captured
        placement.squares[4 * (1 - side) + kind] &= ~(1 << target)
    return captured


@cfunc
@nogil
@exceptval(check=False)
def _list_positions(audit: pointer[Audit], side: cython.int) -> cython.void:
    """List the positions in which the side cannot take the queen at once."""
    empty = audit.cursor.empty
    by_pieces: Squares = 0
    for kind in range(4):
        origins: Squares = audit.cursor.placement.squares[4 * side + kind]
        while origins:
            by_pieces |= _attacked_squares(side, kind, lowest_bit(origins), ALL_SQUARES ^ empty)
            origins &= origins - 1
    others = declare(uint16_t[16])
    for queen in range(16):
        audit.queen_reach[queen] = _attacked_squares(side, QUEEN, queen, ALL_SQUARES ^ empty)
        others[queen] = empty & ~(1 << queen | by_pieces | audit.queen_reach[queen])
    audit.positions.count = list_pairs(audit.positions.own, audit.positions.other, others, empty)


@cfunc
@inline
@nogil
@exceptval(check=False)
def _queue_move(
    queue: pointer[LookupQueue],
    links: pointer[Links],
    child: Placement,
    side: cython.int,
    kind: cython.int,
    origin: cython.int,
    target: cython.int,
    arriving: cython.int,
) -> cython.void:
    """Play a move of a piece or a pawn on a copy of the placement."""
    captured = _capture(address(child), side, target)
    child.squares[4 * side + kind] ^= 1 << origin
    child.squares[4 * side + arriving] ^= 1 << target
    link = links.to[side][captured][NOTHING if arriving == kind else arriving]
    off_the_path: Squares = ALL_SQUARES ^ PATHS[side][kind][origin][target]
    queue_lookup(queue, link, address(child), side, off_the_path, STAYS)


@cfunc
@nogil
@exceptval(check=False)
def _queue_piece_moves(
    queue: pointer[LookupQueue],
    links: pointer[Links],
    cursor: pointer[Cursor],
    side: cython.int,
    enemies: Squares,
) -> cython.void:
    for kind in range(4):
        origins: Squares = cursor.placement.squares[4 * side + kind]
        while origins:
            origin = lowest_bit(origins)
            origins &= origins - 1
            attacked = _attacked_squares(side, kind, origin, ALL_SQUARES ^ cursor.empty)
            ahead: cython.int = origin + (4 if side == WHITE else -4)
            onto_empty: Squares = 1 << ahead if kind == PAWN else attacked
            targets: Squares = attacked & enemies | onto_empty & cursor.empty
            promotes: cython.bint = kind == PAWN and ahead // 4 in (0, 3)
            while targets:
                target = lowest_bit(targets)
                targets &= targets - 1
                for arriving in range(
                    ROOK if promotes else kind, (KNIGHT if promotes else kind) + 1
                ):
                    _queue_move(
                        queue, links, cursor.placement, side, kind, origin, target, arriving
                    )


@cfunc
@nogil
@exceptval(check=False)
def _queue_placement(
    queue: pointer[LookupQueue], links: pointer[Links], audit: pointer[Audit], side: cython.int
) -> cython.void:
    """Queue the placement's own plane, then the opponent's, then those after other moves."""
    placement = address(audit.cursor.placement)
    _list_positions(audit, side)
    audit.first = queue.count
    queue_lookup(queue, links.to[1 - side][NOTHING][NOTHING], placement, side, ALL_SQUARES, STAYS)
    if audit.positions.count:
        queue_lookup(queue, links.to[side][NOTHING][NOTHING], placement, side, 0, STAYS)
        theirs = placement.squares + 4 * (1 - side)
        enemies: Squares = theirs[ROOK] | theirs[BISHOP] | theirs[KNIGHT] | theirs[PAWN]
        _queue_piece_moves(queue, links, address(audit.cursor), side, enemies)
        while enemies:
            target = lowest_bit(enemies)
            enemies &= enemies - 1
            child: Placement = audit.cursor.placement
            link = links.to[side][_capture(address(child), side, target)][NOTHING]
            # A queen's move can be made in both directions, so her reach gives her origins too.
            queue_lookup(queue, link, address(child), side, audit.queen_reach[target], target)
    audit.end = queue.count


@cfunc
@inline
@nogil
@exceptval(check=False)
def _rate_move(
    best: pointer[uint8_t], lookup: pointer[Lookup], audit: pointer[Audit]
) -> cython.void:
    plies = declare(uint8_t[LIST_ROOM])
    values_after(lookup, address(audit.positions), plies)
    steps: cython.size_t = ceil_div(audit.positions.count, LIST_STEP)
    for place in range(steps * LIST_STEP):
        best[place] = max(best[place], _rating(plies[place]))


@cfunc
@nogil
@exceptval(check=False)
def _rate_moves(
    best: pointer[uint8_t], lookups: pointer[Lookup], audit: pointer[Audit]
) -> cython.void:
    """Give each listed position the rating of its best move."""
    memset(best, _rating(1), LIST_ROOM)
    same_placement = lookups + audit.first + 1
    targets: Squares = audit.cursor.empty
    while targets:
        same_placement.target = lowest_bit(targets)
        same_placement.origins = audit.queen_reach[lowest_bit(targets)]
        _rate_move(best, same_placement, audit)
        targets &= targets - 1
    for number in range(audit.first + 2, audit.end):
        _rate_move(best, lookups + number, audit)


@cfunc
@nogil
@exceptval(-1)
def _check_placement(
    lookups: pointer[Lookup],
    audit: pointer[Audit],
    counts: pointer[uint64_t],
    fault: pointer[Fault],
) -> cython.int:
    """Count the placement's positions by plies. Return True, with the `fault`, if one is wrong."""
    own, positions = lookups + audit.first, address(audit.positions)
    # If the listed positions are all stored, and no more are, then a probe of any other gives 1.
    if own.plane.size != positions.count:
        raise AssertionError("the lookup code and the rules differ on the wins on ply 1")
    weight: uint64_t = own.reader.numbering.images[audit.cursor.anchor]
    squares = bit_count(audit.cursor.empty)
    counts[1] += weight * (squares * (squares - 1) - positions.count)
    if not positions.count:
        return False
    stored = declare(uint8_t[LIST_ROOM])
    best = declare(uint8_t[LIST_ROOM])
    values_after(own, positions, stored)
    _rate_moves(best, lookups, audit)
    for place in range(positions.count):
        derived: cython.int = PLIES_BY_RATING[best[place]]
        if derived != stored[place]:
            queen, other = positions.own[place], positions.other[place]
            fault[0] = Fault(audit.cursor.placement, queen, other, stored[place], derived)
            return True
        counts[derived] += weight
    return False


@cfunc
@nogil
@exceptval(-1)
def _check_placements(
    links: TableLinks,
    side: cython.int,
    first: uint64_t,
    count: uint64_t,
    counts: pointer[uint64_t],
    fault: pointer[Fault],
) -> cython.int:
    numbering = address(links.index.numbering)
    cursor = declare(Cursor)
    queue = declare(LookupQueue)
    audits = declare(Audit[QUEUE_PLANES])
    seek(numbering, address(cursor), first)
    while count:
        waiting: cython.int = 0
        queue.count = 0
        while count and queue.count < QUEUE_READS and waiting < QUEUE_PLANES:
            audits[waiting].cursor = cursor
            _queue_placement(address(queue), address(links.links), audits + waiting, side)
            advance(numbering, address(cursor))
            waiting, count = waiting + 1, count - 1
        read_queue(address(queue))
        for number in range(waiting):
            if _check_placement(queue.lookups, audits + number, counts, fault):
                return True
    return False


def audit_placements(
    links: TableLinks, side: cython.int, first: uint64_t, count: uint64_t
) -> tuple[list[int], tuple[bytes, int, int] | None]:
    """Check every position of some stored placements, with one side to move.

    Return the number of real positions by plies, and the first fault: a board, its stored plies,
    and the plies that its children give.
    """
    numbering = address(links.index.numbering)
    if side not in (0, 1) or not first < first + count <= numbering.placements:
        raise IndexError("no such side or placements")
    if not links.is_whole:
        raise ValueError("an audit needs the links of all moves")
    counts = declare(uint64_t[256])
    memset(counts, 0, cython.sizeof(counts))
    fault = declare(Fault)
    with cython.nogil:
        is_wrong = _check_placements(links, side, first, count, counts, address(fault))
    if not is_wrong:
        return counts, None
    board = declare(int8_t[16])
    queens = fault.own_queen << 4 * (1 - side) | fault.other_queen << 4 * side
    write_board(board, address(fault.placement), queens)
    return counts, (cast(cython.p_char, board)[:16], fault.stored, fault.derived)


_write_out_rules()
