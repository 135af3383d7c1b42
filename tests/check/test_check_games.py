"""`tb check --games`, and solutions as people really write them."""

import sys
import tracemalloc
from pathlib import Path

import pytest
from planted import ASK, source, without
from support import GAMES, REFERENCE, expected_answers

from tablebase import Position, read_games, write_games
from tablebase.check import answer_key, causes, trial
from tablebase.check.causes import STATEMENT_EXAMPLES
from tablebase.check.children import MAX_OUTPUT_BYTES, ChildResult
from tablebase.generate.games import file_of

EXAMPLE = "1\n2 1 1\nQ B 1\nP B 3\nQ A 4\n"
TWO_GAMES = f"2\n{EXAMPLE[2:]}1 1 3\nQ B 1\nQ A 4\n"
RIGHT = source([])
ALWAYS = "for _ in range(int(input())): print({!r})"
# Gives each run of a solution its number, from 1.
COUNT_RUNS = "with open('runs', 'a') as runs: runs.write('.'); run = runs.tell()\n"


@pytest.fixture
def check(tb, tmp_path, monkeypatch):
    """Run `tb check --games` on a program's text. The games are a path, or a file's text."""
    monkeypatch.chdir(tmp_path)

    def run(program, *options, games=TWO_GAMES):
        if isinstance(games, str):
            Path("games.txt").write_text(games)
            games = "games.txt"
        Path("mine.py").write_text(program)
        return tb("check", "--games", games, *options, "--", sys.executable, "-S", "mine.py")

    return run


def file_with(*games):
    write_games("own.txt", [(Position.from_fen(fen), m) for fen, m in games])
    return Path("own.txt")


def test_answers_in_the_output_file_count_and_standard_output_does_not(check):
    to_file = "print('debugging'); print(answer, file=open(os.environ['OUTPUT_PATH'], 'a'))"
    assert (
        check(source([("import sys", "import os, sys"), ("print(answer)", to_file)])).exit_code == 0
    )


def test_a_malformed_output_file_is_named(check):
    result = check("import os; open(os.environ['OUTPUT_PATH'], 'w').write('Yes\\n' * int(input()))")
    assert "line 1 of the output in the file named by OUTPUT_PATH is 'Yes'" in result.stdout


def test_much_debugging_on_standard_error_is_no_failure(check):
    assert check(f"{RIGHT}for _ in range(70): sys.stderr.write('x' * 10**6)").exit_code == 0


def test_random_answers_are_told_with_a_game_and_both_answers(check):
    # The second run asks whether it reads its input, so the third is the first to differ.
    flip = "print({'YES': 'NO', 'NO': 'YES'}[answer] if random.random() < 0.02 else answer)"
    seeded = f"{COUNT_RUNS}import random; random.seed(run - (run > 1))\n"
    program = seeded + source([("print(answer)", flip)])
    result = check(program, games="500\n" + EXAMPLE[2:] * 500)
    assert result.stdout.startswith(
        "Inconsistent answers: it answers the same file differently from run to run. "
        "To game 14 it said NO, and then YES. The answer is YES."
    )
    assert "FEN q3/1P2/4/1Q2 w, m = 1" in result.stdout
    assert "earlier game" not in result.stdout
    assert result.exit_code == 1


def test_random_answers_that_repeat_at_first_are_still_noticed(check):
    wrong_at_first = source([(ASK, f"run > 3 and {ASK}")])
    result = check(COUNT_RUNS + wrong_at_first, games=EXAMPLE)
    assert result.stdout.startswith("Inconsistent answers:")


def test_a_crash_that_does_not_repeat_is_told_so(check):
    result = check(f"{COUNT_RUNS}assert run > 1\n{RIGHT}")
    assert result.stdout.startswith(
        "Crash: it ended with exit status 1.\n\nAnother run of the same file ended differently."
    )


@pytest.mark.parametrize(
    ("program", "error"), [("def (", "SyntaxError"), ("import nosuch", "No module named 'nosuch'")]
)
def test_a_solution_that_never_reads_shows_its_own_error_first_and_no_board(check, program, error):
    result = check(program, "--save", "saved.txt")
    first, second, third, _ = result.output.split("\n\n")
    assert error in first
    assert second == "Crash: it ended with exit status 1."
    assert "on the statement's example too" in third
    assert Path("saved.txt").read_text() == EXAMPLE
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("status", "games", "limit", "advice"),
    [
        (-11, "", 2**23, "the stack's limit of 8 MiB"),
        (139, "", 2**19, "the stack's limit of 0.5 MiB"),
        (0xC00000FD, "", None, "the stack's limit that the linker set"),
        (-11, "", None, None),
        (-11, "P B 3", 2**23, None),
        (-6, "", 2**23, None),
    ],
)
def test_the_stack_is_blamed_only_for_its_kind_of_crash_on_every_game(
    check, monkeypatch, status, games, limit, advice
):
    def run_child(_command, stdin, _seconds):
        return ChildResult(b"", False, b"", status if games in stdin.decode() else 1, 0.0, None)

    monkeypatch.setattr(trial, "run_child", run_child)
    monkeypatch.setattr(causes, "soft_limit", {"RLIMIT_STACK": limit}.get)
    told = check("").stdout
    assert told.startswith("Crash: ")
    assert f"A likely cause is {advice}," in told if advice else "stack" not in told


