"""Choose a puzzle of a given length, from whichever tables are at hand."""

from ..find import find_positions
from ..game.material import QUICK_PIECES
from ..game.position import Position
from ..probe import Tablebase
from ..store.folder import built_tables

_SAMPLED = "QRBNvQRB"  # large enough to be searched where its table is missing
_SAMPLING_SECONDS = 5.0


def deal_puzzle(tables: Tablebase, plies: int) -> Position | None:
    """A sound puzzle. With no tables, that takes too long, so one with a single fastest move."""
    quick = [table for table in built_tables(tables.folder) if table.pieces <= QUICK_PIECES]
    if names := {str(each) for table in quick for each in (table, table.swapped())}:
        found = find_positions(tables, names, plies, puzzle=True)
    else:
        found = find_positions(tables, _SAMPLED, plies, unique=True, seconds=_SAMPLING_SECONDS)
    return next((position for position, _ in found), None)
