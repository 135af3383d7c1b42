import csv
import json
import re
import shutil
from collections import Counter
from functools import reduce
from itertools import islice

import plain
import pytest
from support import plain_of, position_of

from tablebase import BLACK, InputError, Position, Tablebase, find_positions, sample_boards
from tablebase.engine.limit import Limit
from tablebase.find.puzzles import PuzzleChecker
from tablebase.game.choice import Choice
from tablebase.tablebase import engine_of


def test_find_lists_every_position_with_the_distance(six, tables):
    result = six("find", "QvQP", "--dtq", "-9..-3", "--count", 10_000)
    boards = [position_of((cells, True)) for cells in plain.all_boards("QvQP")]
    expected = [position.fen() for position in boards if -9 <= tables.probe(position) <= -3]
    assert expected
    assert sorted(result.stdout.splitlines()) == sorted(expected)
    assert "there are no more" in result.stderr


def test_find_repeats_with_a_seed(six):
    first, again, other = (
        six("find", "QRPvQN", "--dtq", 7, "--seed", s).stdout for s in (7, 7, -7)
    )
    assert first == again != other
    assert len(set(first.splitlines())) == 10


@pytest.mark.parametrize("material", ["QRPvQN", "QRRBNPPvQRRBNPP"])
def test_unique_positions_have_one_best_move(six, material):
    fens = six("find", material, "--dtq", 3, "--unique", "--seed", 1).stdout.splitlines()
    assert len(fens) == 10
    for position in map(Position.from_fen, fens):
        children = plain.moves(plain_of(position)).values()
        outcomes = Counter(plain.outcome(c, lambda c: plain.minimax(c, 2)) for c in children)
        assert (position.material, outcomes[1], outcomes[3]) == (material, 0, 1)


@pytest.mark.parametrize("material", ["QRPvQN", "QRRBNPPvQRRBNPP"])
@pytest.mark.parametrize(("options", "answer"), [([], "YES"), (["--m", 4], "NO")])
def test_found_games_are_read_by_query(tb, six, material, options, answer):
    games = six(
        "find", material, "--dtq", "5..7", "--seed", 1, "--format", "games", *options
    ).stdout
    assert tb("query", stdin=games).stdout.split() == 10 * [answer]


def test_find_says_when_there_is_nothing_to_find(six):
    assert "odd distance" in six("find", "QRvQ", "--dtq", 4).stderr
    result = six("find", "QRvQ", "--dtq", 99)
    assert result.exit_code == 1
    assert "Its longest win takes" in result.stderr


def test_several_materials_give_every_position_once(tables):
    boards, distances = sample_boards(tables, 10**6, pieces=3, turn="b", seed=1)
    assert len(boards) == len({board.tobytes() for board in boards}) == 240 + 25_200
    assert (tables.probe_boards(boards, BLACK) == distances).all()


def test_materials_come_up_in_proportion_to_their_matches(tables):
    names = ["QRvQN", "QNvQR", "QPvQPP"]
    histograms = {name: tables.distribution(name).histogram for name in names}
    matches = {name: counts[3] + counts[5] for name, counts in histograms.items()}
    found = list(islice(find_positions(tables, names, range(3, 6), seed=1), 2000))
    drawn = Counter(position.material for position, _ in found)
    for name in names:
        assert drawn[name] / 2000 == pytest.approx(matches[name] / sum(matches.values()), abs=0.04)
    boards, _ = sample_boards(tables, 500, names, dtq=range(3, 6), seed=1)
    assert boards.tolist() == [position.array() for position, _ in found[:500]]


def test_longest_wins_come_first_across_materials(six, tables):
    result = six("find", "QRvQ", "QPvQ", "--longest", "--count", 60, "--format", "csv")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    both = sum((Counter(tables.distribution(m).histogram) for m in ("QRvQ", "QPvQ")), Counter())
    assert [int(row["dtq"]) for row in rows] == sorted(both.elements(), reverse=True)[:60]
    line = tables.main_line(Position.from_fen(rows[0]["fen"]))
    assert rows[0]["main_line"].split() == list(map(str, line))


def is_sound(tables, position):
    wins = [move for move in tables.ranked_moves(position) if move.dtq > 0]
    if len(wins) != 1 or "x" in wins[0].san:
        return False
    for move in tables.main_line(position):
        outcomes = [ranked.dtq for ranked in tables.ranked_moves(position)]
        if outcomes[0] > 0 and outcomes.count(outcomes[0]) > 1:
            return False
        position = position.play(move)
    return True


def test_puzzles_are_exactly_the_sound_positions(tables):
    wins = [position for position, _ in find_positions(tables, "QPvQ", 7)]
    sound = {position for position in wins if is_sound(tables, position)}
    assert 0 < len(sound) < len(wins)
    assert {position for position, _ in find_positions(tables, "QPvQ", 7, puzzle=True)} == sound


def test_search_alone_passes_only_puzzles_with_one_winning_move(tables, tmp_path):
    checker = PuzzleChecker(engine_of(Tablebase(tmp_path)).oracle(), Limit())
    found = [
        *islice(find_positions(tables, "QRPvQN", 5, unique=True, seed=1), 30),
        (Position.from_fen("4/3P/Qnp1/2qb w"), 9),
        (Position.from_fen("1R2/rQ1N/3R/q3 w"), 9),
    ]
    passed = [position for position, dtq in found if checker.is_sound(position, dtq)]
    assert passed
    assert all(tables.ranked_moves(position)[1].dtq <= 0 for position in passed)


