"""Draw the positions that have some distances, in random order and without repeats.

Every draw is uniform and independent of the others, and repeats are dropped. So every beginning of
the list is a uniform sample. The list does not depend on how many positions the caller takes.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..engine.arrays import open_board, packed_array
from ..engine.engine import Engine
from ..engine.limit import Limit
from ..errors import InputError, SearchLimitError
from ..forecast.advice import missing_tables
from ..game.distance import ANY_M, DISTANCES
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.random_boards import RandomBoards, generator_for
from ..store.matches import LabelledBoards, joined, rows_of, with_distances
from ..util.arguments import as_whole, is_collection
from ..util.ranges import ceil_div
from .draws import FIRST_BATCH, Draws

_MOST_SEARCHES_AT_ONCE = 2**11
_MARGIN = 1.02  # Reading a little too much costs less than another pass over the tables.


def as_distances(dtq: object) -> list[int]:
    """Read a distance, the values of a collection, or None for any."""
    if dtq is None or isinstance(dtq, range):  # A range may be too long to go through.
        wanted: Collection[int] = DISTANCES if dtq is None else dtq
    elif is_collection(dtq):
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

    def draw(
        self, engine: Engine, limit: Limit | None, distinct: bool = False, wanted: int = 0
    ) -> Iterator[LabelledBoards]:
        """Yield each match once, or with `distinct` one image of each.

        Without a `limit`, a missing table is reported now. With one, random boards are searched,
        which ends in `SearchLimitError` when a board stays open or the time brings no new match.
        The first `wanted` matches are read together, which does not change the list.
        """
        seen = kernels.BoardSet(distinct)
        rng = generator_for(self.seed, (self.materials[:1], self.distances[:1]))
        if absent := [each for each in self.materials if not engine.tables.has(each)]:
            if not limit:
                raise missing_tables(engine.tables.folder, absent)
            return self._searched(engine, limit, seen, rng)
        draws = Draws(engine, self.materials, self.distances, self.turn, rng)
        return _without_repeats(draws, seen, wanted)

    def _searched(
        self, engine: Engine, limit: Limit, seen: kernels.BoardSet, rng: np.random.Generator
    ) -> Iterator[LabelledBoards]:
        source, size, patience = RandomBoards(self.materials), FIRST_BATCH, limit.started()
        m = ANY_M if 0 in self.distances else max(map(abs, self.distances))
        while True:
            boards = source.draw(size, rng)
            packed = packed_array(boards, self.turn)
            results = engine.answer(packed, limit, m)
            distances = np.frombuffer(results.distances, np.int16)
            # Leaving an open board out would favour the easy ones, so the list ends before it.
            end = next((row for row in results.unsettled_rows() if results.depths[row] < m), size)
            found = _unseen(with_distances((boards[:end], distances[:end]), self.distances), seen)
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


def _without_repeats(draws: Draws, seen: kernels.BoardSet, wanted: int) -> Iterator[LabelledBoards]:
    draws_for_a_match = 1.0
    while batch := draws.read(_MARGIN * wanted * draws_for_a_match):
        new = _unseen(batch, seen)
        wanted -= len(new[1])
        draws_for_a_match = (len(batch[1]) + 1) / (len(new[1]) + 1)
        yield new


def _unseen(batch: LabelledBoards, seen: kernels.BoardSet) -> LabelledBoards:
    return rows_of(batch, np.flatnonzero(np.frombuffer(seen.add(batch[0]), np.bool_)))


def first_matches(
    streams: Sequence[Iterator[LabelledBoards]], count: int, seed: str
) -> LabelledBoards:
    """Take `count` matches, the same number from each stream as far as it lasts.

    If a stream raises `SearchLimitError`, the error gets the list up to that stream's end.
    """
    found: list[list[LabelledBoards]] = [[] for _ in streams]
    sizes, share, going = [0] * len(streams), 0, list(range(len(streams)))
    failure: SearchLimitError | None = None
    while going and not failure and (lacking := count - sum(min(n, share) for n in sizes)) > 0:
        share += ceil_div(lacking, len(going))
        for number in going:
            try:
                while sizes[number] < share and (batch := next(streams[number], None)):
                    found[number].append(batch)
                    sizes[number] += len(batch[1])
            except SearchLimitError as error:
                failure, share = error, sizes[number]
        going = [number for number in going if sizes[number] >= share]
    count = min(count, sum(min(size, share) for size in sizes))
    sample = _in_turns(joined(chain.from_iterable(found)), sizes, count, seed)
    if failure:
        failure.boards, failure.distances = sample
        raise failure
    return sample


def _in_turns(matches: LabelledBoards, sizes: list[int], count: int, seed: str) -> LabelledBoards:
    """Let the streams take turns in a random order, which is the same for a larger count."""
    if len(sizes) == 1:
        return matches[0][:count].copy(), matches[1][:count].copy()
    turns = [np.arange(size) + generator_for(seed, n).random(size) for n, size in enumerate(sizes)]
    return rows_of(matches, np.argsort(np.concatenate(turns))[:count])
