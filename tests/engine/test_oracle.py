import random
import subprocess
import sys
import threading
from array import array

import plain
import pytest
from support import PATIENCE, plain_of, position_of

from tablebase import Position, Tablebase, sample_boards
from tablebase.engine.limit import Limit
from tablebase.engine.no_move import rests_on_no_move
from tablebase.engine.results import Detail, Result, Unknown
from tablebase.game.position import board_of
from tablebase.kernels.packed import PackedBoards
from tablebase.tablebase import engine_of

pytestmark = pytest.mark.kernels
LONGEST_WIN = Position.from_fen("3Q/1n1N/1p1q/1P2 w")


def random_positions(pieces, count, seed):
    rng = random.Random(seed)
    names = rng.choices(plain.materials_up_to(pieces), k=count)
    draws = plain.quiet_position, plain.quiet_position, plain.random_position
    return [position_of(rng.choice(draws)(name, rng)) for name in names]


def packed(positions):
    turns = bytearray(position.turn for position in positions)
    return PackedBoards(bytearray().join(map(board_of, positions)), turns)


def test_best_move_from_the_tables_is_the_first_legal_one_that_keeps_the_distance(tables):
    positions = random_positions(6, 3000, 1)
    answers = engine_of(tables).answer(packed(positions), Limit(0), detail=Detail.BEST_MOVE)
    for row, position in enumerate(positions):
        _, dtq, move, source = answers[row]
        assert (dtq, source) == (tables.probe(position), "table")
        best = {ranked.move for ranked in tables.ranked_moves(position) if ranked.dtq == dtq != 0}
        assert move == next(filter(best.__contains__, position.legal_moves), None), position
    assert len(set(answers.moves)) > 200


@pytest.mark.threads
@pytest.mark.parametrize("detail", Detail)
def test_batch_gives_each_board_the_result_that_it_gets_alone(tables, monkeypatch, detail):
    monkeypatch.setattr("tablebase.engine.engine._ROWS_FOR_THREADS", 0)
    monkeypatch.setattr("tablebase.engine.engine._ROWS_AT_ONCE", 7)
    positions, rng = random_positions(9, 150, 2) + random_positions(6, 50, 3), random.Random(2)
    m_values = array("q", [rng.randint(1, 10) for _ in positions])
    engine, limit = engine_of(tables, 2), Limit(60)

    def asked(result):
        return result if detail else result._replace(dtq=None)

    games = zip(positions, m_values, strict=True)
    alone = [asked(engine.oracle().result(position, limit, m, detail)) for position, m in games]
    assert list(engine.answer(packed(positions), limit, m_values, detail).map(asked)) == alone
    assert len({(result.wins, result.source) for result in alone}) == 4


@pytest.mark.parametrize("most_pieces", [3, 14])
def test_rows_are_grouped_by_material_and_side_to_move(most_pieces):
    positions = random_positions(3, 300, 4) + random_positions(14, 300, 4)
    expected = {}
    for row, position in enumerate(positions):
        if len(position.material) - 1 <= most_pieces:
            expected.setdefault((position.material, position.turn), []).append(row)
    rows, groups = packed(positions).sorted(most_pieces)
    assert sorted(map(list, groups)) == sorted(expected.values())
    assert sorted(rows) == list(range(600))


def test_unknown_says_how_deep_the_search_went(tmp_path):
    engine, stop = engine_of(Tablebase(tmp_path)), threading.Event()
    stop.set()
    assert engine.oracle().distance(LONGEST_WIN, Limit(60), plies=4) == Unknown(4)
    for limit in (Limit(0), Limit(deadline=0), Limit(60, stop=stop)):
        assert engine.oracle().distance(LONGEST_WIN, limit) == Unknown(6)
        answers = engine.answer(packed([LONGEST_WIN]), limit)
        assert answers[0] == (Unknown(6), Unknown(6), None, "search")


def test_unknown_cannot_be_mistaken_for_an_answer():
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(Unknown(6))


def white_wins(position, plies, if_no_move):
    """A minimax in which having no legal move ends the game at once, with that result for White."""
    white, children = position[1], plain.moves(position).values()
    if any(map(plain.is_over, children)):
        return white
    if not children:
        return if_no_move
    wins = (plies > 1 and white_wins(child, plies - 1, if_no_move) for child in children)
    return any(wins) if white else all(wins)


def test_answer_rests_on_a_side_with_no_move_if_the_best_and_worst_readings_differ():
    rng, found = random.Random(1), []
    stuck = [Position.from_fen(fen) for fen in ("QBq1/BRP1/1P2/4 w", "QB2/BRPq/1P2/4 b")]
    for _ in range(150):
        position = rng.choice(stuck)
        squares, (a, b) = position.array(), rng.sample(range(4, 12), 2)
        squares[a], squares[b] = squares[b], squares[a]
        position, m = Position.from_array(squares, rng.random() < 0.5), rng.randint(1, 4)
        position = position if position.turn else position.mirror()
        game = plain_of(position)
        result = Result(0 < plain.minimax(game, m) <= m, Unknown(0), None, "search")
        found.append(rests_on_no_move(position, m, result))
        assert found[-1] == (white_wins(game, m, True) != white_wins(game, m, False)), position
    assert 10 < sum(found) < 140


SEARCH_IN_A_DAEMON = """
import sys, threading, time
from tablebase import Position, Tablebase

position = Position.from_fen("n2q/Q1p1/BN1b/bBRB w")  # A win in 127 plies outlasts the test.
search = lambda: Tablebase(sys.argv[1]).analyse(position, seconds=3600, jobs=2)
threading.Thread(target=search, daemon=True).start()
while threading.active_count() < 3:
    time.sleep(0.01)
assert [each.name for each in threading.enumerate() if not each.daemon] == ["MainThread"]
"""


def test_search_in_a_daemon_thread_does_not_keep_the_process_alive(tmp_path):
    command = [sys.executable, "-P", "-c", SEARCH_IN_A_DAEMON, tmp_path]
    result = subprocess.run(command, capture_output=True, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("keeps_the_proof", [True, False])
def test_proved_draw_has_a_move_that_holds_when_no_time_is_left(tables, tmp_path, keeps_the_proof):
    engine = engine_of(Tablebase(tmp_path), 1)
    for board in sample_boards(tables, 12, pieces=[4], dtq=0, seed=1)[0]:
        position, oracle = Position.from_array(board), engine.oracle()
        assert oracle.distance(position, Limit(60)) == 0
        oracle = oracle if keeps_the_proof else engine.oracle()
        outcomes = oracle.outcomes(position, 0, None, Limit(0))
        settled = {move: dtq for move, dtq in outcomes.items() if not isinstance(dtq, Unknown)}
        assert 0 in settled.values()
        assert settled.items() <= {(m.move, m.dtq) for m in tables.ranked_moves(position)}
