"""The list of tables in Chromium."""

from browsing import CLIPBOARD, PHONE, says, serving, shows
from playwright.sync_api import expect

from tablebase import BLACK, WHITE, build
from tablebase.store.folder import build_command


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
    for spelling, name in [("QNvQRP", "QNvQRP"), ("QRP vs QN", "QRPvQN"), ("nq-prq", "QNvQRP")]:
        page.fill("#filter", "QRRRRR")
        expect(names(page)).to_have_count(0)
        page.fill("#filter", spelling)
        expect(names(page)).to_have_text([name])
    says(page, "#count", "from the table QRPvQN, with the colours exchanged")
    for name, advice in [("QRRRvQRR", "tb build QRRRvQRR"), ("RvN", "starts with its queen")]:
        page.fill("#filter", name)
        says(page, "#no-match", advice)


def test_row_has_the_figures_of_the_colour_order_that_was_asked_for(visit, tables):
    page = visit("tables?filter=QNvQRP")
    for letter, turn in [("w", WHITE), ("b", BLACK)]:
        page.select_option("#side", letter)
        expected = tables.distribution("QNvQRP", turn)
        says(page, "tbody td:nth-child(4)", f"{expected.wins / expected.positions:.1%}")
        says(page, "tbody a", f"{expected.longest_win_plies} plies")
        link = "./?fen=" + expected.longest_win.fen().replace(" ", "_")
        expect(page.locator("tbody a")).to_have_attribute("href", link)


def test_tables_appear_as_they_are_built(visit, tmp_path):
    with serving(tmp_path) as address:
        page = visit("tables", address)
        says(page, "#no-tables", "tb build")
        build("QRvQ", folder=tmp_path)
        expect(names(page)).to_have_text(["QvQ", "QRvQ"])
        expect(page.locator("#no-tables")).to_be_hidden()


def test_share_is_never_rounded_to_all_or_nothing(visit):
    shares = visit("tables?filter=QRBNvQB").locator("tbody td:nth-child(n+4):nth-child(-n+6)")
    expect(shares).to_have_text([">99.9%", "<0.1%", "<0.1%"])


def test_damaged_tables_are_marked_until_the_one_command_shown_repairs_them(visit, copy_of):
    folder = copy_of("QRvQN")
    for name in ("QNvQ", "QRvQ"):
        (folder / f"{name}.h5").write_bytes(b"not a table")
    with serving(folder) as address:
        page = visit("tables", address, **CLIPBOARD)
        expect(names(page)).to_have_text(["QRvQ", "QNvQ", "QvQ", "QRvQN"])
        says(page, "tr.error >> nth=0", "QRvQ.h5 is damaged")
        expect(page.locator("code")).to_have_count(1)
        expect(page.locator("code").get_by_text("--repair")).to_have_css("white-space", "nowrap")
        page.get_by_role("button", name="Copy").click()
        command = page.evaluate("navigator.clipboard.readText()")
        assert f"`{command}`" == build_command(folder, "--repair")
        build("QRvQN", folder=folder, repair=True)
        expect(names(page)).to_have_text(["QvQ", "QRvQ", "QNvQ", "QRvQN"])


def test_failed_list_can_be_tried_again(visit):
    page = visit("tables", before="network.failing = 'api'")
    says(page, "#count", "The server does not answer")
    expect(page.locator("#no-tables")).to_be_hidden()
    page.evaluate("network.failing = null")
    page.click("#retry")
    expect(names(page)).to_have_count(246)
