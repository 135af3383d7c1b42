"""Moves and positions, written and read back."""

import random

import plain
import pytest
from support import position_of

from tablebase import InputError, Position
from tablebase.game.pgn import format_pgn


def test_every_move_and_the_position_after_it_read_back():
    rng = random.Random(1)
    for material in rng.sample(plain.materials_up_to(14), 40):
        position = position_of(plain.random_position(material, rng))
        for move in position.legal_moves:
            san, after = position.san(move), position.play(move)
            bare = san.translate(str.maketrans("", "", "x=#"))
            for text in (san, bare, move.uci(), bare[:-1] + bare[-1].lower()):
                if text in (san, move.uci()) or text[0] != "b" or "B" not in position.material:
                    assert position.play(text) == after
            assert Position.from_fen(after.fen()) == after


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Rb2", "ambiguous .* Rab2 or Rcb2"),
        ("b4", "ambiguous .* b4=R or b4=B or b4=N"),
        ("b4=Q", "not a legal move"),
        ("a4=R", "not a legal move"),
        ("Qd4", "not a legal move"),
        ("Qc1=R", "not a legal move"),
        ("castle", "cannot read"),
        ("", "cannot read"),
    ],
)
def test_bad_move_is_illegal_ambiguous_or_unreadable(text, message):
    with pytest.raises(InputError, match=message):
        Position.from_fen("q3/1P2/R1R1/1Q2 w").play(text)


@pytest.mark.parametrize(
    ("fen", "text", "meaning"),
    [
        ("3q/4/BP2/2Q1 w", "bb3", "ambiguous .* b3 or Bb3"),
        ("3q/4/BP2/2Q1 w", "b3", "b2b3"),
        ("3q/4/BP2/2Q1 w", "b2-b3", "b2b3"),
        ("3q/4/BP2/2Q1 w", "bc4", "a2c4"),
        ("3q/4/BP2/2Q1 w", "ba2-c4", "a2c4"),
        ("3q/4/BP2/2Q1 w", "qc2", "c1c2"),
        ("q3/2n1/1P1B/2Q1 w", "bxc3", "b2c3"),
        ("q3/2n1/1P1B/2Q1 w", "bc3", "ambiguous .* bxc3 or Bxc3"),
        ("q3/2n1/3B/2Q1 w", "bxc3", "not a legal move"),
        ("q2B/2n1/1P1B/2Q1 w", "b2c3", "b2c3"),
        ("q2B/2n1/1P1B/2Q1 w", "b2xc3", "ambiguous .* bxc3 or B2xc3"),
    ],
)
def test_small_b_is_a_pawns_file_in_standard_notation_and_else_may_be_a_bishop(fen, text, meaning):
    position = Position.from_fen(fen)
    if " " in meaning:
        with pytest.raises(InputError, match=meaning):
            position.play(text)
    else:
        assert position.play(text) == position.play(meaning)


def test_pgn_is_in_the_export_format():
    rng = random.Random(1)
    longest = 0
    for material in rng.sample(plain.materials_up_to(14), 30):
        position = start = position_of(plain.random_position(material, rng))
        moves = []
        while len(moves) < 40:
            going_on = [move for move in position.legal_moves if position.play(move).legal_moves]
            if not going_on:
                break
            moves.append(rng.choice(going_on))
            position = position.play(moves[-1])
        lines = format_pgn(start, moves, None).splitlines()
        longest = max(longest, *map(len, lines))
    assert longest == 79
    tags = [line[1:].split()[0] for line in lines if line.startswith("[")]
    assert " ".join(tags) == "Event Site Date Round White Black Result FEN SetUp Variant"
