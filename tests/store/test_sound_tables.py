"""Trouble that is not a table's own is never called damage, and never costs the table."""

import errno
import io
import itertools
import os
import subprocess
import sys

import h5py
import psutil
import pytest
from support import digests, files_in

from tablebase import DamagedTableError, Position, Tablebase, TablebaseError, build
from tablebase.game.material import parse_material
from tablebase.store import hdf5, reader

POSITION = Position.from_fen("4/4/2q1/QR2 w")


@pytest.mark.parametrize("options", [{}, {"locking": False}, {"mode": "r+"}])
def test_table_that_is_open_in_h5py_is_probed_and_not_repaired(copy_of, tables, options):
    folder = copy_of("QRvQ")
    with h5py.File(folder / "QRvQ.h5", **options) as file:
        assert Tablebase(folder).probe(POSITION) == tables.probe(POSITION)
        assert build(folder=folder, repair=True).repaired == []
        assert len(file["white"][:]) > 0


def test_no_failed_read_is_damage(copy_of, monkeypatch):
    folder = copy_of("QvQ")
    before = digests(folder)

    class FailingDisk(io.FileIO):
        def readinto(self, buffer):
            if next(reads) == failing:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return super().readinto(buffer)

    def read_file(*arguments, read=reader._read_file):
        if next(reads) == failing:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return read(*arguments)

    monkeypatch.setattr(hdf5, "_Source", type("Source", (hdf5._Source, FailingDisk), {}))
    monkeypatch.setattr(reader, "_read_file", read_file)
    reads, failing = itertools.count(), None
    reader.TableFile(folder, parse_material("QvQ")).check()
    total = next(reads)
    assert total > 5
    for failing in range(total):  # noqa: B007
        reads = itertools.count()
        with pytest.raises(TablebaseError, match=r"^cannot read .*QvQ\.h5: Input/output error$"):
            build(folder=folder, repair=True)
        assert digests(folder) == before


@pytest.mark.posix_only
def test_kept_error_holds_no_file_open(copy_of):
    folder = copy_of("QRvQ")
    with h5py.File(folder / "QRvQ.h5", "r+") as file:
        file["block_sizes"][0, 0] += 1
    open_in_hdf5 = h5py.h5f.get_obj_count(types=h5py.h5f.OBJ_DATASET)
    with pytest.raises(DamagedTableError, match="block_sizes") as kept:
        Tablebase(folder).probe(POSITION)
    assert kept.value.__traceback__
    assert not [file for file in psutil.Process().open_files() if str(folder) in file.path]
    assert h5py.h5f.get_obj_count(types=h5py.h5f.OBJ_DATASET) == open_in_hdf5


def test_old_hdf5_is_named_before_anything_is_built(tmp_path):
    old = "import h5py, tablebase_cli; h5py.h5d.DatasetID = object; tablebase_cli.main()"
    command = [sys.executable, "-Pc", old, "build", "QvQ", "--tables", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: this h5py is built on HDF5")
    assert "1.10.10" in result.stderr
    assert not files_in(tmp_path)
