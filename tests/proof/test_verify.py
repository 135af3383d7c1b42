import os
import random
import re
import shutil
import signal
import subprocess
import zlib

import h5py
import numpy as np
import plain
import pytest
from format_reader import index_checksums
from support import ROOT, TB, damage_values, made_up_values, plain_of, position_of

from tablebase import Position, Tablebase, build
from tablebase.game.material import parse_material
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of, stored_side
from tablebase.store.cache import TableCache
from tablebase.store.table_links import link_tables

pytestmark = pytest.mark.kernels
CHUNK = 16384
UNCHECKED = "could not be checked, though its own checksums are right"
READING_MODULES = {"index", "links", "listing", "lookup_queue", "queen_lists"}
TYPE_MODULES = {"bits", "grids", "structs", "libc.stdint", "libc.string"}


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
        file.attrs["index_checksums"] = index_checksums(file)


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


def swap_two_values(values):
    first = len(values) // 2
    second = first + np.flatnonzero(values[first:] != values[first])[0]
    values[[first, second]] = values[[second, first]]


def make_a_draw_a_win(values):
    values[np.flatnonzero(values == 0)[-1]] = 7


def lengthen_a_win(values):
    values[np.flatnonzero(values == 5)[3]] = 7


def named_position_disagrees_with_its_moves(folder, printed):
    """Check the verifier's complaint by the plain rules, on the tables as they are."""
    stored, fen, derived = re.search(
        r"holds (\S+) for (.*), whose moves give (-?\d+)", printed
    ).groups()
    tables, position = Tablebase(folder), plain_of(Position.from_fen(fen))

    def distance(each):
        return tables.probe(position_of(each))

    return (
        distance(position) == int(stored) != int(derived) == plain.from_children(position, distance)
    )


@pytest.mark.parametrize("fault", [swap_two_values, make_a_draw_a_win, lengthen_a_win])
@pytest.mark.parametrize(
    ("largest", "faulty", "side"),
    [
        ("QRvQN", "QRvQN", "white"),
        ("QNPvQP", "QNPvQP", "black"),
        ("QNPvQP", "QNvQP", "white"),  # a child
        ("QBBvQN", "QBvQN", "black"),
    ],
)
def test_fault_behind_sound_checksums_and_histogram_is_named(
    tb, copy_of, largest, faulty, side, fault
):
    folder = copy_of(largest)
    rewrite(folder / f"{faulty}.h5", side, fault)
    build(largest, folder=folder)  # gives the faulty file a sound directory too
    result = tb("verify", "--tables", folder)
    [blamed] = [line for line in result.stdout.splitlines() if " is wrong: " in line]
    assert result.exit_code == 1
    assert blamed.startswith(str(folder / f"{faulty}.h5"))
    assert named_position_disagrees_with_its_moves(folder, blamed)


