"""The scripts in examples/, on small tables, and the files in data/ that they wrote."""

import ast
import csv
import os
import random
import runpy
import shutil
import subprocess
import sys
from collections import Counter

import plain
import pytest
from support import PATIENCE, ROOT, position_of

import tablebase
from tablebase import Position
from tablebase.game.material import parse_material

EXAMPLES = ROOT / "examples"


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def published(name):
    return rows_of((ROOT / "data" / name).read_text())


def pieces_in(row):
    return int(row["pieces"]) if "pieces" in row else len(row["material"]) - 1


def run(script, *arguments, folder):
    command = [sys.executable, EXAMPLES / script, *map(str, arguments)]
    environment = os.environ | {"TB_TABLES": str(folder), "PYTHONSAFEPATH": ""}
    return rows_of(subprocess.check_output(command, env=environment, text=True, timeout=PATIENCE))


def functions_of(script, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return runpy.run_path(str(EXAMPLES / script))


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_examples_use_only_the_public_api(script):
    used = set()
    for node in ast.walk(ast.parse(script.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tablebase"):
            used |= {f"{node.module}.{each.name}".removeprefix("tablebase.") for each in node.names}
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "tb":
            used.add(node.attr)
    assert used
    assert used <= set(tablebase.__all__)


def test_counts_write_the_published_rows(six_pieces, tmp_path):
    run("counts.py", 6, tmp_path, folder=six_pieces)
    for name in ("materials.csv", "histograms.csv"):
        expected = [row for row in published(name) if pieces_in(row) <= 6]
        assert rows_of((tmp_path / name).read_text()) == expected


def test_published_materials_add_up_to_the_histograms():
    by_material, by_distance, longest = Counter(), Counter(), Counter()
    for row in published("histograms.csv"):
        dtq, pieces = int(row["dtq"]), pieces_in(row)
        result = "wins" if dtq > 0 else "losses" if dtq < 0 else "draws"
        by_distance[pieces, result] += int(row["positions"])
        longest[pieces] = max(longest[pieces], dtq)
    for row in published("materials.csv"):
        counts = {(pieces_in(row), key): int(row[key]) for key in ("wins", "draws", "losses")}
        positions = parse_material(row["material"]).positions()
        assert sum(counts.values()) == int(row["positions"]) == positions
        assert Position.from_fen(row["longest_win_fen"]).material == row["material"]
        by_material.update(counts)
    assert by_material == by_distance
    records = [row for row in published("records.csv") if row["exact"] == "true"]
    assert {pieces_in(row): int(row["plies"]) for row in records} == longest


def test_zugzwangs_are_those_of_the_plain_solver_and_the_published_ones(tables, tmp_path):
    rows = run("zugzwangs.py", 4, folder=tmp_path)
    assert rows == published("zugzwangs.csv")[:3]
    solved = plain.solve(plain.materials_up_to(3))
    pairs = [sorted(solved[cells, turn] for turn in (True, False)) for cells, w in solved if w]
    assert int(rows[1]["half_point"]) == sum(worse < 0 == better for worse, better in pairs)
    assert int(rows[1]["full_point"]) == sum(better < 0 for _, better in pairs)
    for row in published("zugzwangs.csv")[2:5]:
        for kind, is_lost in [("full_point_fen", True), ("half_point_fen", False)]:
            white, black = (tables.probe(Position.from_fen(row[kind][:-1] + t)) for t in "wb")
            assert (white < 0, black < 0, black == 0) == (True, is_lost, not is_lost)


def test_starts_are_the_published_ones(six_pieces, monkeypatch):
    starts = published("starts.csv")
    assert run("starts.py", "QRBN", folder=six_pieces) == starts[:24]
    starting_positions = functions_of("starts.py", monkeypatch)["starting_positions"]
    fens = [[p.fen() for p in starting_positions(a)] for a in ("QRBN", "QRBNPP", "QRRBNPP")]
    assert [len(set(each)) for each in fens] == [24, 144, 576]
    assert [fen for each in fens for fen in each] == [row["fen"] for row in starts]


def test_taking_back_undoes_every_move(monkeypatch):
    before_last_move = functions_of("records.py", monkeypatch)["before_last_move"]
    rng = random.Random(1)
    for material in ("QRPvQNP", "QBPPvQR", "QNvQBP"):
        position = plain.quiet_position(material, rng)[0], True
        children = [child for child in plain.moves(position).values() if not plain.is_over(child)]
        assert children
        for child in children:
            assert position_of(position) in before_last_move(position_of(child).mirror())


def test_hunt_finds_exact_distances_beyond_its_tables(tables, six_pieces, tmp_path):
    for material in tables.materials():
        if len(material) - 1 <= 3:
            shutil.copy(six_pieces / f"{material}.h5", tmp_path)
    rows = run("records.py", 3, 0, folder=tmp_path)
    assert rows[:2] == published("records.csv")[:2]
    assert [(row["pieces"], row["exact"]) for row in rows[2:]] == [("4", "false")]
    assert tables.probe(Position.from_fen(rows[2]["fen"])) == int(rows[2]["plies"]) >= 25


def test_published_records_have_their_pieces():
    rows = published("records.csv")
    sizes = [len(Position.from_fen(row["fen"]).material) - 1 for row in rows]
    assert sizes == list(map(pieces_in, rows)) == list(range(2, 15))


def test_learning_scores_perfect_play_fully_and_a_network_above_chance(tables, monkeypatch):
    monkeypatch.setenv("TB_TABLES", str(tables.folder))
    learn = functions_of("learn.py", monkeypatch)
    boards, _ = tablebase.sample_boards(tables, 3000, pieces=5, seed=1, dtq=range(-9, 255))

    def perfect(boards):
        return learn["best_moves"](tables, boards, True).argmax(axis=1)

    assert learn["score_games"](tables, perfect, boards) == (1, 1)
    scores = learn["main"](count=20_000, epochs=4)
    assert scores["network"]["win in 1"][0] > 0.4 > scores["random"]["win in 1"][0]
    assert scores["network"]["win in 7-11"][0] > scores["random"]["win in 7-11"][0] + 0.1
