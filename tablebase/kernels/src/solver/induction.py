"""One ply of the backward induction, for one tile.

Until a position is decided, its value is the distance of its best conversion. On that ply the
conversion is due, and the value becomes 0. So a position that is never decided ends as 0, a draw.

A tile writes only to its own planes, and to the frontier of their opposite planes, which nothing
else touches on that ply. So threads need no locks, and their order cannot affect the result.
"""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import Placement, lowest_bit, prefetch, prefetch_bytes
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.packing import matching_bytes, take_value
from cython.cimports.planes import (
    Plane,
    before_symmetry,
    both,
    either,
    is_empty,
    no_positions,
    queen_moves,
    queen_squares,
    swap_queens,
    without,
)
from cython.cimports.solver_structs import (
    ATTACKER,
    DEFENDER,
    PREFETCH,
    MoveList,
    PlaneInfo,
    Player,
    Scratch,
    Slice,
    Tile,
)

if not cython.compiled:
    from ..board.symmetry import image_of, inverse_of
    from .moves import UNBLOCKED, moves_of, row_number
    from .numbering import arrangement_of, place_column
    from .sets import (
        give_value,
        load_set,
        members_with_value,
        pack,
        quiet_in,
        sets_from,
        store_set,
        toggle_in_set,
        unpack,
    )


@cfunc
@nogil
@exceptval(check=False)
def decide_tile(slice: pointer[Slice], scratch: pointer[Scratch], number: uint64_t) -> cython.void:
    """Decide the positions whose distance is the current ply.

    The candidates are the frontier's predecessors, and positions whose best conversion is due now.
    Of the eligible ones, the attacker's all win, and the defender's lose unless they have an
    escape.
    """
    ply, tile = slice.ply, _tile_of(slice, scratch, number)
    if ply <= 3:
        _initialise_sets(address(tile), ply)
    _unmove_frontier(address(tile), ply)
    _keep_eligible(address(tile))
    last_due = _add_due_conversions(address(tile), ply)
    count = _list_marked(address(tile), tile.has_candidates, 1)
    if ply & 1 == DEFENDER:
        count = _keep_lost(address(tile), count)
    scratch.last_ply = max(scratch.last_ply, last_due, ply + 1 if count else 0)
    _record(address(tile), count, slice.players + (1 - (ply & 1)), ply)


