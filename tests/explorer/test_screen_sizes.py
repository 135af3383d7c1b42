"""What matters on the board page is in sight on screens of every size."""

from browsing import LAPTOP, PHONE, WIN_IN_THIRTEEN, moves_played, paste, says, shows
from playwright.sync_api import expect

# Gives the ids of the parts whose contents do not fit in them.
OVERFLOWING = """(parts) => parts
    .filter((part) => part.scrollHeight > part.clientHeight || part.scrollWidth > part.clientWidth)
    .map(({ id }) => id)"""
FOCUS_IS_UNCOVERED = """() => {
    const { x, y, width } = document.activeElement.getBoundingClientRect();
    return document.activeElement.contains(document.elementFromPoint(x + width / 2, y + 2));
}"""


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})


def test_verdict_is_whole_on_a_tablet_and_in_large_text_and_its_box_does_not_shrink(visit):
    page = visit()
    paste(page, "2\n1 1 5 QB1 QA4\n1 1 5 QB1 QA4")
    says(page, "#source", "Draw: neither side")
    for width, height, font in [(768, 1024, 16), (360, 640, 28)]:
        resize(page, width, height)
        page.eval_on_selector("html", f"root => root.style.fontSize = '{font}px'")
        assert page.eval_on_selector_all("#status, #game-list, #moves", OVERFLOWING) == []
        for part in ("#board", "#source"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    board, verdict = (page.locator(part).bounding_box() for part in ("#board", "#status"))
    assert verdict["y"] >= board["y"] + board["height"]
    page.click("#close-games")
    paste(page, "R3/4/4/1Q2 b")
    shows(page, "has captured")
    assert page.locator("#status").bounding_box()["height"] == verdict["height"]


def test_move_that_has_the_focus_is_never_under_the_verdict(visit):
    page = visit(f"?fen={WIN_IN_THIRTEEN}", viewport={"width": 1280, "height": 600})
    moves = page.locator("#moves button")
    for key in ("Shift+Tab", "Enter"):
        moves.nth(1).focus()
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        assert not page.evaluate(FOCUS_IS_UNCOVERED)
        page.keyboard.press(key)
        moves_played(page, int(key == "Enter"))
        expect(moves.first).to_be_focused()
        assert page.evaluate(FOCUS_IS_UNCOVERED)


def test_set_up_needs_no_scrolling_and_the_help_opens_in_sight(visit):
    page = visit("?mode=set-up", **PHONE)
    shows(page, "on ply")
    for size in (LAPTOP["viewport"].values(), (320, 568)):
        resize(page, *size)
        for part in ("#board", "#palette", "#back", "#erase", "#clear"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.get_by_text("What can I type here?").tap()
    expect(page.locator("#formats p").first).to_be_in_viewport(ratio=0.5)
