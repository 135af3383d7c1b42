"""The intervals of estimates cover the truth, and are no wider than they need to be.

The samples here are simulated from known histograms, so that thousands cost little.
"""

from collections import Counter
from itertools import product
from math import comb, prod, sqrt

import numpy as np
import pytest
from support import reference_rows

from tablebase import Estimate
from tablebase.stats.estimate import Sample

WIN, DRAW = 9, 0


def estimate_of(*samples, counted=None):
    return Estimate(counted or {}, samples, None)


def wins_in(hits, size, population=10**9):
    return Sample(population, {WIN: hits, DRAW: size - hits})


def binomial(hits, size, share):
    return comb(size, hits) * share**hits * (1 - share) ** (size - hits)


def crowded():
    """Each crowded material's histogram, without the wins on ply 1."""
    histograms = {}
    for row in reference_rows("histograms-crowded.csv"):
        if row["dtq"] != "1":
            histograms.setdefault(row["material"], {})[int(row["dtq"])] = int(row["positions"])
    return list(histograms.values())


def simulated(histogram, size, rng, unsettled=lambda dtq: False):
    population = sum(histogram.values())
    counts = rng.multinomial(size, [count / population for count in histogram.values()]).tolist()
    settled = {dtq: n for dtq, n in zip(histogram, counts, strict=True) if n and not unsettled(dtq)}
    return Sample(population, settled, size - sum(settled.values()))


def mean_and_median(histogram, sign):
    lengths = {abs(dtq): histogram[dtq] for dtq in sorted(histogram, key=abs) if dtq * sign > 0}
    total = sum(lengths.values())
    running = zip(lengths, np.cumsum(list(lengths.values())), strict=True)
    median = next(plies for plies, count in running if 2 * count >= total)
    return sum(plies * count for plies, count in lengths.items()) / total, median


@pytest.mark.parametrize(
    ("hits", "size"), [(1, 1), (1, 2), (3, 10), (40, 100), (2, 900), (899, 900)]
)
def test_one_sample_has_the_exact_binomial_interval(hits, size):
    value, low, high = estimate_of(wins_in(hits, size)).wins
    assert value == pytest.approx(hits / size)
    assert sum(binomial(k, size, low) for k in range(hits, size + 1)) == pytest.approx(0.025)
    at_most = sum(binomial(k, size, high) for k in range(hits + 1))
    assert at_most == pytest.approx(0.025 if hits < size else 1)


@pytest.mark.parametrize("size", [1, 30, 10**4, 10**7])
def test_distance_that_was_never_seen_may_still_be_there(size):
    estimate = estimate_of(wins_in(size, size))
    assert estimate.share(41) == (0, 0, pytest.approx(1 - 0.025 ** (1 / size), rel=1e-5))
    assert estimate.histogram[11] == estimate.histogram[-8] == estimate.share(41)
    assert estimate.share(2) == estimate.share(1) == (0, 0, 0)


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 30), (1, 30)],
        [(10, 30), (1, 30)],
        [(1000, 25), (1, 25)],
        [(3, 2), (7, 60)],
        [(1, 8), (3, 8), (9, 8)],
    ],
    ids=str,
)
def test_weighted_interval_covers_whatever_the_true_shares(rows):
    """Every possible sample is listed with its chance, so this coverage is exact."""
    populations, sizes = zip(*rows, strict=True)
    outcomes = list(product(*(range(size + 1) for size in sizes)))
    _, low, high = np.transpose(
        [estimate_of(*map(wins_in, hits, sizes, populations)).wins for hits in outcomes]
    )
    for shares in product([0, 0.003, 0.03, 0.1, 0.27, 0.5, 0.8, 0.99], repeat=len(rows)):
        truth = np.average(shares, weights=populations)
        chances = prod(
            np.ix_(
                *(
                    [binomial(k, n, p) for k in range(n + 1)]
                    for n, p in zip(sizes, shares, strict=True)
                )
            )
        ).ravel()
        assert chances[(low <= truth) & (truth <= high)].sum() >= 0.95, shares


