"""The file format is what docs/format.md says, and tables of every released version still open."""

import random
import shutil

import format_reader
import plain
import pytest
from support import VERSION_1, position_of, reference_rows

from tablebase import Position, Tablebase, build


@pytest.mark.parametrize(
    "material",
    ["QvQ", "QvQR", "QBBvQ", "QNvQRR", "QPvQP", "QRvQPP", "QRBvQN", "QRRvQNN", "QBPvQNP"],
)
def test_reader_with_only_h5py_and_numpy_gets_the_right_values(tables, material):
    rng = random.Random(1)
    positions = [plain.quiet_position(material, rng) for _ in range(3)]
    for position in [*positions, plain.random_position(material, rng)]:
        assert format_reader.probe(tables.folder, position) == tables.probe(position_of(position))


def test_version_1_tables_open_whole(tb):
    tables = Tablebase(VERSION_1)
    assert tb("verify", "--tables", VERSION_1).stdout.startswith("18 tables passed")
    positions = {
        Position.from_fen(row["fen"]): int(row["dtq"]) for row in reference_rows("positions.csv")
    }
    covered = {p: dtq for p, dtq in positions.items() if p.material in tables.materials()}
    assert len(covered) > 50
    assert {position: tables.probe(position) for position in covered} == covered


def test_version_1_tables_feed_new_ones(tb, tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "tables")
    assert build("QRRvQP", folder=folder).already_there
    assert tb("verify", "QRRvQP", "--tables", folder).exit_code == 0
