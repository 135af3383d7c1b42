"""Estimate the distances in materials that are not built, by searching a uniform sample.

The wins on ply 1 are counted exactly, so only the other positions are drawn.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import packed_array, plies_within
from ..engine.engine import Engine
from ..engine.limit import Limit
from ..game.board import WHITE
from ..game.choice import Choice
from ..game.distance import UNSETTLED
from ..game.material import Material
from ..game.position import Position
from ..game.problems import problem_tables
from ..kernels.random_boards import RandomBoards, generator_for
from ..system.progress import progress_bar
from ..tablebase import Tablebase, engine_of
from ..util.arguments import as_seconds, as_whole, wrong_argument
from ..util.ranges import ceil_div
from .counting import nontrivial_positions
from .estimate import Estimate, Sample, combined, exactly
from .exact import MaterialStats, is_complete
from .report import ALL, Group, grouped

LARGEST_SAMPLE = 10**7
_BOARDS_AT_ONCE = 2**16  # Ctrl-C cannot interrupt a call of NumPy.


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
    engine, limit = engine_of(tables, jobs), Limit(as_seconds(seconds))
    if by not in ("pieces", "material"):
        raise wrong_argument("by", '"pieces" or "material"', by)
    if (sample := as_whole(sample, "sample", 1)) > LARGEST_SAMPLE:
        raise wrong_argument("sample", f"at most {LARGEST_SAMPLE:,}", sample)
    seed = as_whole(seed, "seed")
    groups = grouped(Choice(material, pieces, problem).materials(if_empty=problem_tables(2)), by)

    parts: dict[Group, list[Estimate]] = {}
    draws: dict[Group, _Draw] = {}
    with progress_bar("Drawing", len(groups), progress) as advance:
        for group, materials in groups.items():
            built = MaterialStats(
                engine.tables.cache, filter(engine.tables.has, materials), nontrivial
            )
            parts[group] = [exactly(part) for part in built.white_to_move.values()]
            if unbuilt := [each for each in materials if each not in built.white_to_move]:
                draws[group] = _Draw(unbuilt, sample, nontrivial, generator_for(str(seed), group))
            advance(1)
    searched = _search([draw.boards for draw in draws.values()], engine, limit, progress)
    for (group, draw), distances in zip(draws.items(), searched, strict=True):
        parts[group].append(draw.estimate(distances))
    estimates = {
        group: replace(combined(parts[group]), complete=by == "material" or is_complete(materials))
        for group, materials in groups.items()
    }
    return estimates | {ALL: combined(list(estimates.values()))}


class _Draw:
    """The positions drawn from one group's unbuilt materials."""

    def __init__(
        self, materials: list[Material], size: int, nontrivial: bool, rng: np.random.Generator
    ) -> None:
        self._population = sum(map(nontrivial_positions, materials))
        positions = self._population if nontrivial else sum(map(Material.positions, materials))
        self._wins_on_ply_1 = positions - self._population
        source = RandomBoards(materials)
        # The sample holds the nontrivial positions in their true proportion, rounded up.
        self.boards = _draw(source, ceil_div(size * self._population, positions), False, rng)
        self._shortest_win = None if nontrivial else _draw(source, 1, True, rng)[0]

    def estimate(self, distances: NDArray[np.int16]) -> Estimate:
        found = Counter(distances.tolist())
        unsettled = found.pop(UNSETTLED, 0)
        sample = Sample(self._population, dict(sorted(found.items())), unsettled)
        board = self.boards[distances.argmax()] if distances.max() > 0 else self._shortest_win
        record = None if board is None else Position(board.tobytes(), WHITE)
        return Estimate({1: self._wins_on_ply_1} if self._wins_on_ply_1 else {}, (sample,), record)


def _draw(
    source: RandomBoards, count: int, won_on_ply_1: bool, rng: np.random.Generator
) -> NDArray[np.int8]:
    parts = []
    while count:
        boards = source.draw(min(4 * count, _BOARDS_AT_ONCE), rng)
        parts.append(boards[plies_within(boards, 1) == won_on_ply_1][:count])
        count -= len(parts[-1])
    return np.concatenate(parts)


def _search(
    groups: Sequence[NDArray[np.int8]], engine: Engine, limit: Limit, progress: bool
) -> list[NDArray[np.int16]]:
    """Return the distances of each group's boards."""
    if not groups:
        return []
    # Crowded boards take longer. Mixing the groups keeps the estimate of the time left true.
    order = np.argsort(np.concatenate([np.linspace(0, 1, len(boards)) for boards in groups]))
    mixed = packed_array(np.concatenate(groups)[order], WHITE)
    distances = np.empty_like(order, np.int16)
    distances[order] = engine.answer(mixed, limit, progress=progress).distances
    return np.split(distances, np.cumsum(list(map(len, groups)))[:-1])
