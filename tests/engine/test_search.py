import random
import threading
from concurrent.futures import ThreadPoolExecutor

import plain
import pytest
from support import damage_values, plain_of, position_of

from tablebase import DamagedTableError, Position, Tablebase
from tablebase.engine.analysing import analyse
from tablebase.engine.deepening import LOSS, WIN
from tablebase.engine.limit import Limit
from tablebase.game.position import board_of
from tablebase.kernels._search import NO_PLY, Search, short_distances
from tablebase.tablebase import engine_of

pytestmark = pytest.mark.kernels
HARD = Position.from_fen("RnBN/pQP1/pRr1/qPbr w").play("b1a2")
LONGEST_WIN = Position.from_fen("3Q/1n1N/1p1q/1P2 w")
CROWDED = [name for name in plain.materials_up_to(14) if len(name) > 10]


@pytest.mark.parametrize(("depth", "count"), [(3, 200), (5, 20)])
def test_short_search_equals_the_plain_minimax(depth, count):
    rng = random.Random(depth)
    for material in rng.sample(CROWDED, count):
        position = position_of(plain.quiet_position(material, rng))
        position = position if position.turn else position.mirror()
        [plies] = short_distances(board_of(position), bytes([depth]))
        assert plies == abs(plain.minimax(plain_of(position), depth)), position


def no_table(*_):
    return None


def root(position):
    return board_of(position), position.turn


def ply_of(question, dtq):
    return abs(dtq) if dtq and (dtq > 0) == question else NO_PLY


def quiet_positions(pieces, seed):
    rng = random.Random(seed)
    return [position_of(plain.quiet_position(name, rng)) for name in plain.materials_up_to(pieces)]


def settled(folder, position, spare_cores=0):
    return engine_of(Tablebase(folder), 1 + spare_cores).oracle().distance(position, Limit(60))


def assert_bounds_hold(search, positions, tables, seed):
    rng = random.Random(seed)
    for position in positions:
        dtq = tables.probe(position)
        for plies in rng.sample(range(1, 14), 4):
            bound, truth = search.bound(*root(position), plies), ply_of(plies % 2, dtq)
            assert truth <= bound <= plies or plies < bound <= truth, position


@pytest.mark.parametrize("size_bits", [4, 18])
def test_bounds_hold_however_little_is_remembered(tables, size_bits):
    positions = quiet_positions(6, 2)[:: 6 if size_bits == 4 else 1]
    assert_bounds_hold(Search(size_bits, no_table, 0), positions, tables, 2)


@pytest.mark.parametrize("size_bits", [8, 18])
def test_bounds_hold_while_threads_share_a_memory(tables, size_bits):
    search, positions = Search(size_bits, no_table, 0), quiet_positions(6, 5)[::4]
    with ThreadPoolExecutor(3) as threads:
        checks = [
            threads.submit(assert_bounds_hold, search.helper(), positions, tables, 5)
            for _ in range(3)
        ]
    for check in checks:
        check.result()


@pytest.mark.parametrize("size_bits", [6, 18])
def test_only_what_never_happens_is_proven_so(tables, size_bits):
    proven = set()
    for position in quiet_positions(6, 3)[::3]:
        search, dtq = Search(size_bits, no_table, 0), tables.probe(position)
        for question in (LOSS, WIN):
            if search.never_forced(*root(position), question == WIN, 5000):
                assert ply_of(question, dtq) == NO_PLY, position
                proven.add((question, dtq == 0))
            earliest, latest = search.known(*root(position))[question]
            assert earliest <= ply_of(question, dtq) <= latest, position
    assert len(proven) == 4


def test_without_tables_every_small_position_gets_its_value(tables, tmp_path):
    positions = quiet_positions(5, 3)
    distances = [tables.probe(position) for position in positions]
    assert [settled(tmp_path, position) for position in positions] == distances
    assert min(distances) < 0 < max(distances)
    assert 0 in distances


