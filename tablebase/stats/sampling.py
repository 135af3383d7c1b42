"""Estimate the distances in materials that are not built, by searching a uniform sample.

The wins on ply 1 are counted exactly, so only the other positions are drawn.
"""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from ..engine.oracle import Detail, Oracle
from ..game.board import WHITE
from ..game.choice import Choice
from ..game.material import Material
from ..game.position import Position
from ..game.problems import problem_tables
from ..kernels.packed import PackedBoards
from ..system.progress import progress_bar
from ..tablebase import Tablebase, oracle_for
from ..util.arguments import as_whole, wrong_argument
from ..util.ranges import ceil_div
from .counting import nontrivial_positions
from .estimate import Estimate, Sample, combined, exactly
from .exact import MaterialStats
from .random_boards import Boards, draw_nontrivial, draw_trivial
from .report import ALL, Group, grouped

LARGEST_SAMPLE = 10**7
_PARTS = 100


def estimate_distributions(
    tables: Tablebase,
    material: str | Iterable[str] = (),
    *,
    sample: int,
    pieces: int | None = None,
    problem: int | None = None,
    by: str = "pieces",
    nontrivial: bool = False,
    seed: int = 0,
    seconds: float = 10.0,
    jobs: int | None = None,
    progress: bool = False,
) -> dict[Group, Estimate]:
    """Estimate the distances with White to move, for each group of materials and for "all".

    It covers the named materials and those of `pieces` and `problem`, or else the whole game.
    A group is a number of pieces, or a material's name if `by` is "material". Built tables are
    counted exactly. The rest of each group is estimated from `sample` positions, each searched for
    up to `seconds`. With `nontrivial`, the wins on ply 1 are left out of everything.
    """
    oracle = oracle_for(tables, seconds, jobs)
    if by not in ("pieces", "material"):
        raise wrong_argument("by", '"pieces" or "material"', by)
    if (sample := as_whole(sample, "sample", 1)) > LARGEST_SAMPLE:
        raise wrong_argument("sample", f"at most {LARGEST_SAMPLE:,}", sample)
    seed = as_whole(seed, "seed")
    groups = grouped(covered_materials(Choice(material, pieces, problem)), by)

    parts: dict[Group, list[Estimate]] = {}
    draws: dict[Group, _Draw] = {}
    with progress_bar("Drawing", len(groups), progress) as advance:
        for group, materials in groups.items():
            built = MaterialStats(oracle.tables, filter(oracle.tables.has, materials), nontrivial)
            parts[group] = [exactly(part) for part in built.white_to_move.values()]
            if unbuilt := [each for each in materials if each not in built.white_to_move]:
                # Each group has its own random numbers, whatever other groups there are.
                rng = np.random.default_rng(random.Random(f"{seed} {group}").getrandbits(128))
                draws[group] = _Draw(unbuilt, sample, nontrivial, rng)
            advance(1)
    _search(list(draws.values()), oracle, progress)

    for group, draw in draws.items():
        parts[group].append(draw.estimate())
    estimates = {group: combined(parts[group]) for group in groups}
    return estimates | {ALL: combined(list(estimates.values()))}


def covered_materials(choice: Choice) -> list[Material]:
    """List the chosen materials, or all of the game's if no argument was given."""
    if choice.is_empty and choice.names:
        raise wrong_argument("a material", 'a name such as "QRvQN"', choice.names[0])
    return choice.materials(if_empty=problem_tables(2))


class _Draw:
    """The positions drawn from one group's unbuilt materials, and their distances so far."""

    def __init__(
        self, materials: list[Material], size: int, nontrivial: bool, rng: np.random.Generator
    ) -> None:
        self._population = sum(map(nontrivial_positions, materials))
        positions = self._population if nontrivial else sum(map(Material.positions, materials))
        self._wins_on_ply_1 = positions - self._population
        # The sample holds the nontrivial positions in their true proportion, rounded up.
        self.boards = draw_nontrivial(materials, ceil_div(size * self._population, positions), rng)
        self._shortest_win = None if nontrivial else _position(draw_trivial(materials[0], rng)[0])
        self.distances: list[int | None] = []

    def estimate(self) -> Estimate:
        found = Counter(dtq for dtq in self.distances if dtq is not None)
        sample = Sample(self._population, dict(sorted(found.items())), self.distances.count(None))
        record = self._shortest_win
        if (longest := max(found, default=0)) > 0:
            record = _position(self.boards[self.distances.index(longest)])
        return Estimate({1: self._wins_on_ply_1} if self._wins_on_ply_1 else {}, (sample,), record)


def _position(board: Boards) -> Position:
    return Position(board.tobytes(), WHITE)


def _search(draws: Sequence[_Draw], oracle: Oracle, progress: bool) -> None:
    """Fill in the distances of all the draws."""
    # Crowded boards take longer. Mixing the groups keeps the estimate of the time left true.
    cuts = zip(*(np.array_split(draw.boards, _PARTS) for draw in draws), strict=True)
    parts = [pair for cut in cuts for pair in zip(draws, cut, strict=True)]
    boards = PackedBoards()
    for _, part in parts:
        boards.squares += part.tobytes()
        boards.turns += bytes([WHITE]) * len(part)
    results = iter(oracle.results(boards, None, Detail.DISTANCE, progress=progress))
    for draw, part in parts:
        draw.distances += [result.dtq for result in islice(results, len(part))]
