"""Game files, FEN and material names, as people save and type them."""

import random

import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REFERENCE, position_of, reference_rows

from tablebase import InputError, Position
from tablebase.game.material import parse_material, parse_materials
from tablebase.game.position import board_of
from tablebase.reading.fen_file import parse_positions, read_positions
from tablebase.reading.game_file import parse_games, parse_listed_games
from tablebase.reading.game_writer import format_games, format_listed_games
from tablebase.reading.marble_file import parse_boards
from tablebase.reading.text import MAX_FILE_BYTES

CLEAN = "2\n2 1 1\nQ B 1\nP B 3\nQ A 4\n1 1 6\nQ B 1\nQ A 4\n"
MATERIALS = plain.materials_up_to(14)


@pytest.mark.parametrize("case", reference_rows("awkward/cases.csv"), ids=lambda case: case["file"])
def test_awkward_examples(tb, case):
    result = tb(case["command"], REFERENCE / "awkward" / case["file"])
    if case["result"].startswith("error: "):
        assert (result.exit_code, result.stdout) == (2, "")
        assert case["file"] in result.stderr
        for phrase in case["result"].removeprefix("error: ").split(", "):
            assert phrase in result.stderr.replace("`", "")
    else:
        assert result.stdout.split() == case["result"].split()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.strip().replace("\n", "\n\n").replace(" ", "\t").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace(" ", "\xa0").encode("cp1252"),
        CLEAN.replace("\n", " ").encode(),
        CLEAN.replace(" ", ";").replace("\n", ";;\n").encode(),
        CLEAN.lower().encode(),
        CLEAN.replace("Q B 1", "QB1").replace("P B 3", "P B3").encode(),
        f"# 2 games\nSample Input 0\n\n{CLEAN}# the end".encode(),
        f"Пример 1\n{CLEAN}Ответ 1\nДА\nНЕТ".encode("cp1251"),  # noqa: RUF001
        f"例1\n{CLEAN}输出\n是\n否".encode("gbk"),
        ("\xa0\xa0" + CLEAN.replace("\n", "\n\xa0\xa0")).encode("cp1252"),
        f"1.\n14/03/2026\n2 games\nEx 1\n~~~\n{CLEAN}~~~\n1: Y\n2: N".encode(),
        CLEAN.replace("\n1 1 6", "\n---\nCase #2: Qb1 draws\n1 1 6").encode(),
    ],
)
def test_saved_forms_give_the_clean_answers(tb, saved):
    assert tb("query", stdin=saved).stdout == "YES\nNO\n"


