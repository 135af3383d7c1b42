"""Arrays of boards and of their moves, against the plain rules, for every size and both colours."""

import hashlib
import pickle
import random

import numpy as np
import plain
import pytest
from support import position_of

from tablebase import (
    BLACK,
    ILLEGAL,
    MIRRORED_MOVES,
    MOVES,
    UNSETTLED,
    InputError,
    MissingTableError,
    Position,
    SearchLimitError,
    Tablebase,
    board_keys,
    legal_move_mask,
    mirror_boards,
    play_moves,
    sample_boards,
)

pytestmark = pytest.mark.kernels
NAMES = [move.uci() for move in MOVES]
LONGEST_WIN = Position.from_fen("3Q/1n1N/1p1q/1P2 w").array()
QUICK_WIN = Position.from_fen("4/Q3/2R1/1q2 w").array()
FINISHED = Position.from_fen("R3/4/4/1Q2 b").array()
KEYS = [9735474854593892083, 690372609132107094, 5761864283174895593]


def random_positions(sizes, each, draw=plain.random_position):
    rng, names = random.Random(1), plain.materials_up_to(14)
    by_size = ([name for name in names if len(name) == size + 1] for size in sizes)
    return [draw(name, rng) for names in by_size for name in rng.choices(names, k=each)]


def arrays_of(positions):
    return list(map(plain.codes, positions)), [white for _, white in positions]


def test_order_of_the_moves_never_changes():
    assert list(MOVES) == sorted(set(MOVES), key=lambda move: (*move[:2], move.promotion or 0))
    assert len(MOVES) == 260
    assert hashlib.sha256(" ".join(NAMES).encode()).hexdigest()[:16] == "dfcede18a7c04bca"


def test_mask_and_played_moves_are_the_plain_ones():
    positions = random_positions(range(2, 15), 150)
    boards, turns = map(np.array, arrays_of(positions))
    rows, moves = legal_move_mask(boards, turns).nonzero()
    after = play_moves(boards[rows], moves, turns[rows]).tolist()
    found = {(row, NAMES[move]): board for row, move, board in zip(rows, moves, after, strict=True)}
    assert found == {
        (row, name): plain.codes(child)
        for row, position in enumerate(positions)
        for name, child in plain.moves(position).items()
    }
    assert len(set(moves)) == len(MOVES)


@pytest.mark.parametrize("cache_bytes", [None, 10**6, 0])
def test_outcomes_from_the_tables_are_those_of_the_plain_moves(tables, monkeypatch, cache_bytes):
    monkeypatch.setattr("tablebase.engine.arrays._BOARDS_AT_ONCE", 37)
    monkeypatch.setattr("tablebase.engine.arrays._LEAST_PORTION", 1)
    positions = random_positions(range(2, 7), 60) + random_positions(
        range(2, 7), 60, plain.quiet_position
    )
    outcomes = Tablebase(tables.folder, cache_bytes=cache_bytes).probe_moves(*arrays_of(positions))
    assert outcomes.dtype == np.int16
    for position, row in zip(positions, outcomes.tolist(), strict=True):
        expected = dict.fromkeys(NAMES, ILLEGAL) | {
            name: plain.outcome(child, lambda child: tables.probe(position_of(child)))
            for name, child in plain.moves(position).items()
        }
        assert row == list(expected.values()), position


def test_search_gives_the_distances_and_outcomes_that_the_tables_have(tables, tmp_path):
    arrays = arrays_of(random_positions(range(2, 5), 8, plain.quiet_position))
    empty = Tablebase(tmp_path)
    assert (empty.probe_boards(*arrays, seconds=60) == tables.probe_boards(*arrays)).all()
    assert (empty.probe_moves(*arrays, seconds=60) == tables.probe_moves(*arrays)).all()
    for probe in (empty.probe_boards, empty.probe_moves):
        with pytest.raises(MissingTableError, match=r"\. Give `seconds=` .* `tb build Q"):
            probe(*arrays)