def test_json_gives_the_distance_and_main_line_without_a_table(six):
    result = six("find", "QRBNvQRB", "--dtq", 3, "--seed", 1, "--count", 1, "--format", "json")
    [found] = json.loads(result.stdout)
    assert (list(found), found["dtq"]) == (["fen", "dtq", "main_line"], 3)
    assert reduce(Position.play, found["main_line"], Position.from_fen(found["fen"])).is_game_over()


@pytest.mark.parametrize("options", ["QRvQN --dtq 9", "QNvQRP --dtq -6", "QRBNvQRB --dtq 3"])
def test_pgn_gives_each_position_with_its_line(six, options):
    words = ("find", *options.split(), "--seed", 1, "--count", 3, "--format")
    games = re.findall(
        r'\[FEN "(.*) - - 0 1"]\n(?:\[.*\n)*\n((?:.+\n)+)', six(*words, "pgn").stdout
    )
    rows = json.loads(six(*words, "json").stdout)
    assert len(games) == 3
    for (fen, text), row in zip(games, rows, strict=True):
        position, sans = Position.from_fen(row["fen"]), []
        for move in row["main_line"]:
            sans.append(position.san(move))
            position = position.play(move)
        assert fen == row["fen"]
        assert re.sub(r"\d+\.", "", text).split() == [*sans, "1-0" if row["dtq"] > 0 else "0-1"]


@pytest.mark.parametrize(("problem", "most_pawns"), [(1, 0), (2, 2)])
def test_problem_keeps_the_materials_that_may_start_a_game(tables, problem, most_pawns):
    def may_start(side):
        minors = side.count("B") + side.count("N")
        return side.count("P") <= most_pawns and side.count("R") <= 2 and minors <= 2

    allowed = {name for name in plain.materials_up_to(5) if all(map(may_start, name.split("v")))}
    assert set(map(str, Choice([], 5, problem).starting_materials())) == allowed
    found = islice(find_positions(tables, [], 1, pieces=5, problem=problem, seed=1), 280)
    assert {position.material for position, _ in found} <= allowed
    assert len(Choice(problem=problem).starting_materials()) == {1: 18, 2: 54}[problem] ** 2


def test_problem_names_the_materials_that_it_rules_out(six, tables):
    result = six("find", "QPvQ", "QRvQ", "--problem", 1)
    assert {Position.from_fen(fen).material for fen in result.stdout.splitlines()} == {"QRvQ"}
    assert "QPvQ is left out: part I gives a side no pawns" in result.stderr
    assert "QRRRvQ cannot start a game" in six("find", "QRRRvQ", "--problem", 2).stderr
    assert "tb build --problem 1" in six("find", "--problem", 1).stderr
    with pytest.raises(InputError, match="problem must be 1"):
        find_positions(tables, "QRvQ", 3, problem=3)


@pytest.fixture
def lone_table(six_pieces, tmp_path):
    """A folder with one table, but none of those that its captures and promotions lead to."""
    shutil.copy(six_pieces / "QNPvQN.h5", tmp_path)
    return tmp_path


def test_running_out_of_time_is_not_reported_as_no_more(tb, lone_table):
    options = ("--dtq", 25, "--unique", "--count", 100_000, "--seconds", 0)
    message = tb("find", "QNPvQN", *options, "--tables", lone_table).stderr
    assert "0 s of searching ran out" in message
    assert "no more" not in message
    quiet = find_positions(Tablebase(lone_table), "QNPvQN", 25, unique=True, seconds=0)
    assert len(list(quiet)) < 3772


def test_positions_that_a_search_cannot_check_are_not_reported_as_no_more(
    tb, six, copy_of, monkeypatch
):
    monkeypatch.setattr("tablebase.find.puzzles._FURTHER_PLIES", 10)
    folder = copy_of("QPvQB")
    (folder / "QRvQB.h5").unlink()
    words = ("find", "QPvQB", "--dtq", 3, "--puzzle", "--count", 1000)
    whole, partial = six(*words), tb(*words, "--tables", folder)
    assert set(partial.stdout.splitlines()) < set(whole.stdout.splitlines())
    assert "no more" in whole.stderr
    assert "no more" not in partial.stderr
    assert "a search could not check" in partial.stderr


def test_long_run_logs_its_progress_on_stderr_only(six, monkeypatch):
    words = "find", "QRvQN", "--puzzle", "--count", 2, "--seed", 1
    quiet = six(*words)
    monkeypatch.setattr("tablebase.system.progress._FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr("tablebase.system.progress._MOST_SECONDS_BETWEEN_LINES", 0)
    logged = six(*words)
    assert (quiet.stderr, logged.stdout) == ("", quiet.stdout)
    shares = dict.fromkeys(line.split(" done")[0] for line in logged.stderr.splitlines())
    assert list(shares) == ["Finding: 0.0%", "Finding: 50.0%", "Finding: 100.0%"]
