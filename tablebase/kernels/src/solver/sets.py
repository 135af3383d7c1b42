"""Store a set of quiet positions for each plane.

A crowded plane has about a dozen quiet positions among its 256 bits, so a large slice packs each
set to one bit for each quiet position. Unpacking costs less than the cache miss that it saves.

A packed set is handled as the first word of a `Plane`, so intersections and unions need no
unpacking. Where the sets are as wide as a plane, `pack` and `unpack` change nothing.
"""

import cython
from cython import cast, cfunc, exceptval, inline, nogil, pointer, sizeof
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.packing import (
    packed,
    places_with_value,
    set_bytes,
    set_values,
    unpacked,
    with_value,
)
from cython.cimports.planes import Plane, differing, of_words, word_of
from cython.cimports.solver_structs import PlaneInfo, Sets

if not cython.compiled:
    from ..board.quiet import quiet_positions


@inline
@cfunc
@nogil
@exceptval(check=False)
def quiet_in(info: pointer[PlaneInfo], colour: cython.int) -> Plane:
    return quiet_positions(colour, info.empty, info.safe[colour])


@inline
@cfunc
@nogil
@exceptval(check=False)
def sets_from(sets: Sets, plane: uint64_t) -> Sets:
    return Sets(sets.bytes + plane * sets.width, sets.width)


@inline
@cfunc
@nogil
@exceptval(check=False)
def pack(sets: Sets, positions: Plane, info: pointer[PlaneInfo], colour: cython.int) -> Plane:
    """`colour` is to move in the positions, and `info` describes their placement."""
    if sets.width == sizeof(Plane):
        return positions
    return of_words(packed(positions, quiet_in(info, colour)), 0, 0, 0)


@inline
@cfunc
@nogil
@exceptval(check=False)
def unpack(sets: Sets, members: Plane, info: pointer[PlaneInfo], colour: cython.int) -> Plane:
    if sets.width == sizeof(Plane):
        return members
    return unpacked(word_of(members, 0), quiet_in(info, colour))


@inline
@cfunc
@nogil
@exceptval(check=False)
def load_set(sets: Sets, plane: uint64_t) -> Plane:
    if sets.width == sizeof(Plane):
        return cast(pointer[Plane], sets.bytes)[plane]
    if sets.width == sizeof(uint64_t):
        return of_words(cast(pointer[uint64_t], sets.bytes)[plane], 0, 0, 0)
    return of_words(cast(pointer[uint32_t], sets.bytes)[plane], 0, 0, 0)


@inline
@cfunc
@nogil
@exceptval(check=False)
def store_set(sets: Sets, plane: uint64_t, members: Plane) -> cython.void:
    if sets.width == sizeof(Plane):
        cast(pointer[Plane], sets.bytes)[plane] = members
    elif sets.width == sizeof(uint64_t):
        cast(pointer[uint64_t], sets.bytes)[plane] = word_of(members, 0)
    else:
        cast(pointer[uint32_t], sets.bytes)[plane] = word_of(members, 0)


@inline
@cfunc
@nogil
@exceptval(check=False)
def toggle_in_set(sets: Sets, plane: uint64_t, members: Plane) -> cython.void:
    """Add members that are not in the set, or remove some that are."""
    store_set(sets, plane, differing(load_set(sets, plane), members))


@inline
@cfunc
@nogil
@exceptval(check=False)
def members_with_value(
    sets: Sets,
    values: pointer[uint8_t],
    value: cython.int,
    info: pointer[PlaneInfo],
    colour: cython.int,
) -> Plane:
    if sets.width == sizeof(Plane):
        return with_value(values, quiet_in(info, colour), value)
    return of_words(places_with_value(values, info.size, value), 0, 0, 0)


@inline
@cfunc
@nogil
@exceptval(check=False)
def give_value(
    sets: Sets,
    members: Plane,
    values: pointer[uint8_t],
    value: cython.int,
    info: pointer[PlaneInfo],
    colour: cython.int,
) -> cython.void:
    if sets.width == sizeof(Plane):
        set_values(values, quiet_in(info, colour), members, value)
    else:
        set_bytes(values, word_of(members, 0), value)
