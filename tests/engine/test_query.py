import csv
import io
import json
import subprocess
import sys

import plain
import pytest
from support import GAMES, ROOT, expected_answers, finish, plain_of, start_tb

from tablebase import WHITE, InputError, Position, answer_games
from tablebase.game.position import board_of
from tablebase.reading.game_file import parse_games
from tablebase.reading.game_writer import format_games

FILES = ["crowded", "deep", "mixed", "no-move", "pitfalls", "sparse"]
LONGEST_WIN = "3Q/1n1N/1p1q/1P2 w"  # 87 plies
FULL_BOARD = Position.from_fen("RnBN/pQP1/pRr1/qPbr w").play("b1a2").mirror().fen()


def game_file(*games):
    return format_games((board_of(Position.from_fen(fen)), m) for fen, m in games)


@pytest.mark.kernels
@pytest.mark.parametrize("name", FILES)
def test_reference_games_with_and_without_tables(tb, six_pieces, name):
    expected = "\n".join(expected_answers(name)) + "\n"
    assert tb("query", GAMES / f"{name}.txt", "--tables", six_pieces).stdout == expected
    assert tb("query", GAMES / f"{name}.txt").stdout == expected


@pytest.mark.parametrize("name", ["mixed", "no-move", "pitfalls"])
def test_explained_move_keeps_the_explained_distance(tb, six_pieces, name):
    path = GAMES / f"{name}.txt"
    rows = json.loads(tb("query", path, "--format", "json", "--tables", six_pieces).stdout)
    games = parse_games(path.read_text(), name)
    assert [row["answer"] for row in rows] == expected_answers(name)
    for number, row in enumerate(rows[:300]):
        position = plain_of(Position(games.board(number), WHITE))
        assert row["source"] == ("table" if 16 - position[0].count(".") <= 6 else "search")
        assert (row["move"] is not None) == ((row["dtq"] or 0) > 0)
        if row["move"] and row["dtq"] <= 5:
            child = plain.moves(position)[row["move"]]
            assert plain.outcome(child, lambda child: plain.minimax(child, 4)) == row["dtq"]


def test_csv_and_json_have_the_same_fields(tb, six_pieces):
    games = game_file(("q3/1P2/4/1Q2 w", 1), ("qbnr/p2p/P2P/QBNR w", 2), (LONGEST_WIN, 86))
    printed = {
        style: tb("query", "--format", style, "--tables", six_pieces, stdin=games).stdout
        for style in ("csv", "json")
    }
    rows = json.loads(printed["json"])
    assert rows[1] == {"game": 2, "answer": "NO", "dtq": None, "move": None, "source": "search"}
    assert (rows[2]["answer"], rows[2]["dtq"]) == ("NO", 87)
    assert printed["csv"].startswith("game,answer,dtq,move,source\n1,YES,1,b3a4")
    assert list(csv.DictReader(io.StringIO(printed["csv"]))) == [
        {field: "" if value is None else str(value) for field, value in row.items()} for row in rows
    ]


def test_any_m_is_accepted(tb, six_pieces):
    games = game_file((LONGEST_WIN, 86), (LONGEST_WIN, 87), (LONGEST_WIN, 10**30))
    assert tb("query", "-", "--tables", six_pieces, stdin=games).stdout == "NO\nYES\nYES\n"
    assert tb("query", stdin=game_file(("q3/4/4/1Q2 w", 10**30))).stdout == "NO\n"


def test_search_past_its_limit_names_the_game_and_the_table(tb):
    result = tb("query", "--seconds", 0, stdin=game_file(("q3/1P2/4/1Q2 w", 6), (LONGEST_WIN, 99)))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "game 2" in result.stderr
    assert "`tb build QNPvQNP` (about " in result.stderr
    assert "--keep-going" in result.stderr


@pytest.mark.parametrize(("built", "pieces"), [(False, 6), (True, 7)])
def test_advice_for_a_full_board_is_a_build_that_can_be_done(
    tb, six_pieces, tmp_path, built, pieces
):
    folder = six_pieces if built else tmp_path
    result = tb("query", "--seconds", 0, "--tables", folder, stdin=game_file((FULL_BOARD, 99)))
    assert f"`tb build --pieces {pieces}" in result.stderr
    assert "--seconds 10" in result.stderr
    assert "tb build Q" not in result.stderr


def test_keep_going_answers_the_other_games(tb):
    games = game_file((LONGEST_WIN, 99), ("q3/1P2/4/1Q2 w", 99))
    words = "query", "--seconds", 0, "--keep-going"
    result = tb(*words, stdin=games)
    assert (result.exit_code, result.stdout) == (1, "UNKNOWN\nYES\n")
    assert "1 of 2 games is unknown" in result.stderr
    assert "\n1,UNKNOWN,,,search\n2,YES,1," in tb(*words, "--format", "csv", stdin=games).stdout
    first = json.loads(tb(*words, "--format", "json", stdin=games).stdout)[0]
    assert (first["answer"], first["dtq"]) == ("UNKNOWN", None)


