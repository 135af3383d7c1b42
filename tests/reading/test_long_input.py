"""Long runs of one fragment, which `benchmarks/fuzz_readers.py` searches for at random.

Nothing here is timed. A reader that takes quadratic time needs far longer for each of these than
the limit that every test has.
"""

import pytest

from tablebase import InputError, Position
from tablebase.game.fen import count_fens
from tablebase.game.material import parse_materials
from tablebase.reading.fen_file import parse_positions
from tablebase.reading.game_file import parse_games
from tablebase.reading.marble_file import parse_boards
from tablebase.util.wording import parse_size

LONG = 2**21


@pytest.mark.parametrize(
    ("read", "start", "fragment"),
    [
        (parse_games, "", "1"),
        (parse_games, "1\n1 ", "\u0301\u0316"),
        (parse_boards, "", " "),
        (parse_boards, "R,", " "),
        (parse_positions, '[FEN "', "\\"),
        (parse_positions, '[Event "?"]\n', "{"),
        (parse_positions, '[Event "?"]\n4/4/4/Qq2 w - - id ', ' \\"'),
        (parse_positions, "fen,dtq\n", "a"),
    ],
)
def test_file_with_a_long_run_is_refused(read, start, fragment):
    with pytest.raises(InputError, match=r"^the file"):
        read(start + fragment * (LONG // len(fragment)) + "x.", "the file")


@pytest.mark.parametrize(
    ("read", "start", "fragment"),
    [
        (parse_size, "8", " "),
        (parse_materials, "Q", "\u0301\u0316"),
        (Position.from_fen("q3/1P2/4/1Q2 w").play, "Qc1", "!"),
    ],
)
def test_argument_with_a_long_run_is_refused_in_few_words(read, start, fragment):
    with pytest.raises(InputError) as refusal:
        read(start + fragment * (LONG // len(fragment)) + "x")
    assert len(str(refusal.value)) < 200


def test_long_run_of_slashes_holds_no_fen():
    assert count_fens("#1\n" + "/" * LONG) == 0
