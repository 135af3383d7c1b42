import random

import plain
import pytest
from support import plain_of, position_of

from tablebase import Position, Tablebase
from tablebase.game.position import board_of
from tablebase.kernels._search import Search, short_distances
from tablebase.search.deepening import Deepening, Searcher
from tablebase.search.known_tables import KnownTables

pytestmark = pytest.mark.kernels
CROWDED = [name for name in plain.materials_up_to(14) if len(name) > 10]


@pytest.mark.parametrize(("depth", "count"), [(3, 200), (5, 20)])
def test_short_search_equals_the_plain_minimax(depth, count):
    rng = random.Random(depth)
    for material in rng.sample(CROWDED, count):
        position = position_of(plain.quiet_position(material, rng))
        position = position if position.turn else position.mirror()
        [plies] = short_distances(board_of(position), bytes([depth]))
        assert plies == abs(plain.minimax(plain_of(position), depth)), position


@pytest.mark.parametrize("size_bits", [4, 18])
def test_deep_search_equals_the_tables_however_little_it_remembers(tables, size_bits):
    rng, search = random.Random(2), Search(size_bits, lambda *_: None, 0)
    for material in plain.materials_up_to(6):
        position = position_of(plain.quiet_position(material, rng))
        dtq = tables.probe(position)
        for plies in rng.sample(range(1, 12), 4):
            within = 0 < (dtq if plies % 2 else -dtq) <= plies
            assert search.forced(board_of(position), position.turn, plies) == within, position


def test_what_a_search_rules_out_for_ever_is_not_in_the_tables(tables, tmp_path):
    rng, draws = random.Random(3), 0
    searcher = Searcher(KnownTables(tmp_path, tables.probe))
    searcher.allow(float("inf"))
    for material in 2 * plain.materials_up_to(5):
        position = position_of(plain.quiet_position(material, rng))
        deepening, dtq = Deepening(searcher, position), tables.probe(position)
        while deepening.is_open and deepening.plies < 16:
            deepening.deepen()
        assert deepening.distance == dtq or (deepening.distance is None and not 0 < abs(dtq) <= 16)
        assert not (deepening.cannot_win and dtq > 0)
        draws += deepening.distance == 0
    assert draws


def test_search_with_tables_as_leaves_equals_the_larger_table(tables, copy_of):
    rng, smaller = random.Random(4), Tablebase(copy_of("QRPvQN QRvQNP QRPvQP"))
    settled = 0
    for _ in range(25):
        position = position_of(plain.quiet_position("QRPvQNP", rng))
        found = smaller.analyse(position, seconds=0.1)
        truth = {move.move: move.dtq for move in tables.ranked_moves(position)}
        assert found.source == "search"
        assert found.dtq in (None, tables.probe(position))
        for move in found.moves:
            if move.dtq is None:
                assert not 0 < abs(truth[move.move]) <= move.searched_plies
            else:
                assert move.dtq == truth[move.move]
        if found.dtq:
            settled += 1
            assert len(found.main_line) == abs(found.dtq)
            assert found.main_line[0] == found.moves[0].move
    assert settled


def test_search_past_its_deadline_raises():
    search = Search(10, lambda *_: None, 0)
    search.deadline = 0
    with pytest.raises(TimeoutError):
        search.forced(board_of(Position.from_fen("qbnr/p2p/P2P/QBNR w")), True, 41)
