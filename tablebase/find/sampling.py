"""Draw positions with chosen distances from the tables, in random order and without repeats.

A seed must keep its results between releases. The constants here, and the order in which random
numbers are used, are therefore fixed.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..game.board import has_legal_pawns, misplaced_pawn
from ..game.material import Material, unshuffled_board
from ..game.position import Position
from ..store.listing import Batch, Run, join_batches, positions_in, probe_array, runs_of
from ..store.tables import Tables

EMPTY_BATCH: Batch = np.empty((0, 16), np.int8), np.empty(0, np.int16)

# The positions of one run of a table look alike, so a scan shuffles many runs together. It stops
# adding runs at either of these limits.
_RUNS_PER_SHUFFLE = 48
_POSITIONS_PER_SHUFFLE = 200_000
# Batches grow, so that a caller who wants only a few positions gets them quickly.
_FIRST_BATCH, _LARGEST_BATCH = 2**5, 2**17
_MOST_BOARDS_PER_PROBE = 2**18


class MaterialSampler:
    """Draws the positions of one material whose distance is a key of `histogram`, each once.

    With `may_probe`, it starts by probing random boards (rejection sampling). It scans the table
    instead once so many positions are wanted that a scan is cheaper.
    """

    def __init__(
        self,
        tables: Tables,
        material: Material,
        turn: bool,
        histogram: dict[int, int],
        rng: random.Random,
        may_probe: bool,
    ) -> None:
        self._tables, self._material, self._turn, self._rng = tables, material, turn, rng
        self._distances = sorted(histogram)
        self.remaining = sum(histogram.values())
        self._match_rate = self.remaining / material.positions()
        self._may_probe = may_probe
        # Probing is the cheaper way to draw the first 1% of rare matches, or 11% of common ones.
        self._draws_before_scan = self.remaining * (0.01 + 0.1 * self._match_rate)
        self._found_by_probing: set[bytes] = set()
        self._scan = self._scan_table()
        self._buffer = EMPTY_BATCH

    def take(self, count: int) -> Batch:
        """Return the next `count` positions, which must be no more than `remaining`."""
        self.remaining -= count
        self._draws_before_scan -= count
        while (lacking := count - len(self._buffer[1])) > 0:
            if self._may_probe and self._draws_before_scan >= 0:
                more = self._probe_random_boards(lacking)
            else:
                more = next(self._scan)
            self._buffer = join_batches([self._buffer, more])
        boards, distances = self._buffer
        self._buffer = boards[count:], distances[count:]
        return boards[:count], distances[:count]

    def pick(self, numbers: NDArray[np.int64]) -> Iterator[Batch]:
        """Yield the matches with these random numbers, which rise. Or draw as many by probing."""
        if len(numbers) <= self._draws_before_scan:
            yield self.take(len(numbers))
            return
        passed = 0
        for run in runs_of(self._material):
            boards, distances = self._positions_in(run)
            matches = np.flatnonzero(np.isin(distances, self._distances))
            first, last = np.searchsorted(numbers, [passed, passed + len(matches)])
            rows = matches[numbers[first:last] - passed]
            passed += len(matches)
            yield boards[rows], distances[rows]

    def _positions_in(self, run: Run) -> Batch:
        """List a run's matches, and its other positions whose distances lie between theirs."""
        span = range(self._distances[0], self._distances[-1] + 1)
        return positions_in(self._tables, self._material, self._turn, run, span)

    def _probe_random_boards(self, count: int) -> Batch:
        """Probe enough boards to expect `count` matches, and return the matches that are new."""
        tries = min(int(1.5 * count / self._match_rate) + 16, _MOST_BOARDS_PER_PROBE)
        boards = _random_boards(self._material, tries, _numpy_rng(self._rng))
        distances = probe_array(self._tables, boards, self._turn)
        rows = []
        for row in np.flatnonzero(np.isin(distances, self._distances)).tolist():
            if (board := boards[row].tobytes()) not in self._found_by_probing:
                self._found_by_probing.add(board)
                rows.append(row)
        return boards[rows], distances[rows]

    def _scan_table(self) -> Iterator[Batch]:
        """Read the table's runs in random order, and yield the matches that probing missed."""
        runs = runs_of(self._material)
        self._rng.shuffle(runs)
        while runs:
            found: list[Batch] = []
            size = 0
            while runs and len(found) < _RUNS_PER_SHUFFLE and size < _POSITIONS_PER_SHUFFLE:
                batch = self._positions_in(runs.pop())
                if len(batch[1]):
                    found.append(batch)
                    size += len(batch[1])
            boards, distances = join_batches([EMPTY_BATCH, *found])
            keep = np.isin(distances, self._distances)
            if self._found_by_probing:
                known = np.array(list(self._found_by_probing), "S16")
                keep &= ~np.isin(boards.view("S16")[:, 0], known)
            order = _numpy_rng(self._rng).permutation(size)
            order = order[keep[order]]
            yield boards[order], distances[order]


def interleave(samplers: Sequence[MaterialSampler], rng: random.Random) -> Iterator[Batch]:
    """Draw from all the samplers, from each in proportion to the positions that it has left."""
    numpy_rng, size = _numpy_rng(rng), _FIRST_BATCH
    while (remaining := np.array([sampler.remaining for sampler in samplers])).any():
        counts = np.minimum(numpy_rng.multinomial(size, remaining / remaining.sum()), remaining)
        shares = zip(samplers, counts.tolist(), strict=True)
        boards, distances = join_batches([sampler.take(n) for sampler, n in shares if n])
        # Choose at random which sampler fills each row. Each one's positions keep their order.
        sources = numpy_rng.permutation(np.repeat(np.arange(len(samplers)), counts))
        order = np.argsort(np.argsort(sources, kind="stable"))
        yield boards[order], distances[order]
        size = min(8 * size, _LARGEST_BATCH)


def uniform_sample(samplers: Sequence[MaterialSampler], count: int, rng: random.Random) -> Batch:
    """Number all the samplers' matches, and choose `count` of the numbers at random."""
    numpy_rng = _numpy_rng(rng)
    starts = np.cumsum([0, *(sampler.remaining for sampler in samplers)])
    total = int(starts[-1])
    numbers = np.sort(numpy_rng.choice(total, min(count, total), replace=False, shuffle=False))
    shares = np.split(numbers, np.searchsorted(numbers, starts[1:]))
    batches = [EMPTY_BATCH]
    for sampler, share, start in zip(samplers, shares, starts, strict=False):
        batches += sampler.pick(share - start)
    boards, distances = join_batches(batches)
    order = numpy_rng.permutation(len(distances))
    return boards[order], distances[order]


def random_position(material: Material, turn: bool, rng: random.Random) -> Position:
    """Draw one of the material's positions, each as likely as any other."""
    squares = list(unshuffled_board(material))
    end_squares = (0, 1, 2, 3, 12, 13, 14, 15) if material.pawns else ()
    while True:
        rng.shuffle(squares)
        if not any(misplaced_pawn(squares[square], square) for square in end_squares):
            return Position(bytes(squares), turn)


def _random_boards(material: Material, tries: int, rng: np.random.Generator) -> NDArray[np.int8]:
    """Shuffle that many boards, and drop those with a pawn on its promotion rank."""
    squares = np.frombuffer(unshuffled_board(material), np.int8)
    boards = rng.permuted(np.tile(squares, (tries, 1)), axis=1)
    legal: NDArray[np.int8] = boards[has_legal_pawns(boards)]
    return legal


def _numpy_rng(rng: random.Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(64))
