"""Estimates from real samples: `tb stats --sample` and `estimate_distributions`."""

import csv
import json
import random
from collections import Counter
from functools import cache

import numpy as np
import plain
import pytest
from support import PATIENCE, reference_rows

from tablebase import InputError, Position, Tablebase, estimate_distributions
from tablebase.game.material import parse_material, parse_materials, tables_up_to
from tablebase.kernels.random_boards import RandomBoards
from tablebase.stats.counting import nontrivial_positions
from tablebase.stats.sampling import _draw


@cache
def reference():
    histograms = {}
    for row in reference_rows("histograms.csv") + reference_rows("histograms-crowded.csv"):
        histograms.setdefault(row["material"], Counter())[int(row["dtq"])] = int(row["positions"])
    return histograms


def true_shares(names, nontrivial=False):
    counts = sum((reference()[name] for name in names), Counter())
    if nontrivial:
        del counts[1]
    return {dtq: count / counts.total() for dtq, count in counts.items()}


@pytest.fixture
def no_tables(tmp_path):
    return Tablebase(tmp_path)


def test_wins_on_ply_1_are_counted_exactly(tables):
    histograms = {name: tables.distribution(name).histogram for name in plain.materials_up_to(6)}
    for name, histogram in (histograms | reference()).items():
        assert nontrivial_positions(parse_material(name)) == sum(histogram.values()) - histogram[1]


@pytest.mark.parametrize("name", ["QRRBNPPvQRRBNPP", "QBBNPvQRRRRBN", "QRRNNNNvQ"])
def test_count_of_a_full_board_agrees_with_plain_random_positions(name):
    material, rng, tries = parse_material(name), random.Random(1), 2000
    boards = [plain.random_position(name, rng)[0] for _ in range(tries)]
    found = sum(plain.minimax((board, True), 1) == 0 for board in boards)
    expected = tries * nontrivial_positions(material) / material.positions()
    assert abs(found - expected) < 3.5 * expected**0.5


def test_every_material_has_positions_to_draw():
    assert all(nontrivial_positions(m) for t in tables_up_to(14) for m in (t, t.swapped()))


@pytest.mark.parametrize("names", ["QvQ QPvQ QvQP QNvQ", "QPvQP"])
def test_every_nontrivial_position_is_equally_likely(names):
    boards = [(board, True) for name in names.split() for board in plain.all_boards(name)]
    wanted = {tuple(plain.codes(board)) for board in boards if plain.minimax(board, 1) == 0}
    each = 20
    drawn = _draw(
        RandomBoards(parse_materials(names)), each * len(wanted), False, np.random.default_rng(1)
    )
    counts = Counter(map(tuple, drawn.tolist()))
    assert set(counts) == wanted
    chi_squared = sum((count - each) ** 2 / each for count in counts.values())
    assert abs(chi_squared - len(wanted)) < 3.5 * (2 * len(wanted)) ** 0.5


@pytest.mark.parametrize(("nontrivial", "size"), [(False, 120), (True, 40)])
def test_intervals_cover_partly_built_rows_with_pawns(copy_of, nontrivial, size):
    rows = {3: ["QPvQ", "QvQP"], 4: ["QPvQP", "QRvQN", "QNPvQ"], 5: ["QPPvQP", "QNvQRP"]}
    rows["all"] = [name for names in rows.values() for name in names]
    folder = copy_of(" ".join(rows["all"]))
    for unbuilt in ("QPvQ", "QPvQP", "QNPvQ", "QPPvQP", "QRPvQN"):
        (folder / f"{unbuilt}.h5").unlink()
    tables, runs, misses = Tablebase(folder), 40, Counter()
    for seed in range(runs):
        found = estimate_distributions(
            tables, rows["all"], sample=size, nontrivial=nontrivial, seed=seed, jobs=1
        )
        for group, names in rows.items():
            truths = true_shares(names, nontrivial)
            for wanted in [*([dtq] for dtq in truths), range(1, 255), range(-254, 0)]:
                truth = sum(truths.get(dtq, 0) for dtq in wanted)
                _, low, high = found[group].share(wanted)
                misses[group, str(wanted)] += not low - 1e-12 <= truth <= high + 1e-12
    assert found[4].counted[0] == reference()["QRvQN"][0]
    # True coverage of 95% gives more than 7 misses in 40 runs less than once in 1,000.
    assert max(misses.values()) <= 7, misses
    assert 0 < misses.total() <= 0.05 * runs * len(misses)


def test_crowded_materials_are_estimated_without_their_tables(tables):
    names = ["QRRRRvQRRR", "QRRRRvQRRRR", "QRRRRvQRRRRB"]
    found = estimate_distributions(tables, names, sample=300, by="material", nontrivial=True)
    covered = [
        found[group].share(dtq).low <= truth <= found[group].share(dtq).high
        for group in found
        for dtq, truth in true_shares(names if group == "all" else [group], True).items()
    ]
    assert sum(covered) >= 0.95 * len(covered)
    assert [sample.size for sample in found["all"].samples] == [300] * 3


