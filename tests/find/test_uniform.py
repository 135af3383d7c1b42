"""`sample_boards(uniform=True)`, against the exact counts of all the matching positions."""

from collections import Counter
from math import comb, sqrt

import numpy as np
import pytest

from tablebase import BLACK, PAWN, WHITE, sample_boards

ALL_BUT_PLY_1 = set(range(-254, 254)) - {1}


def matches(tables, materials, dtq, turn=WHITE):
    batches = [batch for name in materials for batch in tables.positions(name, turn)]
    boards, distances = map(np.concatenate, zip(*batches, strict=True))
    keep = np.isin(distances, list(dtq))
    return boards[keep], distances[keep]


def pawn_placements(boards):
    return (np.where(abs(boards) == PAWN, boards, 0) + 1) @ 3 ** np.arange(16)


def normal_score(chi_square, freedom):
    """Use Wilson and Hilferty's approximation, which holds for few degrees of freedom too."""
    variance = 2 / (9 * freedom)
    return ((chi_square / freedom) ** (1 / 3) - 1 + variance) / sqrt(variance)


def misfit(sample, population):
    """Score a sample without repeats by Pearson's test. A fair one seldom scores above 3."""
    values, counts = np.unique(population, return_counts=True)
    share = len(sample) / len(population)
    found = np.bincount(np.searchsorted(values, sample), minlength=len(values))
    is_rare = counts * share < 2
    found, counts = (np.append(each[~is_rare], each[is_rare].sum()) for each in (found, counts))
    found, expected = found[counts > 0], counts[counts > 0] * share
    statistic = ((found - expected) ** 2 / expected).sum() / (1 - share)
    return normal_score(statistic, max(1, len(found) - 1))


@pytest.mark.parametrize(
    ("materials", "dtq", "turn"),
    [
        (["QNPvQP"], range(3, 255), WHITE),
        (["QNPvQP"], {-8, 0, 21}, BLACK),
        (["QNPvQ", "QPvQNP", "QPPvQP"], range(17, 255), WHITE),
        (["QPvQP", "QPPvQ", "QvQRP"], ALL_BUT_PLY_1, WHITE),
    ],
)
def test_samples_of_every_size_fit_the_exact_counts(tables, materials, dtq, turn):
    all_boards, all_distances = matches(tables, materials, dtq, turn)
    total = len(all_boards)
    for count in (100, 100 + total // 150, total // 8, total * 9 // 10, total, total + 1):
        options = {"dtq": dtq, "turn": turn, "seed": count, "uniform": True}
        boards, distances = sample_boards(tables, count, materials, **options)
        assert len(set(map(bytes, boards))) == len(boards) == min(count, total)
        assert (tables.probe_boards(boards, turn) == distances).all()
        assert np.isin(distances, list(dtq)).all()
        # The order is random too, so the first half is a sample in its own right.
        for size in (len(boards) // 2, min(count, total * 9 // 10)):
            assert misfit(distances[:size], all_distances) < 4
            assert misfit(pawn_placements(boards[:size]), pawn_placements(all_boards)) < 4
            assert misfit(boards[:size].argmax(axis=1), all_boards.argmax(axis=1)) < 4


def test_a_sample_without_uniform_is_clustered_as_the_docs_say(tables):
    all_boards, _ = matches(tables, ["QRNPvQP"], range(3, 255))
    population = pawn_placements(all_boards)
    fair, clustered = (
        sample_boards(tables, 2000, "QRNPvQP", dtq=range(3, 255), seed=1, uniform=uniform)[0]
        for uniform in (True, False)
    )
    assert misfit(pawn_placements(fair), population) < 4
    assert misfit(pawn_placements(clustered), population) > 40


def test_every_pair_of_a_few_matches_is_equally_likely(tables):
    names, options, draws = ["QPvQ", "QvQP"], {"dtq": [25, -26, 23], "uniform": True}, 600
    total = len(matches(tables, names, options["dtq"])[0])
    pairs = Counter(
        frozenset(map(bytes, sample_boards(tables, 2, names, seed=seed, **options)[0]))
        for seed in range(draws)
    )
    statistic = sum(count**2 for count in pairs.values()) / (draws / comb(total, 2)) - draws
    assert abs(normal_score(statistic, comb(total, 2) - 1)) < 4


def test_a_seed_repeats_its_sample_and_no_match_gives_empty_arrays(tables):
    first, again, other = (
        sample_boards(tables, 50, pieces=3, seed=seed, uniform=True)[0] for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    boards, distances = sample_boards(tables, 5, "QvQ", dtq=7, uniform=True)
    assert (boards.shape, distances.shape) == ((0, 16), (0,))
