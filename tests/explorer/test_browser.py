"""The explorer's pages in Chromium. TB_TEST_BROWSER names one that is not on the PATH."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from support import finish, start_tb

BROWSER = os.environ.get("TB_TEST_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium is installed")
expect.set_options(timeout=20_000)
WIN_IN_THREE = "4/Q3/2R1/1q2_w"


@contextmanager
def serving(folder):
    process = start_tb("serve", "--port", 0, "--seconds", 0.2, "--tables", folder)
    try:
        yield re.search(r"http://\S+", process.stdout.readline())[0]
    finally:
        process.terminate()
        finish(process)


@pytest.fixture(scope="module")
def site(six_pieces):
    with serving(six_pieces) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, site):
    """Open a page. A script's error, or a request to another host, fails the test."""
    faults, contexts = [], []

    def open_page(path="", base=site, **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(base) or faults.append(request))
        page.goto(base + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def square(page, name):
    return page.locator(f"#board [data-item={name}]")


def shows(page, verdict):
    expect(page.locator("#verdict")).to_contain_text(verdict)


def paste(page, text):
    page.fill("#text", text)
    page.get_by_role("button", name="Load").click()


def test_moves_by_drag_list_and_history(visit):
    page = visit(f"?fen={WIN_IN_THREE}")
    shows(page, "White captures the queen on ply 3")
    expect(page.locator("#source")).to_contain_text("From the table")
    expect(page.locator("#moves button").first).to_contain_text("wins in 3 plies")
    square(page, "c2").drag_to(square(page, "d2"))
    shows(page, "on ply 2")
    assert page.url.endswith("?fen=4/Q3/3R/1q2_b")
    page.locator("#moves button").first.click()
    shows(page, "on ply 1")
    page.go_back()
    shows(page, "on ply 2")
    page.click("#back")
    shows(page, "on ply 3")


def test_main_line_plays_through_and_its_end_has_an_address(visit):
    page = visit(f"?fen={WIN_IN_THREE}")
    shows(page, "on ply 3")
    page.click("#play-line")
    shows(page, "White has captured the queen")
    shows(visit("?" + page.url.partition("?")[2]), "White has captured the queen")


def test_perfect_defence_replies(visit):
    page = visit("?fen=3Q/1n1N/1p1q/1P2_w")
    shows(page, "on ply 87")
    page.check("#defence")
    page.click("#best")
    shows(page, "on ply 85")
    page.click("#back")
    shows(page, "on ply 87")


def test_promotion_is_chosen_and_the_board_flips(visit):
    page = visit("?fen=3q/P3/4/1Q2_w")
    expect(page.locator("#moves button").first).to_be_visible()
    square(page, "a3").click()
    square(page, "a4").click()
    page.locator("#promotion").get_by_label("white knight").click()
    expect(page.locator("#text")).to_have_value("N2q/4/4/1Q2 b")
    expect(page.locator("#board button").first).to_have_attribute("aria-label", "a4, white knight")
    page.click("#flip")
    expect(page.locator("#board button").first).to_have_attribute("aria-label", "d1, empty")


def test_set_up_says_in_place_why_it_is_illegal(visit):
    page = visit()
    page.click("#mode-set-up")
    page.click("#clear")
    expect(page.locator("#source")).to_have_text("White has no queen")
    page.locator("#palette [data-item=Q]").drag_to(square(page, "b1"))
    expect(page.locator("#source")).to_have_text("Black has no queen")
    page.locator("#palette [data-item=q]").click()
    square(page, "a4").click()
    shows(page, "Draw")
    square(page, "d4").press("P")
    expect(page.locator("#source")).to_contain_text("a white pawn on rank 4")


def test_pasted_game_is_answered_and_pasted_markup_stays_text(visit):
    page = visit()
    paste(page, "1\n2 1 1\nQ B 1\nP B 3\nQ A 4")
    expect(page.locator("#source")).to_contain_text("For m = 1 the answer is YES")
    paste(page, "1\n1 1 1\n<img> Q A 4")
    expect(page.locator("#paste-error")).to_contain_text("line 3, game 1: expected a piece")
    expect(page.locator("#paste-error")).to_contain_text("<img>")


def test_histogram_marks_the_position_and_loads_others(visit):
    page = visit(f"?fen={WIN_IN_THREE}")
    expect(page.locator("#bars [aria-current=true]")).to_have_attribute("data-dtq", "3")
    page.click("#bars [data-dtq='9']")
    shows(page, "White captures the queen on ply 9")
    expect(page.locator("#bars [aria-current=true]")).to_have_attribute("data-dtq", "9")


def test_keyboard_alone_plays_a_move(visit):
    page = visit(f"?fen={WIN_IN_THREE}")
    shows(page, "on ply 3")
    square(page, "a4").focus()
    for key in [
        "ArrowDown",
        "ArrowDown",
        "ArrowRight",
        "ArrowRight",
        "Enter",
        "ArrowRight",
        "Enter",
    ]:
        page.keyboard.press(key)
    shows(page, "on ply 2")


def test_phone_fits_and_takes_taps_in_the_dark(visit):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}
    page = visit(f"?fen={WIN_IN_THREE}", **phone)
    shows(page, "on ply 3")
    square(page, "c2").tap()
    square(page, "d2").tap()
    shows(page, "on ply 2")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 26, 24)")
    page.tap("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 242, 236)")
    page.get_by_role("link", name="Tables").tap()
    expect(page.locator("tbody a").first).to_be_in_viewport(ratio=1)


def test_tables_sort_and_link_to_their_longest_wins(visit):
    page = visit("tables")
    expect(page.locator("tbody tr")).to_have_count(246)
    page.get_by_role("button", name="Longest win").click()
    page.locator("tbody a").first.click()
    shows(page, "on ply 87")


def test_without_tables_it_searches_and_shows_the_command(visit, tmp_path):
    with serving(tmp_path) as address:
        page = visit(f"?fen={WIN_IN_THREE}", address)
        shows(page, "White captures the queen on ply 3")
        expect(page.locator("#source")).to_contain_text("From a search")
        expect(page.locator("#no-tables")).to_contain_text("tb build")
