"""Edges: the moves of rooks, bishops and knights to empty squares, which stay in the backdrop.

They are derived, not stored. Lifting one piece from a lineup leaves a hub, whose row names the
lineup for each place that the piece could be put down on; all backdrops share these rows. Such a
move can be taken back, so the edges also lead to the predecessors.
"""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import ALL_SQUARES, PAWN, Squares, lowest_bit
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.planes import PlanePairs, queen_on
from cython.cimports.solver_structs import (
    Edge,
    Edges,
    RoutesByHalf,
    RoutesByPiece,
    SliceSide,
    Stretch,
)
from cython.cimports.structs import Placement

if not cython.compiled:
    from ..board.geometry import BETWEEN, REACH, only
    from .numbering import place_ranked, rank_pieces, ways_to_stand

ROUTES = declare(RoutesByPiece)  # a piece's moves on an empty board
OPEN_ROUTES = declare(RoutesByHalf)  # those that nothing is in the way of, as bits
UNBLOCKED = declare(PlanePairs)  # by side and crossing: its queen is not in the way


@cfunc
@nogil
@exceptval(check=False)
def count_hubs(counts: pointer[cython.int], kind: cython.int, free: cython.int) -> uint32_t:
    """Count the lineups from which one piece of the kind has been lifted."""
    rest = declare(cython.int[3], [counts[0], counts[1], counts[2]])
    rest[kind] -= 1
    return ways_to_stand(rest, free) if counts[kind] else 0


@cfunc
@nogil
@exceptval(check=False)
def link_lineups(
    side: pointer[SliceSide], counts: pointer[cython.int], free: cython.int
) -> cython.void:
    """Fill in the hubs and their rows, on a board whose squares are the `free` places."""
    first_hub = declare(uint32_t[3], [0, 0, 0])
    for kind in range(1, PAWN):
        first_hub[kind] = first_hub[kind - 1] + count_hubs(counts, kind - 1, free)
    placement = declare(Placement)
    hubs: pointer[uint32_t] = side.hubs
    for lineup in range(side.lineups):
        place_ranked(address(placement), 0, counts, lineup, only(free) - 1)
        for kind in range(PAWN):
            places: Squares = placement.squares[kind]
            while places:
                place = lowest_bit(places)
                places &= places - 1
                placement.squares[kind] ^= only(place)
                hub = first_hub[kind] + rank_pieces(address(placement), 0, 0, only(free) - 1)
                placement.squares[kind] ^= only(place)
                side.neighbours[hub * free + place] = lineup
                hubs[0] = 16 * hub * free + place
                hubs += 1


@inline
@cfunc
@nogil
@exceptval(check=False)
def backdrop_number(stretch: pointer[Stretch], plane: uint32_t) -> uint32_t:
    return plane * stretch.per_lineups >> 40


@inline
@cfunc
@nogil
@exceptval(check=False)
def find_edges(stretch: pointer[Stretch], plane: uint32_t, edges: pointer[Edges]) -> cython.void:
    side = stretch.side
    number = backdrop_number(stretch, plane)
    backdrop = stretch.backdrops + number
    occupied: Squares = ALL_SQUARES ^ stretch.nodes[plane].empty
    edges.first, edges.place_of, edges.left = number * side.lineups, backdrop.place_of, 0
    hubs = side.hubs + (plane - edges.first) * side.movers
    for mover in range(side.movers):
        kind = side.kinds[mover]
        origin: cython.int = backdrop.square_at >> 4 * (hubs[mover] & 15) & 15
        edges.rows[mover] = side.neighbours + (hubs[mover] >> 4)
        edges.routes[mover] = ROUTES[kind][origin]
        routes: uint64_t = OPEN_ROUTES[kind][origin][0][occupied & 255]
        edges.left |= (routes & OPEN_ROUTES[kind][origin][1][occupied >> 8]) << 8 * mover


@inline
@cfunc
@nogil
@exceptval(check=False)
def next_edge(edges: pointer[Edges]) -> Edge:
    move: cython.size_t = lowest_bit(edges.left)
    edges.left &= edges.left - 1
    route = edges.routes[move >> 3] + (move & 7)
    lineup = edges.rows[move >> 3][edges.place_of >> route.target_shift & 15]
    return Edge(edges.first + lineup, route.crossing)


@cfunc
def _derive_routes() -> cython.void:
    crossings: dict[int, int] = {}  # numbers the 23 sets of squares that a move can cross
    target: cython.int
    number: cython.int
    for kind in range(PAWN):
        for origin in range(16):
            reach: Squares = REACH[kind][origin]
            for number, target in enumerate([t for t in range(16) if reach >> t & 1]):
                crossed: Squares = BETWEEN[origin][target]
                crossing: cython.int = crossings.setdefault(crossed, len(crossings))
                ROUTES[kind][origin][number].target_shift = 4 * target
                ROUTES[kind][origin][number].crossing = crossing
                for half in range(2):
                    UNBLOCKED[half][crossing] = queen_on(half, ALL_SQUARES ^ crossed)
                    for occupied in range(256):
                        if not (crossed | only(target)) >> 8 * half & occupied:
                            OPEN_ROUTES[kind][origin][half][occupied] |= 1 << number


_derive_routes()
