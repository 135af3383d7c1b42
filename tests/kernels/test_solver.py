"""The values in the tables, against reference data and the plain solver."""

import random
from collections import Counter

import numpy as np
import plain
import pytest
from support import (
    REFERENCE,
    digests,
    made_up_values,
    plain_of,
    position_of,
    quiet_positions_in,
    reference_rows,
    run_tb,
)

from tablebase import BLACK, WHITE, Position, Tablebase, build
from tablebase.game.material import parse_material
from tablebase.kernels._search import HAS_AVX2
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of
from tablebase.store.cache import TableCache
from tablebase.store.reader import TableFile
from tablebase.store.table_links import link_tables

pytestmark = pytest.mark.kernels
MATERIALS = plain.materials_up_to(6)


def test_histograms_equal_the_reference(tb, six_pieces):
    printed = tb("stats", "--pieces", 5, "--format", "csv", "--tables", six_pieces).stdout
    assert printed == (REFERENCE / "histograms.csv").read_text()


def test_reference_positions_probe_to_their_values(tables):
    rows = reference_rows("positions.csv")
    assert len(rows) == 1956
    assert [tables.probe(Position.from_fen(row["fen"])) for row in rows] == [
        int(row["dtq"]) for row in rows
    ]


def test_three_piece_tables_equal_the_plain_solvers(tables):
    solved = plain.solve(plain.materials_up_to(3))
    probed = tables.probe_boards(list(map(plain.codes, solved)), [white for _, white in solved])
    assert probed.tolist() == list(solved.values())


def test_each_value_follows_from_its_childrens(tables):
    def stored(position):
        return tables.probe(position_of(position))

    rng = random.Random(1)
    for material in MATERIALS:
        for position in [plain.quiet_position(material, rng) for _ in range(6)]:
            assert stored(position) == plain.from_children(position, stored), position


def test_mirrored_and_colour_swapped_positions_agree(tables):
    rng = random.Random(2)
    for material in 3 * MATERIALS:
        cells, white = plain.quiet_position(material, rng)
        grid = np.array(list(cells)).reshape(4, 4)
        turns = [0] if "P" in material else range(4)
        grids = [np.rot90(side, turn) for side in (grid, np.fliplr(grid)) for turn in turns]
        images = [("".join(image.flat), white) for image in grids]
        images.append(("".join(np.flipud(grid).flat).swapcase(), not white))
        assert len({tables.probe(position_of(image)) for image in images}) == 1, images


@pytest.mark.parametrize("material", ["QvQ", "QvQN", "QRRvQ", "QBvQB", "QPvQP", "QvQPP", "QNvQP"])
@pytest.mark.parametrize("turn", [WHITE, BLACK])
def test_index_lists_each_position_once(tables, material, turn):
    boards, distances = map(np.concatenate, zip(*tables.positions(material, turn), strict=True))
    expected = [plain.codes((cells, turn)) for cells in plain.all_boards(material)]
    assert sorted(boards.tolist()) == sorted(expected)
    assert (tables.probe_boards(boards, turn) == distances).all()
    assert Counter(distances.tolist()) == tables.distribution(material, turn).histogram


@pytest.mark.parametrize("material", ["QRBNvQ", "QRRvQN", "QBBvQBB", "QRPvQP", "QNPPvQ"])
def test_probe_finds_the_very_byte_that_the_listing_shows(six_pieces, material):
    """Random bytes expose a slip that real values, equal between mirror twins, would hide."""
    table, rng = parse_material(material), np.random.default_rng(3)
    stream = made_up_values(six_pieces, table, 0, lambda size: rng.integers(2, 255, size))
    boards, listed = quiet_positions_in(stream, 0, -(-index_of(table).placements // 64))
    probed = [kernels.probe_board(stream, False, board.tobytes()) for board in boards]
    assert len(np.unique(boards.view("V16"))) == len(boards)
    assert (probed == listed).all()


@pytest.mark.skipif(not HAS_AVX2, reason="this CPU runs only the portable kernel")
def test_both_kernels_write_the_same_bytes(tmp_path):
    for kernel in ("avx2", "portable"):
        folder = tmp_path / kernel
        built = run_tb("build", "QRPvQNP", "--pieces", 5, "--tables", folder, TB_KERNEL=kernel)
        assert built.returncode == 0
    assert digests(tmp_path / "avx2") == digests(tmp_path / "portable")


def test_side_with_no_move_loses_on_ply_two(tb, copy_of):
    position = Position.from_fen("QBq1/BRP1/1P2/4 w")
    tables = Tablebase(build(position.material, folder=copy_of("QRBPPvQ QBBPPvQ")).folder)
    assert not plain.moves(plain_of(position))
    assert tables.probe(position) == tables.probe(position.mirror()) == -2
    assert tables.main_line(position) == tables.ranked_moves(position) == []
    assert tables.probe(Position.from_fen("QB1q/BRP1/1P2/4 b")) == plain.minimax(
        plain_of(Position.from_fen("QB1q/BRP1/1P2/4 b")), 5
    )
    assert tb("verify", "--quick", "--tables", tables.folder).exit_code == 0


def solve_with_slow_children(folder, plies):
    """Solve QRvQ as if every position of QvQ took that many plies. Return Black's histogram."""

    class SlowChildren(TableCache):
        def values(self, material, turn):
            return made_up_values(folder, material, not turn, lambda n: np.full(n, plies)), False

    table = parse_material("QRvQ")
    links = link_tables(
        table, SlowChildren(folder, 0), TableFile(folder, table).halves(kernels.Meter())
    )
    solver = kernels.Solver([links], 0, index_of(table).placements, kernels.Monitor())
    _, (_, _, histogram, _) = solver.solve()
    return histogram


def test_distance_past_a_byte_is_an_error_not_a_wrap(six_pieces):
    assert solve_with_slow_children(six_pieces, 252)[253]
    assert solve_with_slow_children(six_pieces, 253)[254]
    with pytest.raises(OverflowError, match="more than 254 plies"):
        solve_with_slow_children(six_pieces, 254)
