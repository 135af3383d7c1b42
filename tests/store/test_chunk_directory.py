"""Lookups go through a table's directory, and tables without one are read all the same."""

import os
import random
import shutil
import subprocess
import sys

import format_reader
import h5py
import pytest
from support import GAMES, VERSION_1, digests, flip_bit, same_tables

from tablebase import DamagedTableError, MissingTableError, Position, Tablebase, build
from tablebase.game.material import parse_material
from tablebase.store import reader

pytestmark = pytest.mark.kernels
QUIET = Position.from_fen("q3/3n/4/1QR1 w")
WIN_ON_PLY_ONE = Position.from_fen("q3/3n/4/QR2 w")
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{64 * '0'}\nsize 9115\n"


def all_values(folder, material):
    tables = Tablebase(folder)
    return [d.tobytes() for turn in "wb" for _, d in tables.positions(material, turn)]


def directory_start(path):
    return format_reader.footer(path)["start"]


def repack(path):
    """Copy the table as h5repack does: the same objects, at other offsets, and nothing after."""
    with h5py.File(path) as old, h5py.File(path.with_suffix(".new"), "w") as new:
        for name in reversed(list(old)):
            old.copy(name, new)
        new.attrs.update(old.attrs)
    path.with_suffix(".new").replace(path)


@pytest.mark.parametrize("command", [["query", GAMES / "sparse.txt"], ["probe", QUIET.fen()]])
def test_lookup_loads_neither_numpy_nor_h5py(six_pieces, command):
    script = (
        "import sys, tablebase_cli; tablebase_cli.main(sys.argv[1:], standalone_mode=False);"
        "print({'numpy', 'h5py', 'click'} & set(sys.modules))"
    )
    words = [sys.executable, "-P", "-c", script, *command, "--format", "csv"]
    printed = subprocess.check_output([*words, "--tables", six_pieces], text=True)
    assert printed.endswith(",table\n{'click'}\n")
    assert "search" not in printed


def test_first_probe_reads_a_footer_two_records_and_a_chunk(six_pieces, tables, monkeypatch):
    position, sizes = Position.from_fen("q2r/3n/1P2/1QR1 b"), []
    expected, read = tables.probe(position), reader._read_file
    monkeypatch.setattr(reader, "_read_file", lambda *args: sizes.append(args[2]) or read(*args))
    assert Tablebase(six_pieces).probe(position) == expected != 1
    assert len(sizes) == 4
    assert sum(sizes) < 16384 < (six_pieces / "QRNvQRP.h5").stat().st_size / 20


def test_win_on_ply_one_reads_nothing_but_needs_the_file(tb, tmp_path):
    game = "1  2 2 1  Q A 1  R B 1  Q A 4  N D 3"
    boards = [WIN_ON_PLY_ONE.array()]
    for probe in (lambda t: t.probe(WIN_ON_PLY_ONE), lambda t: t.probe_boards(boards)[0]):
        with pytest.raises(MissingTableError, match="QRvQN"):
            probe(Tablebase(tmp_path))
        (tmp_path / "QRvQN.h5").touch()
        assert probe(Tablebase(tmp_path)) == 1
        result = tb("query", "--format", "csv", "--tables-only", "--tables", tmp_path, stdin=game)
        assert result.stdout.endswith("1,YES,1,a1a4,table\n")
        (tmp_path / "QRvQN.h5").unlink()


@pytest.mark.parametrize("material", ["QvQ", "QRPvQN", "QRRNvQRN"])  # the last has several pages
def test_directory_is_as_the_format_page_says(copy_of, material):
    path = build(material, folder=copy_of("QRRNvQR QRRNvQN QRNvQRN")).folder / f"{material}.h5"
    with h5py.File(path) as file:
        stored = [file[side][:].tobytes() for side in ("white", "black")]
        sizes = file["block_sizes"][:].tolist()
    assert format_reader.through_directory(path, material) == list(zip(sizes, stored, strict=True))


def test_every_flipped_bit_of_a_directory_is_named_or_harmless(tb, copy_of, six_pieces):
    folder, rng = copy_of("QRvQN"), random.Random(1)
    path, truth = folder / "QRvQN.h5", all_values(six_pieces, "QRvQN")
    start, size, refused = directory_start(path), path.stat().st_size, set()
    for byte in range(start, size):
        bit = 8 * byte + rng.randrange(8)
        flip_bit(path, bit)
        try:
            assert all_values(folder, "QRvQN") == truth
        except DamagedTableError as error:
            assert str(path) in str(error)  # noqa: PT017
            assert "QRvQN.h5 is damaged" in tb("verify", "QRvQN", "--tables", folder).stdout
            refused.add(byte)
        flip_bit(path, bit)
    assert refused == set(range(start, size - format_reader.FOOTER_BYTES))