def test_a_hang_on_any_file_has_no_board(check):
    result = check("import time; time.sleep(600)", "--seconds", 0.1)
    assert result.stdout.startswith(
        "Time-out: still running after 0.1 s, with 0 answers for 1 game"
    )
    assert "FEN" not in result.stdout


def test_a_crash_on_the_examples_pawn_is_still_shown_on_a_board(check):
    result = check(source([(ASK, f"1 / ('P' not in white.values()) and {ASK}")]), games=EXAMPLE)
    assert "FEN q3/1P2/4/1Q2 w" in result.stdout


def test_the_example_of_part_one_has_no_pawn():
    assert file_of([STATEMENT_EXAMPLES[1]]) == "1\n2 1 1\nN B 2\nQ B 1\nQ A 4\n"


def test_endless_answers_are_told_after_three_runs(check):
    result = check(COUNT_RUNS + "while True: print('YES\\n' * 100_000)")
    assert result.stdout.startswith("Too many answers: stopped after printing more than 67.1 MB.")
    assert Path("runs").read_text() == "..."


def failure_for(monkeypatch, output, exceeded=None):
    result = ChildResult(output, False, b"", 0, 0.0, exceeded)
    monkeypatch.setattr(trial, "run_child", lambda *_: result)
    return trial.Solution([], 1, answer_key.AnswerKey(None)).run([STATEMENT_EXAMPLES[2]]).failure


@pytest.mark.parametrize(
    ("output", "detail"),
    [
        (b"YES", None),
        (b"\xef\xbb\xbf\r\n \tYES \r\n\n", None),
        (b"YES NO\n", "line 1 of the output is 'YES NO', not YES or NO"),
        (b"\n\n  YESx\n", "line 3 of the output is 'YESx', not YES or NO"),
        (b"YES\n\xff", "line 2 of the output is '\ufffd', not YES or NO"),
        (b"YES\nNO", "2 answers for 1 game"),
        (b" \n", "0 answers for 1 game"),
    ],
)
def test_output_is_read_line_by_line(monkeypatch, output, detail):
    failure = failure_for(monkeypatch, output)
    assert (failure and failure.detail) == detail


