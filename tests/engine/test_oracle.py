import random
import threading
from array import array

import plain
import pytest
from support import position_of

from tablebase import Position
from tablebase.engine.oracle import Detail, Oracle, Unknown
from tablebase.game.distance import ANY_M
from tablebase.game.line import move_keeping
from tablebase.kernels.packed import PackedBoards
from tablebase.store.tables import Tables

pytestmark = pytest.mark.kernels
LONGEST_WIN = Position.from_fen("3Q/1n1N/1p1q/1P2 w")


def random_positions(pieces, count, seed):
    rng = random.Random(seed)
    names = rng.choices(plain.materials_up_to(pieces), k=count)
    draws = plain.quiet_position, plain.quiet_position, plain.random_position
    return [position_of(rng.choice(draws)(name, rng)) for name in names]


def packed(positions):
    boards = PackedBoards()
    for position in positions:
        boards.add(position)
    return boards


def test_best_move_from_the_tables_is_the_first_legal_one_that_keeps_the_distance(tables):
    positions = random_positions(6, 3000, 1)
    found = Oracle(Tables(tables.folder, 2**28), 0).results(
        packed(positions), None, Detail.BEST_MOVE
    )
    for position, (_, dtq, move, source) in zip(positions, found, strict=True):
        assert (dtq, source) == (tables.probe(position), "table")
        assert move == (move_keeping(position, dtq, tables.probe) if dtq else None), position
    assert len({result.move for result in found}) > 200


@pytest.mark.parametrize("detail", Detail)
def test_batch_gives_each_board_the_result_that_it_gets_alone(six_pieces, detail):
    positions, rng = random_positions(9, 150, 2) + random_positions(6, 50, 3), random.Random(2)
    limits = array("q", [rng.randint(1, 10) for _ in positions])
    oracle = Oracle(Tables(six_pieces, 2**28), 60, jobs=2)
    alone = [oracle.afresh().result(*game, detail) for game in zip(positions, limits, strict=True)]
    assert oracle.results(packed(positions), limits, detail) == alone
    assert len({(result.wins, result.source) for result in alone}) == 4


def test_rows_are_grouped_by_material_and_side_to_move():
    positions = random_positions(3, 300, 4) + random_positions(14, 300, 4)
    expected = {}
    for row, position in enumerate(positions):
        expected.setdefault((position.material, position.turn), []).append(row)
    groups = packed(positions).groups
    assert {(str(material), turn): list(rows) for material, turn, rows in groups} == expected
    assert len(groups) == len(expected)


def test_unknown_says_how_deep_the_search_went_and_why_it_ended(tmp_path):
    tables, stop = Tables(tmp_path, 0), threading.Event()
    stop.set()
    assert Oracle(tables, 60).distance(LONGEST_WIN, plies=4) == Unknown(4, timed_out=False)
    for oracle in (Oracle(tables, 0), Oracle(tables, 60, stop=stop)):
        assert oracle.distance(LONGEST_WIN) == Unknown(6, timed_out=True)
        [result] = oracle.results(packed([LONGEST_WIN]), array("q", [ANY_M]), Detail.ANSWER)
        assert result.wins == Unknown(6)


def test_unknown_cannot_be_mistaken_for_an_answer():
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(Unknown(6))
