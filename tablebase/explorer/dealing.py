"""Choose a random puzzle of a given length, from whichever tables are built."""

import random
import time
from collections.abc import Iterator
from contextlib import suppress

from ..engine.oracle import Oracle
from ..find.finder import Finder
from ..find.puzzles import PuzzleChecker
from ..find.selection import Selection
from ..game.board import WHITE
from ..game.material import QUICK_PIECES, Material, tables_up_to
from ..game.position import Position
from ..store.distribution import distribution_of

_STRICT_SECONDS = 2.0  # how long to look for a strict puzzle before taking a sound one
_SECONDS_PER_MATERIAL = 0.08  # many materials have no strict puzzle, so move on soon
_SEARCHED_MATERIAL = Material("QRBN", "QRB")  # large enough to be searched without a table
_SEARCH_SECONDS = 5.0  # for that material
_SOUND_SECONDS = 10.0  # for checking puzzles whose moves lead out of the tables


def deal_puzzle(plies: int, oracle: Oracle) -> Position | None:
    """Return a strict puzzle if one turns up quickly, else a sound one, else None.

    Without tables both take too long to find, so return a win with a single fastest move.
    """
    small = filter(oracle.tables.has, tables_up_to(QUICK_PIECES))
    materials = list({material for table in small for material in (table, table.swapped())})
    if not materials:
        found = _wins(oracle.afresh(_SEARCH_SECONDS), [_SEARCHED_MATERIAL], plies, unique=True)
    elif strict := _find_strict_puzzle(oracle.afresh(_STRICT_SECONDS), materials, plies):
        return strict
    else:
        found = _wins(oracle.afresh(_SOUND_SECONDS), materials, plies, puzzle=True)
    return next(found, None)


def _wins(
    oracle: Oracle, materials: list[Material], plies: int, **conditions: bool
) -> Iterator[Position]:
    selection = Selection(oracle.tables, materials, plies, WHITE, seed=None)
    return (position for position, _ in Finder(selection, oracle, **conditions).positions())


def _find_strict_puzzle(oracle: Oracle, materials: list[Material], plies: int) -> Position | None:
    """Try one material at a time: drawing from all at once would spend the time loading tables."""
    left = [m for m in materials if plies in distribution_of(oracle.tables, m, WHITE).histogram]
    random.shuffle(left)
    checker, deadline = PuzzleChecker(oracle), time.monotonic() + oracle.seconds
    with suppress(TimeoutError):
        while left and oracle.has_time:
            now = time.monotonic()
            time_slice = max(_SECONDS_PER_MATERIAL, (deadline - now) / len(left))
            for position in _wins(oracle, [left.pop()], plies, distinct=True):
                if checker.is_strict(position, plies):
                    return position
                if time.monotonic() > now + time_slice:
                    break
    return None