@pytest.mark.threads
def test_seed_alone_decides_a_rows_sample(no_tables, copy_of):
    def row(names, tables=no_tables, **options):
        return estimate_distributions(tables, names, sample=100, seconds=PATIENCE, **options)[5]

    first = row("QRPvQN QBvQNP", jobs=1)
    assert row("QBvQNP QRvQ QRPvQN", jobs=3) == first
    assert row("QRPvQN QBvQNP", Tablebase(copy_of("QRPvQ"))) == first
    assert row("QRPvQN QBvQNP", seed=-1) != first


def test_longest_win_found_is_a_real_one(no_tables, tables):
    found = estimate_distributions(no_tables, "QvQ QNvQP", sample=200)
    for estimate in found.values():
        assert tables.probe(estimate.longest_win) == estimate.longest_win_plies
    assert found[4].longest_win_plies == max(found[4].samples[0].histogram)
    drawn = estimate_distributions(no_tables, "QvQ", sample=5, nontrivial=True)["all"]
    assert (drawn.longest_win, drawn.mean_win, drawn.draws.value) == (None, None, 1)


def test_position_without_time_is_unsettled_and_not_a_draw(no_tables):
    found = estimate_distributions(no_tables, "QNvQP", sample=1000, seconds=0)["all"]
    truths = true_shares(["QNvQP"])
    assert found.draws.value == 0 < truths[0] < found.draws.high
    unsettled = sum(share for dtq, share in truths.items() if not 0 < abs(dtq) <= 6)
    assert found.unsettled.low < unsettled < found.unsettled.high
    shares = [found.wins, found.draws, found.losses, found.unsettled]
    assert sum(share.value for share in shares) == pytest.approx(1)


def test_with_no_material_the_whole_game_is_covered(no_tables):
    found = estimate_distributions(no_tables, sample=1, seconds=0)
    assert list(found) == [*range(2, 15), "all"]
    assert found["all"].positions == 147_827_417_075_072


def test_csv_has_exact_rows_estimates_and_the_unsettled_share(tb, copy_of):
    options = ["--sample", 50, "--by", "material", "--format", "csv", "--tables", copy_of("QRvQ")]
    header, *lines = csv.reader(tb("stats", "QvQR", "QPvQN", *options).stdout.splitlines())
    assert header == ["group", "dtq", "share", "low", "high"]
    groups = {}
    for group, dtq, *figures in lines:
        groups.setdefault(group, {})[dtq] = tuple(map(float, figures))
    assert list(groups) == ["QvQR", "QPvQN", "all"]
    assert groups["QvQR"] == {str(d): (share,) * 3 for d, share in true_shares(["QvQR"]).items()}
    for group in ("QPvQN", "all"):
        assert groups[group][""][0] == 0 < groups[group][""][2]
        assert sum(share for share, _, _ in groups[group].values()) == pytest.approx(1)


def test_text_and_json_tell_estimates_from_exact_figures(tb, copy_of, tables):
    command = ["stats", "QRvQ", "QRvQN", "--sample", 100, "--tables", copy_of("QRvQ")]
    exact, estimated, _ = json.loads(tb(*command, "--format", "json").stdout)["groups"]
    assert (exact["exact"], exact["longest_win"]["dtq"]) == (True, 9)
    assert (estimated["exact"], "longest_win" in estimated) == (False, False)
    record = estimated["longest_win_found"]
    assert tables.probe(Position.from_fen(record["fen"])) == record["dtq"]
    lines = tb(*command).stdout.splitlines()
    assert not any("~" in line for line in lines if line.startswith("3 pieces"))
    assert f"~{estimated['wins']['value']:.2%} (" in lines[4]
    assert lines[-1].endswith(f"{record['fen']}  (longest found)")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"sample": 0}, "sample must be a whole number from 1 up"),
        ({"sample": 10**20}, "sample must be at most"),
        ({"by": "side"}, 'by must be "pieces" or "material"'),
        ({"seconds": float("nan")}, "seconds must be"),
        ({"material": ""}, "a material must be a name"),
        ({"material": 5}, "a material must be text"),
        ({"pieces": 15}, "2 to 14 pieces"),
        ({"problem": 3}, "problem must be 1"),
    ],
)
def test_bad_argument_is_named(no_tables, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        estimate_distributions(no_tables, **{"material": "QvQ", "sample": 1} | arguments)


def test_option_of_a_sample_is_refused_without_one(six):
    result = six("stats", "QvQ", "--seed", 1)
    assert (result.exit_code, "without --sample" in result.stderr) == (2, True)
