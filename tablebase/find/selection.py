"""Check which materials and distances are asked for, and draw their positions from the tables."""

import random
from collections.abc import Container, Iterator

from ..engine.advice import missing_tables
from ..errors import InputError
from ..game.distance import DISTANCES
from ..game.material import Material
from ..game.sides import Side, as_side
from ..store.distribution import distribution_of
from ..store.listing import Batch
from ..store.tables import Tables
from ..util.arguments import as_whole
from .sampling import MaterialSampler, interleave, uniform_sample

Histograms = dict[Material, dict[int, int]]


def _select_distances(dtq: object) -> list[int]:
    if dtq is None:
        return list(DISTANCES)
    is_scalar = isinstance(dtq, str) or not getattr(dtq, "ndim", 1)
    wanted = dtq if isinstance(dtq, Container) and not is_scalar else [as_whole(dtq, "dtq")]
    if distances := [distance for distance in DISTANCES if distance in wanted]:
        return distances
    raise InputError("wins have an odd distance up to 253, and losses an even one below 0")


class Selection:
    """The positions of some materials that have some distances, in the order that a seed gives."""

    def __init__(
        self, tables: Tables, materials: list[Material], dtq: object, turn: Side, seed: object
    ) -> None:
        self.tables = tables
        self.materials = materials
        self.distances = _select_distances(dtq)
        self.turn = as_side(turn)
        self._seed = (
            seed if isinstance(seed, str | bytes | float | None) else as_whole(seed, "seed")
        )
        self.is_one_material_with_dtq = dtq is not None and len(materials) == 1

    def new_rng(self) -> random.Random:
        return random.Random(self._seed)

    def keep_wins_from(self, plies: int) -> None:
        """Drop every distance but the wins that take at least that many plies."""
        self.distances = [distance for distance in self.distances if distance >= plies]
        if not self.distances:
            raise InputError(f"puzzles and longest wins need a distance of {plies} or more")

    def batches(self, longest_first: bool = False) -> Iterator[Batch]:
        """Draw each position once. A missing table is reported now, not at the first batch."""
        histograms, rng = self._histograms(), self.new_rng()
        # Released seeds scan in this case. Probing random boards would change their results.
        may_probe = not self.is_one_material_with_dtq
        groups = [{d} for d in reversed(self.distances)] if longest_first else [set(self.distances)]
        samplers = (self._samplers(histograms, group, rng, may_probe) for group in groups)
        return (batch for each in samplers for batch in interleave(each, self.new_rng()))

    def uniform_sample(self, count: int) -> Batch:
        """Draw up to `count` positions, so that any set of that size is as likely as any other."""
        rng = self.new_rng()
        samplers = self._samplers(self._histograms(), set(self.distances), rng, may_probe=True)
        return uniform_sample(samplers, count, rng)

    def _histograms(self) -> Histograms:
        if absent := [material for material in self.materials if not self.tables.has(material)]:
            raise missing_tables(self.tables.folder, absent)
        return {
            material: distribution_of(self.tables, material, self.turn).histogram
            for material in self.materials
        }

    def _samplers(
        self, histograms: Histograms, distances: set[int], rng: random.Random, may_probe: bool
    ) -> list[MaterialSampler]:
        return [
            MaterialSampler(self.tables, material, self.turn, matching, rng, may_probe)
            for material, histogram in histograms.items()
            if (matching := {d: count for d, count in histogram.items() if d in distances})
        ]
