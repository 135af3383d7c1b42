"""Helpers for the tests in a browser. TB_TEST_BROWSER names a Chromium that is not on the PATH."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from support import ROOT, finish, start_tb

# The headless shell comes first, since it opens a page much faster than the whole browser.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
BROWSER = os.environ.get("TB_TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
NETWORK = Path(__file__).with_name("network.js")
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
SIDEWAYS = {"viewport": {"width": 720, "height": 390}, "has_touch": True}
SAMPLE_GAMES = (ROOT / "data" / "games.txt").read_text(encoding="utf-8")
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
WIN_IN_THREE = "4/Q3/2R1/1q2_w"
WIN_IN_THIRTEEN = "2Q1/1n2/RP2/3q_w"
LONGEST_WIN = "3Q/1n1N/1p1q/1P2_w"
# With this script, any two clicks are as quick as a double click, however busy the machine is.
STOPPED_CLOCK = "Object.defineProperty(Event.prototype, 'timeStamp', { get: () => 0 });"
# With this one, no two clicks are.
FAST_CLOCK = "let now = 0; " + STOPPED_CLOCK.replace("=> 0", "=> (now += 1000)")

expect.set_options(timeout=20_000)


@contextmanager
def address_of(server):
    try:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
    finally:
        server.terminate()
        finish(server)


def serving(folder, *options, seconds=0.2):
    return address_of(
        start_tb("serve", "--port", 0, "--seconds", seconds, "--tables", folder, *options)
    )


def square(page, name):
    return page.locator(f"#board [data-item={name}]")


def middle(part):
    part.scroll_into_view_if_needed()
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def says(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def shows(page, verdict):
    says(page, "#verdict", verdict)


def paste(page, text):
    page.evaluate("text => document.querySelector('#text').value = text", text)
    page.click("#load")


def move(page, uci):
    square(page, uci[:2]).click()
    square(page, uci[2:]).click()


def moves_played(page, count):
    expect(page.locator("#played button")).to_have_count(count + 1 if count else 0)


def game_row(page, number):
    return page.locator(f"#games [value='{number}']")
