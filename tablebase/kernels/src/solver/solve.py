"""Retrograde analysis of one slice. Start reading here; docs/solver.md defines the words."""

import cython
from cython import cfunc, exceptval, nogil, pointer
from cython.cimports.solver_structs import COLLECT, CONVERT, DECIDE, DESCRIBE, Scratch, Slice
from cython.cimports.structs import LONGEST

if not cython.compiled:
    from .numbering import colours_solved
    from .tasks import run_step


@cfunc
@nogil
@exceptval(-1)
def solve_slice(slice: pointer[Slice], scratch: pointer[Scratch]) -> cython.int:
    # 1. Find the quiet positions of each plane (plane_info.py).
    for colour in range(colours_solved(slice)):
        slice.half = slice.halves[colour]
        run_step(slice, scratch, DESCRIBE)

    # 2. Look up the best capture, promotion or pawn step of each position (conversions.py).
    run_step(slice, scratch, CONVERT)

    # 3. Work back from the shortest distances to the longest (induction.py). One colour's wins
    # and the other's losses depend only on each other, so each colour takes a turn as the attacker.
    for attacker in range(colours_solved(slice)):
        slice.players[0].half = slice.halves[1 - attacker]  # loses on even plies
        slice.players[1].half = slice.halves[attacker]  # wins on odd plies
        slice.ply, scratch.last_ply = 2, 3
        while slice.ply <= scratch.last_ply:
            if slice.ply > LONGEST + 1:
                raise OverflowError("a win takes more than 254 plies")
            # Un-move from the positions that the previous ply decided. A predecessor wins if one
            # move leads to a loss, and loses if all lead to wins. Work left over raises `last_ply`.
            slice.half = slice.players[slice.ply & 1].half
            run_step(slice, scratch, DECIDE)
            slice.ply += 1

    # 4. What is still undecided is drawn. Put the values in the file's order (file_order.py).
    return run_step(slice, scratch, COLLECT)
