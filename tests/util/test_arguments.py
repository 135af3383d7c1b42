"""Every public argument takes what stands for its type, and refuses the rest in plain words."""

import os

import numpy as np
import pytest

import tablebase
from tablebase import InputError, Position, Tablebase, find_positions, sample_boards
from tablebase.marbles import BoardError, red_moves

POSITION = Position.from_fen("4/4/2q1/QR2 w")
BOARD = POSITION.array()


def first_found(tables, material="QRvQ", dtq=5, **options):
    return next(find_positions(tables, material, dtq, **{"seed": 1, **options}))


def first_batch(tables, material="QvQR", **options):
    return next(tables.positions(material, **options))[1].tolist()


def sampled(tables, count=5, material="QRvQ", **options):
    return sample_boards(tables, count, material, **{"seed": 1, **options})[0].tolist()


TAKING_A_SIDE = {
    "from_array": lambda _, turn: Position.from_array(BOARD, turn),
    "probe_boards": lambda tables, turn: tables.probe_boards([BOARD], turn).tolist(),
    "probe_boards list": lambda tables, turn: tables.probe_boards(2 * [BOARD], [turn, 1]).tolist(),
    "probe_boards array": lambda tables, turn: tables.probe_boards([BOARD], np.array([turn]))[0],
    "distribution": lambda tables, turn: tables.distribution("QRvQ", turn),
    "positions": lambda tables, turn: first_batch(tables, turn=turn),
    "find_positions": lambda tables, turn: first_found(tables, dtq=1, turn=turn),
    "sample_boards": lambda tables, turn: sampled(tables, dtq=1, turn=turn),
}
TAKING_A_NUMBER = {
    "dtq": lambda tables, n: first_found(tables, dtq=n),
    "seed": lambda tables, n: first_found(tables, seed=n),
    "pieces": lambda tables, n: first_found(tables, pieces=n),
    "find seconds": lambda tables, n: first_found(tables, seconds=n),
    "count": sampled,
    "batch_size": lambda tables, n: first_batch(tables, batch_size=n),
    "cache_bytes": lambda tables, n: Tablebase(tables.folder, cache_bytes=n).probe(POSITION),
    "analyse seconds": lambda tables, n: tables.analyse(POSITION, seconds=n).dtq,
    "m": lambda tables, n: tablebase.answer_games([(POSITION, n)], tables=tables),
    "build pieces": lambda tables, n: tablebase.build(pieces=n, folder=tables.folder).built,
    "build jobs": lambda tables, n: tablebase.build("QvQ", jobs=n, folder=tables.folder).built,
}
TAKING_SOMETHING_ELSE = {
    "from_fen": lambda _, value: Position.from_fen(value),
    "from_array": lambda _, value: Position.from_array(value),
    "play": lambda _, value: POSITION.play(value),
    "san": lambda _, value: POSITION.san(value),
    "Tablebase": lambda _, value: Tablebase(value),
    "probe": Tablebase.probe,
    "probe_boards": Tablebase.probe_boards,
    "probe_moves": Tablebase.probe_moves,
    "legal_move_mask": lambda _, value: tablebase.legal_move_mask(value),
    "ranked_moves": Tablebase.ranked_moves,
    "main_line": Tablebase.main_line,
    "analyse": Tablebase.analyse,
    "distribution": Tablebase.distribution,
    "positions": Tablebase.positions,
    "find tables": lambda _, value: first_found(value),
    "find material": first_found,
    "read_games": lambda _, value: tablebase.read_games(value),
    "write_games path": lambda _, value: tablebase.write_games(value, []),
    "write_games": lambda _, value: tablebase.write_games(os.devnull, value),
    "answer_games": lambda tables, value: tablebase.answer_games(value, tables=tables),
    "build materials": lambda tables, value: tablebase.build(value, folder=tables.folder),
    "build folder": lambda _, value: tablebase.build("QvQ", folder=value),
}


def each(calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


@each(TAKING_A_SIDE)
def test_side_is_read_in_every_spelling_and_never_by_its_truth(tables, call):
    white, black = call(tables, True), call(tables, False)
    assert white != black
    assert all(call(tables, turn) == white for turn in (1, "w", "White", np.True_))
    assert all(call(tables, turn) == black for turn in (0, "b", "black", np.int8(0)))
    for turn in ("", "x", "0", 2, -1, 0.5, None):
        with pytest.raises(InputError, match="turn must be"):
            call(tables, turn)


@each(TAKING_A_NUMBER)
def test_numpy_integers_work_where_ints_do(tables, call):
    assert call(tables, np.int16(3)) == call(tables, 3)
    with pytest.raises(InputError, match="must be a"):
        call(tables, object())


@each(TAKING_SOMETHING_ELSE)
@pytest.mark.parametrize("value", [7, [[1], 2]])
def test_wrong_type_is_an_input_error(tables, call, value):
    with pytest.raises(InputError):
        call(tables, value)


def test_fen_in_place_of_a_position_says_what_to_pass(tables):
    with pytest.raises(InputError, match=r"Position\.from_fen"):
        tables.probe("q3/4/4/1Q2")


@pytest.mark.parametrize("board", [None, 8 * [0]])
def test_marble_board_of_a_wrong_type_says_what_to_pass(board):
    with pytest.raises(BoardError, match="list of 8 rows"):
        red_moves(board)


@pytest.mark.parametrize("options", [{"folder": ""}, {"materials": ""}, {"scheduler": ""}])
def test_empty_argument_does_not_stand_for_the_default(tmp_path, options):
    with pytest.raises(InputError):
        tablebase.build(**{"materials": "QvQ", "folder": tmp_path} | options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words",
    [["verify", "--tables", ""], ["list", "--tables="], ["build", ""], ["serve", "--host", ""]],
)
def test_empty_word_of_a_command_is_refused(tb, words):
    result = tb(*words)
    assert (result.exit_code, "is empty" in result.stderr) == (2, True)


def test_empty_variable_is_unset(tb, monkeypatch):
    monkeypatch.setenv("TB_TABLES", "")
    assert "queen-tablebase\nNo tables yet" in tb("list").stdout
