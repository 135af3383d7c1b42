"""Draw matches from built tables, with repeats. Each draw is uniform, and independent of the rest.

Which matches come, and in which order, depends on the seed alone. How many batches are read at
once depends on the caller's need, since each reading is a pass over the tables.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import packed_array
from ..engine.engine import Engine
from ..game.material import Material
from ..kernels.random_boards import RandomBoards
from ..store.distribution import distribution_of
from ..store.matches import LabelledBoards, Matches, joined, rows_of, with_distances
from ..util.ranges import split

FIRST_BATCH = 32
_MOST_PROBES_IN_A_BATCH = 2**17
_PROBES_READ_TOGETHER = 2**22  # or twice the matches that are wanted, if that is more
# Scanning a table costs about as much as probing one random board for this many of its positions.
_POSITIONS_SCANNED_PER_PROBE = 1000
# Probes that take several passes read as much as a scan, at one for this many positions.
_POSITIONS_READ_PER_PROBE = 25_000
# Once the draws reach this share of the matches, so many repeat that listing all is quicker.
_MOST_DRAWN_SHARE = 0.25

_Tries = NDArray[np.signedinteger]  # random boards to probe, or the numbers of matches


class Draws:
    """It probes random boards while that is cheap, and then reads matches by random numbers."""

    def __init__(
        self,
        engine: Engine,
        materials: Sequence[Material],
        distances: list[int],
        turn: bool,
        rng: np.random.Generator,
    ) -> None:
        self._engine, self._distances, self._turn = engine, distances, turn
        counts = {each: n for each in materials if (n := self._count(each))}
        self._materials, self._counts = list(counts), np.array([*counts.values()], np.int64)
        self._positions = np.array([each.positions() for each in counts], float)
        self._total = int(self._counts.sum())
        self._scans = [Matches(engine.tables.cache, each, turn, distances) for each in counts]
        self._batches = self._random_batches(rng)
        self._next: _Tries | None = None

    def read(self, wanted: float) -> LabelledBoards | None:
        """Read about that many matches, but at least one batch. Return None once all have come."""
        batches: list[_Tries] = []
        rows = most = 0.0
        while not batches or rows < most:
            batch = next(self._batches, None) if self._next is None else self._next
            if batch is None or (batches and batch.ndim != batches[0].ndim):
                self._next = batch
                break
            batches.append(batch)
            self._next, rows, most = None, rows + len(batch), self._rows_for(wanted, batch)
        if not batches:
            return None
        together: NDArray[Any] = np.concatenate(batches)
        batches.clear()
        return self._probe(together) if together.ndim == 2 else self._pick(together)

    def _rows_for(self, wanted: float, kind: _Tries) -> float:
        if kind.ndim == 1:
            return wanted
        probes = wanted * float(self._positions.sum()) / self._total
        return min(probes, max(_PROBES_READ_TOGETHER, 2 * wanted))

    def _count(self, material: Material) -> int:
        histogram = distribution_of(self._engine.tables.cache, material, self._turn).histogram
        return sum(map(histogram.__getitem__, histogram.keys() & self._distances))

    def _random_batches(self, rng: np.random.Generator) -> Iterator[_Tries]:
        total, source = self._total, RandomBoards(self._materials)
        drawn, missed, size, is_probing = 0, 0, FIRST_BATCH, True
        while drawn + size < _MOST_DRAWN_SHARE * total:
            probes = round(size * self._positions.sum() / total)
            is_probing = is_probing and missed + probes < self._probes_worth_a_scan(drawn + size)
            if is_probing:
                for part in split(range(probes), _MOST_PROBES_IN_A_BATCH):
                    yield source.draw(len(part), rng)
            else:
                yield rng.integers(total, size=size, dtype=np.int64)
            drawn, missed = drawn + size, missed + probes - size
            size = min(4 * size, max(2**15, drawn // 4))
        rest = rng.permutation(np.arange(total, dtype=np.int64))
        yield from (rest[start : start + size] for start in range(0, total, size))

    def _probes_worth_a_scan(self, draws: int) -> float:
        # This is an expectation. Going by the tables that were drawn would favour some.
        shares = np.minimum(1, draws * (self._counts / self._total))
        scanned = float((self._positions * shares).sum())
        by_reading = max(4 * _PROBES_READ_TOGETHER, scanned / _POSITIONS_READ_PER_PROBE)
        return min(scanned / _POSITIONS_SCANNED_PER_PROBE, by_reading)

    def _probe(self, boards: NDArray[np.int8]) -> LabelledBoards:
        results = self._engine.answer(packed_array(boards, self._turn), None)
        return with_distances((boards, np.frombuffer(results.distances, np.int16)), self._distances)

    def _pick(self, numbers: NDArray[np.int64]) -> LabelledBoards:
        firsts, order = np.cumsum(self._counts) - self._counts, np.argsort(numbers)
        rising = numbers[order]
        parts = enumerate(np.split(rising, np.searchsorted(rising, firsts[1:])))
        found = joined(self._scans[n].read(part - firsts[n]) for n, part in parts if len(part))
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return rows_of(found, places)
