import inspect
import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import plain
import psutil
import pytest
from support import position_of

import tablebase
from tablebase import BLACK, InputError, MissingTableError, Position, Tablebase


@pytest.fixture(scope="module")
def positions():
    rng = random.Random(1)
    return [position_of(plain.quiet_position(name, rng)) for name in 4 * plain.materials_up_to(6)]


def test_public_names_load_and_no_others():
    assert all(getattr(tablebase, name) is not None for name in tablebase.__all__)
    assert not hasattr(tablebase, "Tables")


def test_batch_equals_single_probes(tables, positions):
    boards = np.array([position.array() for position in positions], np.int8)
    distances = tables.probe_boards(boards, [position.turn for position in positions])
    assert distances.dtype == np.int16
    assert distances.tolist() == list(map(tables.probe, positions))
    assert (
        tables.probe_boards(boards[::-2], BLACK) == tables.probe_boards(boards, BLACK)[::-2]
    ).all()
    assert tables.probe_boards(boards[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("square", "code", "message"),
    [
        (1, 0, "White has no queen"),
        (15, 1, "pawn on rank 4"),
        (3, 6, "-5 to 5"),
        (3, 257, "-5 to 5"),
    ],
)
def test_bad_board_in_a_batch_is_named(tables, square, code, message):
    boards = np.array(3 * [Position.from_fen("q3/4/4/1Q2 w").array()])
    boards[1, square] = code
    with pytest.raises(InputError, match=f"board 1: .*{message}"):
        tables.probe_boards(boards)


def test_missing_table_has_its_own_exception(tmp_path):
    tables, position = Tablebase(tmp_path / "none"), Position.from_fen("qr2/4/4/2Q1 w")
    for question in (
        lambda: tables.probe(position),
        lambda: tables.probe_boards([position.array()]),
        lambda: tables.main_line(position),
        lambda: tables.distribution("QvQR"),
        lambda: tables.positions("QvQR"),
    ):
        with pytest.raises(MissingTableError, match="tb build QRvQ --tables"):
            question()


def test_main_line_is_as_long_as_the_distance_and_starts_with_the_top_move(tables, positions):
    for position in positions[:477]:
        dtq = tables.probe(position)
        line = tables.main_line(position)
        moves = tables.ranked_moves(position)
        outcomes = [move.dtq for move in moves]
        assert all(outcomes[n] == plain.best(outcomes[n:]) for n in range(len(moves)))
        assert (outcomes[0], len(line)) == (dtq, abs(dtq))
        assert line[:1] == ([moves[0].move] if dtq else [])
        for move in line:
            position = position.play(move)
        assert position.is_game_over() == bool(dtq)


def test_positions_come_in_batches_of_the_size_asked_for(tables):
    sizes = [len(boards) for boards, _ in tables.positions("QRvQN", batch_size=10_000)]
    assert sizes == [10_000, 10_000, 10_000, 10_000, 3_680]


@pytest.mark.kernels
def test_threads_share_a_tiny_cache(tables, positions):
    ample, bound = Tablebase(tables.folder), 10**6
    expected = list(map(ample.probe, positions))
    assert ample._cache.bytes_held > 3 * bound
    with Tablebase(tables.folder, cache_bytes=bound) as small, ThreadPoolExecutor(6) as pool:
        whole = pool.submit(
            small.probe_boards, [p.array() for p in positions], [p.turn for p in positions]
        )
        assert list(pool.map(small.probe, positions)) == whole.result().tolist() == expected
        small.probe(positions[0])
        assert 0 < small._cache.bytes_held <= bound
    assert small._cache.bytes_held == 0


@pytest.mark.posix_only  # under Wine, listing open files takes minutes
def test_no_file_stays_open(tables, positions):
    with Tablebase(tables.folder) as fresh:
        fresh.probe_boards([p.array() for p in positions], [p.turn for p in positions])
        fresh.probe(positions[0])
        assert not [file for file in psutil.Process().open_files() if file.path.endswith(".h5")]


def test_games_are_written_and_read_back(positions, tmp_path):
    games = [(p if p.turn else p.mirror(), m) for m, p in enumerate(positions[::50], 1)]
    tablebase.write_games(tmp_path / "games.txt", games)
    with pytest.raises(InputError, match="game 2: White moves first"):
        tablebase.write_games(tmp_path / "games.txt", [games[0], (games[0][0].mirror(), 1)])
    assert tablebase.read_games(tmp_path / "games.txt") == games


def test_jobs_of_a_tablebase_keep_all_its_work_on_one_thread(tables, monkeypatch):
    one = pickle.loads(pickle.dumps(Tablebase(tables.folder, jobs=1)))
    hard, most = Position.from_fen("2Qb/1n2/RP2/1r1q w"), []

    def start(thread, start=threading.Thread.start):
        start(thread)
        most.append(threading.active_count() - before)

    monkeypatch.setattr("tablebase.system.machine.core_count", lambda: 4)
    monkeypatch.setattr(threading.Thread, "start", start)
    before = threading.active_count()
    boards, _ = tablebase.sample_boards(one, 10**5, pieces=5)
    one.probe_moves(boards), one.probe_boards([hard.array()], seconds=60)
    one.analyse(hard, seconds=0.2), tablebase.answer_games([(hard, 99)], tables=one)
    tablebase.estimate_distributions(one, "QRBvQRNP", sample=50)
    assert max(most) <= 1
    for jobs, threads in (None, 1), (3, 3):
        most.clear()
        tablebase.answer_games(50 * [(hard, 99)], tables=one, jobs=jobs)
        assert len(most) == threads


def test_answer_games_fills_the_cache_that_it_is_given_and_a_no_is_false(six_pieces):
    tables, position = Tablebase(six_pieces), Position.from_fen("2Q1/1n2/RP2/3q w")
    answers = tablebase.answer_games([(position, 13), (position, 12)], tables=tables)
    assert [(bool(answer), answer.source) for answer in answers] == [(1, "table"), (0, "table")]
    assert tables._cache.bytes_held


def test_signatures_are_short_enough_to_read():
    functions = [getattr(tablebase, name) for name in tablebase.__all__]
    functions += [each for kind in (Tablebase, Position) for each in vars(kind).values()]
    for function in filter(inspect.isfunction, functions):
        for parameter in inspect.signature(function).parameters.values():
            assert len(str(parameter)) < 100, function
