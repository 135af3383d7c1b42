"""The commands that look into tables: list, stats, probe and find."""

import json
from collections import Counter

import plain
import pytest
from support import plain_of, position_of, reference_rows

from tablebase import Position


@pytest.fixture
def six(tb, six_pieces):
    return lambda *arguments: tb(*arguments, "--tables", six_pieces)


def test_list_shows_what_is_built_by_piece_count(tb, copy_of):
    folder = copy_of("QRvQN")
    printed = tb("list", "--tables", folder).stdout
    assert str(folder) in printed
    assert ["3", "2", "of", "4", "13,440"] in [line.split()[:5] for line in printed.splitlines()]
    assert "Built with 4 pieces: QRvQN" in printed


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["list"], "`tb build`"),
        (["stats"], "`tb build`"),
        (["verify"], "`tb build`"),
        (["stats", "QvQR"], "`tb build QRvQ`"),
        (["stats", "--pieces", 7], "`tb build --pieces 7`"),
        (["find", "QRvQ", "--dtq", 3], "`tb build QRvQ`"),
    ],
)
def test_missing_tables_come_with_their_command(tb, arguments, remedy):
    assert remedy in tb(*arguments).output


def test_stats_of_one_material_cover_both_sides(six, tables):
    reference = {"QNvQRP": {}, "QRPvQN": {}}
    for row in reference_rows("histograms.csv"):
        reference.get(row["material"], {})[row["dtq"]] = int(row["positions"])
    [found] = json.loads(six("stats", "QNvQRP", "--format", "json").stdout)["materials"]
    printed = six("stats", "QNvQRP").stdout
    for side, material in (("white_to_move", "QNvQRP"), ("black_to_move", "QRPvQN")):
        part, counts = found[side], {int(dtq): n for dtq, n in reference[material].items()}
        assert part["histogram"] == reference[material]
        assert (part["wins"], part["draws"]) == (
            sum(n for d, n in counts.items() if d > 0),
            counts[0],
        )
        assert part["yes_share"]["4"] == (counts[1] + counts[3]) / sum(counts.values())
        record = Position.from_fen(part["longest_win"]["fen"])
        assert (record.material, record.turn) == ("QNvQRP", side == "white_to_move")
        assert tables.probe(record) == part["longest_win"]["dtq"] == max(counts)
        assert record.fen() in printed
        assert f"{part['losses']:,}" in printed


def test_stats_of_many_count_each_ordered_material_once(six):
    found = json.loads(six("stats", "--format", "json").stdout)
    positions = [row["positions"] for row in found["by_pieces"]]
    assert positions == [240, 25_200, 1_228_136, 36_753_600, 753_541_536]
    assert len(found["materials"]) == 477
    assert "753,541,536" in six("stats").stdout
    lines = six("stats", "--pieces", 4, "--by", "material").stdout.splitlines()
    assert sum(line.startswith("Q") for line in lines) == 25


@pytest.mark.parametrize(
    ("name", "sign"), [("a.png", b"PNG"), ("a.svg", b"<svg"), ("a.pdf", b"%PDF")]
)
def test_plot_takes_its_format_from_the_name(six, tmp_path, name, sign):
    assert six("stats", "--pieces", 4, "--plot", tmp_path / name).exit_code == 0
    assert sign in (tmp_path / name).read_bytes()[:400]


def test_plot_that_cannot_be_saved_says_why(six, tmp_path):
    assert ".png, .svg or .pdf" in six("stats", "--plot", tmp_path / "a.txt").stderr
    assert "No such file" in six("stats", "QvQ", "--plot", tmp_path / "no" / "a.png").stderr


def test_probe_ranks_the_longest_defence_first(six):
    best = json.loads(six("probe", "3Q/1n1N/1p1q/1P2 w", "--format", "json").stdout)["moves"][0]
    found = json.loads(six("probe", best["fen"], "--format", "json").stdout)
    distances = [move["dtq"] for move in found["moves"]]
    assert (found["dtq"], found["source"], len(found["main_line"])) == (-86, "table", 86)
    assert distances == sorted(distances)
    assert found["main_line"][0]["uci"] == found["moves"][0]["uci"]
    assert found["main_line"][-1]["san"].endswith("#")
    assert "loses in 86 plies" in six("probe", best["fen"]).stdout


def test_probe_says_when_a_side_has_no_legal_move(six):
    assert "White has no legal move" in six("probe", "QBq1/BRP1/1P2/4 w").stdout
    found = json.loads(six("probe", "QB2/BRPq/1P2/4 b", "--format", "json").stdout)
    assert found["dtq"] == plain.minimax(plain_of(Position.from_fen(found["fen"])), 3) == 3
    assert [move["san"] for move in found["main_line"]] == ["Qc4"]
    assert found["ends_with_no_legal_move"]
    assert "1... Qc4 (White has no legal move)" in six("probe", found["fen"]).stdout


def test_probe_is_honest_about_what_it_did_not_settle(tb):
    printed = tb("probe", "3Q/1n1N/1p1q/1P2 w", "--seconds", 0).stdout
    assert "Nothing forced within 6 plies" in printed
    assert "`tb build QNPvQNP`" in printed


def test_find_lists_every_position_with_the_distance(six, tables):
    result = six("find", "QvQP", "--dtq", "-9..-3", "--count", 10_000)
    boards = [position_of((cells, True)) for cells in plain.all_boards("QvQP")]
    expected = [position.fen() for position in boards if -9 <= tables.probe(position) <= -3]
    assert expected
    assert sorted(result.stdout.splitlines()) == sorted(expected)
    assert "there are no more" in result.stderr


def test_find_repeats_with_a_seed(six):
    first, again, other = (six("find", "QRPvQN", "--dtq", 7, "--seed", s).stdout for s in (1, 1, 2))
    assert first == again != other
    assert len(set(first.splitlines())) == 10


@pytest.mark.parametrize("material", ["QRPvQN", "QRRBNPPvQRRBNPP"])
def test_unique_positions_have_one_best_move(six, material):
    fens = six("find", material, "--dtq", 3, "--unique", "--seed", 1).stdout.splitlines()
    assert len(fens) == 10
    for position in map(Position.from_fen, fens):
        children = plain.moves(plain_of(position)).values()
        outcomes = Counter(plain.outcome(c, lambda c: plain.minimax(c, 2)) for c in children)
        assert (position.material, outcomes[1], outcomes[3]) == (material, 0, 1)


@pytest.mark.parametrize("material", ["QRPvQN", "QRRBNPPvQRRBNPP"])
@pytest.mark.parametrize(("options", "answer"), [([], "YES"), (["--m", 4], "NO")])
def test_found_games_are_read_by_query(tb, six, material, options, answer):
    games = six(
        "find", material, "--dtq", "5..7", "--seed", 1, "--format", "games", *options
    ).stdout
    assert tb("query", stdin=games).stdout.split() == 10 * [answer]


def test_find_says_when_there_is_nothing_to_find(six):
    assert "odd distance" in six("find", "QRvQ", "--dtq", 4).stderr
    result = six("find", "QRvQ", "--dtq", 99)
    assert result.exit_code == 1
    assert "Its longest win takes" in result.stderr