def test_single_game_needs_no_count(tb):
    assert tb("query", stdin="2 1 1\nQ B 1\nP B 3\nQ A 4").stdout == "YES\n"
    assert tb("query", stdin="例2\n2 1 1\nQ B 1\nP B 3\nQ A 4".encode("gbk")).stdout == "YES\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no games"),
        ("1\n2 1 1\nQ B 1\nQ C 1\nQ A 4", "line 2, game 1: White has 2 queens"),
        ("1\n4 1 1\nQB1 PA1 PA2 PC1\nQ A 4", "line 2, game 1: White's material 'QPPP' is unreach"),
        ("1\n1 2 1\nQ B 1\nQ A 4\nP A 1", "line 5, game 1: a black pawn on rank 1"),
        ("1\n1 1 1\nQ E 1\nQ A 4", "line 3, game 1: 'E1' is off the board"),
        ("1\n1 1 1\nQ A 12\nQ A 4", "line 3, game 1: 'A12' is off the board"),
        ("1\n1 1 0\nQ B 1\nQ A 4", "line 2, game 1: m must be 1 or more"),
        ("1\n1 1 -1\nQ B 1\nQ A 4", "line 2, game 1: expected m"),
        (CLEAN[:-6], "line 7, game 2: the file ends 1 piece short for Black"),
        (CLEAN + "Q C 2", "line 9: 'Q C 2' is left over"),
        (CLEAN[2:], "no count of games, so it may hold one game only, but more follow at line 5"),
        (CLEAN + "Game 3: 1 1 1 QB1 QA4", "line 9: 'Game' is left over"),
        (CLEAN.replace("P B 3", "P B 3\nGame 2"), "line 5, game 1: expected a piece"),
        (CLEAN.replace("1 1 6", "Game 2\n1 1 six"), "line 7, game 2: expected m"),
        ("3" + CLEAN[1:] + "Output\nYES\nNO", "3 games promised, 2 found"),
        ("5000001\n" + CLEAN[2:], "5,000,000 games at most"),
        ("q3/1P2/4/1Q2 w", "use `tb probe`"),
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", "8×8"),
        (b"\x89HDF\r\n\x1a\n\x00\x00\x03", "a binary file"),
    ],
)
def test_bad_game_file_names_place_and_cause(tb, text, message):
    result = tb("query", stdin=text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("command", ["query", "marbles"])
def test_what_is_no_readable_file_says_so(tb, tmp_path, command):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name, message in [(".", "is a folder"), ("gone", "No such file"), ("huge", "256 MiB")]:
        result = tb(command, tmp_path / name)
        assert result.exit_code == 2
        assert message in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        ["q3/1P2/4/1Q2"],
        ["q3/1P2/4/1Q2", "w"],
        ["q3/1P2/4/1Q2", "w", "-", "-", "0", "1"],
        ["q3/1P2/4/1Q2_w_-_-_0_1"],
        ["\ufeff q3/1P2/4/1Q2\xa0 W \r\n"],
        ["\u201cq3/1P2/4/1Q2 w\u201d # the example"],
        ["q3/1P2/4/1Q2/ w #1"],
        ["q3/ 1P2/ 4/\n1Q2\nw"],
        ['q3/1P2/4/1Q2 w - - bm bxa4=R#; id "one";'],
        ['[Date "2026/03/14"]\n[FEN "q3/1P2/4/1Q2 w - - 0 1"]\n\n1. bxa4=R# 1-0'],
        ['q3/1P2/4/1Q2 w - - id "tests/easy/set1/01";'],
        ['q3/1P2/4/1Q2 w - - 0 1 c0 "a \\"twin\\"; 4/Q3/2R1/1q2 b"; c1 "q3/4/4/1Q2 w, #2";'],
        ["Fen: q3/1P2/4/1Q2"],
        ["A win/loss test, from https://example.org/a/b/c/1\nCase #1: q3/1P2/4/1Q2 w"],
    ],
)
def test_fen_as_it_is_typed(tb, words):
    assert tb("probe", *words, "--seconds", 0).stdout.count("q3/1P2/4/1Q2 w  (QPvQ, White") == 1


