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
    MOVES,
    InputError,
    MissingTableError,
    Position,
    SearchLimitError,
    Tablebase,
    legal_move_mask,
    play_moves,
)
from tablebase.store import tables as cache

pytestmark = pytest.mark.kernels
NAMES = [move.uci() for move in MOVES]
LONGEST_WIN = Position.from_fen("3Q/1n1N/1p1q/1P2 w").array()
QUICK_WIN = Position.from_fen("4/Q3/2R1/1q2 w").array()
FINISHED = Position.from_fen("R3/4/4/1Q2 b").array()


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


def test_outcomes_from_the_tables_are_those_of_the_plain_moves(tables, monkeypatch):
    monkeypatch.setattr("tablebase.engine.arrays._BOARDS_AT_ONCE", 37)
    positions = random_positions(range(2, 7), 60) + random_positions(
        range(2, 7), 60, plain.quiet_position
    )
    outcomes = tables.probe_moves(*arrays_of(positions))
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
        with pytest.raises(MissingTableError, match="Run `tb build Q"):
            probe(*arrays)


def test_short_outcomes_of_crowded_boards_are_the_plain_ones_and_the_rest_stay_open(tables):
    positions = random_positions(range(7, 15), 3, plain.quiet_position)
    with pytest.raises(SearchLimitError) as raised:
        tables.probe_moves(*arrays_of(positions), seconds=0)
    outcomes = raised.value.distances
    assert raised.value.unsettled == np.flatnonzero((outcomes == -32768).any(axis=1)).tolist()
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
        ([QUICK_WIN], [1.0], "expected N whole numbers"),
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


def test_cache_grows_only_for_a_search_and_only_by_default(six_pieces, monkeypatch):
    monkeypatch.setattr(cache, "_LOOKUP_CACHE_BYTES", 10**5)
    position = Position.from_fen("2Qb/1n2/RP2/1r1q w")
    for cache_bytes, grows in ((None, True), (10**5, False)):
        tables = Tablebase(six_pieces, cache_bytes=cache_bytes)
        assert tables.analyse(position, seconds=60).dtq == -14
        assert (tables._tables.bytes_held > 10**5) == grows
        tables.probe_boards([LONGEST_WIN])
        assert tables._tables.bytes_held <= 10**5