def test_m_option_replaces_each_games_own(tb, six_pieces):
    games = game_file((LONGEST_WIN, 1))
    for m, answer in [(86, "NO\n"), (87, "YES\n"), ("any", "YES\n")]:
        assert tb("query", "--m", m, "--tables", six_pieces, stdin=games).stdout == answer
    for m in (0, -1, "all", "²"):
        assert tb("query", "--m", m, stdin=games).exit_code == 2


def test_jobs_do_not_change_what_is_printed(tb):
    words = "query", GAMES / "deep.txt", "--m", 15, "--format", "csv", "--jobs"
    assert tb(*words, 1).stdout == tb(*words, 3).stdout != ""


@pytest.mark.parametrize(
    ("problem", "games", "message"),
    [
        (1, [("q3/4/4/1Q2 w", 1), ("q3/1P2/4/1Q2 w", 1)], "game 2: part I gives a side no pawns"),
        (2, [("q3/4/RRR1/1Q2 w", 1)], "game 1: part II gives a side at most 2 rooks"),
        (2, [("q3/4/4/1Q2 w", 7)], "game 1: part II has an m of 1 to 6, not 7"),
        (2, 1001 * [("q3/4/4/1Q2 w", 1)], "1 to 1,000 games in a file, not 1,001"),
    ],
)
def test_file_that_breaks_a_problems_constraints_is_refused(tb, problem, games, message):
    result = tb("query", "--problem", problem, stdin=game_file(*games))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_fen_is_the_last_field_in_every_format(tb):
    fen = "q3/1P2/4/1Q2 w"
    words, games = ("query", "--fen", "--problem", 2), game_file((fen, 1))
    assert tb(*words, stdin=games).stdout == f"YES  {fen}\n"
    assert tb(*words, "--explain", stdin=games).stdout.endswith(f"(search)  {fen}\n")
    assert tb(*words, "--format", "csv", stdin=games).stdout.endswith(f"search,{fen}\n")
    assert json.loads(tb(*words, "--format", "json", stdin=games).stdout)[0]["fen"] == fen


def test_explanation_says_when_it_rests_on_a_side_with_no_move(tb):
    trapping = Position.from_fen("QB2/BRPq/1P2/4 b").mirror().fen()
    games = game_file((trapping, 3), ("QBq1/BRP1/1P2/4 w", 2), (trapping, 1), (FULL_BOARD, 6))
    lines = tb("query", "--explain", stdin=games).stdout.splitlines()
    assert ["no legal move" in line for line in lines] == [True, True, False, False]


def test_games_given_as_positions_are_answered(tables):
    games = [(Position.from_fen(LONGEST_WIN), m) for m in (86, None)]
    assert [answer.yes for answer in answer_games(games, tables=tables)] == [False, True]
    with pytest.raises(InputError, match="game 1: White moves first"):
        answer_games([(games[0][0].mirror(), 1)])


def test_time_limit_does_not_apply_up_to_six_plies(tb):
    result = tb("query", GAMES / "crowded.txt", "--seconds", 0)
    assert result.stdout.split() == expected_answers("crowded")


def test_tables_only_refuses_to_search(tb, six_pieces):
    result = tb("query", "--tables-only", "--tables", six_pieces, stdin=game_file((FULL_BOARD, 1)))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "game 1: " in result.stderr
    assert "no room for that build" in result.stderr


def test_build_makes_only_the_small_tables_that_the_file_needs(tb, tmp_path):
    games = game_file(("q3/1P2/4/1Q2 w", 1), ("qbnr/p2p/P2P/QBNR w", 2))
    result = tb("query", "--build", "--tables", tmp_path, stdin=games)
    assert result.stdout == "YES\nNO\n"
    assert {path.stem for path in tmp_path.glob("*.h5")} == {"QvQ", "QRvQ", "QBvQ", "QNvQ", "QPvQ"}


def test_example_file_shows_what_its_comments_say(tb, six_pieces):
    path = ROOT / "data" / "games.txt"
    rows = json.loads(tb("query", path, "--format", "json", "--tables", six_pieces).stdout)
    assert [row["answer"] for row in rows] == ["YES", "YES", "YES", "NO", "NO", "YES"]
    assert rows[1]["move"].endswith("n")
    assert [row["dtq"] for row in rows[2:5]] == [87, 87, 0]
    assert rows[5]["source"] == "search"


def test_closed_pipe_ends_quietly(tmp_path, six_pieces):
    (path := tmp_path / "big.txt").write_text("50000\n" + 50000 * "2 1 1 QB1 PB3 QA4\n")
    process = start_tb("query", path, "--tables", six_pieces)
    assert process.stdout.readline() == "YES\n"
    process.stdout.close()
    assert process.stderr.read() == ""
    assert finish(process).returncode == 141


def test_search_alone_loads_neither_numpy_nor_h5py():
    script = (
        "import sys, tablebase_cli; tablebase_cli.main(sys.argv[1:], standalone_mode=False);"
        "print(sorted({'numpy', 'h5py', 'click'} & set(sys.modules)))"
    )
    command = [sys.executable, "-P", "-c", script, "query", GAMES / "crowded.txt"]
    assert subprocess.check_output(command, text=True).endswith("\n['click']\n")
