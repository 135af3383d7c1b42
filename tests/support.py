"""Helpers that several test files use."""

import csv
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import plain

from tablebase import Position
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of
from tablebase.store.format import CHUNK
from tablebase.store.reader import TableFile

ROOT = Path(__file__).parent.parent
VERSION_1 = ROOT / "tests" / "format-1"
REFERENCE = ROOT / "tests" / "reference"
GAMES = REFERENCE / "games"
TB = [sys.executable, "-P", "-m", "tablebase_cli"]
LOCK = ".tb-build.lock"
PATIENCE = 90  # seconds after which something counts as hanging


def position_of(position):
    return Position.from_array(plain.codes(position), position[1])


def plain_of(position):
    letters = {code: letter for letter, code in plain.CODES.items()}
    return "".join(letters[code] for code in position.array()), position.turn


def reference_rows(name):
    with (REFERENCE / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def expected_answers(name):
    return (GAMES / f"{name}.expected").read_text().split()


def files_in(folder):
    """List the files, hidden ones too, apart from the lock file that every build leaves."""
    return sorted(path for path in folder.iterdir() if path.name != LOCK)


def digests(folder):
    """Every file in the folder but the lock, with a hash of its bytes."""
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files_in(folder)}


def same_tables(folder, whole):
    """Does the folder hold something, and only files that are in `whole` byte for byte?"""
    found = digests(folder)
    return bool(found) and all(
        (whole / name).exists()
        and digest == hashlib.sha256((whole / name).read_bytes()).hexdigest()
        for name, digest in found.items()
    )


def start_tb(*arguments, shell="", **environment):
    """Start `tb` as a process of its own, after a shell command such as `ulimit -n 64`."""
    command = [*TB, *map(str, arguments)]
    if shell:
        command = ["bash", "-c", f'{shell}; exec "$@"', "bash", *command]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | environment,
    )


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run_tb(*arguments, **options):
    return finish(start_tb(*arguments, **options))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def stored_size(file, side):
    with h5py.File(file.path, "r") as table:
        return len(table[("white", "black")[side]])


def made_up_values(folder, table, side, values):
    """Give one side of a real table the values that `values(count)` returns."""
    source, index = TableFile(folder, table), index_of(table)
    size = stored_size(source, side)
    data = values(size).astype(np.uint8).tobytes()
    source.read_chunk = lambda _, number: data[CHUNK * number : CHUNK * (number + 1)]
    return kernels.TableHalf(index, side, index.placements, size, source, kernels.Meter())


def flip_bit(path, bit):
    data = bytearray(path.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    path.write_bytes(data)


def damage_values(path):
    """Flip a bit in each side's first chunk, leaving the rest of the file readable."""
    with h5py.File(path, "r") as file:
        chunks = [file[side].id.get_chunk_info(0) for side in ("white", "black")]
    for chunk in chunks:
        flip_bit(path, 8 * (chunk.byte_offset + chunk.size // 2))


def quiet_positions_in(half, first_block, blocks):
    """List the boards and distances that some blocks of a `TableHalf` store, with their images."""
    wanted, counts = bytes([1, 0, *254 * [1]]), np.empty(blocks, np.int64)
    kernels.count_matches(half, wanted, first_block, counts)
    places = np.repeat(np.arange(blocks, dtype=np.int64), counts)
    numbers = np.arange(len(places)) - (np.cumsum(counts) - counts)[places]
    found = np.empty((len(places), 16), np.int8), np.empty(len(places), np.int16)
    kernels.pick_matches(half, False, wanted, places + first_block, numbers, *found)
    return found