@pytest.mark.parametrize(
    ("fen", "message"),
    [
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", "8×8"),
        ("k3/4/4/1K2 w", "no kings"),
        ("q3/4/1Q2 w", "3 ranks"),
        ("q3/1P3/4/1Q2 w", "rank 3 has 5 squares"),
        ("q3/1P2/4/1Q2 x", "w or b"),
        ("qP2/4/4/1Q2 w", "a white pawn on rank 4"),
        ("4/1P2/4/1Q2 w", "Black has no queen"),
        ("4/1P2/4/4 w", "Black has no queen"),
        ("q3/1P2/4/1Q2 w KQkq - 0 1", "should be - - 0 1"),
        ("q3/1P2/4/1Q2 w - - 0 1 moves b1c1 a4d4 c1a2", "move 3: 'c1a2' is not a legal move"),
        ("q3/1P2/4/1Q2 w - - 0 1 moves b3a4r a4a3", "move 2: 'a4a3' is not a legal move"),
        ("q3/1P2/4/1Q2 w moves b3a4", "move 1: 'b3a4' is ambiguous"),
        ("q3/1P2/4/1Q2 w moves 0000", "move 1: cannot read '0000'"),
        ("Black to move: q3/1P2/4/1Q2 moves a4a3", "needs a side to move"),
        ("Black to move: q3/1P2/4/1Q2", "needs a side to move"),
        ("q3/1P2/4/1Q2 w - - id one;\nq3/4/4/1Q2 b", "2 positions"),
        ('q3/1P2/4/1Q2 w - - id "one"; q3/4/4/1Q2 b - - id "two";', "2 positions"),
        ("\u201cq3/1P2/4/1Q2 w - - id one\u201d \u201cq3/4/4/1Q2 b\u201d", "2 positions"),
        ('"q3/1P2/4/1Q2 w - - id one" "q3/4/4/1Q2 b"', "2 positions"),
    ],
)
def test_bad_fen_names_the_cause(tb, fen, message):
    result = tb("probe", fen)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "2Q1/1n2/RP2/3q w - - 0 1 moves c4c3 b3d2",
        "position fen 2Q1/1n2/RP2/3q w - - 0 1 moves c4c3 b3d2",
        "2Q1/1n2/RP2/3q w - - Moves: Qc3, Nd2 # as a person writes it",
        "2Q1/1n2/RP2/3q moves c4c3 b3d2",
        '2Q1/1n2/RP2/3q w - - moves "c4c3 b3d2"',
        "2Q1/1n2/RP2/3q_w_moves_c4c3_b3d2",
        "4/1nQ1/RP2/3q b - - 1 1 moves b3d2",
        "position fen 4/2Q1/RP1n/3q w - - 2 2 moves",
        '4/2Q1/RP1n/3q w - - c0 "the moves c3c4 and c3d3 are slower";',
    ],
)
def test_moves_after_a_fen_are_played_wherever_it_is_read(tb, text):
    after = Position.from_fen("4/2Q1/RP1n/3q w")
    assert Position.from_fen(text) == after
    assert read_positions(text, "text") == [(after, None)]
    assert list(parse_positions(f"{text}\n{text}", "text").fens()) == 2 * [after.fen()]
    assert f"{after.fen()}  (" in tb("probe", *text.split(), "--seconds", 0).stdout


def test_a_long_list_of_moves_is_played():
    start = "q3/4/4/1Q2 w"
    assert Position.from_fen(f"{start} moves" + 200 * " b1c1 a4b4 c1b1 b4a4").fen() == start


def test_standard_fen_reads_as_the_same_fen_in_quotes_does():
    """The quotes keep the reader from taking its shortcut."""
    rng = random.Random(1)
    for material in rng.sample(MATERIALS, 300):
        position = position_of(plain.random_position(material, rng))
        for fen in (position.fen(), f"{position.fen()} - - 3 14"):
            assert Position.from_fen(fen) == Position.from_fen(f'"{fen}"') == position


FENS = ["4/Q3/2R1/1q2 w", "q3/1P2/4/1Q2 b"]
PGN = (
    f'[Event "Game #1; {{first"]\n[FEN "{FENS[0]} - - 0 1"]\n\n'
    '1. Rd2 {better than\n[FEN "4/Q3/2R1/q3 w"]\n} Qb2 ; or 4/Q3/3R/q3 w\n1/2-1/2\n\n'
    f'[Event "The \\"second\\""]\n[SetUp "1"]\n[FEN "{FENS[1]} - - 0 1"]\n\n'
    "1... Qxb3 2. Qxb3# 1-0\n"
)


