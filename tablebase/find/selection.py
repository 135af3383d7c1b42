"""Check which materials and distances are asked for, and draw their positions from the tables."""

import random
from collections.abc import Container, Iterable, Iterator

from ..advice import missing_tables
from ..errors import InputError
from ..game.distance import DISTANCES
from ..game.material import MAX_PIECES, Material, parse_materials, tables_up_to
from ..game.problems import PROBLEM_NAMES, broken_constraint
from ..game.sides import Side, as_side
from ..store.listing import Batch
from ..tablebase import Tablebase, tables_of
from ..util.arguments import as_whole, wrong_argument
from .sampling import MaterialSampler, interleave


def select_materials(
    names: str | Iterable[str], pieces: int | None, problem: int | None = None
) -> list[Material]:
    """List the named materials, and those of up to `pieces` pieces in both colour orders.

    `problem` keeps those that may start one of its games. Given alone, it selects all that may.
    """
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    materials = [material for name in names for material in parse_materials(name)]
    if problem is not None and pieces is None and not materials:
        pieces = MAX_PIECES
    if pieces is not None:
        for table in tables_up_to(as_whole(pieces, "pieces")):
            materials += [table, table.swapped()]
    if not materials:
        raise InputError("name a material, such as QRvQN, or give a number of pieces")
    materials = list(dict.fromkeys(materials))
    return materials if problem is None else _allowed_by(as_whole(problem, "problem"), materials)


def _allowed_by(problem: int, materials: list[Material]) -> list[Material]:
    if problem not in PROBLEM_NAMES:
        raise wrong_argument("problem", "1 (no pawns) or 2 (the whole game)", problem)
    if allowed := [each for each in materials if not broken_constraint(problem, each)]:
        return allowed
    reason = broken_constraint(problem, materials[0])
    raise InputError(f"{materials[0]} cannot start a game: {reason}")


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
        self, tablebase: Tablebase, materials: list[Material], dtq: object, turn: Side, seed: object
    ) -> None:
        if not isinstance(tablebase, Tablebase):
            raise wrong_argument("tables", "a Tablebase", tablebase)
        self._tablebase = tablebase
        self.tables = tables_of(tablebase)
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
        if absent := [material for material in self.materials if not self.tables.has(material)]:
            raise missing_tables(self.tables.folder, absent)
        histograms = {
            material: self._tablebase.distribution(str(material), self.turn).histogram
            for material in self.materials
        }
        rng = self.new_rng()
        # Released seeds scan in this case. Probing random boards would change their results.
        probe = None if self.is_one_material_with_dtq else self._tablebase.probe_boards

        def shuffled(distances: Container[int]) -> Iterator[Batch]:
            samplers = [
                MaterialSampler(self.tables, material, self.turn, matching, rng, probe)
                for material, histogram in histograms.items()
                if (matching := {d: count for d, count in histogram.items() if d in distances})
            ]
            return interleave(samplers, self.new_rng())

        groups = [{d} for d in reversed(self.distances)] if longest_first else [set(self.distances)]
        return (batch for distances in groups for batch in shuffled(distances))
