"""The list of tables in Chromium."""

from browsing import PHONE, says, serving, shows
from playwright.sync_api import expect


def names(page):
    return page.locator("tbody td:first-child")


def test_tables_sort_and_link_to_their_longest_wins(visit):
    page = visit("tables")
    expect(names(page)).to_have_count(246)
    page.get_by_role("button", name="Longest win").click()
    page.locator("tbody a").first.click()
    shows(page, "on ply 87")


def test_view_and_place_are_kept_and_the_header_stays_in_sight(visit):
    page = visit("tables", **PHONE)
    page.fill("#filter", "QR")
    page.select_option("#side", "b")
    page.get_by_role("button", name="Draws").tap()
    link = page.locator("tbody a").nth(60)
    link.scroll_into_view_if_needed()
    expect(page.locator("thead")).to_be_in_viewport(ratio=0.99)
    view = page.url, page.inner_text("main"), link.bounding_box()
    for come_back in (page.get_by_role("link", name="Tables").tap, page.go_back):
        link.tap()
        shows(page, "on ply")
        come_back()
        expect(link).to_be_in_viewport(ratio=0.99)
        assert (page.url, page.inner_text("main"), link.bounding_box()) == view


def test_filter_finds_a_table_however_its_name_is_written(visit):
    page = visit("tables")
    for spelling in ("QNvQRP", "QRP vs QN", "nq-prq"):
        page.fill("#filter", "QRRRRR")
        expect(names(page)).to_have_count(0)
        page.fill("#filter", spelling)
        expect(names(page)).to_have_text(["QRPvQN"])
    says(page, "#count", "QRPvQN serves QNvQRP, with the colours exchanged")


def test_share_is_never_rounded_to_all_or_nothing(visit):
    shares = visit("tables?filter=QRBNvQB").locator("tbody td:nth-child(n+4):nth-child(-n+6)")
    expect(shares).to_have_text([">99.9%", "<0.1%", "<0.1%"])


def test_damaged_table_is_marked_among_the_others(visit, copy_of):
    folder = copy_of("QRvQN")
    (folder / "QRvQ.h5").write_bytes(b"not a table")
    with serving(folder) as address:
        page = visit("tables", address)
        expect(names(page)).to_have_text(["QRvQ", "QvQ", "QNvQ", "QRvQN"])
        says(page, "tr.error", "QRvQ.h5 is damaged")


def test_failed_list_can_be_tried_again(visit):
    page = visit("tables", before="network.failing = 'api'")
    says(page, "#count", "The server does not answer")
    expect(page.locator("#no-tables")).to_be_hidden()
    page.evaluate("network.failing = null")
    page.click("#retry")
    expect(names(page)).to_have_count(246)
