"""The exact counts of several built materials."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import groupby
from typing import Any

from ..game.board import BLACK, WHITE
from ..game.material import Material, reachable_armies
from ..store.cache import TableCache
from ..store.distribution import Distribution, distribution_of
from .estimate import combined, exactly


@cache
def materials_with(pieces: int) -> int:
    """Count the materials that have exactly that many pieces, in both colour orders."""
    sizes = Counter(map(len, reachable_armies()))
    return sum(count * sizes[pieces - size] for size, count in sizes.items())


def is_complete(materials: Collection[Material]) -> bool:
    """For each number of pieces among these materials, are they all that have it?"""
    return len(materials) == sum(map(materials_with, {each.pieces for each in materials}))


class MaterialStats:
    """The distributions of some built materials, in the order of their size and name.

    With `nontrivial`, the positions that are won on ply 1 are left out.
    """

    def __init__(
        self, cache: TableCache, materials: Iterable[Material], nontrivial: bool = False
    ) -> None:
        self._cache, self._nontrivial = cache, nontrivial
        chosen = sorted(set(materials), key=lambda material: (material.pieces, str(material)))
        self.white_to_move = {material: self.distribution(material, WHITE) for material in chosen}

    def distribution(self, material: Material, turn: bool) -> Distribution:
        return distribution_of(self._cache, material, turn, self._nontrivial)

    def _total(self, materials: Collection[Material]) -> dict[str, Any]:
        parts = [self.white_to_move[material] for material in materials]
        total = combined(list(map(exactly, parts)))
        counts = Distribution(total.counted, total.longest_win or parts[0].longest_win)
        return counts.as_dict() | {"complete": is_complete(materials)}

    def as_dict(self) -> dict[str, Any]:
        by_pieces = groupby(self.white_to_move, key=lambda material: material.pieces)
        return {
            "total": self._total(self.white_to_move),
            "by_pieces": [
                {"pieces": pieces, **self._total(list(group))} for pieces, group in by_pieces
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
