"""The commands that describe tables: list and stats."""

import json
import subprocess
import sys
from statistics import mean, median_low

import pytest
from support import reference_rows

from tablebase import Position, Tablebase, estimate_distributions
from tablebase.game.material import parse_materials
from tablebase.stats.plot import figure_of
from tablebase.stats.report import report_of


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
        (["stats", "QvQR"], "`--sample 1000`"),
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
    assert len({line.split()[0] for line in lines if line.startswith("Q")}) == 1 + 8 + 36


def test_materials_are_compared_as_they_were_named(six, tables):
    printed = six("stats", "QNvQR", "QBvQR", "--by", "material").stdout
    rows = [line.split() for line in printed.splitlines() if line.startswith("Q")]
    assert [row[0] for row in rows] == ["QNvQR", "QBvQR"] * 4
    white, black = (tables.distribution("QNvQR", turn) for turn in "wb")
    assert rows[0][2::4] == [f"{side.wins / side.positions:.1%}" for side in (white, black)]
    assert rows[2][1:] == [f"{white.yes_share(m):.2%}" for m in (2, 4, 6)]
    lengths = []
    for sign in (1, -1):
        plies = [abs(d) for d, n in white.histogram.items() if d * sign > 0 for _ in range(n)]
        lengths += [f"{mean(plies):.2f}", str(median_low(plies)), str(max(plies))]
    assert rows[4][1:] == lengths
    assert "Losses by length, QBvQR" in printed


def test_nontrivial_leaves_out_the_wins_on_ply_1_in_every_format(six):
    def printed(*options):
        return six("stats", "QvQ", "QvQR", *options).stdout

    lines = printed("--format", "csv").splitlines()
    kept = [line for line in lines if ",1," not in line]
    assert printed("--format", "csv", "--nontrivial").splitlines() == kept != lines
    total = json.loads(printed("--format", "json", "--nontrivial"))["total"]
    assert (total["positions"], total["wins"], total["longest_win"]) == (88 + 1320, 0, None)
    assert "all 1,408 0 0.0% 352 25.0% 1,056 75.0%" in " ".join(printed("--nontrivial").split())


def plotted(tables, names, shares=False, nontrivial=False):
    groups = estimate_distributions(tables, names, sample=60, by="material", nontrivial=nontrivial)
    return figure_of(report_of(groups, parse_materials(names), "material", nontrivial), shares)


@pytest.mark.parametrize("shares", [False, True])
def test_plot_has_a_curve_of_wins_and_of_losses_for_each_material(tables, shares):
    figure = plotted(tables, "QNvQR QBvQR", shares, nontrivial=True)
    for axes, sign in zip(figure.axes, (1, -1), strict=True):
        for line, name in zip(axes.lines, ["QNvQR", "QBvQR"], strict=True):
            counts = {d: n for d, n in tables.distribution(name).histogram.items() if d != 1}
            scale = sum(counts.values()) if shares else 1
            expected = {abs(d): n / scale for d, n in counts.items() if d * sign > 0}
            assert {x: y for x, y in line.get_xydata() if y > 0} == pytest.approx(expected)


def test_plot_tells_estimates_from_exact_counts(copy_of):
    figure = plotted(Tablebase(copy_of("QRvQ")), "QRvQ QRvQN")
    assert [line.get_linestyle() for line in figure.axes[0].lines] == ["-", "--"]
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == ["QRvQ (longest win: 9)", "QRvQN"]  # A sample's longest would mislead.


def test_many_materials_get_a_heat_map_of_white_against_black(tables):
    names = [f"{w}v{b}" for w in ("Q", "QR", "QN", "QPP") for b in ("Q", "QB", "QRP")]
    axes = plotted(tables, " ".join(names)).axes[0]
    for y, white in enumerate(axes.get_yticklabels()):
        for x, black in enumerate(axes.get_xticklabels()):
            known = tables.distribution(f"{white.get_text()}v{black.get_text()}")
            assert axes.images[0].get_array()[y, x] == known.wins / known.positions
    assert axes.images[0].get_array().size == len(names)


def test_pdf_embeds_truetype_fonts(six, tmp_path):
    six("stats", "QRvQ", "--plot", tmp_path / "a.pdf")
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert (b"/FontFile2" in pdf, b"/Type3" in pdf) == (True, False)


def test_exact_statistics_load_no_large_library():
    code = "import sys, tablebase.stats; print(*{'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


@pytest.mark.parametrize(
    ("name", "sign"), [("a.png", b"PNG"), ("a.svg", b"<svg"), ("a.pdf", b"%PDF")]
)
def test_plot_takes_its_format_from_the_name(six, tmp_path, name, sign):
    assert six("stats", "--pieces", 4, "--plot", tmp_path / name).exit_code == 0
    assert sign in (tmp_path / name).read_bytes()[:400]


def test_plot_that_cannot_be_saved_says_why(six, tmp_path):
    assert ".png, .svg or .pdf" in six("stats", "--plot", tmp_path / "a.txt").stderr
    with pytest.raises(FileNotFoundError) as missing:  # Each system has its own words for this.
        (tmp_path / "no").stat()
    error = six("stats", "QvQ", "--plot", tmp_path / "no" / "a.png").stderr
    assert missing.value.strerror in error


def test_row_is_called_by_its_pieces_only_if_it_has_all_such_materials(tb, copy_of):
    folder = copy_of("QRPvQ QPvQN")
    printed = tb("stats", "--tables", folder).stdout
    assert "\n3 pieces " in printed
    assert "\n4 pieces " not in printed
    assert "\n15 of 36 materials with 4 pieces " in printed
    counts = json.loads(tb("stats", "--tables", folder, "--format", "json").stdout)
    assert [row["complete"] for row in [*counts["by_pieces"], counts["total"]]] == [
        True,
        True,
        False,
        False,
    ]
    groups = estimate_distributions(Tablebase(folder), "QRPvQ", pieces=3, sample=1)
    assert {name: group.complete for name, group in groups.items()} == {
        2: True,
        3: True,
        4: False,
        "all": False,
    }
