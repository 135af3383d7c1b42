"""The board page does not move under the pointer."""

import pytest
from browsing import (
    FAST_CLOCK,
    PHONE,
    SAMPLE_GAMES,
    STOPPED_CLOCK,
    WIN_IN_THIRTEEN,
    game_row,
    middle,
    move,
    moves_played,
    paste,
    says,
    shows,
    square,
)
from playwright.sync_api import expect
from support import GAMES

on_both_devices = pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "finger"])


def press(page, device, place):
    (page.touchscreen.tap if device else page.mouse.click)(*place)


def wait_for_replies(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


@on_both_devices
def test_top_move_stays_under_the_pointer_to_the_end_of_the_game(visit, device):
    page = visit(f"?fen={WIN_IN_THIRTEEN}", before=FAST_CLOCK, **device)
    expect(page.locator("#bars")).to_be_visible()
    top_move = page.locator("#moves button").first
    place, top = middle(top_move), top_move.bounding_box()["y"]
    for played in range(1, 14):
        assert top_move.bounding_box()["y"] == top
        press(page, device, place)
        moves_played(page, played)
        wait_for_replies(page)
    shows(page, "White has captured the queen")


@on_both_devices
def test_histogram_stays_under_the_pointer(visit, device):
    page = visit(f"?fen={WIN_IN_THIRTEEN}", **device)
    page.locator("#line button").nth(1).click()
    shows(page, "on ply 11")
    for dtq in (1, 27, 0, 3, 21):
        bar = page.locator(f"#bars [data-dtq='{dtq}']")
        place, box, address = middle(bar), bar.bounding_box(), page.url
        press(page, device, place)
        expect(page).not_to_have_url(address)
        expect(bar).to_have_attribute("aria-current", "true")
        assert bar.bounding_box() == box


@on_both_devices
def test_double_tap_on_a_promotion_square_chooses_no_piece(visit, device):
    page = visit("?fen=4/q3/2p1/Q3_b", before=STOPPED_CLOCK, **device)
    shows(page, "on ply")
    for _ in range(2):
        press(page, device, middle(square(page, "c2")))
        # Put a piece of the dialog right where the square was tapped.
        x, y = middle(square(page, "c1"))
        style = f"margin: 0; left: {x - 50}px; top: {y - 80}px"
        page.eval_on_selector("#promotion", "(node, style) => node.style = style", style)
        press(page, device, (x, y))
        expect(page.locator("#promotion")).to_be_visible()
        assert page.evaluate(f"document.elementFromPoint({x}, {y}).matches('#promotions *')")
        press(page, device, (x, y))
        expect(page.locator("#promotion")).to_be_visible()
        moves_played(page, 0)
        page.keyboard.press("Escape")


@on_both_devices
def test_main_line_shows_whole_rows_and_the_promotion_dialog_covers_no_square(visit, device):
    page = visit("?fen=1q2/4/1p1N/3Q_b", **device)
    says(page, "#line", "20.")
    line = page.locator("#line").bounding_box()
    edge = line["y"] + line["height"]
    boxes = page.eval_on_selector_all(
        "#line button", "links => links.map((link) => link.getBoundingClientRect().toJSON())"
    )
    # The line is longer than its box. It goes on to the right on a phone, and else below.
    assert boxes[-1]["right"] > line["x"] + line["width"] if device else boxes[-1]["bottom"] > edge
    assert [box for box in boxes if box["top"] + 1 < edge < box["bottom"] - 1] == []
    move(page, "b2b1")
    expect(page.locator("#promotion")).to_be_visible()
    board, dialog = (page.locator(part).bounding_box() for part in ("#board", "#promotion"))
    assert dialog["x"] >= board["x"] + board["width"] or dialog["y"] >= board["y"] + board["height"]


def test_double_tap_on_a_listed_move_plays_one_move(visit):
    page = visit(f"?fen={WIN_IN_THIRTEEN}", before=STOPPED_CLOCK, **PHONE)
    place = middle(page.locator("#moves button").first)
    for _ in range(2):
        page.touchscreen.tap(*place)
        says(page, "#moves", "loses in 12 plies")
    moves_played(page, 1)


def test_double_tap_on_show_solution_plays_nothing(visit):
    # On a screen this low, the solution has to scroll to where the button was.
    low_phone = PHONE | {"viewport": {"width": 390, "height": 480}}
    page = visit(f"?fen={WIN_IN_THIRTEEN}&mode=puzzle", before=STOPPED_CLOCK, **low_phone)
    shows(page, "to play")
    x, y = middle(page.locator("#reveal"))
    page.touchscreen.tap(x, y)
    assert page.evaluate(f"document.elementFromPoint({x}, {y}).matches('#line button')")
    page.touchscreen.tap(x, y)
    says(page, "#line", "Solution: 1. Qc3")
    moves_played(page, 0)


@on_both_devices
def test_double_click_opens_one_game(visit, device):
    page = visit(**device)
    paste(page, SAMPLE_GAMES)
    says(page, "#games-count", "4 YES, 2 NO")
    for number in (3, 5, 2):
        row = game_row(page, number)
        place = middle(row)
        for _ in range(2):
            press(page, device, place)
            says(page, "#game", f"Game {number} of 6")
            wait_for_replies(page)
        expect(row).to_have_attribute("aria-current", "true")


def test_list_of_games_stays_where_it_was_scrolled_while_answers_arrive(visit):
    page = visit()
    page.route("**/api/answers*", lambda _: None)
    paste(page, (GAMES / "mixed.txt").read_text())
    says(page, "#games-count", "to come")
    game_row(page, 700).scroll_into_view_if_needed()
    box = game_row(page, 700).bounding_box()
    page.unroute("**/api/answers*")  # This lets the held requests go on.
    expect(page.locator("#games-count")).not_to_contain_text("to come")
    assert game_row(page, 700).bounding_box() == box
