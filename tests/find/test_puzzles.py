"""Strict and distinct positions, against definitions that use the plain move generator."""

import math
import shutil
from functools import cache

import plain
import pytest
from support import plain_of, position_of

from tablebase import BLACK, Position, Tablebase, find_positions
from tablebase.engine.limit import Limit
from tablebase.explorer import dealing
from tablebase.explorer.server import create_app
from tablebase.find.puzzles import PuzzleChecker
from tablebase.tablebase import engine_of


def images(position):
    """Every mirror image and rotation that keeps the rules, the position itself included."""
    cells, white = position
    grids = [[cells[start : start + 4] for start in range(0, 16, 4)]]
    if "p" not in cells.lower():
        for _ in range(3):
            grids.append(["".join(file) for file in zip(*reversed(grids[-1]), strict=True)])
    grids += [[rank[::-1] for rank in grid] for grid in grids]
    return {("".join(grid), white) for grid in grids}


def without_images(positions):
    kept, seen = [], set()
    for position in positions:
        if position not in seen:
            kept.append(position)
            seen |= images(position)
    return kept


def found(*arguments, **options):
    return (plain_of(position) for position, _ in find_positions(*arguments, **options))


@pytest.fixture(scope="module")
def faults(tables):
    """Name the conditions of a strict puzzle that a won position breaks."""

    @cache
    def distance(position):
        return tables.probe(position_of(position))

    def outcomes(position):
        return {m: plain.outcome(child, distance) for m, child in plain.moves(position).items()}

    def solution(position):
        return distance(position), {move for move, dtq in outcomes(position).items() if dtq > 0}

    @cache
    def has_a_dual(position):
        children = plain.moves(position)
        best = [children[m] for m, dtq in outcomes(position).items() if dtq == distance(position)]
        if distance(position) > 0 and len(best) > 1:
            return True
        return any(has_a_dual(child) for child in best if not plain.is_over(child))

    def broken_by(position):
        cells, white = position
        _, wins = solution(position)
        smaller = [
            (cells[:square] + "." + cells[square + 1 :], white)
            for square in range(16)
            if cells[square] not in ".Qq"
        ]
        conditions = {
            "second win": len(wins) > 1,
            "capture": any(plain.moves(position)[m][0].count(".") > cells.count(".") for m in wins),
            "dual": has_a_dual(position),
            "no draw": 0 not in outcomes(position).values(),
            "idle piece": solution(position) in map(solution, smaller),
        }
        return {name for name, is_broken in conditions.items() if is_broken}

    return broken_by


def test_strict_puzzles_are_exactly_the_faultless_wins(tables, faults):
    wins = list(found(tables, "QPvQP", range(3, 99), turn=BLACK, seed=1))
    expected = without_images(position for position in wins if not faults(position))
    assert len(expected) == 16
    assert list(found(tables, "QPvQP", range(3, 99), turn=BLACK, strict=True, seed=1)) == expected


@pytest.mark.parametrize(
    ("fault", "fen"),
    [
        ("", "1q2/1p1R/Q3/3b w"),
        ("second win", "4/1Q1N/1Br1/3q w"),
        ("no draw", "qB2/1r2/N3/1Q2 w"),
        ("dual", "1p1b/2R1/3q/1Q2 w"),
        ("capture", "1Q1r/4/2N1/1B1q w"),
        ("idle piece", "4/4/NQ1n/2nq w"),
    ],
)
def test_each_condition_alone_keeps_a_position_from_being_strict(tables, faults, fault, fen):
    position, checker = Position.from_fen(fen), PuzzleChecker(engine_of(tables).oracle(), Limit())
    assert faults(plain_of(position)) == set(filter(None, [fault]))
    assert checker.is_strict(position, tables.probe(position)) == (not fault)


def test_every_image_of_a_strict_puzzle_is_sound(tables):
    strict = list(found(tables, "QPvQB", 5, strict=True))
    sound = set(found(tables, "QPvQB", 5, puzzle=True))
    assert strict
    assert all(images(position) <= sound for position in strict)


def test_search_alone_agrees_on_strictness_or_leaves_it_open(tables, faults, tmp_path):
    checker = PuzzleChecker(engine_of(Tablebase(tmp_path)).oracle(), Limit())
    answers = {
        plain_of(position): checker.is_strict(position, dtq)
        for position, dtq in find_positions(tables, "QPvQP", 3, puzzle=True, distinct=True, seed=1)
    }
    assert {True, False} <= set(answers.values())
    assert all(answer in (None, not faults(position)) for position, answer in answers.items())


@pytest.mark.parametrize(
    ("material", "dtq", "options"),
    [
        ("QvQ", None, {}),
        ("QRvQ", None, {"turn": BLACK}),
        ("QvQP", None, {}),
        (["QNNvQ", "QPvQ"], range(7, 99), {"longest": True}),
        ("QPvQB", 5, {"puzzle": True}),
        ("QRvQN", range(21, 99), {"puzzle": True}),
    ],
)
def test_distinct_keeps_the_first_image_that_meets_the_conditions(tables, material, dtq, options):
    every = list(found(tables, material, dtq, seed=1, **options))
    distinct = list(found(tables, material, dtq, seed=1, distinct=True, **options))
    assert distinct == without_images(every) != every


def test_command_takes_distinct_and_strict(six, faults):
    longest = ("find", "QRvQN", "--puzzle", "--dtq", "21..99", "--count", 24)
    assert len(six(*longest).stdout.splitlines()) == 7
    assert len(six(*longest, "--distinct").stdout.splitlines()) == 2
    fens = six("find", "QPvQB", "--strict").stdout.splitlines()
    assert [faults(plain_of(Position.from_fen(fen))) for fen in fens] == 4 * [set()]


def test_only_drawing_move_is_found_when_captures_lead_to_a_missing_table(tables, tmp_path):
    shutil.copy(tables.folder / "QNvQ.h5", tmp_path)
    expected = {
        position
        for position, _ in find_positions(tables, "QvQN", 0)
        if [move.dtq for move in tables.ranked_moves(position)].count(0) == 1
    }
    unique = find_positions(Tablebase(tmp_path), "QvQN", 0, unique=True, seconds=math.inf)
    assert {position for position, _ in unique} == expected != set()


def test_explorer_deals_strict_puzzles(copy_of, faults, monkeypatch):
    monkeypatch.setattr(dealing, "_STRICT_SECONDS", math.inf)
    tables = Tablebase(copy_of("QPvQB"))
    for plies in (3, 5):
        puzzle = dealing.deal_puzzle(plies, engine_of(tables))
        assert (tables.probe(puzzle), faults(plain_of(puzzle))) == (plies, set())


def test_explorer_deals_a_sound_puzzle_where_none_is_strict(copy_of):
    tables = Tablebase(copy_of("QPvQ"))
    sound = set(found(tables, [], 7, pieces=3, puzzle=True))
    assert list(found(tables, [], 7, pieces=3, strict=True)) == []
    assert plain_of(dealing.deal_puzzle(7, engine_of(tables))) in sound
    assert dealing.deal_puzzle(99, engine_of(tables)) is None


def test_explorer_deals_from_the_other_tables_if_one_is_damaged(copy_of, tables):
    folder = copy_of("QPvQ QRvQN")
    (folder / "QRvQN.h5").write_bytes(b"not a table")
    reply = create_app(Tablebase(folder), 0).test_client().get("/api/puzzle?plies=7&keep_going=1")
    assert reply.status_code == 200
    assert tables.probe(Position.from_fen(reply.json["fen"])) == 7
    assert [table["material"] for table in reply.json["damaged_tables"]] == ["QRvQN"]
