"""The exact counts of several built materials."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ..game.board import BLACK, WHITE
from ..game.material import Material
from ..store.distribution import Distribution, distribution_of
from ..store.tables import Tables
from .estimate import combined, exactly


class MaterialStats:
    """The distributions of some built materials, in the order of their size and name.

    With `nontrivial`, the positions that are won on ply 1 are left out.
    """

    def __init__(
        self, tables: Tables, materials: Iterable[Material], nontrivial: bool = False
    ) -> None:
        self._tables, self._nontrivial = tables, nontrivial
        chosen = sorted(set(materials), key=lambda material: (material.pieces, str(material)))
        self.white_to_move = {material: self.distribution(material, WHITE) for material in chosen}

    def distribution(self, material: Material, turn: bool) -> Distribution:
        return distribution_of(self._tables, material, turn, self._nontrivial)

    def _total(self, materials: Iterable[Material]) -> Distribution:
        parts = [self.white_to_move[material] for material in materials]
        total = combined(list(map(exactly, parts)))
        return Distribution(total.counted, total.longest_win or parts[0].longest_win)

    def as_dict(self) -> dict[str, Any]:
        by_pieces = groupby(self.white_to_move, key=lambda material: material.pieces)
        return {
            "total": self._total(self.white_to_move).as_dict(),
            "by_pieces": [
                {"pieces": pieces, **self._total(group).as_dict()} for pieces, group in by_pieces
            ],
            "materials": [
                {
                    "material": str(material),
                    "pieces": material.pieces,
                    "white_to_move": part.as_dict(),
                    "black_to_move": self.distribution(material, BLACK).as_dict(),
                }
                for material, part in self.white_to_move.items()
            ],
        }
