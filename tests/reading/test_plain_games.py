"""The compiled reader of plain games must never change what a text means."""

import random

import plain
import pytest
from support import GAMES, position_of

from tablebase import InputError
from tablebase.game.position import board_of
from tablebase.kernels._search import read_plain_games
from tablebase.reading import game_file
from tablebase.reading.game_file import parse_games
from tablebase.reading.game_writer import format_games

pytestmark = pytest.mark.kernels
MATERIALS = plain.materials_up_to(14)
SCRAPS = [
    *"QRBNPKqrbnpABCDEabcde@`0123456789 \n\r\t\f\0,;#-+.\x11\x1a\xa0\u0151\ufffd\U00010051",
    *["", "", "\r\n", ".0", "00", "9" * 17, "9" * 18, "9" * 40, "\nGame 2\n", "\nYES\n", " Q A 1"],
]


def outcome(text):
    try:
        return list(parse_games(text, "text"))
    except InputError as error:
        return str(error)


def mutated_file(rng):
    positions = [plain.random_position(name, rng) for name in rng.sample(MATERIALS, 3)]
    text = format_games((board_of(position_of(each)), rng.randint(1, 12)) for each in positions)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 5])):
        place = rng.randrange(len(text) + 1)
        text = text[:place] + rng.choice(SCRAPS) + text[place + rng.choice([0, 1, 1, 1, 6]) :]
    text = rng.choice([str, str, str.lower, str.strip])(text)
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n", " "]))


def test_any_text_gives_the_same_games_or_error_without_the_compiled_reader(monkeypatch):
    rng = random.Random(1)
    texts = [mutated_file(rng) for _ in range(3000)]
    found = list(map(outcome, texts))
    monkeypatch.setattr(game_file, "read_plain_games", lambda _, start, __: (start, b"", b""))
    for text, fast in zip(texts, found, strict=True):
        assert fast == outcome(text), text
    errors = [each for each in found if isinstance(each, str)]
    assert 500 < len(errors) < len(texts) - 500
    for cause in ("is taken", "unreachable", "2 queens", "promoted", "off the board", "m must be"):
        assert any(cause in error for error in errors), cause


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_plain_games_are_all_read_by_the_compiled_reader(monkeypatch, line_end):
    games = (GAMES / "mixed.txt").read_text().partition("\n")[2]
    monkeypatch.delattr(game_file._Parser, "_read_game")
    text = f"3000\n{games}Second part\n{games}{games}".replace("\n", line_end)
    assert len(parse_games(text, "text")) == 3000


def test_compiled_reader_stays_within_a_text_that_ends_anywhere():
    text = "2 1 13 Q B 1 P B 3 Q A 4"
    for length in range(len(text)):
        for start in (0, length, length + 5):
            assert read_plain_games(text[:length], start, 9) == (start, b"", b"")
    assert read_plain_games(text, 0, 9)[0] == len(text)
