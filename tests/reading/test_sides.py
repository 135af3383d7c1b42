"""The side to move is the true one, or the text is refused. It is never guessed."""

import random
import re
from collections import Counter

import plain
import pytest
from support import position_of

from tablebase import InputError, Position
from tablebase.reading.fen_file import parse_position, parse_positions

BOARD = "4/Q3/2R1/1q2"  # White wins this, but Black, to move, draws.
MATERIALS = plain.materials_up_to(6)


def written(text):
    return re.sub(r"\bB(?![a-z])", BOARD, text)


def sides_in(text):
    return "".join(fen[-1] for fen in parse_positions(written(text), "text").fens())


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("B", "w"),
        ("B\n\nB b - - 3 14\nB_b_-_-_0_1\nB/\n", "wbbw"),
        ("B moves c2d2\nB Moves: Rd2, Qb2\nB", "bww"),
        ('\ufeff"FEN"\r\n"B"\r\nfen\r\n\u201cB\u201d', "ww"),
        ("# fen\nB\n4 / Q3 / 2R1 / 1q2", "ww"),
        ("fen,,\nB,,", "w"),
        ("```\nB\n```", "w"),
        ("fen,turn\nB,-1\nB,1\nB,\u22121\nB,+1\nB,-1.0\nB, 1.00", "bwbwbw"),
        ("fen,turn\nB,-1E+00\nB,1.000000000000000000e+00", "bw"),
        ("fen,turn\nB,Black_to_move\nB,WhiteToMove\nB b,", "bwb"),
        ("# turn,fen\n0,B\n1,B\n# turn,fen\n0,B", "bwb"),
        ("#turn;fen\n0;B", "b"),
        ("# Saved today\n# fen\tturn\nB\t0.0", "b"),
        ("# FEN\nturn,fen\n0,B", "b"),
        ("#,fen\n0,B w\n#,fen\n1,B b", "wb"),
        ("fen,turn\nB,0\nfen,turn\nB,-1", "bb"),
        ("# White to move\nB b\nB\tb", "bb"),
    ],
)
def test_side_is_read(text, sides):
    assert sides_in(text) == sides


@pytest.mark.parametrize(
    ("text", "line", "other"),
    [
        ("fen,task\nB,Black to play", 2, "task"),
        ("# Black to move\nB", 2, "# Black to move"),
        ('[FEN "B"]\n\n1... Qd1', 1, '[FEN "B"]'),
        ('[FEN "B w"] *\nB', 2, '[FEN "B w"] *'),
        ("B\n# All have Black to move.", 1, "# All have Black to move."),
        ("B # Black", 1, "# Black"),
        ("B moves Rd2 #b", 1, "#b"),
        ("B moves Rd2\nb1 B", 2, "b1 B"),
        ("Schwarz am Zug\nfen\nB", 3, "Schwarz am Zug"),
        ("For Black:\n```\nB\n```", 3, "For Black:"),
        ("```black\nB\n```", 2, "black"),
        ("\u265a B", 1, "\u265a B"),
        ("... B", 1, "... B"),
        ("B \ufffd\ufffd", 1, "\ufffd\ufffd"),
        ('B b - - c0 "and the next";\nB', 2, 'c0 "and the next";'),
        ("Black: B b\nB", 2, "Black: B b"),
        (",fen\n0,B", 2, "0,B"),
        ("fen,\nB,b", 2, "b"),
        ("fen,black to move\nB,1", 2, "black to move"),
        ("fen,Turn #\nB,1", 2, "Turn #"),
        ("fen,turn\nB,", 2, "turn"),
    ],
)
def test_fen_among_other_text_needs_its_side(tb, text, line, other):
    result = tb("probe", "-", stdin=written(text))
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"standard input, line {line}: " in result.stderr
    assert f"the text also holds {written(other)!r}. Write w or b after" in result.stderr
    for read in (parse_position, Position.from_fen):
        with pytest.raises(InputError):
            read(written(text))