@cfunc
@nogil
@exceptval(check=False)
def _list_marked(tile: pointer[Tile], marks: pointer[uint8_t], mark: cython.int) -> cython.size_t:
    """Put the planes that have this mark on the worklist, and return how many there are."""
    worklist: pointer[uint32_t] = tile.worklist
    planes: cython.size_t = tile.planes
    for run in range(planes // 64):
        found: uint64_t = matching_bytes(marks + 64 * run + 32, mark)
        found = found << 32 | matching_bytes(marks + 64 * run, mark)
        while found:
            worklist[0] = 64 * run + lowest_bit(found)
            worklist += 1
            found &= found - 1
    for plane in range(planes - planes % 64, planes):
        worklist[0] = plane
        worklist += marks[plane] == mark
    memset(worklist, 0, 2 * PREFETCH * cython.sizeof(uint32_t))  # prefetches read past the end
    return worklist - tile.worklist


@cfunc
@nogil
@exceptval(check=False)
def _initialise_sets(tile: pointer[Tile], ply: cython.int) -> cython.void:
    """Before a player's first ply nothing is won, and every plane may have a conversion due."""
    memset(tile.own.next_conversion, ply, tile.planes)
    if ply & 1 == DEFENDER:
        memset(tile.own.eligible.bytes, 0, tile.planes * tile.own.eligible.width)
    sets = tile.own.eligible if ply & 1 == ATTACKER else tile.not_won
    attacker: cython.int = tile.colour if ply & 1 == ATTACKER else 1 - tile.colour
    for plane in range(tile.planes):
        info = tile.infos + plane
        store_set(sets, plane, pack(sets, quiet_in(info, attacker), info, attacker))


@inline
@cfunc
@nogil
@exceptval(check=False)
def _unmove(
    tile: pointer[Tile], plane: cython.size_t, members: Plane, ply: cython.int
) -> cython.void:
    """Make candidates of the predecessors of a packed set of the opponent's positions."""
    info = tile.infos + plane
    if ply & 1 == DEFENDER:
        toggle_in_set(tile.not_won, plane, members)
    decided = unpack(tile.not_won, members, info, 1 - tile.colour)
    candidates, has_candidates, unblocked = tile.candidates, tile.has_candidates, tile.unblocked
    candidates[plane] = either(candidates[plane], queen_moves(tile.colour, decided, info.empty))
    has_candidates[plane] = 1
    buffer = declare(MoveList)
    moves = moves_of(tile, plane, buffer)
    for move in moves[1 : 1 + moves[0]]:
        predecessors = both(decided, unblocked[move & 31])
        candidates[move >> 5] = either(candidates[move >> 5], predecessors)
        has_candidates[move >> 5] = 1


@cfunc
@nogil
@exceptval(check=False)
def _unmove_in_duplicates(
    tile: pointer[Tile], plane: cython.size_t, ply: cython.int
) -> cython.void:
    """Un-move from each other plane of the row that is a mirror image of this one."""
    half, sets, opponent = tile.half, tile.own.frontier, 1 - tile.colour
    decided = unpack(sets, load_set(sets, plane), tile.infos + plane, opponent)
    number = row_number(tile, plane)
    row = tile.rows + number
    first: uint32_t = number * half.columns
    placement = declare(Placement)
    place_column(address(placement), half, row, plane - first)
    duplicates = declare(uint32_t[8])
    duplicates[0] = plane
    for symmetry in range(1, 8):
        duplicate: uint32_t = plane
        if row.symmetries >> symmetry & 1:
            duplicate = first + arrangement_of(address(placement), half.colour, symmetry, row.free)
        duplicates[symmetry] = duplicate
        is_new: cython.bint = True
        for earlier in range(symmetry):
            is_new &= duplicates[earlier] != duplicate
        if is_new:
            image = before_symmetry(decided, inverse_of(symmetry))
            _unmove(tile, duplicate, pack(sets, image, tile.infos + duplicate, opponent), ply)


@cfunc
@nogil
@exceptval(check=False)
def _unmove_frontier(tile: pointer[Tile], ply: cython.int) -> cython.void:
    count = _list_marked(tile, tile.own.has_frontier, 1)
    for number in range(count):
        later = tile.worklist[number + PREFETCH]
        prefetch(tile.infos + later)
        prefetch(sets_from(tile.own.frontier, later).bytes)
        if ply & 1 == DEFENDER:
            prefetch(sets_from(tile.not_won, later).bytes)
        prefetch(tile.move_lists + later * tile.list_size)
        plane = tile.worklist[number]
        tile.own.has_frontier[plane] = 0
        _unmove(tile, plane, load_set(tile.own.frontier, plane), ply)
        if tile.rows[row_number(tile, plane)].symmetries != 1:
            _unmove_in_duplicates(tile, plane, ply)


@cfunc
@nogil
@exceptval(check=False)
def _keep_eligible(tile: pointer[Tile]) -> cython.void:
    """Narrow the candidates to the eligible ones. From here on, they are packed."""
    count, sets = _list_marked(tile, tile.has_candidates, 1), tile.own.eligible
    for number in range(count):
        later = tile.worklist[number + 2 * PREFETCH]
        prefetch(tile.infos + later)
        prefetch(sets_from(sets, later).bytes)
        plane = tile.worklist[number]
        members = pack(sets, tile.candidates[plane], tile.infos + plane, tile.colour)
        members = both(members, load_set(sets, plane))
        tile.candidates[plane] = members
        tile.has_candidates[plane] = not is_empty(members)


@cfunc
@nogil
@exceptval(check=False)
def _add_due_conversions(tile: pointer[Tile], ply: cython.int) -> cython.int:
    """Make candidates where a conversion is due. Return the last ply that this schedules, or 0."""
    last_ply: cython.int = 0
    count, sets = _list_marked(tile, tile.own.next_conversion, ply), tile.own.eligible
    for number in range(count):
        prefetch(tile.infos + tile.worklist[number + 2 * PREFETCH])
        later = tile.worklist[number + PREFETCH]
        prefetch_bytes(tile.values + tile.infos[later].offset, 32)
        prefetch(sets_from(sets, later).bytes)
        plane = tile.worklist[number]
        info = tile.infos + plane
        due = members_with_value(sets, tile.values + info.offset, ply, info, tile.colour)
        next_ply = take_value(tile.values + info.offset, info.size, ply)
        tile.own.next_conversion[plane] = next_ply
        last_ply = max(last_ply, next_ply)
        if ply & 1 == DEFENDER:
            toggle_in_set(sets, plane, due)
        tile.candidates[plane] = either(tile.candidates[plane], due)
        tile.has_candidates[plane] |= not is_empty(due)
    return last_ply


@inline
@cfunc
@nogil
@exceptval(check=False)
def _not_won(tile: pointer[Tile], plane: cython.size_t) -> Plane:
    members = load_set(tile.not_won, plane)
    return unpack(tile.not_won, members, tile.infos + plane, 1 - tile.colour)


@inline
@cfunc
@nogil
@exceptval(check=False)
def _without_escapes(tile: pointer[Tile], plane: cython.size_t, lost: Plane) -> Plane:
    """Drop the defender's positions that have a move to one that the attacker has not won."""
    colour = tile.colour
    lost = without(lost, queen_moves(colour, _not_won(tile, plane), tile.infos[plane].empty))
    if is_empty(lost):
        return lost
    buffer = declare(MoveList)
    moves = moves_of(tile, plane, buffer)
    # Most moves leave the queen attacked, and their sets need not be read.
    queens = queen_squares(colour, lost)
    useful = declare(MoveList)
    count: cython.size_t = 0
    for move in moves[1 : 1 + moves[0]]:
        useful[count] = move
        count += tile.infos[move >> 5].safe[1 - colour] & queens != 0
    for move in useful[:count]:
        lost = without(lost, both(_not_won(tile, move >> 5), tile.unblocked[move & 31]))
    return lost


@cfunc
@nogil
@exceptval(check=False)
def _keep_lost(tile: pointer[Tile], count: cython.size_t) -> cython.size_t:
    """Narrow the candidates to the lost ones. A plane stays on the worklist if any are left."""
    kept: cython.size_t = 0
    for number in range(count):
        later = tile.worklist[number + PREFETCH]
        prefetch(tile.move_lists + later * tile.list_size)
        prefetch(sets_from(tile.not_won, later).bytes)
        plane = tile.worklist[number]
        sets, info = tile.own.eligible, tile.infos + plane
        lost = _without_escapes(
            tile, plane, unpack(sets, tile.candidates[plane], info, tile.colour)
        )
        tile.candidates[plane] = pack(sets, lost, info, tile.colour)
        tile.has_candidates[plane] = 0
        tile.worklist[kept] = plane
        kept += not is_empty(lost)
    return kept


@inline
@cfunc
@nogil
@exceptval(check=False)
def _add_to_frontier(
    opponent: pointer[Player], info: pointer[PlaneInfo], colour: cython.int, members: Plane
) -> cython.void:
    """Hand a set to the opposite plane, which without pawns may be mirrored or colour-swapped."""
    sets = opponent.frontier
    if opponent.half.row_by_arrangement:
        seen_as: cython.int = 1 - opponent.half.colour
        image = declare(PlaneInfo)
        image.empty = image_of(info.symmetry, info.empty)
        image.safe[seen_as] = image_of(info.symmetry, info.safe[colour])
        decided = before_symmetry(unpack(sets, members, info, colour), inverse_of(info.symmetry))
        if seen_as != colour:
            decided = swap_queens(decided)
        members = pack(sets, decided, address(image), seen_as)
    store_set(sets, info.opposite, members)
    opponent.has_frontier[info.opposite] = 1


@cfunc
@nogil
@exceptval(check=False)
def _record(
    tile: pointer[Tile], count: cython.size_t, opponent: pointer[Player], ply: cython.int
) -> cython.void:
    """Give the remaining candidates this ply as their distance, and make them the next frontier."""
    for number in range(count):
        later = tile.infos + tile.worklist[number + PREFETCH]
        prefetch_bytes(tile.values + later.offset, 64)
        prefetch(sets_from(opponent.frontier, later.opposite).bytes)
        prefetch(opponent.has_frontier + later.opposite)
        plane = tile.worklist[number]
        info, decided = tile.infos + plane, tile.candidates[plane]
        tile.candidates[plane], tile.has_candidates[plane] = no_positions(), 0
        give_value(tile.own.eligible, decided, tile.values + info.offset, ply, info, tile.colour)
        toggle_in_set(tile.own.eligible, plane, decided)
        _add_to_frontier(opponent, info, tile.colour, decided)


@cfunc
@nogil
@exceptval(check=False)
def _tile_of(slice: pointer[Slice], scratch: pointer[Scratch], number: uint64_t) -> Tile:
    player, half = slice.players + (slice.ply & 1), slice.half
    first: uint64_t = number * half.tile_planes
    one: uint64_t = 1
    return Tile(
        half=half,
        colour=half.colour,
        planes=min(half.tile_planes, half.planes - first),
        column_reciprocal=(one << 40) // half.columns + 1,
        move_lists=half.move_lists + first * half.list_size,
        list_size=half.list_size,
        unblocked=address(UNBLOCKED[half.colour][0]),
        rows=half.rows + first // half.columns,
        infos=half.infos + first,
        values=half.values + half.tile_starts[number],
        own=Player(
            half,
            sets_from(player.eligible, first),
            sets_from(player.frontier, first),
            player.has_frontier + first,
            player.next_conversion + first,
        ),
        not_won=sets_from(slice.not_won, first),
        candidates=scratch.candidates,
        has_candidates=scratch.has_candidates,
        worklist=scratch.worklist,
    )
