"""The board page's text box in Chromium."""

from browsing import (
    CLIPBOARD,
    FAST_CLOCK,
    LAPTOP,
    PHONE,
    SAMPLE_GAMES,
    WIN_IN_THIRTEEN,
    WIN_IN_THREE,
    game_row,
    moves_played,
    paste,
    says,
    shows,
)
from playwright.sync_api import expect

END_OF_LINE = {"x": 300, "y": 15}
LINK = "https://example.org/games/1"


def press_paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def holds(page, text):
    expect(page.locator("#text")).to_have_value(text)


def visit_another_window(page):
    """The box gets these two events, but stays the page's active element."""
    for event in ("blur", "focus"):
        page.dispatch_event("#text", event)


def test_pasted_game_is_answered_and_pasted_markup_stays_text(visit):
    page = visit()
    paste(page, "1\n2 1 1\nQ B 1\nP B 3\nQ A 4")
    shows(page, "YES for m = 1")
    paste(page, "1\n1 1 1\n<img> Q A 4")
    expect(page.locator("#paste-error")).to_contain_text("line 3, game 1: expected a piece")
    expect(page.locator("#paste-error")).to_contain_text("<img>")


def test_text_box_loads_its_examples_and_the_address_of_the_page(visit):
    page = visit()
    page.get_by_text("What can I type here?").click()
    fen, game = page.locator("#formats pre").all_inner_texts()
    paste(page, fen)
    shows(page, "White captures the queen on ply 1")
    paste(page, game)
    shows(page, "YES for m = 1")
    address = page.url
    paste(page, WIN_IN_THREE)
    shows(page, "on ply 3")
    paste(page, address)
    shows(page, "YES for m = 1")


def test_game_is_typed_over_several_lines_and_a_fen_needs_only_enter(visit):
    page = visit()
    page.focus("#text")
    page.keyboard.type("1\n2 1 3\nQA3\nRC2\nQB1")
    page.keyboard.press("Control+Enter")
    shows(page, "YES for m = 3")
    page.fill("#text", WIN_IN_THIRTEEN)
    page.keyboard.press("Enter")
    shows(page, "on ply 13")


def test_paste_replaces_loaded_text_however_the_box_is_entered(visit):
    page = visit(**CLIPBOARD)
    for enter, text, verdict in [
        (lambda: page.click("#text"), "1\n2 1 3 QA3 RC2 QB1", "YES for m = 3"),
        (lambda: page.click("#text"), "1 1 5\nQ B 1\nQ A 4", "NO for m = 5"),
        (lambda: page.press("#load", "Shift+Tab"), SAMPLE_GAMES, "YES for m = 1"),
        (lambda: None, WIN_IN_THIRTEEN, "on ply 13"),  # It has kept the focus.
    ]:
        enter()
        press_paste(page, text)
        holds(page, text)
        page.keyboard.press("Control+Enter")
        shows(page, verdict)


def test_paste_goes_to_the_caret_after_a_second_click_and_in_edited_text(visit):
    page = visit(**CLIPBOARD)
    paste(page, "1\n2 1 3 QA3 RC2 QB1")
    shows(page, "YES for m = 3")
    for _ in range(2):
        page.click("#text", position=END_OF_LINE)
    visit_another_window(page)
    press_paste(page, LINK)
    holds(page, f"1{LINK}\n2 1 3 QA3 RC2 QB1")
    page.click("#best")
    moves_played(page, 1)
    page.reload()
    page.click("#text", position=END_OF_LINE)
    page.keyboard.type("!")
    holds(page, f"1{LINK}!\n2 1 3 QA3 RC2 QB1")


def test_first_tap_selects_without_scrolling_the_text_and_the_second_places_the_caret(visit):
    page = visit(before=FAST_CLOCK, **PHONE)
    box = page.locator("#text")
    paste(page, SAMPLE_GAMES)
    says(page, "#games-count", "4 YES, 2 NO")
    box.evaluate("box => box.scrollTop = 300")
    for selected in (len(SAMPLE_GAMES), 0):
        box.tap()
        assert box.evaluate("box => box.selectionEnd - box.selectionStart") == selected
        expect(box).to_have_js_property("scrollTop", 300)


def test_whatever_replaces_or_clears_the_text_can_be_undone(visit):
    page = visit(f"?fen={WIN_IN_THREE}", **CLIPBOARD)
    fen = WIN_IN_THREE.replace("_", " ")
    page.click("#text")
    press_paste(page, SAMPLE_GAMES)
    page.click("#load")
    page.click("#close-games")
    holds(page, "q3/1P2/4/1Q2 w")
    page.click("#text")
    page.keyboard.type("typed")
    press_paste(page, LINK)
    page.click("#clear-text")
    expect(page.locator("#text")).to_be_focused()
    page.click("#flip")
    page.focus("#text")
    texts = ["", f"typed{LINK}", "typed", "q3/1P2/4/1Q2 w", SAMPLE_GAMES, fen]
    for keys, order in [("ControlOrMeta+z", texts), ("ControlOrMeta+Shift+z", texts[::-1])]:
        for text in order:
            holds(page, text)
            page.keyboard.press(keys)
    page.click("#undo-text")
    holds(page, f"typed{LINK}")


def test_loaded_games_are_in_view_and_an_edited_game_is_the_one_opened(visit):
    page = visit(**LAPTOP)
    paste(page, SAMPLE_GAMES)
    says(page, "#games-count", "6 games")
    verdict, games = (page.locator(part).bounding_box() for part in ("#status", "#game-list"))
    assert games["y"] >= verdict["y"] + verdict["height"]
    expect(game_row(page, 6)).to_be_in_viewport(ratio=0.99)
    game_row(page, 4).click()
    paste(page, SAMPLE_GAMES.replace("3 3 86", "3 3 89"))
    shows(page, "YES for m = 89")
    says(page, "#game", "Game 4 of 6")


def test_caret_goes_to_a_mistake_and_the_mended_game_is_the_one_opened(visit):
    page = visit(**CLIPBOARD)
    box, game = page.locator("#text"), "1 1 1\nQ A 1\nQ A 2\n"
    before = f"1000\n{483 * game}1 1 1\n"
    mistaken = f"{before}K A 1\nQ B 3\n{516 * game}"
    paste(page, mistaken)
    says(page, "#paste-error", "game 484")
    paste(page, SAMPLE_GAMES)  # This is another file, and not that one mended.
    says(page, "#game", "Game 1 of 6")
    page.click("#text")
    press_paste(page, mistaken)
    page.click("#load")
    says(page, "#paste-error", "line 1452")
    says(page, "#source", "The text was not loaded")
    expect(box).to_have_js_property("selectionStart", len(before))
    top, height, whole = box.evaluate("box => [box.scrollTop, box.clientHeight, box.scrollHeight]")
    assert top < whole * 1451.5 / 3002 < top + height
    page.keyboard.press("Delete")
    expect(page.locator("#paste-error")).to_be_hidden()
    for key in ("Q", "Control+Enter"):
        page.keyboard.press(key)
    says(page, "#game", "Game 484 of 1,000")
    shows(page, "NO for m = 1")
