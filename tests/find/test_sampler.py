"""`sample_boards`, against the exact counts of all the matching positions."""

import pickle
from collections import Counter
from itertools import islice
from math import comb, sqrt

import numpy as np
import plain
import pytest
from support import plain_of
from test_puzzles import images, without_images

from tablebase import (
    BLACK,
    PAWN,
    WHITE,
    InputError,
    MissingTableError,
    Position,
    SearchLimitError,
    Tablebase,
    find_positions,
    sample_boards,
)
from tablebase.find import draws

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
@pytest.mark.parametrize("scan_speed", [1e-9, 10**12], ids=["probing", "scanning"])
def test_samples_of_every_size_fit_the_exact_counts(
    tables, monkeypatch, materials, dtq, turn, scan_speed
):
    monkeypatch.setattr(draws, "_POSITIONS_SCANNED_PER_PROBE", scan_speed)
    all_boards, all_distances = matches(tables, materials, dtq, turn)
    total = len(all_boards)
    for count in (100, 100 + total // 150, total // 8, total * 9 // 10, total + 1):
        options = {"dtq": dtq, "turn": turn, "seed": count}
        boards, distances = sample_boards(tables, count, materials, **options)
        assert len(set(map(bytes, boards))) == len(boards) == min(count, total)
        assert (tables.probe_boards(boards, turn) == distances).all()
        assert np.isin(distances, list(dtq)).all()
        # The order is random too, so the first half is a sample in its own right.
        for size in (len(boards) // 2, min(count, total * 9 // 10)):
            assert misfit(distances[:size], all_distances) < 4
            assert misfit(pawn_placements(boards[:size]), pawn_placements(all_boards)) < 4
            assert misfit(boards[:size].argmax(axis=1), all_boards.argmax(axis=1)) < 4


def test_default_sample_of_one_material_is_not_clustered(tables):
    boards, distances = sample_boards(tables, 10_000, "QRBvQNP", dtq=ALL_BUT_PLY_1, seed=3)
    assert len(set(pawn_placements(boards))) == 12
    assert (distances < 0).mean() == pytest.approx(0.0137, abs=0.004)


@pytest.mark.parametrize("options", [{}, {"uniform": False}, {"distinct": True}])
def test_larger_count_continues_the_list(tables, options):
    small, middle, whole = (
        sample_boards(tables, count, pieces=3, seed=1, **options)[0].tolist()
        for count in (7, 2500, 10**6)
    )
    assert (small, middle) == (whole[:7], whole[:2500])


@pytest.mark.parametrize(("distinct", "all_of_two_queens"), [(False, 240), (True, 33)])
def test_without_uniform_each_material_has_an_equal_share_while_it_lasts(
    tables, distinct, all_of_two_queens
):
    options = {"pieces": 3, "uniform": False, "distinct": distinct, "seed": 1}
    boards, _ = sample_boards(tables, all_of_two_queens + 8 * 300, **options)
    shares = Counter(Position.from_array(board).material for board in boards)
    assert shares.pop("QvQ") == all_of_two_queens
    assert set(shares.values()) == {300}


def test_distinct_keeps_one_image_of_each_in_a_random_orientation(tables):
    def drawn(**options):
        boards, _ = sample_boards(tables, 10**6, ["QRvQ", "QvQP"], seed=1, **options)
        return [plain_of(Position.from_array(board)) for board in boards]

    distinct = drawn(distinct=True)
    assert distinct == without_images(drawn())
    places = Counter(sorted(images(p)).index(p) for p in distinct if len(images(p)) == 8)
    assert misfit(np.array([*places.elements()]), np.arange(8).repeat(10**6)) < 4


def test_search_gives_a_fair_sample_of_what_is_not_built(tables, tmp_path):
    names, options = ["QvQ", "QPvQ"], {"dtq": ALL_BUT_PLY_1, "turn": BLACK}
    boards, distances = sample_boards(
        Tablebase(tmp_path), 400, names, seconds=60, seed=1, **options
    )
    assert len(set(map(bytes, boards))) == 400
    assert (tables.probe_boards(boards, BLACK) == distances).all()
    assert 0 in distances
    assert misfit(distances, matches(tables, names, **options)[1]) < 4


def test_search_samples_full_boards(tmp_path):
    boards, distances = sample_boards(
        Tablebase(tmp_path), 20, "QRRBNPPvQRRBNPP", dtq=[3, -4], seconds=60
    )
    found = [plain.minimax(plain_of(Position.from_array(board)), 4) for board in boards]
    assert found == distances.tolist() == [d for d in found if d in (3, -4)]


def test_search_raises_rather_than_drop_a_board_or_go_on_for_ever(tmp_path):
    tables = Tablebase(tmp_path)
    with pytest.raises(MissingTableError, match="tb build QRvQ"):
        sample_boards(tables, 1, "QRvQ")
    with pytest.raises(SearchLimitError, match="would bias the sample"):
        sample_boards(tables, 100, "QvQ", seconds=0, seed=1)
    with pytest.raises(SearchLimitError, match="no new match"):
        sample_boards(tables, 153, "QvQ", dtq=1, seconds=0.05)


class Series:
    """As in pandas, `in` tests the index, while iterating gives the values."""

    def __contains__(self, index):
        return index in (0, 1)

    def __iter__(self):
        return iter([np.int64(5), np.int64(7)])

    def __len__(self):
        return 2


@pytest.mark.parametrize("dtq", [Series(), np.array([5, 7]), (5.0, 7), range(5, 8), {5: 1, 7: 2}])
def test_distances_are_the_values_of_any_collection(tables, dtq):
    assert set(sample_boards(tables, 100, "QRvQ", dtq=dtq, seed=1)[1]) == {5, 7}


@pytest.mark.parametrize("dtq", [[5, "7"], [5.5], "5", [[5]]])
def test_distance_that_is_no_whole_number_is_refused(tables, dtq):
    with pytest.raises(InputError, match="dtq must be"):
        sample_boards(tables, 1, "QRvQ", dtq=dtq)


def test_every_pair_of_a_few_matches_is_equally_likely(tables):
    names, options, repeats = ["QPvQ", "QvQP"], {"dtq": [25, -26, 23]}, 600
    total = len(matches(tables, names, options["dtq"])[0])
    pairs = Counter(
        frozenset(map(bytes, sample_boards(tables, 2, names, seed=seed, **options)[0]))
        for seed in range(repeats)
    )
    statistic = sum(count**2 for count in pairs.values()) / (repeats / comb(total, 2)) - repeats
    assert abs(normal_score(statistic, comb(total, 2) - 1)) < 4


def test_a_seed_repeats_its_sample_and_no_match_gives_empty_arrays(tables):
    first, again, other = (sample_boards(tables, 50, pieces=3, seed=seed)[0] for seed in (7, 7, -7))
    assert first.tolist() == again.tolist() != other.tolist()
    boards, distances = sample_boards(tables, 5, "QvQ", dtq=7)
    assert (boards.shape, distances.shape) == ((0, 16), (0,))


@pytest.mark.parametrize("scan_speed", [1e-9, 3, 10**12], ids=["probing", "both", "scanning"])
def test_reading_batches_together_does_not_change_the_list(tables, monkeypatch, scan_speed):
    monkeypatch.setattr(draws, "_POSITIONS_SCANNED_PER_PROBE", scan_speed)
    monkeypatch.setattr(draws, "_PROBES_READ_TOGETHER", 2**14)
    options = {"dtq": range(-254, 1), "seed": 1, "pieces": 4, "distinct": True}
    one_by_one = [found.array() for found, _ in islice(find_positions(tables, (), **options), 9000)]
    for count in (40, 3000, 9000):
        assert sample_boards(tables, count, **options)[0].tolist() == one_by_one[:count]


def test_collection_of_pieces_gives_those_sizes_in_both_colour_orders(tables):
    def materials(*names, **options):
        boards, _ = sample_boards(tables, 2000, names, uniform=False, **options)
        return {Position.from_array(board).material for board in boards}

    assert materials(pieces=[3]) == set(plain.materials_up_to(3)) - {"QvQ"}
    assert len(materials(pieces=np.array([2, 4]))) == 1 + 36
    assert materials("QRvQN", pieces={2}) == {"QRvQN", "QvQ"}
    found = islice(find_positions(tables, (), None, pieces=range(4, 5), problem=1), 200)
    assert {(len(each.material), "P" in each.material) for each, _ in found} == {(5, False)}


@pytest.mark.parametrize("pieces", [[], [1, 6], [15], [5.5], "5", [11]])
def test_sizes_that_no_game_has_are_refused(tables, pieces):
    with pytest.raises(InputError, match="pieces"):
        find_positions(tables, (), 3, pieces=pieces, problem=1)


@pytest.mark.parametrize("options", [{"uniform": False, "distinct": True}, {"seconds": 60}])
def test_sample_depends_on_the_materials_but_not_on_how_they_are_listed(tables, tmp_path, options):
    tables = Tablebase(tmp_path) if "seconds" in options else tables
    first, *others = (
        sample_boards(tables, 200, names, dtq=[1, 3], seed=1, **options)[0].tolist()
        for names in (["QRvQN", "QvQB"], ["QvQB", "QRvQN", "rq vs nq"], {"QRvQN", "QvQB"})
    )
    assert others == [first, first]


@pytest.mark.parametrize("uniform", [True, False])
def test_error_of_a_search_holds_the_start_of_the_sample(tmp_path, uniform):
    def sample(count, seconds):
        options = {"seconds": seconds, "uniform": uniform, "seed": 1}
        return sample_boards(Tablebase(tmp_path), count, ["QRRvQ", "QRvQ"], **options)

    with pytest.raises(SearchLimitError, match="would bias") as raised:
        sample(1000, 0)
    error = pickle.loads(pickle.dumps(raised.value))
    boards, distances = sample(len(error.boards), 60)
    assert len(boards) > 4
    assert (error.boards.tolist(), error.distances.tolist()) == (
        boards.tolist(),
        distances.tolist(),
    )