@pytest.mark.parametrize(
    "cell", ["2", "-0", "--1", "1-", "-w", "_1", "0.1", "-true", "true to move", "w.0", "#1", "-"]
)
def test_side_column_holds_only_the_listed_spellings(cell):
    with pytest.raises(
        InputError, match=re.escape(f"line 2: the side to move is w or b, not {cell!r}")
    ):
        sides_in(f"fen,turn\nB w,{cell}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fen,turn\nB,0\nB,-1", "line 3: 0 and -1 in one column"),
        ("fen,turn\nB w,-1", "line 2: the row names both White and Black"),
        ("id,fen\n# turn,fen\n0,B", "line 2: this may be a comment or a header"),
        ("# turn,fen\n0,B\n# id,fen\n1,B", "line 3: this may be a comment or a header"),
        ("# board,winner\nB,black", "line 2: 'black' is in a column of its own"),
    ],
)
def test_column_with_two_readings_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        sides_in(text)


def test_from_fen_takes_a_label_or_a_tag_but_no_table():
    for text in ('[FEN "B b - - 0 1"]', "Puzzle 3, easy:\nB b"):
        assert Position.from_fen(written(text)).fen() == f"{BOARD} b"
    with pytest.raises(InputError, match="in a column of its own"):
        Position.from_fen(written("fen,winner\nB,black"))


# Each pair is Black's spelling, then White's.
LISTED = [("b", "w"), ("BLACK", "White"), ("False", "True"), ("0", "1"), ("-1", "1")]
LISTED += [("\u22121", "+1"), ("-1.0", "1.0"), ("Black to move", "White to move")]
UNLISTED = [("Black to play", "White to play"), ("noirs", "blancs"), ("\u25cf", "\u25cb")]
UNLISTED += [("2nd", "1st"), ("-", "+"), ("1...", "1."), ("\ufffd\ufffd", "\ufffd"), ("(B)", "(W)")]
# Each form gives the lines above the positions, and those of one position.
SIDE_COLUMNS = [
    ("fen,turn\n", "{fen},{side}\n"),
    ("# turn,fen\n", "{side},{fen}\n"),
    ("My list\nSide to move;id;FEN\n", '"{side}";0;"{fen}"\n'),
    ("#fen\tstm\n", "{fen}\t{side}\n"),
]
HINTS = [
    ("fen,task\n", "{fen},{side}\n"),
    ("# who;fen\n", "{side};{fen}\n"),
    (",fen\n", "{side},{fen}\n"),
    ("fen,\n", "{fen},{side}\n"),
    ("", "{side} {fen}\n"),
    ("", "# {side}\n{fen}\n"),
    ("fen\n", "{fen} # {side}\n"),
    ("", "{fen}\n# {side}\n"),
    ("", "Turn: {side}\n```\n{fen}\n```\n"),
    ("", '[FEN "{fen}"]\n[ToMove "{side}"]\n\n*\n'),
    ("", '[FEN "{fen}"]\n\n{{{side}}} *\n'),
]


def test_generated_files_give_their_true_sides_or_are_refused():
    rng, outcomes = random.Random(1), Counter()
    for _ in range(3000):
        head, row = form = rng.choice(SIDE_COLUMNS + HINTS)
        spelling, share_with_side = rng.choice(LISTED + UNLISTED), rng.choice([0, 0.5, 1])
        text, expected, all_have_sides = head, [], True
        for material in rng.sample(MATERIALS, rng.randint(1, 3)):
            position = position_of(plain.random_position(material, rng))
            has_side = rng.random() < share_with_side
            fen = position.fen() if has_side else position.fen()[:-2]
            text += row.format(fen=fen, side=spelling[position.turn])
            expected.append(position.fen())
            all_have_sides &= has_side
        text = text.replace("\n", rng.choice(["\n", "\r\n"]))
        must_be_read = spelling in LISTED if form in SIDE_COLUMNS else all_have_sides
        try:
            found = list(parse_positions(text, "text").fens())
        except InputError:
            found = None
        assert found == (expected if must_be_read else None), text
        outcomes[must_be_read] += 1
    assert min(outcomes[True], outcomes[False]) > 1000
