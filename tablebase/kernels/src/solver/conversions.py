"""Conversions: captures, promotions and pawn steps, which lead to positions already solved.

A plane's conversions are queued and read together with those of other planes. Each then gives a
score to every quiet position. Lower scores are better for the mover.
"""

import cython
from cython import cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import ALL_SQUARES, PAWN, Placement, Squares, ceil_div, lowest_bit
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.string import memset
from cython.cimports.queen_lists import LIST_ROOM, LIST_STEP, STAYS, QueenList
from cython.cimports.structs import NOTHING, Link, Links, Lookup, LookupQueue

if not cython.compiled:
    from ..board.geometry import BETWEEN, attacks, only, pawn_step, promotes, queen_attacks
    from ..table.lookup_queue import queue_lookup, values_after

PARENT_PLIES = declare(uint8_t[256])  # by score: the distance before the conversion
PARENT_SCORE = declare(uint8_t[256])  # the inverse of PARENT_PLIES
WORST = declare(cython.int, 255)  # there is no conversion, or each loses the queen at once


@cfunc
@inline
@nogil
@exceptval(check=False)
def _score_of(plies: uint8_t) -> uint8_t:
    """From best to worst for the mover: the child loses fast, slowly, draws, wins slowly, fast."""
    half: uint8_t = cython.cast(uint8_t, plies - 1) >> 1
    return 255 - half if plies & 1 else half


@cfunc
@nogil
@exceptval(check=False)
def _kind_on(square: cython.int, side: cython.int, placement: pointer[Placement]) -> cython.int:
    kinds = placement.squares + 4 * side
    return (kinds[1] >> square & 1) + 2 * (kinds[2] >> square & 1) + 3 * (kinds[3] >> square & 1)


@cfunc
@inline
@nogil
@exceptval(check=False)
def _queue_child(
    queue: pointer[LookupQueue],
    link: Link,
    child: pointer[Placement],
    side: cython.int,
    origins: Squares,
    target: cython.int,
) -> cython.void:
    if link.reader and origins:  # Another pass may load this child table.
        queue_lookup(queue, link, child, side, origins, target)


@cfunc
@nogil
@exceptval(check=False)
def _queue_queen_capture(
    queue: pointer[LookupQueue],
    links: pointer[Links],
    side: cython.int,
    placement: pointer[Placement],
    target: cython.int,
    empty: Squares,
) -> cython.void:
    origins: Squares = queen_attacks(target, ALL_SQUARES ^ empty) & empty
    kind = _kind_on(target, 1 - side, placement)
    placement.squares[4 * (1 - side) + kind] ^= only(target)
    _queue_child(queue, links.to[side][kind][NOTHING], placement, side, origins, target)
    placement.squares[4 * (1 - side) + kind] ^= only(target)


@cfunc
@nogil
@exceptval(check=False)
def _queue_conversion(
    queue: pointer[LookupQueue],
    links: pointer[Links],
    placement: pointer[Placement],
    piece: cython.int,
    origin: cython.int,
    target: cython.int,
    empty: Squares,
) -> cython.void:
    side: cython.int = piece >> 2
    own_queen: Squares = empty & ~BETWEEN[origin][target]
    taken: Squares = only(target) & ~empty
    kind = _kind_on(target, 1 - side, placement)
    by_promotion = links.to[side][kind if taken else NOTHING]
    placement.squares[4 * (1 - side) + kind] ^= taken
    placement.squares[piece] ^= only(origin)
    if piece & 3 == PAWN and promotes(side, target):
        for promoted in range(PAWN):
            placement.squares[4 * side + promoted] ^= only(target)
            _queue_child(queue, by_promotion[promoted], placement, side, own_queen, STAYS)
            placement.squares[4 * side + promoted] ^= only(target)
    else:
        placement.squares[piece] ^= only(target)
        _queue_child(queue, by_promotion[NOTHING], placement, side, own_queen, STAYS)
        placement.squares[piece] ^= only(target)
    placement.squares[piece] ^= only(origin)
    placement.squares[4 * (1 - side) + kind] ^= taken


@cfunc
@nogil
@exceptval(check=False)
def queue_conversions(
    queue: pointer[LookupQueue],
    links: pointer[Links],
    side: cython.int,
    placement: pointer[Placement],
    empty: Squares,
    defended: Squares,
) -> cython.void:
    """Queue the side's conversions. The queen never takes a `defended` piece."""
    theirs = placement.squares + 4 * (1 - side)
    enemies: Squares = theirs[0] | theirs[1] | theirs[2] | theirs[3]
    targets: Squares = enemies & ~defended
    while targets:
        _queue_queen_capture(queue, links, side, placement, lowest_bit(targets), empty)
        targets &= targets - 1
    for piece in range(4 * side, 4 * side + 4):
        origins: Squares = placement.squares[piece]
        while origins:
            origin = lowest_bit(origins)
            origins &= origins - 1
            targets = attacks(piece, origin, ALL_SQUARES ^ empty) & enemies
            if piece & 3 == PAWN:
                targets |= pawn_step(side, origin) & empty
            while targets:
                _queue_conversion(
                    queue, links, placement, piece, origin, lowest_bit(targets), empty
                )
                targets &= targets - 1


@cfunc
@nogil
@exceptval(check=False)
def store_best_conversions(
    values: pointer[uint8_t],
    positions: pointer[QueenList],
    lookups: pointer[Lookup],
    count: cython.int,
    is_later_pass: cython.bint,
) -> cython.void:
    """Give each position the distance of its best conversion, counting those of earlier passes."""
    scores = declare(uint8_t[LIST_ROOM])
    plies = declare(uint8_t[LIST_ROOM])
    memset(scores, WORST, LIST_ROOM)
    for place in range(positions.count if is_later_pass else 0):
        scores[place] = PARENT_SCORE[values[place]]
    for number in range(count):
        values_after(lookups + number, positions, plies)
        for place in range(ceil_div(positions.count, LIST_STEP) * LIST_STEP):
            scores[place] = min(scores[place], _score_of(plies[place]))
    for place in range(positions.count):
        values[place] = PARENT_PLIES[scores[place]]


@cfunc
def _derive_scores() -> cython.void:
    for plies in range(255):
        PARENT_PLIES[_score_of(plies)] = plies + 1 if plies else 0
        PARENT_SCORE[PARENT_PLIES[_score_of(plies)]] = _score_of(plies)


_derive_scores()
