"""`tb generate` and `tb check`. They share a file so that the default games are made once."""

import hashlib
import re
import sys
from collections import Counter
from functools import cache

import plain
import pytest
from planted import ASK, BUGS, SOLUTION, STALE_ANSWERS, source, without
from support import TB, plain_of
from tablebase_cli import check_command

from tablebase import Position, Tablebase
from tablebase.check.answer_key import AnswerKey
from tablebase.check.reasons import reason
from tablebase.game.position import material_of_position
from tablebase.game.problems import broken_constraint
from tablebase.generate.files import game_files, heaviest_games
from tablebase.generate.games import Game, file_of
from tablebase.tablebase import engine_of

WORDS = {True: "YES", False: "NO"}


@cache
def default_files():
    """The files of a default run, but for the last one, which is timed."""
    defaults = {option.name: option.default for option in check_command.command.params}
    return list(game_files(defaults["problem"], defaults["count"] - 1000, defaults["seed"]))


def game_of(fen, m):
    squares = Position.from_fen(fen).array()
    return Game(tuple((piece, square) for square, piece in enumerate(squares) if piece), m)


def is_caught(edits, files):
    solution = {}
    exec(source(edits), solution)
    return any(
        answer != right
        for text, rights in files
        for answer, right in zip(solution["answers"](text), rights, strict=True)
    )


@cache
def cheapest_first():
    """The default games and their answers, with the slow, deep games last."""
    parts = [
        sorted((game for game in games if (game.m > 4) == deep), key=lambda game: len(game.pieces))
        for deep in (False, True)
        for games in default_files()
    ]
    return [(file_of(games), [WORDS[game.is_yes()] for game in games]) for games in parts]


@pytest.fixture
def check(tb, tmp_path, monkeypatch):
    """Run `tb check` on a program's text, with the first of the default games."""
    monkeypatch.chdir(tmp_path)

    def run(text, *options, games=None):
        files = [games or default_files()[0][:40]]
        monkeypatch.setattr(check_command, "_generated_files", lambda *_: files)
        (tmp_path / "mine.py").write_text(text)
        return tb("check", *options, "--", sys.executable, "-S", "mine.py")

    return run


@pytest.mark.parametrize("bug", BUGS)
def test_default_games_catch_the_bug(bug):
    assert is_caught(BUGS[bug], cheapest_first())


def test_default_games_pass_the_plain_solution():
    assert not is_caught([], cheapest_first())


def test_a_seed_always_gives_the_same_file(tb):
    written = tb("generate").stdout_bytes
    assert written == file_of(default_files()[0]).encode()
    assert hashlib.sha256(written).hexdigest()[:16] == "7d680e7a9b2799e6"


def test_a_file_is_balanced_and_varied():
    games = default_files()[0]
    assert Counter(game.is_yes() for game in games) == {True: 500, False: 500}
    assert len({(game.m, game.is_yes()) for game in games}) == 12
    assert {len(game.pieces) for game in games} == set(range(2, 15))
    assert len({entry for game in games for entry in game.pieces}) == 10 * 16 - 8
    assert not any(broken_constraint(2, material_of_position(game.position())) for game in games)


def test_part_one_has_no_pawns_and_query_reads_it(tb):
    written = tb("generate", "--problem", 1, "--count", 60, "--seed", 7).stdout
    assert "P" not in written
    assert Counter(tb("query", stdin=written).stdout.split()) == {"YES": 30, "NO": 30}


def test_games_that_rest_on_a_side_with_no_move_are_left_out():
    assert not game_of("QBq1/BRP1/1P2/4 w", 3).has_one_answer()
    assert game_of("q3/1P2/4/1Q2 w", 3).has_one_answer()
    assert all(game.has_one_answer() for games in default_files() for game in games)


def test_a_right_solution_passes(tb):
    result = tb("check", "--count", 30, "--", sys.executable, SOLUTION)
    assert (
        result.stdout == "All right: 30 games of part II in 1 file (15 YES, 15 NO), with seed 0.\n"
    )
    assert result.stderr == ""  # So few games say nothing about time.
    assert result.exit_code == 0


def test_a_wrong_answer_is_shrunk_explained_and_saved(check, tb, tmp_path):
    mine = source(without("white and p == 'N'"))
    result = check(mine, "--save", "game.txt", games=default_files()[0][:200])
    saved = (tmp_path / "game.txt").read_text()
    assert result.exit_code == 1
    assert saved.startswith("1\n2 1 ")
    assert f"Wrong answer: it says NO, but the answer is YES.\n\n{saved}" in result.stdout
    assert "White captures the queen in" in result.stdout
    assert tb("query", stdin=saved).stdout == "YES\n"


