import copy
import json
import pickle

import numpy as np
import plain
import pytest
from support import ROOT, plain_of, reference_rows

from tablebase import InputError, Position
from tablebase.engine.analysing import analyse


def test_probe_ranks_the_longest_defence_first(six):
    best = json.loads(six("probe", "3Q/1n1N/1p1q/1P2 w", "--format", "json").stdout)["moves"][0]
    found = json.loads(six("probe", best["fen"], "--format", "json").stdout)
    distances = [move["dtq"] for move in found["moves"]]
    assert (found["dtq"], found["source"], len(found["main_line"])) == (-86, "table", 86)
    assert distances == sorted(distances)
    assert found["main_line"][0]["uci"] == found["moves"][0]["uci"]
    assert found["main_line"][-1]["san"].endswith("#")
    assert "loses in 86 plies" in six("probe", best["fen"]).stdout


def test_probe_says_when_a_side_has_no_legal_move(six):
    assert "White has no legal move" in six("probe", "QBq1/BRP1/1P2/4 w").stdout
    found = json.loads(six("probe", "QB2/BRPq/1P2/4 b", "--format", "json").stdout)
    assert found["dtq"] == plain.minimax(plain_of(Position.from_fen(found["fen"])), 3) == 3
    assert [move["san"] for move in found["main_line"]] == ["Qc4"]
    assert found["ends_with_no_legal_move"]
    assert "1... Qc4 (White has no legal move)" in six("probe", found["fen"]).stdout


@pytest.mark.parametrize("style", ["text", "json", "pgn", "csv"])
def test_probe_that_runs_out_of_time_prints_what_it_knows_and_fails(tb, style):
    result = tb("probe", "3Q/1n1N/1p1q/1P2 w", "--seconds", 0, "--format", style)
    assert (result.exit_code, "3Q/1n1N/1p1q/1P2 w" in result.stdout) == (1, True)
    assert ("Nothing forced within 6 plies" in result.stdout) == (style in ("text", "json"))
    assert "`tb build QNPvQNP`" in result.stderr


def test_json_of_a_file_is_written_as_it_is_made(tb, monkeypatch):
    fens = "q3/1P2/4/1Q2 w\nq3/4/4/1Q2 w\n"
    whole = tb("probe", "-", "--format", "json", stdin=fens).stdout
    assert whole == json.dumps(json.loads(whole), indent=2) + "\n"

    def interrupt_the_second(position, *rest):
        if position.material == "QvQ":
            raise KeyboardInterrupt
        return analyse(position, *rest)

    monkeypatch.setattr("tablebase_cli.probe_command.analyse", interrupt_the_second)
    first = tb("probe", "-", "--format", "json", stdin=fens).stdout
    assert json.loads(first.removesuffix(",\n") + "]") == json.loads(whole)[:1]