def test_file_cut_anywhere_in_its_directory_is_read_through_hdf5(copy_of, six_pieces):
    folder = copy_of("QRvQN")
    path, truth = folder / "QRvQN.h5", all_values(six_pieces, "QRvQN")
    start = directory_start(path)
    for size in reversed(range(start, path.stat().st_size, 3)):
        os.truncate(path, size)
        assert all_values(folder, "QRvQN") == truth
    os.truncate(path, start - 1)
    with pytest.raises(DamagedTableError, match="cut short"):
        all_values(folder, "QRvQN")


def test_sound_record_in_the_wrong_place_is_damage(copy_of):
    path = copy_of("QRRvQRR") / "QRRvQRR.h5"
    data, end = bytearray(path.read_bytes()), -format_reader.FOOTER_BYTES
    data[end - 18 : end] = data[end - 36 : end - 18]
    path.write_bytes(data)
    with pytest.raises(DamagedTableError, match="directory fails a checksum"):
        all_values(path.parent, "QRRvQRR")


def test_directory_that_disagrees_with_hdf5_fails_the_check_and_is_repaired(copy_of, six_pieces):
    """Lookups would be right here, but a reader that goes through HDF5 would not be."""
    path = copy_of("QRvQN") / "QRvQN.h5"
    data, start = bytearray(path.read_bytes()), directory_start(path)
    with h5py.File(path, "r+") as file:
        file["chunk_checksums"][0] ^= 1
        file.attrs.modify("index_checksums", format_reader.index_checksums(file))
    assert path.stat().st_size == start
    path.write_bytes(path.read_bytes() + data[start:])
    with pytest.raises(DamagedTableError, match="does not match its HDF5 data"):
        reader.TableFile(path.parent, parse_material("QRvQN")).check()
    assert build(folder=path.parent, repair=True).repaired == ["QRvQN"]
    assert same_tables(path.parent, six_pieces)


def add_notes(path):
    with h5py.File(path, "r+") as file:
        file.attrs["note"], file["notes"] = "mine", [1, 2, 3]


@pytest.mark.parametrize("change", [lambda _: None, repack, add_notes])
def test_no_command_rewrites_a_sound_table(tb, tmp_path, six_pieces, change):
    folder = shutil.copytree(VERSION_1, tmp_path / "tables")
    for path in list(folder.iterdir()):
        change(path)
    before = digests(folder)
    assert all_values(folder, "QRRvQRR") == all_values(six_pieces, "QRRvQRR")
    for words in ("build QRNvQ", "build --repair", "list", "verify --pieces 3"):
        assert tb(*words.split(), "--tables", folder).exit_code == 0
    assert before.items() < digests(folder).items()


def test_other_hdf5_data_under_a_tables_name_is_named_and_left_alone(tb, copy_of):
    folder = copy_of("QRvQN")
    with h5py.File(folder / "QRvQN.h5", "w") as file:
        file["weights"] = [1, 2, 3]
    before = digests(folder)
    for words in ("build --repair", "build QRvQN", "list", "verify"):
        result = tb(*words.split(), "--tables", folder)
        assert result.exit_code == 1
        assert "QRvQN.h5 is an HDF5 file, but no table" in result.output
    assert digests(folder) == before


def test_file_that_is_no_table_is_called_damaged_by_list_and_build(tb, copy_of, six_pieces):
    folder = copy_of("QRvQN")
    for name in ("QRvQ.h5", "QRvQN.h5"):
        (folder / name).write_text(LFS_POINTER)
    listed, built = tb("list", "--tables", folder), tb("build", "QRvQN", "--tables", folder)
    assert (listed.exit_code, built.exit_code) == (1, 1)
    assert "2 of 171 tables" in listed.stdout
    assert "QRvQN.h5 is damaged" in listed.stdout
    assert "1 other damaged table" in built.stderr
    for printed in (listed.stdout, built.stderr):
        assert "QRvQ.h5 is damaged" in printed
        assert "tb build --repair" in printed
    assert build(folder=folder, repair=True).repaired == ["QRvQ", "QRvQN"]
    assert same_tables(folder, six_pieces)