def test_weighted_interval_is_as_narrow_as_the_normal_one():
    populations = [1, 7, 33, 113, 250, 300, 160]
    hits = [430, 410, 420, 440, 470, 500, 530]
    size = 1000
    estimate = estimate_of(*(wins_in(k, size, n) for k, n in zip(hits, populations, strict=True)))
    weights, shares = np.divide(populations, sum(populations)), np.divide(hits, size)
    normal = 2 * 1.96 * sqrt(sum(weights**2 * shares * (1 - shares) / size))
    assert estimate.wins.value == pytest.approx(weights @ shares)
    assert normal < estimate.wins.high - estimate.wins.low < 1.03 * normal


def test_many_rows_bound_an_unseen_distance_as_one_large_sample_does():
    many = estimate_of(*[wins_in(5, 10)] * 300).losses
    assert many == pytest.approx(estimate_of(wins_in(1500, 3000)).losses)


def test_counted_positions_add_no_uncertainty():
    alone = estimate_of(wins_in(20, 100, population=1000)).wins
    with_counts = estimate_of(wins_in(20, 100, population=1000), counted={1: 2500, -4: 500})
    assert with_counts.wins == pytest.approx([(2500 + 1000 * part) / 4000 for part in alone])
    assert with_counts.share(1) == with_counts.yes_share(2) == (0.625, 0.625, 0.625)


def test_unsettled_positions_raise_only_the_upper_ends():
    estimate = estimate_of(Sample(10**6, {3: 50, DRAW: 10, -8: 30}, unsettled=10))
    fewest, most = (estimate_of(wins_in(hits, 100)).wins for hits in (10, 20))
    assert estimate.draws == pytest.approx((0.1, fewest.low, most.high))
    assert estimate.unsettled == pytest.approx(fewest)
    assert estimate.share(7) == pytest.approx((0, 0, fewest.high))
    assert estimate.share(5).high < fewest.low  # A win that short is never left unsettled.


@pytest.mark.parametrize(
    ("size", "unsettled"),
    [(8, lambda dtq: False), (400, lambda dtq: False), (100, lambda dtq: not 0 < abs(dtq) < 14)],
    ids=["tiny", "large", "unsettled"],
)
def test_every_figure_of_crowded_materials_is_covered(size, unsettled):
    rng, runs, histograms = np.random.default_rng(1), 200, crowded()
    whole = sum(map(Counter, histograms), Counter())
    positions = whole.total()
    truths = {dtq: count / positions for dtq, count in whole.items()}
    truths["wins"] = sum(count for dtq, count in whole.items() if dtq > 0) / positions
    truths["losses"] = sum(count for dtq, count in whole.items() if dtq < 0) / positions
    truths["mean_win"], truths["median_win"] = mean_and_median(whole, 1)
    truths["mean_loss"], truths["median_loss"] = mean_and_median(whole, -1)
    misses = Counter()
    for _ in range(runs):
        estimate = estimate_of(*(simulated(each, size, rng, unsettled) for each in histograms))
        for name, truth in truths.items():
            figure = getattr(estimate, name) if isinstance(name, str) else estimate.share(name)
            if figure:
                assert figure.low <= figure.value <= figure.high
                misses[name] += not figure.low <= truth <= figure.high
    # True coverage of 95% gives more than 20 misses in 200 runs about once in 1,000.
    assert max(misses.values()) <= 20, misses
    assert misses.total() <= 0.05 * runs * len(truths)


def test_exact_counts_give_exact_lengths():
    for histogram in crowded():
        exact = estimate_of(counted=histogram)
        for sign, figures in (
            (1, (exact.mean_win, exact.median_win)),
            (-1, (exact.mean_loss, exact.median_loss)),
        ):
            for figure, truth in zip(figures, mean_and_median(histogram, sign), strict=True):
                assert figure == pytest.approx([truth] * 3)
