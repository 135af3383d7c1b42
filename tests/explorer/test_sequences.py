"""Seeded random use of the board page, under slow and failing replies.

TB_TEST_STEPS lengthens each sequence.
"""

import os
import random
import re
from pathlib import Path

import plain
import pytest
from browsing import PHONE, SAMPLE_GAMES
from playwright.sync_api import expect
from support import plain_of

from tablebase import InputError, Position
from tablebase.game.board import SQUARE_NAMES, WHITE
from tablebase.reading.game_file import parse_games

STEPS = int(os.environ.get("TB_TEST_STEPS", "100"))
SNAPSHOT = Path(__file__).with_name("snapshot.js").read_text()
GAMES = parse_games(SAMPLE_GAMES, "the sample")
ANSWERS = ["YES", "YES", "YES", "NO", "NO", "YES"]
TEXTS = [SAMPLE_GAMES, SAMPLE_GAMES, "3q/P3/3p/Q3 b", "2Q1/1n2/RP2/3q w", "no game"]
MISHAPS = """
let seed = %d + history.length;
const chance = () => (seed = (seed * 48271) %% 2147483647) / 2147483647;
network.mishap = () => ({ delay: chance() < 0.3 ? 300 * chance() : 0, fails: chance() < 0.08 });
"""
CLICKS = [
    *("#back", "#best", "#best", "#play-line", "#flip", "#defence", "#retry", "#retry", "#load"),
    *("#turn-w", "#turn-b", "#mode-play", "#mode-play", "#mode-set-up", "#mode-puzzle", "#reveal"),
    *("#moves button", "#line button", "#played button", "#bars button:enabled", "#palette button"),
    *("#board button", "#load-random", "#restart", "#close-games"),
]
# Scrolls one of the visible matches into view, and gives its middle.
AIM = """([selector, share]) => {
    const nodes = [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
    const node = nodes[Math.floor(share * nodes.length)];
    node?.scrollIntoView({ block: "nearest" });
    const box = node?.getBoundingClientRect();
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""


class User:
    """Acts at once, as an impatient person does, without waiting for the page to be ready."""

    def __init__(self, page, rng, has_touch):
        self.page, self.rng = page, rng
        self.point = page.touchscreen.tap if has_touch else page.mouse.click

    def aim(self, selector):
        return self.page.evaluate(AIM, [selector, self.rng.random()])

    def press(self, selector):
        if place := self.aim(selector):
            self.point(*place)

    def click(self, _):
        self.press(self.rng.choice(CLICKS))

    def move(self, seen):
        uci = self.rng.choice(seen["moves"] or ["".join(self.rng.sample(SQUARE_NAMES, 2))])
        origin, target = (f"#board [data-item={name}]" for name in (uci[:2], uci[2:4]))
        if self.rng.random() < 0.5:
            self.press(origin)
            self.press(target)
        else:
            self.page.mouse.move(*self.aim(origin))
            self.page.mouse.down()
            self.page.mouse.move(*self.aim(target), steps=2)
            self.page.mouse.up()

    def key(self, _):
        self.page.keyboard.press(self.rng.choice(["ArrowLeft", "ArrowRight", "f", "Escape"]))

    def paste(self, _):
        self.page.evaluate(
            "text => document.querySelector('#text').value = text", self.rng.choice(TEXTS)
        )
        self.press("#load")

    def choose_game(self, _):
        self.press("#games button")

    def travel(self, _):
        way = self.rng.choice(["Back", "Back", "Forward"])
        # A step that the browser refuses rejects two promises. Neither is an error of the page.
        settled = f"Promise.allSettled(Object.values(navigation.{way.lower()}()))"
        self.page.evaluate(f"navigation.canGo{way} && {settled}.then(() => 0)")

    def reload(self, _):
        self.page.reload()

    def wait(self, _):
        self.page.wait_for_timeout(150)

    def act(self, seen):
        if seen["promoting"] and self.rng.random() < 0.6:
            return self.press("#promotion button")
        weights = {
            self.click: 14, self.move: 6, self.key: 4, self.travel: 4,
            self.wait: 4, self.paste: 2, self.choose_game: 3, self.reload: 1,
        }  # fmt: skip
        return self.rng.choices(list(weights), list(weights.values()))[0](seen)


def after(position, line):
    """Play moves as the page spells them. Each must be legal by the plain rules."""
    for san in line:
        (uci,) = (uci for uci in plain.moves(plain_of(position)) if position.san(uci) == san)
        position = position.play(uci)
    return position


def check_game(seen):
    label = re.match(r"Game (\d+)", seen["game"])
    number = int(label[1]) if label else 0
    assert seen["listed"] in ("", number)
    answers = re.findall(r"(YES|NO) for m = (\d+)", seen["verdict"] + seen["game"])
    if not number:
        assert not answers
        return
    assert seen["start"] == Position(GAMES.board(number - 1), WHITE).fen()
    assert answers in ([], [(ANSWERS[number - 1], str(GAMES.m_values[number - 1]))])


def check_values(seen, position, tables):
    if seen["moves"]:
        assert sorted(seen["moves"]) == sorted(plain.moves(plain_of(position)))
    if seen["promoting"]:
        assert any(move.promotion for move in position.legal_moves)
    after(position, seen["line"])
    status = seen["verdict"] + seen["source"]
    if "has captured" in status or position.is_game_over():
        assert position.is_game_over()
        assert not any([seen["moves"], seen["histogram"], "on ply" in status])
    elif len(position.material) - 1 > 6:
        assert not seen["histogram"]
    else:
        analysis = tables.analyse(position)
        if re.search("on ply|Draw", status):
            assert re.search(rf"{analysis.verdict}(?!\d)", status)
        if seen["histogram"]:
            side = "White" if position.turn else "Black"
            assert seen["histogram"].startswith(f"{position.material}, {side} to move")
            assert seen["marked"] == [analysis.dtq]


def check(seen, tables):
    fen, address = seen["fen"], seen["address"]
    shared = seen["start"] if address.get("mode") == "puzzle" else fen
    assert address["fen"].replace("_", " ") == shared
    ranks = re.sub(r"\d", lambda gap: "." * int(gap[0]), fen.split()[0]).split("/")
    shown = [seen["pieces"][name] or "." for name in SQUARE_NAMES]
    changed = sum(a != b for a, b in zip(shown, "".join(ranks[::-1]), strict=True))
    # A piece shows where it was dropped, even before its move has been checked.
    assert changed == (2 if seen["moving"] else 0)
    check_game(seen)
    try:
        start = Position.from_fen(seen["start"])
    except InputError:
        assert re.match("This is not a legal|Searching|No answer", seen["verdict"])
        assert not any([seen["moves"], seen["played"], seen["histogram"]])
        return
    position = after(start, seen["played"])
    assert position.fen() == fen
    check_values(seen, position, tables)


@pytest.mark.parametrize(("seed", "device"), [(1, {}), (2, PHONE)], ids=["mouse", "finger"])
def test_every_part_of_the_page_describes_one_position(visit, tables, seed, device):
    page = visit("?fen=3q/P3/3p/Q3_b", before=MISHAPS % seed, **device)
    user, visited = User(page, random.Random(seed), bool(device)), set()
    for step in range(4 * STEPS):
        # How far the steps lead depends on when the replies come.
        if step >= STEPS and len(visited) >= 5:
            break
        seen = page.evaluate(SNAPSHOT)
        check(seen, tables)
        visited.add(seen["fen"])
        user.act(seen)
    assert len(visited) >= 5

    page.evaluate("network.mishap = () => ({}); document.querySelector('#retry').click()")
    expect(page.locator("#verdict")).not_to_have_text(re.compile("Searching|No answer"))
    check(page.evaluate(SNAPSHOT), tables)
