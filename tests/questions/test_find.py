from collections import Counter

import plain
import pytest
from support import plain_of, position_of

from tablebase import Position


def test_find_lists_every_position_with_the_distance(six, tables):
    result = six("find", "QvQP", "--dtq", "-9..-3", "--count", 10_000)
    boards = [position_of((cells, True)) for cells in plain.all_boards("QvQP")]
    expected = [position.fen() for position in boards if -9 <= tables.probe(position) <= -3]
    assert expected
    assert sorted(result.stdout.splitlines()) == sorted(expected)
    assert "there are no more" in result.stderr


def test_find_repeats_with_a_seed(six):
    first, again, other = (six("find", "QRPvQN", "--dtq", 7, "--seed", s).stdout for s in (1, 1, 2))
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
