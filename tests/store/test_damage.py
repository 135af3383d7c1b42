"""A table that cannot be trusted never gives a wrong answer, and never feeds a larger one."""

import json
import random
import shutil
import subprocess
import sys

import h5py
import pytest
from support import damage_values, digests, flip_bit, run_tb, same_tables

from tablebase import (
    BLACK,
    WHITE,
    DamagedTableError,
    MissingTableError,
    Position,
    Tablebase,
    build,
)

pytestmark = pytest.mark.kernels
QR_V_QN = "q3/3n/4/1QR1 w"


def everything_in(folder, material):
    tables = Tablebase(folder)
    return [
        (tables.distribution(material, turn), distances.tobytes())
        for turn in (WHITE, BLACK)
        for _, distances in tables.positions(material, turn)
    ]


def cut_short(path, rng):
    path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])


def flip_a_bit(path, rng):
    flip_bit(path, rng.randrange(8 * path.stat().st_size))


def overwrite_a_run(path, rng):
    size = rng.choice([2, 16, 512])
    with path.open("r+b") as file:
        file.seek(rng.randrange(path.stat().st_size))
        file.write(rng.choice([bytes(size), b"\xff" * size, rng.randbytes(size)]))


@pytest.mark.parametrize("harm", [cut_short, flip_a_bit, overwrite_a_run])
@pytest.mark.parametrize("material", ["QPvQ", "QRvQN"])
def test_random_damage_is_named_or_harmless(six_pieces, tmp_path, material, harm):
    rng, truth = random.Random(1), everything_in(six_pieces, material)
    messages = []
    for _ in range(200):
        path = tmp_path / f"{material}.h5"
        shutil.copy(six_pieces / path.name, path)
        harm(path, rng)
        try:
            assert everything_in(tmp_path, material) == truth
        except DamagedTableError as error:
            messages.append(str(error))
    assert len(messages) > 100
    assert all(str(path) in message and "tb build --repair" in message for message in messages)


def rename_another(path):
    shutil.copy(path.with_name("QRvQ.h5"), path)


def empty(path):
    path.write_bytes(b"")


def lose_a_dataset(path):
    with h5py.File(path, "r+") as file:
        del file["block_sizes"]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (damage_values, "fails its checksum"),
        (rename_another, "it holds the table 'QRvQ'"),
        (empty, "cannot be read as HDF5"),
        (lose_a_dataset, "structure cannot be read"),
    ],
)
def test_bad_table_is_named_feeds_nothing_and_is_repaired(tb, copy_of, six_pieces, harm, cause):
    folder = copy_of("QRBvQN")
    harm(folder / "QRvQN.h5")
    before = digests(folder)
    for command in (["probe", QR_V_QN], ["build", "QRRvQN"], ["verify"]):
        result = tb(*command, "--tables", folder)
        assert result.exit_code == 1
        assert f"{folder / 'QRvQN.h5'} is damaged (" in result.output
        assert cause in result.output
        assert "tb build --repair" in result.output
    assert not (folder / "QRRvQN.h5").exists()
    built_from_it = (folder / "QRBvQN.h5").stat().st_mtime_ns

    assert "Repaired: QRvQN\n" in tb("build", "--repair", "--tables", folder).stdout
    assert before.keys() <= digests(folder).keys()
    assert same_tables(folder, six_pieces)
    assert (folder / "QRBvQN.h5").stat().st_mtime_ns == built_from_it


def test_process_ends_cleanly_while_an_error_still_holds_a_cut_table(six_pieces, tmp_path):
    (tmp_path / "QRvQ.h5").write_bytes((six_pieces / "QRvQ.h5").read_bytes()[:3000])
    (tmp_path / "game").write_text("1 2 2 100 Q D 1 R A 3 Q C 4 R D 3")
    result = run_tb("query", tmp_path / "game", "--tables", tmp_path)
    assert (result.returncode, "it is cut short" in result.stderr) == (1, True)


def test_table_that_a_killed_writer_left_open_is_named_and_repaired(tb, copy_of, six_pieces):
    path = copy_of("QRvQ") / "QRvQ.h5"
    program = "import h5py, os, sys; file = h5py.File(sys.argv[1], 'r+'); os.kill(os.getpid(), 9)"
    assert abs(subprocess.call([sys.executable, "-c", program, path])) == 9
    with pytest.raises(OSError, match="already open for write"):
        h5py.File(path, "r")
    assert "opened it for writing" in tb("verify", "--tables", path.parent).stdout
    assert build(folder=path.parent, repair=True).repaired == ["QRvQ"]
    assert same_tables(path.parent, six_pieces)


def test_histogram_that_does_not_add_up_is_named_and_repaired(tb, copy_of, six_pieces):
    folder = copy_of("QRvQ")
    with h5py.File(folder / "QRvQ.h5", "r+") as file:
        histogram = file.attrs["histogram"]
        histogram[1, 0] += 1
        file.attrs["histogram"] = histogram
    for command in (["stats"], ["build", "QRvQ"], ["verify", "--quick"]):
        result = tb(*command, "--tables", folder)
        assert result.exit_code == 1
        assert "QRvQ.h5 is damaged (its histogram does not add up" in result.output
    assert build(folder=folder, repair=True).repaired == ["QRvQ"]
    assert same_tables(folder, six_pieces)


def test_newer_format_is_refused_and_left_alone(tb, copy_of):
    folder = copy_of("QRvQN")
    with h5py.File(folder / "QRvQN.h5", "r+") as file:
        file.attrs["queen_tablebase_format"] = 2
    before = digests(folder)
    for command in (["probe", QR_V_QN], ["stats"], ["build", "--repair"]):
        result = tb(*command, "--tables", folder)
        assert result.exit_code == 1
        assert "QRvQN.h5 has format version 2" in result.stderr
        assert "Upgrade" in result.stderr
    assert digests(folder) == before


def test_table_replaced_while_it_is_open_is_not_misread(copy_of):
    tables = Tablebase(copy_of("QRvQN"))
    position = Position.from_fen(QR_V_QN)
    tables.probe(position)
    rename_another(tables.folder / "QRvQN.h5")
    with pytest.raises(DamagedTableError):
        list(tables.positions("QRvQN", BLACK))


def test_moves_into_a_deleted_table_are_right_or_name_it(tb, tables, copy_of):
    folder, position = copy_of("QRvQN"), Position.from_fen("q3/2n1/4/1QR1 w")
    (folder / "QRvQ.h5").unlink()
    with pytest.raises(MissingTableError, match="tb build QRvQ"):
        Tablebase(folder).ranked_moves(position)
    found = json.loads(tb("probe", position.fen(), "--format", "json", "--tables", folder).stdout)
    truth = {move.move.uci(): move.dtq for move in tables.ranked_moves(position)}
    assert "c1c3" in truth
    for move in found["moves"]:
        assert move["dtq"] == truth[move["uci"]] or (
            move["dtq"] is None and found["missing_tables"] == ["QRvQ"]
        )
    assert build("QRvQN", folder=folder).built == ["QRvQ"]
