"""The commands that describe tables: list and stats."""

import json

import pytest
from support import reference_rows

from tablebase import Position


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
