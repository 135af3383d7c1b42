"""Draw the positions that have some distances, in random order and without repeats.

Every draw is uniform and independent of the others, and repeats are dropped. So every beginning of
the list is a uniform sample. The batches do not depend on how many positions the caller takes.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..builder.advice import missing_tables
from ..engine.arrays import open_board, packed_array
from ..engine.engine import Engine
from ..engine.limit import Limit
from ..errors import InputError, SearchLimitError
from ..game.distance import ANY_M, DISTANCES
from ..game.material import Material
from ..game.random_boards import RandomBoards, generator_for
from ..kernels.dispatch import kernels
from ..store.distribution import distribution_of
from ..store.matches import Batch, Matches, join_batches, rows_of
from ..util.arguments import as_whole
from ..util.ranges import ceil_div, split

_FIRST_BATCH = 32
_MOST_PROBES_AT_ONCE = 2**17
_MOST_SEARCHES_AT_ONCE = 2**11
# Scanning a table costs about as much as probing one random board for this many of its positions.
_POSITIONS_SCANNED_PER_PROBE = 1000
# Once the draws reach this share of the matches, so many repeat that listing all is quicker.
_MOST_DRAWN_SHARE = 0.25


def as_distances(dtq: object) -> list[int]:
    """Read a distance, the values of a collection, or None for any."""
    if dtq is None or isinstance(dtq, range):  # A range may be too long to go through.
        wanted: Collection[int] = DISTANCES if dtq is None else dtq
    elif isinstance(dtq, Collection) and not isinstance(dtq, str) and getattr(dtq, "ndim", 1) > 0:
        wanted = {as_whole(each, "dtq") for each in dtq}
    else:
        wanted = [as_whole(dtq, "dtq")]
    if distances := [distance for distance in DISTANCES if distance in wanted]:
        return distances
    raise InputError("wins have an odd distance up to 253, and losses an even one below 0")


class Selection(NamedTuple):
    """The positions of some materials that have some distances: the matches."""

    materials: list[Material]
    distances: list[int]
    turn: bool
    seed: str

    def draw(self, engine: Engine, limit: Limit | None, distinct: bool = False) -> Iterator[Batch]:
        """Yield each match once, or with `distinct` one image of each.

        Without a `limit`, a missing table is reported now. With one, random boards are searched,
        which ends in `SearchLimitError` when a board stays open or the time brings no new match.
        """
        seen = kernels.BoardSet(distinct)
        rng = generator_for(self.seed, (self.materials[:1], self.distances[:1]))
        if absent := [each for each in self.materials if not engine.tables.has(each)]:
            if not limit:
                raise missing_tables(engine.tables.folder, absent)
            return self._searched(engine, limit, seen, rng)
        counts = {each: n for each in self.materials if (n := self._count(engine, each))}
        with_matches = self._replace(materials=list(counts))
        draws = with_matches._from_tables(engine, np.array([*counts.values()], np.int64), rng)
        return (_unseen(batch, seen) for batch in draws)

    def _count(self, engine: Engine, material: Material) -> int:
        histogram = distribution_of(engine.tables, material, self.turn).histogram
        return sum(map(histogram.__getitem__, histogram.keys() & self.distances))

    def _from_tables(
        self, engine: Engine, counts: NDArray[np.int64], rng: np.random.Generator
    ) -> Iterator[Batch]:
        """Probe random boards while that is cheap, and then read matches by random numbers."""
        firsts, total = np.cumsum(counts) - counts, int(counts.sum())
        positions = np.array([material.positions() for material in self.materials], float)
        source = RandomBoards(self.materials)
        scans = [Matches(engine.tables, each, self.turn, self.distances) for each in self.materials]

        def read(numbers: NDArray[np.int64]) -> Batch:
            numbers = np.sort(numbers)
            parts = enumerate(np.split(numbers, np.searchsorted(numbers, firsts[1:])))
            batch = join_batches(scans[n].read(part - firsts[n]) for n, part in parts if len(part))
            return rows_of(batch, rng.permutation(len(numbers)))

        drawn, size = 0, _FIRST_BATCH
        while drawn + size < _MOST_DRAWN_SHARE * total:
            probes = round(size * positions.sum() / total)
            # This is an expectation. Going by the tables that were drawn would favour some.
            scanned = (positions * np.minimum(1, size * (counts / total))).sum()
            if probes * _POSITIONS_SCANNED_PER_PROBE < scanned:
                for part in split(range(probes), _MOST_PROBES_AT_ONCE):
                    boards = source.draw(len(part), rng)
                    answers = engine.answer(packed_array(boards, self.turn), None)
                    yield self._matching((boards, np.frombuffer(answers.distances, np.int16)))
            else:
                yield read(rng.integers(total, size=size, dtype=np.int64))
            drawn += size
            size = min(4 * size, max(2**15, drawn // 4))
        rest = rng.permutation(np.arange(total, dtype=np.int64))
        yield from (read(rest[start : start + size]) for start in range(0, total, size))

    def _searched(
        self, engine: Engine, limit: Limit, seen: kernels.BoardSet, rng: np.random.Generator
    ) -> Iterator[Batch]:
        source, size, patience = RandomBoards(self.materials), _FIRST_BATCH, limit.started()
        m = ANY_M if 0 in self.distances else max(map(abs, self.distances))
        while True:
            boards = source.draw(size, rng)
            packed = packed_array(boards, self.turn)
            answers = engine.answer(packed, limit, m)
            distances = np.frombuffer(answers.distances, np.int16)
            # Leaving an open board out would favour the easy ones, so the list ends before it.
            end = next((row for row in answers.unsettled_rows() if answers.depths[row] < m), size)
            found = _unseen(self._matching((boards[:end], distances[:end])), seen)
            yield found
            if end < size:
                raise open_board(packed, end, engine, limit, "leaving it out would bias the sample")
            patience = limit.started() if len(found[1]) else patience
            if patience.is_up and (limit.is_up or not len(found[1])):
                raise SearchLimitError(
                    f"{limit.seconds:g} s of searching random boards found no new match. Allow "
                    "more time, ask for fewer or commoner positions, or build their tables."
                )
            size = min(2 * size, _MOST_SEARCHES_AT_ONCE)

    def _matching(self, batch: Batch) -> Batch:
        return rows_of(batch, np.flatnonzero(np.isin(batch[1], self.distances)))


def _unseen(batch: Batch, seen: kernels.BoardSet) -> Batch:
    return rows_of(batch, np.flatnonzero(np.frombuffer(seen.add(batch[0]), np.bool_)))


def first_matches(streams: Sequence[Iterator[Batch]], count: int, seed: str) -> Batch:
    """Take `count` matches, the same number from each stream as far as it lasts."""
    found: list[list[Batch]] = [[] for _ in streams]
    sizes, share, going = [0] * len(streams), 0, list(range(len(streams)))
    while going and (lacking := count - sum(min(size, share) for size in sizes)) > 0:
        share += ceil_div(lacking, len(going))
        for number in going:
            while sizes[number] < share and (batch := next(streams[number], None)):
                found[number].append(batch)
                sizes[number] += len(batch[1])
        going = [number for number in going if sizes[number] >= share]
    boards, distances = join_batches(batch for batches in found for batch in batches)
    if len(streams) == 1:
        return boards[:count].copy(), distances[:count].copy()
    # The streams take turns in a random order, which is the same for a larger count.
    turns = [np.arange(size) + generator_for(seed, n).random(size) for n, size in enumerate(sizes)]
    return rows_of((boards, distances), np.argsort(np.concatenate(turns))[:count])