def test_short_outcomes_of_crowded_boards_are_the_plain_ones_and_the_rest_stay_open(tables):
    positions = random_positions(range(7, 15), 3, plain.quiet_position)
    with pytest.raises(SearchLimitError) as raised:
        tables.probe_moves(*arrays_of(positions), seconds=0)
    outcomes = raised.value.distances
    assert raised.value.unsettled == np.flatnonzero((outcomes == UNSETTLED).any(axis=1)).tolist()
    for position, row in zip(positions, outcomes.tolist(), strict=True):
        for name, child in plain.moves(position).items():
            found = row[NAMES.index(name)]
            assert (found if abs(found) <= 4 else 0) == plain.outcome(
                child, lambda c: plain.minimax(c, 3)
            )


def test_open_board_raises_with_the_other_results(tmp_path):
    with pytest.raises(
        SearchLimitError, match=r"1 of 3 rows are open, from row 1 .*seconds=10"
    ) as raised:
        Tablebase(tmp_path).probe_boards([QUICK_WIN, LONGEST_WIN, QUICK_WIN], seconds=0)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.unsettled, error.distances.tolist()) == ([1], [3, -32768, 3])


def test_only_the_promotion_to_a_knight_wins(tables):
    [row] = tables.probe_moves([Position.from_fen("qb2/P1Q1/P3/3b w").array()])
    assert (row[NAMES.index("a3b4n")] > 0, row[NAMES.index("a3b4b")]) == (True, 0)


@pytest.mark.parametrize("turn", ["w", "b"])
def test_finished_game_has_no_move(tables, turn):
    assert not legal_move_mask([FINISHED], turn).any()
    assert (tables.probe_moves([FINISHED], turn) == ILLEGAL).all()
    with pytest.raises(InputError, match=r"row 0: move 17 \(b1..\) is not legal"):
        play_moves([FINISHED], [17], turn)


def test_no_boards_give_empty_arrays(tables):
    assert legal_move_mask([]).shape == tables.probe_moves([]).shape == (0, 260)
    assert (play_moves([], []).shape, tables.probe_boards([], seconds=1).shape) == ((0, 16), (0,))


@pytest.mark.parametrize(
    ("boards", "moves", "message"),
    [
        ([QUICK_WIN, QUICK_WIN], [NAMES.index("b1b2"), 0], r"row 1: move 0 \(a1b1\) is not legal"),
        ([QUICK_WIN], [-1], "row 0: -1 is not an index of MOVES"),
        ([QUICK_WIN], [2**16 + NAMES.index("b1b2")], "is not an index of MOVES"),
        ([QUICK_WIN], [1.5], "row 0: expected N whole numbers, not 1.5"),
        ([QUICK_WIN], [np.nan], "row 0: expected N whole numbers, not nan"),
        ([QUICK_WIN], [np.inf], "row 0: inf is not an index"),
        ([QUICK_WIN], [0.0], r"row 0: move 0 \(a1b1\) is not legal"),
        ([QUICK_WIN], [True], "expected N whole numbers, not bool"),
        ([QUICK_WIN, np.array(QUICK_WIN) / 2], [1, 2], "row 1: expected N × 16 whole numbers"),
        ([[5, -5, 260.0, *13 * [0]]], [1], "board 0: a board is 16 whole numbers"),
        ([QUICK_WIN], [1, 2], "one move for each of 1 boards"),
        ([QUICK_WIN, 16 * [0]], [1, 2], "board 1: Black has no queen"),
        ([[5, -5, 4, 4, 4, 4, 4, *9 * [0]]], [1], "board 0: White's material .* is unreachable"),
        ([[5, -5, -1, *13 * [0]]], [1], "board 0: a black pawn on rank 1"),
        ([[5, -5, 260, *13 * [0]]], [1], "board 0: a board is 16 whole numbers"),
    ],
)
def test_bad_board_or_move_is_named_by_its_row(boards, moves, message):
    with pytest.raises(InputError, match=message):
        play_moves(boards, moves, BLACK)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_whole_floats_serve_as_boards_and_moves(tables, kind):
    boards, turns = map(np.array, arrays_of(random_positions(range(2, 7), 20)))
    moves = legal_move_mask(boards, turns).argmax(axis=1)
    floats = boards.astype(kind), turns.astype(kind)
    assert (tables.probe_moves(*floats) == tables.probe_moves(boards, turns)).all()
    played = play_moves(floats[0], moves.astype(kind), floats[1])
    assert (played == play_moves(boards, moves, turns)).all()
    assert Position.from_array(floats[0][0]) == Position.from_array(boards[0])