@pytest.mark.parametrize(
    "text",
    [
        PGN,
        PGN.replace("\n", "\r\n"),
        PGN.replace("\n\n", "\n"),
        f"My games\n```pgn\n{PGN}```",
        f'[FEN "{FENS[0]}"]\n[FEN "{FENS[1]}"]',
        f'[Event "?"] [FEN \u201c{FENS[0]}\u201d] 1. Rd2 *\n[Event "?"] [fen "{FENS[1]}"] *',
        f'[FEN "{FENS[0]}"]\n#2Q1/1n2/RP2/3q w\n{FENS[1]}',
        f"# two positions\n{FENS[0]}\n\n#2Q1/1n2/RP2/3q w\n{FENS[1]} # the last",
        "fen,4/Q3/2R1/1q2,w\nFEN;q3/1P2/4/1Q2;b",
        f"FEN\n{FENS[0]}\nq3/1P2/4/1Q2;b",
        f"fen,dtq\n{FENS[0]},3\n# q3/4/4/1Q2 w,0\n,\nfen,dtq\n{FENS[1]},-4\n",
        f'My list\r\nNo.;"Note; short"; Fen \r\n#1;"two\r\nlines";{FENS[0]}\r\n2;\u2019t;{FENS[1]}',
        f"\tparent\tFEN\n0\tq3/4/4/1Q2 w\t{FENS[0]}\n1\t\t{FENS[1]}",
        "fen,side,winner\n4/Q3/2R1/1q2,w,black\nq3/1P2/4/1Q2,b,white",
        "fen,turn\n4/Q3/2R1/1q2,True\nq3/1P2/4/1Q2,False",
        "Side to move,fen\n1,4/Q3/2R1/1q2\n0,q3/1P2/4/1Q2",
        "fen,winner,turn\n4/Q3/2R1/1q2,black,White to move\nq3/1P2/4/1Q2,white,b",
        f",fen\n0,{FENS[0]}\n1,{FENS[1]}",
        f"id,fen\n#A1,{FENS[0]}\n#N/A,{FENS[1]}",
        f'id\tfen\n"Best" move\t{FENS[0]}\n"4"" board"\t"{FENS[1]}"',
        f"id,fen\n1,{FENS[0]}\nfen,id\n{FENS[1]},2",
        f"Two:\n```csv\nid,fen\n1,{FENS[0]}\n2,{FENS[1]}\n```\nThat is all.",
        f"Two:\n```\n#1 {FENS[0]}\n#2 {FENS[1]}\n```\nThat is all.",
        f'[FEN "{FENS[0]}"]\n\n1. Rd2# 1-0[FEN "{FENS[1]}"]\n\n*',
        f'[FEN "{FENS[0]}"]\n\n{{\nq3/4/4/1Q2 w\noh :-{{ }} *\n[FEN "{FENS[1]}"]',
    ],
)
def test_file_of_positions_gives_each_fen_line_and_fen_tag(text):
    assert list(parse_positions(text, "text").fens()) == FENS


