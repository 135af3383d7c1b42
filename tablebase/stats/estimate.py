"""Combine exact counts and samples into shares and lengths, each with its interval."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ..game.distance import DISTANCES, LONGEST, LOSSES, WINS, distance_in
from ..game.position import Position
from ..game.problems import PROBLEM_M_VALUES
from ..store.distribution import Distribution
from ..util.arguments import as_whole
from .intervals import Interval, Weight, lowest_share, mean_and_margin

ALWAYS_SETTLED = 6  # Wins and losses of up to this many plies are found, whatever the time limit.
_DISTANCES = frozenset(DISTANCES)  # No win or loss is taken to be longer than a table can hold.
_SHORT = frozenset(map(distance_in, range(1, ALWAYS_SETTLED + 1)))


@dataclass(frozen=True)
class Sample:
    """The distances of positions that were drawn uniformly from `population` nontrivial ones."""

    population: int
    histogram: dict[int, int]
    unsettled: int = 0

    @property
    def size(self) -> int:
        return sum(self.histogram.values()) + self.unsettled


@dataclass(frozen=True)
class Estimate:
    """The distances of a group of positions, of which some are counted and the rest sampled.

    Shares run from 0 to 1. Each figure is an `Interval` of `value`, `low` and `high`.
    """

    #: The number of positions whose distances are known exactly, by distance.
    counted: dict[int, int]
    samples: tuple[Sample, ...]
    longest_win: Position | None  #: If there are samples, this is only the longest one found.
    #: Does it cover every material with its number of pieces? A material's own group always does.
    complete: bool = True

    @property
    def exact(self) -> bool:
        return not self.samples

    @cached_property
    def positions(self) -> int:
        return sum(self.counted.values()) + self._population

    @property
    def wins(self) -> Interval:
        return self._share(WINS)

    @property
    def draws(self) -> Interval:
        return self.share(0)

    @property
    def losses(self) -> Interval:
        return self._share(LOSSES)

    @property
    def unsettled(self) -> Interval:
        """The share of positions that the search does not settle in the time allowed."""
        return self._share([None])

    @property
    def longest_win_plies(self) -> int:
        """The length of `longest_win`, or 0 if there is no win."""
        return max([0, *self._found])

    @property
    def longest_loss_plies(self) -> int:
        return -min([0, *self._found])

    def share(self, dtq: int | Iterable[int]) -> Interval:
        """Return the share of positions that have this distance, or any of these.

        Unsettled positions count only towards the upper end.
        """
        asked = dtq if isinstance(dtq, Iterable) else [dtq]
        return self._share(_DISTANCES & {as_whole(each, "dtq") for each in asked})

    def yes_share(self, m: int) -> Interval:
        """Return the share of positions that are won within m plies."""
        return self.share(range(1, min(as_whole(m, "m"), LONGEST) + 1, 2))

    @property
    def histogram(self) -> dict[int, Interval]:
        """The share of each distance, in rising order of distance.

        With samples, it includes distances that were not found, up to one beyond the longest win
        and the longest loss. All longer ones have the same interval as those two.
        """
        distances = self._found
        if self.samples:
            least = -max(self.longest_loss_plies, ALWAYS_SETTLED) - 2
            most = max(self.longest_win_plies, ALWAYS_SETTLED) + 2
            distances = distances | {dtq for dtq in _DISTANCES - {1} if least <= dtq <= most}
        return {dtq: self.share(dtq) for dtq in sorted(distances)}

    @property
    def mean_win(self) -> Interval | None:
        """The mean length of the wins, in plies, or None if none was found."""
        return self._mean(WINS)

    @property
    def mean_loss(self) -> Interval | None:
        return self._mean(LOSSES)

    @property
    def median_win(self) -> Interval | None:
        """The fewest plies within which half of the wins are won, or None if none was found."""
        return self._median(WINS)

    @property
    def median_loss(self) -> Interval | None:
        return self._median(LOSSES)

    def as_dict(self) -> dict[str, Any]:
        figures = ["wins", "draws", "losses", "unsettled"]
        figures += ["mean_win", "median_win", "mean_loss", "median_loss"]
        record = self.longest_win and {"dtq": self.longest_win_plies, "fen": self.longest_win.fen()}
        return {
            "positions": self.positions,
            "exact": self.exact,
            "complete": self.complete,
            **{name: (figure := getattr(self, name)) and figure._asdict() for name in figures},
            "longest_win" if self.exact else "longest_win_found": record,
            "yes_share": {m: self.yes_share(m)._asdict() for m in PROBLEM_M_VALUES},
            "histogram": {dtq: share._asdict() for dtq, share in self.histogram.items()},
            "counted": self.counted,
            "samples": [asdict(sample) for sample in self.samples],
        }

    @cached_property
    def _population(self) -> int:
        return sum(sample.population for sample in self.samples)

    @cached_property
    def _heaviest(self) -> float:
        return max(sample.population / sample.size for sample in self.samples)

    @cached_property
    def _sampled(self) -> dict[int | None, Weight]:
        """The weight of the sampled positions by distance. The unsettled ones are under None."""
        parts: dict[int | None, list[Weight]] = defaultdict(list)
        for sample in self.samples:
            each = sample.population / sample.size
            for dtq, count in [*sample.histogram.items(), (None, sample.unsettled)]:
                parts[dtq].append(Weight.sampled(count, each))
        return {dtq: Weight.sum(weights) for dtq, weights in parts.items()}

    @cached_property
    def _found(self) -> set[int]:
        return {dtq for dtq in [*self.counted, *self._sampled] if dtq is not None}

    def _share(self, distances: Iterable[int | None]) -> Interval:
        certain = set(distances)
        possible = certain if certain <= _SHORT else certain | {None}
        counted = sum(count for dtq, count in self.counted.items() if dtq in certain)
        parts = [0.0, 0.0, 0.0]
        if self.samples and not certain <= {1}:  # Wins on ply 1 are always counted.
            hits, misses = self._split(certain)
            possible_hits, certain_misses = self._split(possible)
            # These are shares of the positions that the samples were drawn from.
            parts = [
                hits.total / (hits.total + misses.total),
                lowest_share(hits, misses, self._heaviest),
                1 - lowest_share(certain_misses, possible_hits, self._heaviest),
            ]
        return Interval(*((counted + part * self._population) / self.positions for part in parts))

    def _split(self, wanted: set[int | None]) -> tuple[Weight, Weight]:
        return (
            Weight.sum(weight for dtq, weight in self._sampled.items() if dtq in wanted),
            Weight.sum(weight for dtq, weight in self._sampled.items() if dtq not in wanted),
        )

    def _weights_by_length(self, distances: range) -> dict[int, Weight]:
        return {
            abs(dtq): Weight.sum(
                [Weight(self.counted.get(dtq, 0)), self._sampled.get(dtq, Weight())]
            )
            for dtq in distances
            if dtq in self._found
        }

    def _mean(self, distances: range) -> Interval | None:
        if not (weights := self._weights_by_length(distances)):
            return None
        mean, _ = mean_and_margin(weights)
        if self.exact:
            return Interval(mean, mean, mean)

        # A normal interval alone fails when long lengths are rare. So each end allows for one more
        # position of the most extreme length, and gives the unsettled ones their extreme too.
        shortest, longest = abs(distances[0]), abs(distances[-1])
        one_more, unsettled = Weight.sampled(1, self._heaviest), self._sampled[None]
        lower, upper = _added(weights, shortest, one_more), _added(weights, longest, one_more)
        if mean_and_margin(lower)[0] > ALWAYS_SETTLED:
            lower = _added(lower, ALWAYS_SETTLED, unsettled)
        low, margin_below = mean_and_margin(lower)
        high, margin_above = mean_and_margin(_added(upper, longest, unsettled))
        return Interval(mean, max(low - margin_below, shortest), min(high + margin_above, longest))

    def _median(self, distances: range) -> Interval | None:
        """Find the first length up to which there are as many positions as there are beyond it."""
        if not (found := self._found.intersection(distances)):
            return None
        value = low = 0
        for count, plies in enumerate(map(abs, distances), 1):
            shorter, longer = self._share(distances[:count]), self._share(distances[count:])
            if not low and shorter.high and shorter.high >= longer.low:
                low = plies
            if not value and shorter.value >= longer.value:
                value = plies
            if shorter.low >= longer.high:
                return Interval(value, low, plies)
            if plies > max(ALWAYS_SETTLED, *map(abs, found)):
                break
        return Interval(value, low, abs(distances[-1]))  # The sample is too small to bound it.


def _added(weights: dict[int, Weight], length: int, weight: Weight) -> dict[int, Weight]:
    return weights | {length: Weight.sum([weights.get(length, Weight()), weight])}


def exactly(distribution: Distribution) -> Estimate:
    """Give exact counts the form of an estimate, so that the two can be combined."""
    record = distribution.longest_win if distribution.wins else None
    return Estimate(distribution.histogram, (), record)


def combined(parts: Sequence[Estimate]) -> Estimate:
    """Join groups that have no position in common. Each weighs as much as it has positions."""
    counted: Counter[int] = Counter()
    for part in parts:
        counted.update(part.counted)
    return Estimate(
        dict(sorted(counted.items())),
        tuple(sample for part in parts for sample in part.samples),
        max(parts, key=lambda part: part.longest_win_plies).longest_win,
        all(part.complete for part in parts),
    )
