"""One fixed numbering of all moves, for arrays and models."""

from typing import Final

from .board import BISHOP, KNIGHT, ROOK
from .position import Move


def _moves_between(origin: int, target: int) -> list[Move]:
    files, ranks = abs(origin % 4 - target % 4), abs(origin // 4 - target // 4)
    if origin == target or (files and ranks and files != ranks and files * ranks != 2):
        return []
    may_promote = files <= 1 and ranks == 1 and target // 4 in (0, 3)
    kinds = (None, KNIGHT, BISHOP, ROOK) if may_promote else (None,)
    return [Move(origin, target, kind) for kind in kinds]


#: Sorted by origin, then by target, then by promotion. Users' models depend on this order.
MOVES: Final = tuple(
    move for origin in range(16) for target in range(16) for move in _moves_between(origin, target)
)
ILLEGAL: Final = -32767  #: stands in `Tablebase.probe_moves` for a move that cannot be played