@pytest.mark.parametrize(
    "string",
    [
        '"A. O\u2019Neill"',
        '"Café «Central»"',
        '"the \u201cbest\u201d; \u201eone\u201c"',
        '"\uff02wide\uff02 \uff3c"',
        "\u201cO\u2019Neill; «Central»\u201d",
        "\u201eeins\u201c",
        "« un »",
    ],
)
def test_quotes_inside_a_string_do_not_end_it(string):
    pgn = "".join(f'[Event "?"]\n[White {string}]\n[FEN "{fen}"]\n\n*\n' for fen in FENS)
    epd = "".join(f"{fen} - - id {string}; c1 {string};\n" for fen in FENS)
    for text in (pgn, epd):
        assert list(parse_positions(text, "text").fens()) == FENS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'[Event "?"]\n[Site "?"]\n\n1. e4 *\n\n{PGN}', "line 1: this PGN game has no [FEN"),
        (f'{PGN}\n[Site "?"]\n\n1. e4 *', "line 15: this PGN game has no [FEN"),
        (f'[Event "?"]\n\n{PGN}', "line 1: this PGN game has no [FEN"),
        (PGN.replace("q3/1P2", "q3/1P3"), "line 11: FEN 'q3/1P3/4/1Q2 b - - 0 1': rank 3 has 5"),
        (f"{FENS[0]}\n{FENS[1]} moves a4b1", "line 2: FEN 'q3/1P2/4/1Q2 b moves a4b1', move 1"),
        ("# nothing", "holds no FEN"),
        ("4/4/2q1/QR2 b,-4", "or nothing. Columns need a header"),
        (f"board;dtq\n{FENS[0]};3", "line 1: FEN 'board;dtq': it has 1 rank"),
        (f"{FENS[1]} moves a4a3, b1d4", "move 2: 'b1d4' is not a legal move"),
        (f'a,fen\n"b\nc",{FENS[0]}\nd,q3/4/1Q2 w', "line 4: FEN 'q3/4/1Q2 w': it has 3 ranks"),
        (f"id,fen\n1,{FENS[0]}\n2\n", "line 3: the column `fen` is empty"),
        (f'fen,note\n{FENS[0]},"open\n{FENS[1]},\n', "line 2: a quote opens a cell here"),
        (f"fen,FEN\n{FENS[0]},{FENS[1]}", "line 1: several columns are named `fen`"),
        ("fen,turn\n4/Q3/2R1/1q2 w,b", "line 2: the row names both White and Black"),
        ("fen,turn\n4/Q3/2R1/1q2,12", "line 2: the side to move is w or b, not '12'"),
        ("id,fen\n1,4/Q3/2R1/1q2,b", "line 2: 'b' stands beyond the last column"),
        (f"fen,id\n{FENS[0]},1\n#N/A,2", "line 3: FEN '#N/A'"),
        (f'id\tfen\n"Tis\t{FENS[0]}\n2\t{FENS[0]}\nboard 4"\t{FENS[1]}', "line 2: a quote opens"),
        (f"id,fen\n{'x' * 2**18},{FENS[0]}", "line 2: field larger than field limit"),
        ("2Q1/1n2/RP2/3q w - - 0 1 c4b3", "write the word `moves` before 'c4b3'"),
        ("2Q1/1n2/RP2/3q w - - bm Qc3; 1. Qc3", "write the word `moves` before '1. Qc3'"),
        ("2Q1/1n2/RP2/3q w - - 0 1 then c4b3", "'then c4b3' should be"),
        (f'[FEN "{FENS[0]}"]\n\n1. Rd2 * 1. Rd2', "line 3: this PGN game has no [FEN"),
        (f'[FEN "{FENS[0]}"]\n\n1. Rd2 {{open\n', "line 3: this comment is not closed"),
        (PGN.encode("utf-16") + f"{PGN}\n".encode(), "is no move, tag or comment of PGN"),
        (CLEAN, "standard input is a game file: add --game N"),
    ],
)
def test_bad_file_of_positions_names_the_line(tb, text, message):
    result = tb("probe", "-", stdin=text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_pgn_that_probe_writes_can_be_piped_into_it(tb, six_pieces):
    def probe(*arguments, stdin):
        return tb("probe", "-", *arguments, "--tables", six_pieces, stdin=stdin).stdout

    fens = "\n".join([*FENS, "3Q/1n1N/1p1q/1P2 w"])
    assert probe(stdin=probe("--format", "pgn", stdin=fens)) == probe(stdin=fens) != ""


def test_probe_reads_the_csv_that_find_writes_from_a_file(six, tmp_path):
    found = six("find", "QRvQ", "--count", 3, "--format", "csv").stdout
    (tmp_path / "found").write_text(found)
    probed = six("probe", tmp_path / "found", "--format", "csv").stdout
    assert len(probed.splitlines()) == 4
    assert [row.split(",")[:2] for row in probed.splitlines()] == [
        row.split(",")[:2] for row in found.splitlines()
    ]
    assert "leave out --game" in six("probe", tmp_path / "found", "--game", 1).stderr
    assert "gone.csv: No such file" in six("probe", tmp_path / "gone.csv").stderr


def test_pasted_text_is_told_to_be_fen_or_games():
    example = Position.from_fen("q3/1P2/4/1Q2 w")
    assert read_positions("# a comment\nFen: q3/1P2/4/1Q2 w", "text") == [(example, None)]
    assert read_positions(f"14/03/2026: q3/1P2/4/1Q2\n{CLEAN}", "text")[0] == (example, 1)


def test_pasted_table_or_short_fen_is_read_as_a_file_would_be():
    [(position, _)] = read_positions("fen,turn\n4/Q3/2R1/1q2,False", "text")
    assert position.fen() == "4/Q3/2R1/1q2 b"
    for text, cause in [
        ("q3/1P2 w", "it has 2 ranks"),
        ("fen,winner\n4/Q3/2R1/1q2,black", "needs a side to move"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_positions(text, "text")


@pytest.mark.parametrize("name", ["QRvQN", "qrvqn", "RQ-NQ", "QR vs QN", "QR\xa0VS. QN\r\n"])
def test_material_as_it_is_typed(name):
    assert str(parse_material(name)) == "QRvQN"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("KQvK", "no kings"),
        ("RvQ", "White has no queen"),
        ("QvQRRRRR", "unreachable"),
        ("QR", "as in"),
    ],
)
def test_bad_material_names_the_cause(tb, name, message):
    result = tb("build", name)
    assert result.exit_code == 2
    assert message in result.stderr


def random_games(seed):
    rng = random.Random(seed)
    return [
        (board_of(position_of(plain.random_position(material, rng))), rng.randint(1, 300))
        for material in rng.sample(MATERIALS, rng.randrange(5))
    ]


@given(
    st.integers(),
    st.sampled_from([" ", "\t", ",", ";;", "\xa0"]),
    st.sampled_from(["\n", "\r", " "]),
)
def test_formatting_then_parsing_returns_the_same_games(seed, gap, line_end):
    games = random_games(seed)
    parsed = parse_games(format_games(games).replace(" ", gap).replace("\n", line_end), "text")
    assert [(parsed.board(number), m) for number, m in enumerate(parsed.m_values)] == games


def test_listed_games_keep_the_order_of_their_pieces():
    text = "2\n3 2 4\nP B 3\nQ B 1\nR A 1\nN D 4\nQ A 4\n1 1 6\nQ B 1\nQ A 4\n"
    titled = text.replace("1 1 6", "Game two\n1 1 6")
    assert format_listed_games(parse_listed_games(titled, "text")) == text


PARSERS = {
    "games": (lambda text: parse_games(text, "text"), CLEAN),
    "marbles": (
        lambda text: parse_boards(text, "text"),
        5 * "BoooooRo\n" + 3 * "oooooooo\n",
    ),
    "fen": (Position.from_fen, "rnbq/p2p/P2P/QBNR w - - 0 1"),
    "materials": (parse_materials, "QRvQN qp vs qb"),
}
SCRAPS = (
    st.text() | st.text('QRBNPKqrbnpoOABCDv0123456789 \n/#,.-"{}[]\u0663\xb2') | st.just("9" * 5000)
)


def error_of(parse, text):
    """Give the message of our own error, or "" if there is none. Any other error is raised."""
    try:
        parse(text)
    except InputError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("kind", PARSERS)
@given(place=st.integers(0, 80), cut=st.sampled_from([0, 1, 2, 9, 99]), scrap=SCRAPS)
def test_any_text_gives_a_result_or_our_own_error(kind, place, cut, scrap):
    parse, valid = PARSERS[kind]
    for text in (scrap, valid[:place] + scrap + valid[place + cut :]):
        message = error_of(parse, text)
        assert message.isprintable()
        assert len(message) < 400


@pytest.mark.parametrize("command", ["query", "marbles"])
@given(data=st.binary(), start=st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf", b"1\n"]))
def test_any_bytes_give_a_result_or_our_own_error(tb, command, start, data):
    result = tb(command, stdin=start + data)
    assert result.exit_code == 0 or (result.exit_code, result.stdout) == (2, "")
