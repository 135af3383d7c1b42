import random
import zlib

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.kernels
CHUNK = 16384


def rewrite(path, side, change):
    """Change a table's values, and put every checksum right again."""
    with h5py.File(path, "r+") as file:
        values = file[side][:]
        change(values)
        file[side][:] = values
        checksums = [
            zlib.crc32(file[name][start : start + CHUNK].tobytes().ljust(CHUNK, b"\0"))
            for name in ("white", "black")
            for start in range(0, len(file[name]), CHUNK)
        ]
        file["chunk_checksums"][:] = checksums
        indexes = [
            zlib.crc32(file[name][:].tobytes()) for name in ("block_sizes", "chunk_checksums")
        ]
        file.attrs["index_checksums"] = np.array(indexes, "<u4")


def test_sound_tables_pass(tb, six_pieces):
    result = tb("verify", "QRPvQN", "QBBvQR", "--pieces", 4, "--tables", six_pieces)
    assert result.exit_code == 0
    assert result.stdout.startswith("27 tables passed")


def test_rewriting_alone_does_no_harm(tb, copy_of):
    folder = copy_of("QRvQP")
    rewrite(folder / "QRvQP.h5", "white", lambda values: None)
    assert tb("verify", "--tables", folder).exit_code == 0


@pytest.mark.parametrize("seed", range(12))
def test_single_wrong_value_is_caught(tb, copy_of, seed):
    rng = random.Random(seed)
    material = rng.choice(["QRvQP", "QBBvQ", "QPvQP", "QNvQ"])
    folder = copy_of(material)

    def change(values):
        place = rng.randrange(len(values))
        values[place] = rng.choice(sorted({0, 1, 2, values[place] + 2, 255} - {values[place]}))

    rewrite(folder / f"{material}.h5", rng.choice(["white", "black"]), change)
    result = tb("verify", "--tables", folder)
    assert result.exit_code == 1
    assert f"{material}.h5 is wrong: it holds " in result.stdout
    assert "1 of " in result.stderr


def test_quick_check_catches_widespread_errors(tb, copy_of):
    folder = copy_of("QRvQP")
    rewrite(folder / "QRvQP.h5", "white", lambda values: values.fill(3))
    assert "QRvQP.h5 is wrong" in tb("verify", "--quick", "--tables", folder).stdout


def test_table_is_not_blamed_for_a_wrong_one_that_it_leads_to(tb, copy_of):
    folder = copy_of("QRvQN")
    rewrite(folder / "QRvQ.h5", "black", lambda values: values.fill(2))
    printed = tb("verify", "--tables", folder).stdout
    assert "QRvQ.h5 is wrong" in printed
    assert "QRvQN could not be checked: it leads to QRvQ" in printed


def test_wrong_summary_is_caught(tb, copy_of):
    folder = copy_of("QRvQN")
    with h5py.File(folder / "QRvQN.h5", "r+") as file:
        histogram = file.attrs["histogram"]
        histogram[0, [0, 1]] = histogram[0, [1, 0]]
        file.attrs["histogram"] = histogram
    with h5py.File(folder / "QNvQ.h5", "r+") as file:
        file.attrs["longest_wins"] = np.array(["q3/4/4/QN2 w", "q3/4/4/QN2 b"], "S")
    assert "histogram does not match" in tb("verify", "QRvQN", "--tables", folder).stdout
    assert "is not its longest win" in tb("verify", "QNvQ", "--tables", folder).stdout
