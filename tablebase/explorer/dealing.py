"""Choose a puzzle of a given length, from whichever tables are at hand."""

import random
import threading
from collections.abc import Iterator
from contextlib import suppress

from ..errors import DamagedTableError
from ..find import find_positions
from ..game.material import QUICK_PIECES, parse_material
from ..game.position import Position
from ..probe import Tablebase

_SAMPLED = "QRBNvQRB"  # too large to count on its table, so it is searched where that is missing
_SAMPLING_SECONDS = 10.0


def deal_puzzle(tables: Tablebase, plies: int, stop: threading.Event) -> Position | None:
    for material in _materials(tables):
        if stop.is_set():
            break
        with suppress(DamagedTableError):  # another table will do
            found = find_positions(tables, material, plies, unique=True, seconds=_SAMPLING_SECONDS)
            for position, _ in found:
                return position
    return None


def _materials(tables: Tablebase) -> Iterator[str]:
    """The tables that are quick to scan, in either colour order, largest first."""
    built = map(parse_material, tables.materials())
    quick = [
        each for table in built if table.pieces <= QUICK_PIECES for each in {table, table.swapped()}
    ]
    random.shuffle(quick)
    yield from map(str, sorted(quick, key=lambda material: -material.pieces))
    yield _SAMPLED