@pytest.mark.parametrize("material", ["QvQ", "QNvQ", "QNvQN", "QPvQ"])
def test_no_stored_value_is_skipped(six_pieces, material):
    """These tables store mirror images of one another, or both colours of one position."""
    table, tables = parse_material(material), TableCache(six_pieces, 2**26)
    for side, name in enumerate(["white", "black"]):
        with h5py.File(six_pieces / f"{table}.h5") as file:
            truth = file[name][:]
        for place in range(0, len(truth), 1 + len(truth) // 700):
            changed = truth.copy()
            changed[place] += 2
            own = list(tables.halves(table))
            own[side] = made_up_values(six_pieces, table, side, lambda _, values=changed: values)
            links = link_tables(table, tables, own)
            _, fault = kernels.audit_placements(links, side, 0, index_of(table).placements)
            assert fault[1:] == (changed[place], truth[place])


@pytest.mark.parametrize("material", ["QvQ", "QNvQ", "QvQB", "QRRvQ", "QNvQR", "QvQPP", "QPvQP"])
@pytest.mark.parametrize("turn", [True, False])
def test_grid_holds_what_a_probe_gives_for_every_position(six_pieces, material, turn):
    """Random values show a wrong mirror image, which real ones, equal among images, would hide."""
    table, rng = parse_material(material).table(), np.random.default_rng(1)
    swapped = str(table) != material
    side = stored_side(turn, swapped)
    values = made_up_values(six_pieces, table, side, lambda size: rng.integers(2, 255, size))
    grids = {}
    for cells in plain.all_boards(material):
        board = np.int8(plain.codes((cells, turn))).tobytes()
        placement, white, black = cells.replace("Q", ".").replace("q", "."), *map(cells.index, "Qq")
        if placement not in grids:
            grids[placement] = [
                bytearray(kernels.grid_of(values, swapped, board, row)) for row in (0, 1)
            ]
        plies = abs(kernels.probe_board(values, swapped, board))
        for grid, cell in zip(
            grids[placement], (16 * white + black, 16 * black + white), strict=True
        ):
            assert grid[cell] == plies
            grid[cell] = 1
    assert {value for pair in grids.values() for grid in pair for value in grid} == {1}


def test_verifier_imports_nothing_that_generates_the_solvers_moves():
    source = (ROOT / "tablebase/kernels/src/table/audit.py").read_text()
    imported = set(re.findall(r"from (?:cython.cimports.|\.+)([\w.]+) import", source))
    assert imported <= TYPE_MODULES | READING_MODULES


def test_least_memory_gives_the_same_verdicts_and_less_is_refused(tb, copy_of):
    folder = copy_of("QRBvQRN")
    assert tb("verify", "--memory", "112M", "--tables", folder).exit_code == 0
    rewrite(folder / "QRBvQRN.h5", "black", lengthen_a_win)
    assert "QRBvQRN.h5 is wrong" in tb("verify", "--memory", "112M", "--tables", folder).stdout
    result = tb("verify", "--memory", "100M", "--tables", folder)
    assert (result.exit_code, "see --memory" in result.stderr) == (1, True)


@pytest.mark.posix_only
def test_ctrl_c_stops_a_check_that_shows_its_time_left(six_pieces):
    screen, terminal = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    command = [*TB, "verify", "--jobs", "1", "--tables", six_pieces]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == (b"", -signal.SIGINT)
    os.close(screen)


def test_quick_check_catches_widespread_errors(tb, copy_of):
    folder = copy_of("QRvQP")
    rewrite(folder / "QRvQP.h5", "white", lambda values: values.fill(3))
    assert "QRvQP.h5 is wrong" in tb("verify", "--quick", "--tables", folder).stdout


def test_table_is_not_blamed_for_a_wrong_one_that_it_leads_to(tb, copy_of):
    folder = copy_of("QRvQN")
    rewrite(folder / "QRvQ.h5", "black", lambda values: values.fill(2))
    printed = tb("verify", "--tables", folder).stdout
    assert "QRvQ.h5 is wrong" in printed
    assert f"QRvQN {UNCHECKED}: it leads to QRvQ" in printed


def test_lone_copy_is_said_to_have_right_checksums_only_if_it_has(tb, six_pieces, tmp_path):
    copy = shutil.copyfile(six_pieces / "QRvQN.h5", tmp_path / "QRvQN.h5")
    result = tb("verify", "--quick", "--tables", tmp_path)
    assert (result.exit_code, result.stdout.startswith(f"QRvQN {UNCHECKED}: ")) == (1, True)
    damage_values(copy)
    printed = tb("verify", "--quick", "--tables", tmp_path).stdout
    assert ("QRvQN.h5 is damaged" in printed, UNCHECKED in printed) == (True, False)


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


def test_verify_says_when_it_took_other_tables_as_they_are(six):
    assert "it leads to (3 more) were taken as they are" in six("verify", "QRvQN").stdout
    assert "as they are" not in six("verify", "--pieces", 3).stdout