def test_board_whose_queen_was_just_taken_is_the_finished_game():
    start = Position.from_fen("q3/1P2/4/1Q2 w")
    [board] = play_moves([start.array()], [NAMES.index("b3a4r")])
    assert Position.from_array(board, BLACK) == Position.from_fen("R3/4/4/1Q2 b")
    with pytest.raises(InputError, match="Black has no queen"):
        Position.from_array(board)


def test_mirrored_boards_and_moves_are_those_of_the_other_colour(tables):
    positions = random_positions(range(2, 7), 100)
    boards, turns = map(np.array, arrays_of(positions))
    mirrored = mirror_boards(boards)
    assert mirrored.dtype == np.int8
    assert mirrored.tolist() == [position_of(each).mirror().array() for each in positions]
    values = tables.probe_moves(mirrored, ~turns)
    assert (values[:, MIRRORED_MOVES] == tables.probe_moves(boards, turns)).all()
    other_rank = str.maketrans("1234", "4321")
    assert [NAMES[n] for n in MIRRORED_MOVES] == [name.translate(other_rank) for name in NAMES]


def equivalents(board, white):
    """List a position's images, and those of its colour swap."""
    grid = np.reshape(board, (4, 4))
    grids = [grid] if (abs(grid) == 1).any() else [np.rot90(grid, n) for n in range(4)]
    grids += [each[:, ::-1] for each in grids]
    return [(tuple(g.flat), white) for g in grids] + [
        (tuple(-g[::-1].ravel()), not white) for g in grids
    ]


def test_keys_are_equal_exactly_for_the_same_position():
    small = ["QvQ", "QPvQ", "QvQP", "QNvQ", "QvQN"]
    positions = [
        (cells, white) for name in small for cells in plain.all_boards(name) for white in (0, 1)
    ]
    positions = positions[::3] + random_positions(range(4, 15), 20)
    rows = [(plain.codes(each), bool(each[1])) for each in positions]
    rows += [image for row in rows[-220:] for image in equivalents(*row)]
    keys = board_keys(*zip(*rows, strict=True))
    classes = [min(equivalents(*row)) for row in rows]
    assert keys.dtype == np.uint64
    assert len(set(classes)) == len(set(keys)) == len(set(zip(keys, classes, strict=True)))
    assert len(set(keys)) < len(rows) / 2


def test_keys_never_change_and_split_fairly(tables):
    assert board_keys([LONGEST_WIN, QUICK_WIN, FINISHED], [1, 0, 0]).tolist() == KEYS
    for name in ("QRvQN", "QPvQP"):
        keys = np.unique(np.concatenate([board_keys(each) for each, _ in tables.positions(name)]))
        for parts in (2, 10, 16):
            counts, expected = np.bincount((keys % parts).astype(int)), len(keys) / parts
            assert abs(counts - expected).max() < 4 * expected**0.5


def test_advice_for_a_full_board_without_its_table_starts_with_a_search(tables):
    board = Position.from_fen("rnbq/pr1p/PR1P/QBNR w")
    for call in (
        lambda: tables.probe_boards([board.array()]),
        lambda: tables.probe_moves([board.array()]),
        lambda: sample_boards(tables, 1, board.material),
    ):
        with pytest.raises(
            MissingTableError, match=r"has no table \w+\. Give `seconds=` to search"
        ):
            call()
