import random
from collections import Counter
from xml.etree import ElementTree

import plain
import pytest
from support import plain_of, position_of

from tablebase import KNIGHT, InputError, Move, Position
from tablebase.game.material import parse_material, tables_up_to

MOVE_COUNTS = {  # from Fairy-Stockfish, set up for this game
    "q3/1P2/4/1Q2 w": [13, 69, 727, 5544],
    "rnbq/p2p/P2P/QBNR w": [7, 46, 355, 2923],
    "3q/P3/3p/Q3 b": [10, 87, 876, 8786],
    "q3/2p1/1P2/3Q w": [11, 102, 844, 6745],
}


@pytest.mark.parametrize(("fen", "counts"), MOVE_COUNTS.items())
def test_move_trees_have_the_known_sizes(fen, counts):
    ours = [Position.from_fen(fen)]
    theirs = [plain_of(ours[0])]
    for count in counts:
        ours = [position.play(move) for position in ours for move in position.legal_moves]
        theirs = [c for p in theirs if not plain.is_over(p) for c in plain.moves(p).values()]
        assert len(ours) == len(theirs) == count


def test_moves_lead_where_the_plain_ones_do():
    rng = random.Random(1)
    for material in rng.sample(plain.materials_up_to(14), 300):
        start = plain.random_position(material, rng)
        position = position_of(start)
        played = {move.uci(): plain_of(position.play(move)) for move in position.legal_moves}
        assert played == plain.moves(start)
        assert len(set(map(position.san, position.legal_moves))) == len(played)
        assert Position.from_fen(position.fen()) == position == position.mirror().mirror()
        assert position.material == material


def test_black_pawn_must_promote_and_never_to_a_queen():
    moves = Position.from_fen("3q/Q3/2p1/4 b").legal_moves
    assert {move.uci() for move in moves if move.from_square == 6} == {"c2c1r", "c2c1b", "c2c1n"}


@pytest.mark.parametrize(
    ("fen", "move", "san"),
    [
        ("q3/1P2/4/1Q2 w", Move(9, 12, KNIGHT), "bxa4=N#"),
        ("3q/4/R2R/Q3 w", "a2b2", "Rab2"),
        ("1R1q/4/4/QR2 w", "b1b2", "R1b2"),
        ("3q/4/R2R/Q3 w", "d2d4", "Rxd4#"),
    ],
)
def test_algebraic_notation(fen, move, san):
    assert Position.from_fen(fen).san(move) == san


def test_illegal_move_is_refused():
    with pytest.raises(InputError, match="'b3b4q' is not a legal move"):
        Position.from_fen("q3/1P2/4/1Q2 w").play("b3b4q")


def test_materials_and_positions_have_the_known_counts():
    tables = tables_up_to(14)
    ordered = {str(material) for table in tables for material in (table, table.swapped())}
    assert ordered == set(plain.materials_up_to(14))
    assert len(ordered) == 13225
    sizes = Counter(table.pieces for table in tables)
    assert [sizes[pieces] for pieces in range(2, 10)] == [1, 4, 20, 59, 162, 342, 634, 957]
    assert sum(table.table_positions() for table in tables) == 147_827_417_075_072


@pytest.mark.parametrize("material", ["QPvQP", "QPPvQ", "QRRvQ"])
def test_position_count_is_that_of_a_listing(material):
    assert parse_material(material).positions() == len(plain.all_boards(material))


def test_notebook_picture_shows_each_piece():
    picture = ElementTree.fromstring(Position.from_fen("q3/1P2/4/1Q2 w")._repr_svg_())
    titles = [title.text for title in picture.iterfind(".//{*}title")]
    assert titles == ["white queen", "white pawn", "black queen"]
