import json

import plain
from support import plain_of

from tablebase import Position


def test_probe_ranks_the_longest_defence_first(six):
    best = json.loads(six("probe", "3Q/1n1N/1p1q/1P2 w", "--format", "json").stdout)["moves"][0]
    found = json.loads(six("probe", best["fen"], "--format", "json").stdout)
    distances = [move["dtq"] for move in found["moves"]]
    assert (found["dtq"], found["source"], len(found["main_line"])) == (-86, "table", 86)
    assert distances == sorted(distances)
    assert found["main_line"][0]["uci"] == found["moves"][0]["uci"]
    assert found["main_line"][-1]["san"].endswith("#")
    assert "loses in 86 plies" in six("probe", best["fen"]).stdout


def test_probe_says_when_a_side_has_no_legal_move(six):
    assert "White has no legal move" in six("probe", "QBq1/BRP1/1P2/4 w").stdout
    found = json.loads(six("probe", "QB2/BRPq/1P2/4 b", "--format", "json").stdout)
    assert found["dtq"] == plain.minimax(plain_of(Position.from_fen(found["fen"])), 3) == 3
    assert [move["san"] for move in found["main_line"]] == ["Qc4"]
    assert found["ends_with_no_legal_move"]
    assert "1... Qc4 (White has no legal move)" in six("probe", found["fen"]).stdout


def test_probe_is_honest_about_what_it_did_not_settle(tb):
    printed = tb("probe", "3Q/1n1N/1p1q/1P2 w", "--seconds", 0).stdout
    assert "Nothing forced within 6 plies" in printed
    assert "`tb build QNPvQNP`" in printed