def test_left_over_state_is_shown_with_the_games_that_it_takes(check):
    result = check(
        source(STALE_ANSWERS), games=default_files()[0][:20] + one_board_with_two_limits()
    )
    assert "It takes these 2 games in one run" in result.stdout


def one_board_with_two_limits():
    game = next(g for g in default_files()[1] if g.is_yes() and not g._replace(m=1).is_yes())
    return [game, *default_files()[2][:5], game._replace(m=1)]


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        ((ASK, f"{ASK} + 1 // (m - 5) * 0"), "Crash: it ended with exit status 1.\n\n1\n1 1 5\n"),
        (("print(answer)", "print(answer.title())"), "Malformed answer: line 1 of the output is"),
        (("print(answer)", "print(answer); break"), "Too few answers: 1 answer for 2 games."),
        (
            ("print(answer)", "print(answer); print('NO')"),
            "Too many answers: 2 answers for 1 game.",
        ),
    ],
    ids=["crash", "malformed", "too few", "too many"],
)
def test_other_failures_are_told_as_what_they_are(check, edit, told):
    result = check(source([edit]))
    assert result.stdout.startswith(told)
    assert result.exit_code == 1


def test_a_hang_is_told_with_its_game(check):
    games = [game_of("q3/4/4/1Q2 w", 1), game_of("q3/4/4/1Q2 w", 2)]
    hang = "import sys, time; time.sleep(600 * ('1 1 2' in sys.stdin.read())); print('NO')"
    result = check(hang, "--seconds", 1, games=games)
    assert result.stdout.startswith(
        "Time-out: still running after 1 s, with 0 answers for 1 game.\n\n1\n1 1 2\n"
    )


def test_windows_line_ends_and_trailing_spaces_are_right(check):
    assert check(source([("print(answer)", r"print(answer, end=' \r\n')")])).exit_code == 0


@pytest.mark.parametrize(
    "options",
    [["--seconds", "nan"], ["--seconds", 0], ["--save", "no/such/folder"], ["--count", 0]],
)
def test_bad_options_are_refused_before_the_run(check, options):
    assert check("", *options).exit_code == 2


def test_every_defence_that_is_shown_holds():
    games = [game for game in default_files()[0][:100] if game.m == 5 and not game.is_yes()]
    assert games
    for game in games:
        position = game.position()
        told = " ".join(reason(game, AnswerKey(engine_of(Tablebase()))).split()) + ","
        for move in position.legal_moves:
            after = position.play(move)
            reply = told.split(f"1. {position.san(move)} ")[1].split()[0].rstrip(",")
            (end,) = [after.play(m) for m in after.legal_moves if after.san(m) == reply]
            assert end.is_game_over() or not game_of(end.fen(), 3).is_yes()


def test_blacks_only_defences_are_marked_and_come_first():
    told = reason(game_of("4/Q2R/2p1/1q2 w", 5), AnswerKey(engine_of(Tablebase())))
    defences = " ".join(told.partition(":\n")[2].split()).split(", ")
    marked = [defence.endswith("(only)") for defence in defences]
    assert (len(defences), marked) == (13, sorted(marked, reverse=True))
    assert defences[0] == "1. Rd2 c1=B (only)"
    for defence, is_marked in zip(defences, marked, strict=True):
        after = plain_of(Position.from_fen("4/Q2R/2p1/1q2 w").play(defence.split()[1]))
        holding = [
            c for c in plain.moves(after).values() if plain.is_over(c) or plain.minimax(c, 3) <= 0
        ]
        assert is_marked == (len(holding) == 1)


@pytest.mark.parametrize(("problem", "pieces"), [(1, 10), (2, 14)])
def test_heaviest_games_are_legal_full_boards_with_no_capture_to_find(problem, pieces):
    games = heaviest_games(problem, 0)
    assert len({game.board() for game in games}) == 1000
    assert {(len(game.pieces), game.m, game.is_yes()) for game in games} == {(pieces, 6, False)}
    assert not any(broken_constraint(problem, material_of_position(g.position())) for g in games)
    assert not any(plain.minimax(plain_of(game.position()), 4) for game in games[:5])


def test_run_of_2000_games_or_more_reports_the_time_of_the_heaviest_file(tb, monkeypatch):
    monkeypatch.setattr(
        check_command, "game_files", lambda _, count, __: default_files()[: count // 1000]
    )
    result = tb("check", "--count", 2000, "--", *TB, "query")
    assert result.stdout.startswith(
        "All right: 2,000 games of part II in 2 files (500 YES, 1,500 NO)"
    )
    assert re.fullmatch(
        r"The heaviest file \(1,000 full boards .*\) took \d+\.\d\d s\.\n", result.stderr
    )
