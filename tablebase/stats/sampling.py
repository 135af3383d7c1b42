"""Estimate the distances in materials that are not built, by searching a uniform sample.

The wins on ply 1 are counted exactly, so only the other positions are drawn.
"""

import random
import threading
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..game.board import WHITE
from ..game.choice import Choice
from ..game.distance import distance_in
from ..game.material import Material
from ..game.position import Position
from ..game.problems import problem_tables
from ..search.deepening import Deepening
from ..search.pool import SearchPool, settle
from ..search.short import plies_within
from ..system.machine import as_jobs
from ..system.progress import progress_bar
from ..tablebase import Tablebase, tables_of
from ..util.arguments import as_seconds, as_whole, wrong_argument
from ..util.ranges import ceil_div
from .counting import nontrivial_positions
from .estimate import ALWAYS_SETTLED, Estimate, Sample, combined, exactly
from .exact import MaterialStats
from .random_boards import Boards, draw_nontrivial, draw_trivial
from .report import ALL, Group, grouped

LARGEST_SAMPLE = 10**7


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
    if not isinstance(tables, Tablebase):
        raise wrong_argument("tables", "a Tablebase", tables)
    if by not in ("pieces", "material"):
        raise wrong_argument("by", '"pieces" or "material"', by)
    if (sample := as_whole(sample, "sample", 1)) > LARGEST_SAMPLE:
        raise wrong_argument("sample", f"at most {LARGEST_SAMPLE:,}", sample)
    seed, seconds = as_whole(seed, "seed"), as_seconds(seconds)
    pool = SearchPool(tables_of(tables), as_jobs(jobs), None)
    groups = grouped(covered_materials(Choice(material, pieces, problem)), by)

    parts: dict[Group, list[Estimate]] = {}
    draws: dict[Group, _Draw] = {}
    with progress_bar("Drawing", len(groups), progress) as advance:
        for group, materials in groups.items():
            built = MaterialStats(pool.tables, filter(pool.tables.has, materials), nontrivial)
            parts[group] = [exactly(part) for part in built.white_to_move.values()]
            if unbuilt := [each for each in materials if each not in built.white_to_move]:
                # Each group has its own random numbers, whatever other groups there are.
                rng = np.random.default_rng(random.Random(f"{seed} {group}").getrandbits(128))
                draws[group] = _Draw(unbuilt, sample, nontrivial, rng)
            advance(1)
    _search(list(draws.values()), pool, seconds, progress)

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
        self.distances: list[int | None] = [
            distance_in(plies) if plies else None
            for plies in plies_within(self.boards, ALWAYS_SETTLED).tolist()
        ]

    def estimate(self) -> Estimate:
        found = Counter(dtq for dtq in self.distances if dtq is not None)
        sample = Sample(self._population, dict(sorted(found.items())), self.distances.count(None))
        record = self._shortest_win
        if (longest := max(found, default=0)) > 0:
            record = _position(self.boards[self.distances.index(longest)])
        return Estimate({1: self._wins_on_ply_1} if self._wins_on_ply_1 else {}, (sample,), record)


def _position(board: Boards) -> Position:
    return Position(board.tobytes(), WHITE)


def _search(draws: Sequence[_Draw], pool: SearchPool, seconds: float, progress: bool) -> None:
    """Search the positions that have no distance yet, each on one thread."""
    rows = [(draw, row) for draw in draws for row, dtq in enumerate(draw.distances) if dtq is None]
    # Crowded boards take longer. Mixing the groups keeps the estimate of the time left true.
    rows.sort(key=lambda pair: pair[1] / len(pair[0].distances))
    this_thread = threading.local()

    def search(number: int) -> None:
        draw, row = rows[number]
        if not hasattr(this_thread, "searcher"):
            this_thread.searcher = pool.searcher()
        searcher = this_thread.searcher
        searcher.set_time_limit(seconds)
        deepening = Deepening(searcher, _position(draw.boards[row]))
        settle(searcher, [deepening], pool.spare_cores)
        draw.distances[row] = deepening.distance

    with progress_bar("Searching", len(rows), progress) as advance:
        pool.run(search, range(len(rows)), advance)
