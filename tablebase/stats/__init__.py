"""Statistics of many positions at once.

This module reads the exact histograms that the tables store. Probing imports it, so it must not
load NumPy or matplotlib. `sampling` estimates what is not built, and `plot` draws the results.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..game.board import BLACK, WHITE
from ..game.distance import distance_in
from ..game.material import Material
from ..game.position import Position
from ..game.problems import PROBLEM_LIMITS
from ..kernels.encoding import stored_side

if TYPE_CHECKING:
    from ..store.tables import Tables


@dataclass(frozen=True)
class Distribution:
    """How many real positions have each distance, for the side to move."""

    histogram: dict[int, int]  #: The number of positions by distance, in rising order of distance.
    longest_win: Position

    @property
    def positions(self) -> int:
        return sum(self.histogram.values())

    @property
    def wins(self) -> int:
        return sum(count for dtq, count in self.histogram.items() if dtq > 0)

    @property
    def draws(self) -> int:
        return self.histogram.get(0, 0)

    @property
    def losses(self) -> int:
        return self.positions - self.wins - self.draws

    @property
    def longest_win_plies(self) -> int:
        return max(self.histogram)

    def yes_share(self, m: int) -> float:
        """Return the share of positions that are won within m plies."""
        return sum(count for dtq, count in self.histogram.items() if 0 < dtq <= m) / self.positions

    def as_dict(self) -> dict[str, Any]:
        record = {"dtq": self.longest_win_plies, "fen": self.longest_win.fen()}
        return {
            "positions": self.positions,
            "wins": self.wins,
            "draws": self.draws,
            "losses": self.losses,
            "longest_win": record if self.wins else None,
            "yes_share": {m: self.yes_share(m) for m in PROBLEM_LIMITS},
            "histogram": self.histogram,
        }


def _stored_distributions(
    tables: "Tables", table: Material, nontrivial: bool
) -> list[Distribution]:
    """Read a table's distributions, with White to move and then with Black to move."""
    summary = tables.summary(table)
    halves = []
    for counts, fen in zip(summary.histogram, summary.longest_wins, strict=True):
        by_distance = {distance_in(plies): n for plies, n in enumerate(counts) if n}
        if nontrivial:
            del by_distance[1]
        halves.append(Distribution(dict(sorted(by_distance.items())), Position.from_fen(fen)))
    return halves


def _joined(distributions: Iterable[Distribution]) -> Distribution:
    parts = list(distributions)
    total: Counter[int] = Counter()
    for part in parts:
        total.update(part.histogram)
    record = max(parts, key=lambda part: part.longest_win_plies)
    return Distribution(dict(sorted(total.items())), record.longest_win)


class MaterialStats:
    """The distributions of some built materials, in the order of their size and name.

    With `nontrivial`, the positions that are won on ply 1 are left out.
    """

    def __init__(
        self, tables: "Tables", materials: Iterable[Material], nontrivial: bool = False
    ) -> None:
        chosen = sorted(set(materials), key=lambda material: (material.pieces, str(material)))
        self._by_table = {
            table: _stored_distributions(tables, table, nontrivial)
            for table in dict.fromkeys(material.table() for material in chosen)
        }
        self.white_to_move = {material: self.distribution(material, WHITE) for material in chosen}

    def distribution(self, material: Material, turn: bool) -> Distribution:
        swapped = material not in self._by_table
        stored = self._by_table[material.table()][stored_side(turn, swapped)]
        return Distribution(stored.histogram, stored.longest_win.mirror()) if swapped else stored

    def _by_pieces(self) -> dict[int, Distribution]:
        groups = groupby(self.white_to_move.items(), key=lambda item: item[0].pieces)
        return {pieces: _joined(part for _, part in group) for pieces, group in groups}

    def as_dict(self) -> dict[str, Any]:
        return {
            "total": _joined(self.white_to_move.values()).as_dict(),
            "by_pieces": [
                {"pieces": pieces, **part.as_dict()} for pieces, part in self._by_pieces().items()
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
