"""Estimate how many planes and values a table's slice has, without solving it."""

from functools import cache
from math import perm, prod, sqrt

from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from .batches import is_packed

VALUES_MARGIN = 1.15  # Memory allows for this many times the values that are expected.

# How many of the 240 pairs of squares a piece attacks across no, one and two squares.
_ATTACKS = {"Q": (84, 48, 20), "R": (48, 32, 16), "B": (36, 16, 4), "N": (48,), "P": (24,)}


@cache
def values_per_plane(mover: str, pieces: int) -> float:
    """Estimate a plane's quiet positions, taking the pieces' attacks as independent."""
    empty, clear = 18 - pieces, (16 - pieces) / 14
    attacks = (sum(n * clear**far for far, n in enumerate(_ATTACKS[piece])) for piece in mover)
    return empty * (empty - 1) * prod(1 - pairs / 240 for pairs in attacks)


@cache
def arrangements(army: str, squares: int) -> int:
    """Count the ways to put an army's rooks, bishops and knights on that many squares."""
    counts = [army.count(kind) for kind in "RBN"]
    return perm(squares, sum(counts)) // prod(map(perm, counts))


def solved_planes(table: Material) -> list[float]:
    """Estimate a slice's planes, for each side to move that is solved."""
    if table.pawns:
        return 2 * [float(index_of(table).per_slice)]
    planes = []
    for mover, opponent in dict.fromkeys([table, table.swapped()]):
        ways = arrangements(opponent, 16)
        rows = max(1, ways / 8 + 0.6 * sqrt(ways))  # some are their own mirror images
        planes.append(rows * arrangements(mover, 17 - len(opponent)))
    return planes


def induction_bytes(table: Material) -> float:
    # A plane has at most 26 quiet positions from twelve pieces on, and 58 from nine.
    fullest = 58 if table.pieces < 12 else 26
    return max(solved_planes(table)) * kernels.induction_bytes(fullest, is_packed(table))
