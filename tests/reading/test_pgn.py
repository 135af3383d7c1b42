"""Every game of a PGN file gives a result, or the file is refused."""

import random
from collections import Counter

import pytest

from tablebase import InputError
from tablebase.reading.fen_file import parse_positions

FENS = ["4/Q3/2R1/1q2 w", "q3/1P2/4/1Q2 b", "q3/4/4/1Q2 w"]
FIRST, SECOND, THIRD = (f'[FEN "{fen}"]' for fen in FENS)


def fens_in(text):
    return list(parse_positions(text, "text").fens())


@pytest.mark.parametrize(
    "movetext",
    [
        "1. -- Qb2 2.-- --\n-- *",
        "1. Z0 0000 *",
        "1. Rd2 +- Qb2 -+ 2. Qa1+- Qb1-+ = +/- =+ += -/+ $18 N *",
        "1. Rd2\u203c \u00b1 \u2213 \u2a72 \u221e +\u2212 \u25a1 \u2192 *",
        "1\u2026 \u265bb2 \u00bd\u2013\u00bd",
        f"1. Rd2 {{unlike {THIRD}, which is drawn, or\n{THIRD}\nwhich is too}} *",
        f"1. Rd2 {{1-0 after {FENS[2]} [%eval 3] {{ }} ; see {THIRD}\n*",
        f"*\n% {THIRD} 1. Qa1 *\n; {THIRD} 1. Qa1 *\n# {THIRD} 1. Qa1 *",
    ],
)
def test_valid_movetext_is_ignored(movetext):
    assert fens_in(f"--- Games ---\n{FIRST}\n\n{movetext}\n\n{SECOND}\n\n*") == FENS[:2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{FIRST}\n\n1. Rd2 {{a *\n\n{SECOND}\n\n*\n\n{THIRD}\n\n{{b}} *", "line 3: this comment"),
        (f"{FIRST}\n1. Rd2 {{a\n{SECOND}\n1... Qa3 b}}", "line 2: this comment"),
        (f"{FIRST} {{a *\n{FENS[1]}\n{{b}}", "line 1: this comment"),
        (f'{FIRST} {{a\n[Event "no FEN"]\n1. e4 {{b}} *', "line 1: this comment"),
        (f"{{Mine\n{FIRST}\n{{b}} *\n{SECOND}", "line 1: this comment"),
        (f"{FIRST} *\n{{{SECOND[1:]}\n1... Qa3 {{b}} *", "line 2: this comment"),
        (f"{FIRST} 1. Rd2 ; a * {SECOND}", "line 1: this comment"),
        (f"{FIRST} 1. Rd2 # {SECOND} 1... Qa3", "line 1: this comment"),
        (f"{FIRST} 1. Rd2 \u00bd-\u00bd\n1. e4 *", "line 2: this PGN game has no"),
        (f"{FIRST} *\n1. -- *", "line 2: this PGN game has no"),
        (f'[FEN "q3/1P2 w]\n{SECOND}', "line 1: .* is no move, tag or comment"),
    ],
)
def test_game_that_would_be_lost_is_an_error(text, message):
    with pytest.raises(InputError, match=message):
        fens_in(text)


def test_title_hides_no_game_on_its_line():
    assert fens_in(f'Mine: [Event "#A"] {FIRST}\n{SECOND}') == FENS[:2]


def test_file_with_one_slip_gives_every_game_or_is_refused():
    rng, outcomes = random.Random(1), Counter()
    for _ in range(3000):
        words = []
        for tag in (FIRST, SECOND, THIRD):
            words += rng.choice([[tag], ['[Event "?"]', tag], [tag, '[Site "}"]']])
            words += [rng.choice(["1. Qa1", "1... Qa1", "1. --", "{first} 1. Qa1"])]
            words += rng.choices(["{good}", "(2. b3)", "+-", "Qxb2#"], k=rng.randrange(3))
            words += rng.choice([[], ["*"], ["1-0"]])
        text = rng.choice([" ", "\n", "\n\n"]).join(words)
        assert fens_in(text) == FENS
        place = rng.randrange(len(text))
        slip = rng.choice(["", "", "{", "{", *'}()[]"\\'])
        text = text[:place] + slip + text[place + (not slip) :]
        try:
            found = [fen[:-2] for fen in fens_in(text)]
        except InputError:
            outcomes["refused"] += 1
        else:
            assert found == [fen[:-2] for fen in FENS], text
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 300
