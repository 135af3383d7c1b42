"""The exact counts that a table stores: how many positions have each distance."""

from dataclasses import dataclass
from typing import Any

from ..game.distance import distance_in
from ..game.material import Material
from ..game.position import Position
from ..game.problems import PROBLEM_M_VALUES
from ..kernels.encoding import stored_side
from .cache import TableCache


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
            "yes_share": {m: self.yes_share(m) for m in PROBLEM_M_VALUES},
            "histogram": self.histogram,
        }


def distribution_of(
    cache: TableCache, material: Material, turn: bool, nontrivial: bool = False
) -> Distribution:
    """Read a material's counts. With `nontrivial`, leave out the wins on ply 1."""
    table = material.table()
    summary, half = cache.summary(table), stored_side(turn, swapped=table != material)
    counts = {distance_in(plies): n for plies, n in enumerate(summary.histogram[half]) if n}
    if nontrivial:
        del counts[1]
    record = Position.from_fen(summary.longest_wins[half])
    return Distribution(
        dict(sorted(counts.items())), record if table == material else record.mirror()
    )
