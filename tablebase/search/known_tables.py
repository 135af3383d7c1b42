"""The tables that a search may stop at."""

import re
from collections.abc import Callable
from pathlib import Path

from ..game.line import outcome_of
from ..game.material import Material
from ..game.position import Move, Position, material_in
from ..store.folder import table_names


class KnownTables:
    """The tables that a folder holds at this moment, as a search sees them."""

    def __init__(self, folder: Path, probe: Callable[[Position], int]) -> None:
        self._probe = probe
        self._names = {
            name for name in table_names(folder) if re.fullmatch("Q[RBNP]*vQ[RBNP]*", name)
        }
        self.most_pieces = max(map(len, self._names), default=1) - 1

    def has(self, material: Material) -> bool:
        return material.pieces <= self.most_pieces and str(material.table()) in self._names

    def distance(self, position: Position) -> int | None:
        return self._probe(position) if self.has(material_in(position)) else None

    def outcome(self, position: Position, move: Move) -> int | None:
        """The mover's distance if it plays this move, where that takes no search."""
        return outcome_of(position, move, self.distance)