def test_probe_prints_the_result_before_the_other_moves_are_ranked(tb, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("tablebase.engine.oracle.Oracle.outcomes", interrupt)
    result = tb("probe", "4/Q3/2R1/1q2 w")
    assert result.exit_code == 130
    assert "on ply 3 (from a search).\n\nMain line: 1. " in result.stdout


def test_probe_explains_one_game_of_a_file(six):
    path = ROOT / "data" / "games.txt"
    printed = six("probe", path, "--game", 4).stdout
    assert printed.startswith("Game 4: NO, White cannot force a win within ")
    assert "on ply 87" in printed
    found = json.loads(six("probe", path, "--game", 3, "--format", "json").stdout)
    assert (found["game"], found["answer"], found["dtq"]) == (3, "YES", 87)
    assert "holds 6 games, so there is no game 7" in six("probe", path, "--game", 7).stderr


@pytest.mark.parametrize(
    ("style", "known"),
    [("text", "Nothing forced within 6 plies"), ("pgn", "[FEN "), ("json", ""), ("csv", "")],
)
def test_unsettled_game_shows_what_is_known_and_is_named_in_the_error(tb, style, known):
    path = ROOT / "data" / "games.txt"
    result = tb("probe", path, "--game", 3, "--seconds", 0, "--format", style)
    assert result.exit_code == 1
    assert "games.txt, game 3: a search of up to 0 s did not settle m = " in result.stderr
    assert known in result.stdout if known else result.stdout == ""


def test_probe_reads_one_fen_a_line(tb):
    fens = "q3/1P2/4/1Q2 w\n\n# a draw\nq3/4/4/1Q2 w\n"
    found = json.loads(tb("probe", "-", "--format", "json", stdin=fens).stdout)
    assert [each["dtq"] for each in found] == [1, 0]
    assert tb("probe", "-", stdin=fens).stdout.count("(from a search)") == 2
    result = tb("probe", "-", stdin=fens + "q3/4/4/1Q3 w\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "line 5" in result.stderr


def test_pgn_holds_the_position_the_line_and_the_result(six):
    printed = six("probe", "QB2/BRPq/1P2/4 b", "--format", "pgn").stdout
    assert '[Result "0-1"]' in printed
    assert printed.endswith(
        '[FEN "QB2/BRPq/1P2/4 b - - 0 1"]\n[SetUp "1"]\n[Variant "queencapture"]\n'
        "\n1... Qc4 {White has no legal move} 0-1\n"
    )
    assert six("probe", "q3/4/4/1Q2 w", "--format", "pgn").stdout.endswith("\n\n1/2-1/2\n")


def test_tablebase_can_be_pickled_and_copied(tables):
    position = Position.from_fen("3Q/1n1N/1p1q/1P2 w")
    for twin in (pickle.loads(pickle.dumps(tables)), copy.copy(tables), copy.deepcopy(tables)):
        assert (twin.folder, twin.probe(position)) == (tables.folder, 87)


def test_a_side_may_be_named_and_numbers_may_be_numpys(tables):
    boards = 2 * [Position.from_fen("4/4/2q1/QR2").array()]
    assert tables.probe_boards(boards, "b").tolist() == [-8, -8]
    assert tables.probe_boards(boards, ["white", "black"]).tolist() == [9, -8]
    assert tables.distribution("QvQR", "b") == tables.distribution("QvQR", False)
    named, plain_side = (
        next(tables.positions("QvQR", turn, batch_size=np.int16(999))) for turn in ("w", True)
    )
    assert np.array_equal(named[1], plain_side[1])


@pytest.mark.parametrize(
    "call",
    [
        lambda tables, _: tables.probe("q3/4/4/1Q2"),
        lambda tables, _: tables.ranked_moves("q3/4/4/1Q2"),
        lambda tables, _: tables.main_line(None),
        lambda tables, _: tables.analyse("q3/4/4/1Q2"),
        lambda tables, position: tables.analyse(position, seconds="2"),
        lambda tables, position: tables.analyse(position, jobs=0),
        lambda tables, position: tables.analyse(position, stop=True),
        lambda tables, position: tables.probe_boards([position.array()], 2),
        lambda tables, position: tables.probe_boards([position.array(), [5, -5]]),
        lambda tables, _: tables.distribution("QvQ", "x"),
        lambda tables, _: tables.positions("QvQ", batch_size=1.5),
        lambda tables, _: type(tables)(7),
        lambda tables, _: type(tables)(cache_bytes="1G"),
    ],
)
def test_wrong_argument_is_an_input_error(tables, call):
    with pytest.raises(InputError):
        call(tables, Position.from_fen("q3/4/4/1Q2 w"))


def test_fen_after_the_capture_probes_as_a_finished_game(six):
    line = json.loads(six("probe", "q3/1P2/4/1Q2 w", "--format", "json").stdout)["main_line"]
    assert "Black's queen is gone, and White has won" in six("probe", line[-1]["fen"]).stdout
    found = json.loads(six("probe", line[-1]["fen"], "--format", "json").stdout)
    assert (found["category"], found["dtq"], found["moves"]) == ("loss", None, [])


@pytest.mark.parametrize("has_tables", [True, False])
def test_csv_gives_the_distance_and_first_move_of_the_main_line(tb, tables, tmp_path, has_tables):
    rows = reference_rows("positions.csv")[::5]
    rows = [row for row in rows if has_tables or 0 < abs(int(row["dtq"])) < 12]
    folder = tables.folder if has_tables else tmp_path
    words = "probe", "-", "--tables", folder, "--format"
    fens = "\n".join(row["fen"] for row in rows)
    header, *lines = tb(*words, "csv", stdin=fens).stdout.splitlines()
    assert header == "fen,dtq,move,source"
    assert len(lines) == len(rows) > 50
    for row, line in zip(rows, lines, strict=True):
        position = Position.from_fen(row["fen"])
        fen, dtq, move, source = line.split(",")
        assert (fen, dtq, source) == (position.fen(), row["dtq"], ["search", "table"][has_tables])
        if has_tables:
            assert [move] == ([m.uci() for m in tables.main_line(position)[:1]] or [""])
        else:
            assert {m.move.uci(): m.dtq for m in tables.ranked_moves(position)}[move] == int(dtq)


def test_csv_leaves_empty_what_is_unsettled_or_absent(tb):
    fens = ["RnBN/pQP1/PRrb/q2r w", "QBq1/BRP1/1P2/4 w", "Q3/4/4/4 b"]
    result = tb("probe", "-", "--format", "csv", "--seconds", 0, stdin="\n".join(fens))
    assert result.stdout.splitlines()[1:] == [
        f"{fens[0]},,,search",
        f"{fens[1]},-2,,search",
        f"{fens[2]},,,search",
    ]


def test_json_has_the_advice(six):
    def advice(fen):
        return json.loads(six("probe", fen, "--seconds", 0, "--format", "json").stdout)["advice"]

    assert advice("4/Q3/2R1/1q2 w") is None
    assert "`--seconds 10`" in advice("rpBr/RRPp/Pn1b/QBq1 w")