@pytest.mark.parametrize("spare_cores", [0, 2])
def test_with_smaller_tables_draws_and_long_wins_get_their_values(tables, copy_of, spare_cores):
    folder = copy_of("QNPvQN QNPvQP QRNvQN QRNvQP")
    boards, distances = next(tables.positions("QNPvQNP", batch_size=10**5))
    rng = random.Random(6)
    for wanted in (distances == 0, distances > 25, distances < -24):
        for row in rng.sample(list(wanted.nonzero()[0]), 2):
            position = Position.from_array(boards[row])
            assert settled(folder, position, spare_cores) == distances[row], position


def test_side_with_no_legal_move_loses_unless_told_otherwise():
    stuck, trapping = map(Position.from_fen, ["QBq1/BRP1/1P2/4 w", "QB2/BRPq/1P2/4 b"])
    ours, other = Search(10, no_table, 0), Search(10, no_table, 0, no_move_loses=False)
    assert [ours.bound(*root(stuck), 8), ours.bound(*root(trapping), 3)] == [2, 3]
    assert other.bound(*root(stuck), 8) == NO_PLY
    assert not other.forced(*root(trapping), 3)


@pytest.mark.parametrize("spare_cores", [0, 1])
def test_damaged_table_met_in_a_search_is_reported(copy_of, spare_cores):
    folder = copy_of("QNPvQN QNPvQP")
    for path in folder.glob("Q??vQ?.h5"):
        damage_values(path)
    with pytest.raises(DamagedTableError, match="--repair"):
        settled(folder, LONGEST_WIN, spare_cores)


def test_cache_too_small_for_any_table_changes_no_result(tables, copy_of):
    position = Position.from_fen("2Q1/1n2/RP2/3q w")
    folder = copy_of("QRPvQ QRvQN QPvQN")
    ample, tiny = Tablebase(folder), Tablebase(folder, cache_bytes=0)
    found = tiny.analyse(position, seconds=60)
    assert found.moves == sorted(tables.ranked_moves(position), key=found.moves.index)
    assert ample.analyse(position, seconds=60).dtq == found.dtq
    assert ample._cache.bytes_held > tiny._cache.bytes_held == 0


def test_jobs_change_neither_the_result_nor_the_line(tmp_path):
    rng, tables = random.Random(7), Tablebase(tmp_path)
    position = next(
        position
        for position in (position_of(plain.quiet_position("QRBNPvQRBNP", rng)) for _ in range(99))
        if not Search(18, no_table, 0).forced(*root(position), 11)
        and Search(18, no_table, 0).forced(*root(position), 17)
    )
    results = [next(analyse(position, engine_of(tables, n).oracle(), Limit(60))) for n in (1, 2, 4)]
    assert 11 < results[0].dtq == len(results[0].main_line)
    assert results[0] == results[1] == results[2]


def test_move_that_held_longest_comes_first(tmp_path):
    found = Tablebase(tmp_path).analyse(HARD, seconds=0.1)
    first = found.moves[0]
    assert found.dtq is None
    assert first.dtq is None
    assert first.searched_plies >= found.searched_plies
    after = HARD.play(first.move)
    assert not Search(20, no_table, 0).forced(*root(after), (found.searched_plies - 2) | 1)


def test_analysis_that_is_stopped_returns_what_it_knows(tmp_path):
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    found = Tablebase(tmp_path).analyse(HARD, seconds=10**6, stop=stop)
    assert any(move.dtq is None for move in found.moves)
    assert found.advice


def test_search_with_tables_as_leaves_equals_the_larger_table(tables, copy_of):
    rng, smaller = random.Random(4), Tablebase(copy_of("QRPvQN QRvQNP QRPvQP"))
    settled = 0
    for _ in range(12):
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


def test_halted_search_raises():
    search = Search(10, no_table, 0)
    search.halt()
    with pytest.raises(TimeoutError):
        search.forced(*root(HARD), 41)
