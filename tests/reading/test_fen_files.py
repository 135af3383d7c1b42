"""Known positions, written in every form, come back as those very positions or as an error."""

import csv
import io
import random
from collections import Counter

import plain
import pytest
from support import position_of

from tablebase import InputError, Position
from tablebase.game.position import board_of
from tablebase.kernels._search import format_fens, pack_plain_fen
from tablebase.reading.fen_file import parse_positions

MATERIALS = plain.materials_up_to(14)
LABELS = ["one", "7", "0", "#1", "#A1", "#N/A", '"Tis', 'board 4"', '"Best" move', "a, b", "x;y"]
LABELS += ["black", "White", "False", "b", "fen", "{", "}", "[x]", "1-0", "e4", "", "é", "1/2"]
SIDES = [("b", "w"), ("Black", "White"), ("False", "True"), ("0", "1"), ("B to move", "W to move")]
ENDINGS = ["", " - - 0 1", " - - 12 40", ' - - bm Qa1; c1 "4/4/4/Qq2 b";', " # b", " - - id x"]


def fen_of(position, rng):
    return position.fen() + rng.choice(ENDINGS)


def as_list(positions, rng):
    for position in positions:
        yield rng.choice(["", "", "\n", "# 4/4/4/Qq2 b\n"])
        label = rng.choice(["", "", *(f"{label} " for label in LABELS if label[1:2] not in "AN")])
        yield f"{label}{fen_of(position, rng)}\n"


def as_table(positions, rng):
    delimiter, spelling = rng.choice(",;\t"), rng.choice(SIDES)
    side_column = rng.choice(["", "", "turn", "Side", "to_move", "who"])
    names = [
        "fen",
        *rng.sample(["id", "note", "winner"], rng.randint(1, 3)),
        *[side_column] * bool(side_column),
    ]
    rng.shuffle(names)
    rows = [names]
    for position in positions:
        ranks = position.fen().split()[0]
        fen = ranks if side_column and rng.random() < 0.7 else fen_of(position, rng)
        known = {"fen": fen, side_column: spelling[position.turn]}
        rows.append([known.get(name) or rng.choice([*LABELS, "two\nlines"]) for name in names])
    if rng.random() < 0.5:  # A spreadsheet quotes its cells, and a quick script does not.
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
        yield text.getvalue()
    else:
        yield from (
            delimiter.join(cell.split(delimiter)[0] if "/" not in cell else cell for cell in row)
            + "\n"
            for row in rows
        )


def as_pgn(positions, rng):
    comments = [
        "",
        "{\n4/4/4/Qq2 w\noh :-{ }",
        '{[FEN "4/4/4/Qq2 w"]}',
        "; 4/4/4/Qq2 w\n",
        "(1. b3 $2)",
    ]
    for position in positions:
        event = rng.choice(LABELS).replace('"', '\\"')
        tags = [f'[FEN "{position.fen()} - - 0 1"]', f'[Event "{event}"]']
        yield rng.choice(["\n", " "]).join(rng.sample(tags, 2))
        yield f"\n\n1. Qa1! {rng.choice(comments)} bxc1=N# {rng.choice(['1-0', '*', '1/2-1/2'])}\n"


@pytest.mark.parametrize("seed", range(4))
def test_written_positions_are_read_back_or_refused_and_never_changed(seed):
    rng, outcomes = random.Random(seed), Counter()
    for _ in range(500):
        text, expected, form = "", [], rng.choice([as_list, as_table, as_pgn])
        for _ in range(rng.choice([1, 1, 2])):  # Files are joined, with or without a line end.
            names = rng.choices(MATERIALS, k=rng.randint(1, 3))
            positions = [position_of(plain.random_position(name, rng)) for name in names]
            text += "".join(form(positions, rng))
            text = text.rstrip() if form is as_pgn and rng.random() < 0.5 else text
            expected += [position.fen() for position in positions]
        text = rng.choice(["{}", "{}", "Here:\n```\n{}\n```\nBye"]).format(text)
        try:
            found = list(parse_positions(text, "text").fens())
        except InputError:
            outcomes[form, "refused"] += 1
        else:
            assert found == expected, text
            outcomes[form, "read"] += 1
    assert outcomes[as_pgn, "refused"] == outcomes[as_list, "refused"] == 0
    assert outcomes[as_table, "read"] > 50


@pytest.mark.kernels
def test_compiled_reader_and_writer_agree_with_the_plain_ones():
    rng, read = random.Random(1), 0
    for material in rng.sample(MATERIALS, 2000):
        position = position_of(plain.random_position(material, rng))
        fen, packed = position.fen(), board_of(position) + bytes([position.turn])
        assert format_fens(packed[:16], packed[16:]) == [fen]
        assert pack_plain_fen(fen) == pack_plain_fen(f"{fen} - - 0 1") == packed
        place = rng.randrange(len(fen))
        changed = (
            fen[:place] + rng.choice(["", *"1234/QqPpKwb .é\0"]) + fen[place + rng.randrange(2) :]
        )
        if packed := pack_plain_fen(changed):
            assert Position.from_fen(changed) == Position(packed[:16], bool(packed[16]))
            read += 1
    assert read > 50