@pytest.mark.parametrize("fragment", [b"YES\n", b"\n", b" ", b"NO", b"\xff"])
@pytest.mark.parametrize(("size", "exceeded"), [(2**21, None), (MAX_OUTPUT_BYTES, "output")])
def test_reading_long_output_takes_no_further_memory(monkeypatch, fragment, size, exceeded):
    output = fragment * (size // len(fragment))
    tracemalloc.start()
    failure = failure_for(monkeypatch, output, exceeded)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (failure.kind == "Too many answers") == (fragment == b"YES\n")
    assert peak < 2**20


def test_a_right_solution_passes_a_users_file(check):
    result = check(RIGHT, games=EXAMPLE)
    assert result.stdout == "All right: 1 game of games.txt (1 YES, 0 NO).\n"
    assert "The file took" in result.stderr
    assert result.exit_code == 0


def test_the_solution_gets_the_plain_format_in_the_files_order(check):
    saved = "Test 3\r\n2\r\n2,1,1\r\np,b,3\r\nq,b,1\r\nq,a,4\r\n\r\n1 2 2 QB1 NC1 QA4\r\n"
    Path("saved.txt").write_bytes(saved.encode("utf-16"))
    program = "import sys; open('got', 'wb').write(sys.stdin.buffer.read()); print('YES\\nNO')"
    assert check(program, games=Path("saved.txt")).exit_code == 0
    assert (
        Path("got").read_bytes() == b"2\n2 1 1\nP B 3\nQ B 1\nQ A 4\n1 2 2\nQ B 1\nN C 1\nQ A 4\n"
    )


def test_a_failure_in_a_users_file_is_shrunk(check):
    games = file_with(("q3/4/4/1Q2 w", 1), ("q2r/3b/1N2/2QR w", 5))
    result = check(
        source(without("white and p == 'N'")).replace(ASK, f"m < 3 and {ASK}"), games=games
    )
    assert "to game 2 it says NO" in result.stderr
    assert result.stdout.startswith(
        "Wrong answer: it says NO, but the answer is YES.\n\n1\n2 1 1\nQ C 1\nN B 2\nQ A 4\n"
    )


def test_deep_games_have_the_reference_answers(check, six_pieces):
    games = read_games(GAMES / "deep.txt")[:30]
    assert max(m for _, m in games) > 6
    write_games("deep.txt", games)
    program = f"print({' '.join(expected_answers('deep')[:30])!r}.replace(' ', '\\n'))"
    assert check(program, "--tables", six_pieces, games=Path("deep.txt")).exit_code == 0


@pytest.mark.parametrize("with_tables", [True, False])
def test_a_deep_failure_is_shrunk_to_the_lowest_m_and_explained(check, tables, with_tables):
    fen = "1q2/4/2P1/2Q1 w"
    assert tables.probe(Position.from_fen(fen)) == 7
    options = ["--tables", tables.folder] if with_tables else []
    result = check(
        source([(ASK, ASK.replace("m)", "min(m, 5))"))]), *options, games=file_with((fen, 10**6))
    )
    assert f"FEN {fen}, m = 7\n\nWhite captures the queen in 7 plies: 1. " in result.stdout


def test_a_deep_draw_is_explained(check, six_pieces):
    program = source([(ASK, f"m > 8 or {ASK.replace('m)', '1)')}")])
    result = check(program, "--tables", six_pieces, games=file_with(("2q1/4/4/Q3 w", 50)))
    assert "m = 9\n\nNeither side can force a capture" in result.stdout


def test_a_game_that_cannot_be_settled_is_refused_by_its_number(check, monkeypatch):
    monkeypatch.setattr(answer_key, "SEARCH_SECONDS", 0)
    result = check(RIGHT, games=file_with(("q3/1P2/4/1Q2 w", 1), ("2q1/4/4/Q3 w", 99)))
    assert "own.txt, game 2: a search of 0 s did not settle it" in result.stderr
    assert result.exit_code == 2


def test_constraints_bind_only_if_a_problem_is_given(check):
    games = file_with(("q3/4/4/1Q2 w", 1), ("q3/1P2/4/1Q2 w", 7))
    assert check(RIGHT, games=games).exit_code == 0
    for problem, told in ((1, "part I gives a side no pawns"), (2, "part II has an m of 1 to 6")):
        result = check(RIGHT, "--problem", problem, games=games)
        assert (result.exit_code, f"own.txt, game 2: {told}" in result.stderr) == (2, True)


@pytest.mark.parametrize("word", ["YES", "NO"])
@pytest.mark.parametrize(
    ("fen", "m"), [("QBq1/BRP1/1P2/4 w", 3), ("QBq1/BRP1/1P2/4 w", 9), ("4/2pQ/1prb/1Rbq w", 9)]
)
def test_either_answer_is_accepted_for_a_side_with_no_move(check, word, fen, m):
    result = check(ALWAYS.format(word), games=file_with((fen, m)))
    assert result.stdout.startswith("Game 1: the answer rests on our reading that a side with no")
    assert result.exit_code == 0


def test_the_check_goes_on_after_a_side_with_no_move(check):
    games = file_with(("QBq1/BRP1/1P2/4 w", 3), ("q3/4/4/1Q2 w", 1))
    result = check(ALWAYS.format("YES"), games=games)
    assert "Wrong answer: it says YES, but the answer is NO.\n\n1\n1 1 1\n" in result.stdout


@pytest.mark.parametrize(
    ("options", "games", "told"),
    [
        (["--count", 5], EXAMPLE, "--count is for generated games"),
        (["--seed", 0], EXAMPLE, "--seed is for generated games"),
        (["--save", "./games.txt"], EXAMPLE, "--save would overwrite the games in games.txt"),
        ([], "0\n", "games.txt"),
        ([], Path("nosuch.txt"), "cannot read nosuch.txt"),
        ([], REFERENCE / "awkward" / "same-square.txt", "line 4, game 1"),
    ],
)
def test_bad_files_and_options_are_refused_before_the_run(check, options, games, told):
    result = check(COUNT_RUNS, *options, games=games)
    assert (result.exit_code, told in result.stderr) == (2, True)
    assert not Path("runs").exists()


@pytest.mark.parametrize("text", [RIGHT, f'"""\n{EXAMPLE}"""\nprint("NO")', "1 2 3", TWO_GAMES])
def test_save_replaces_nothing_but_other_games(tb, tmp_path, text):
    (path := tmp_path / "saved").write_text(text)
    wrong = sys.executable, "-c", ALWAYS.format("NO")
    result = tb("check", "--games", "-", "--save", path, "--", *wrong, stdin=EXAMPLE)
    assert (result.exit_code, "--save would overwrite" in result.stderr) == (2, True)
    assert path.read_text() == text


@pytest.mark.parametrize("text", ["", "1\n1 1 3\nQ B 1\nQ A 4\n"])
def test_save_replaces_an_empty_file_or_other_games(check, text):
    Path("saved").write_text(text)
    assert check(ALWAYS.format("NO"), "--save", "saved", games=EXAMPLE).exit_code == 1
    assert Path("saved").read_text() == EXAMPLE


@pytest.mark.parametrize("stale", [EXAMPLE, "2\n" + 2 * EXAMPLE[2:]])
def test_a_solution_that_reads_a_stale_file_is_told_so(check, stale):
    Path("input.txt").write_text(stale)
    result = check(f"import sys; sys.stdin = open('input.txt')\n{RIGHT}")
    assert (result.exit_code, "does not read its input" in result.stdout) == (1, True)
