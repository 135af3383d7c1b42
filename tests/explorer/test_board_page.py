"""The board page in Chromium."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from browsing import (
    CLIPBOARD,
    FAST_CLOCK,
    LONGEST_WIN,
    PHONE,
    SAMPLE_GAMES,
    SIDEWAYS,
    WIN_IN_THIRTEEN,
    WIN_IN_THREE,
    address_of,
    game_row,
    middle,
    move,
    moves_played,
    paste,
    says,
    serving,
    shows,
    square,
)
from playwright.sync_api import expect
from support import GAMES, damage_values, expected_answers

from tablebase import build

WIN_IN_NINETEEN = "RnBN/pQP1/PRrb/q2r w"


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


def test_main_line_plays_on_after_a_copy_and_its_end_has_an_address(visit):
    page = visit(**CLIPBOARD)
    paste(page, "2\n" + 2 * "2 1 3 QA3 RC2 QB1\n")
    says(page, "#line", "Rd2")
    page.evaluate("network.held = 'probe'")
    page.click("#play-line")
    for button in ("#copy-fen", "#copy-pgn"):
        page.click(button)
        says(page, button, "Copied")
    page.click("#close-games")
    page.evaluate("network.release()")
    shows(page, "White has captured the queen")
    shows(visit("?" + page.url.partition("?")[2]), "White has captured the queen")


def test_fen_of_a_finished_game_is_read(visit):
    page = visit()
    paste(page, "R3/4/4/1Q2 b")
    shows(page, "White has captured the queen")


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
    says(page, "#source", "has no queen")
    square(page, "a4").press("q")
    expect(page.locator("#source")).to_have_text("White has no queen")
    expect(page.locator("#mode-play")).to_be_disabled()
    page.click("#back")
    page.locator("#palette [data-item=Q]").drag_to(square(page, "b1"))
    expect(page.locator("#text")).to_have_value("4/4/4/1Q2 w")
    expect(page.locator("#source")).to_have_text("Black has no queen")
    page.locator("#palette [data-item=q]").click()
    square(page, "a4").click()
    shows(page, "Draw")
    says(page, "#line", "none, as the position is a draw")
    move(page, "b1c1")  # The palette's piece has been put down, so these taps move the queen.
    expect(page.locator("#text")).to_have_value("q3/4/4/2Q1 w")
    square(page, "d4").press("P")
    expect(page.locator("#source")).to_contain_text("a white pawn on rank 4")
    page.click("#back")
    expect(page.locator("#text")).to_have_value("q3/4/4/2Q1 w")


def test_erase_stays_on_until_it_is_switched_off(visit):
    page = visit(f"?fen={WIN_IN_THIRTEEN}&mode=set-up")
    says(page, "#controls", "Erase stays on")
    eraser = page.get_by_role("button", name="Erase")
    eraser.click()
    for name in ("b3", "c3", "a2"):
        square(page, name).click()
    expect(page.locator("#text")).to_have_value("2Q1/4/1P2/3q w")
    eraser.click()
    square(page, "b2").press("Delete")
    move(page, "c4a3")
    expect(page.locator("#text")).to_have_value("4/Q3/4/3q w")


@pytest.mark.parametrize("mode", ["play", "set-up"])
def test_histogram_marks_the_position_and_loads_another_that_back_undoes(visit, mode):
    page = visit(f"?fen={WIN_IN_THREE}&mode={mode}")
    expect(page.locator("#bars [aria-current=true]")).to_have_attribute("data-dtq", "3")
    page.click("#bars [data-dtq='9']")
    shows(page, "White captures the queen on ply 9")
    expect(page.locator("#bars [aria-current=true]")).to_have_attribute("data-dtq", "9")
    page.click("#back")
    expect(page.locator("#text")).to_have_value(WIN_IN_THREE.replace("_", " "))


def test_another_is_never_the_position_on_the_board(visit):
    first, second = "Q3/4/4/2qP b", "3Q/4/4/Pq2 b"  # the only two of their length
    page, dealt = visit(f"?fen={first}"), [first, first, second]
    page.route("**/api/find*", lambda route: route.fulfill(json={"fen": dealt.pop(0)}))
    page.click("#load-random")
    expect(page.locator("#text")).to_have_value(second)


def test_ignored_parts_of_an_address_are_named_until_the_next_move(visit):
    page = visit(f"?fen={WIN_IN_THREE}&m=abc&mode=quiz&side=x")
    shows(page, "on ply 3")
    for name in ("m", "mode", "side"):
        says(page, "#source", f"The address's {name} was ignored")
    page.click("#best")
    says(page, "#source", "From the table")


def test_address_is_judged_by_the_position_that_the_server_reads_in_it(visit):
    page = visit("?fen=q3/4/4/1Q2_w_moves_b1a1&m=3", before="network.held = 'probe'")
    move(page, "b1b2")  # The queen is not really on b1.
    expect(square(page, "b2")).to_have_attribute("data-piece", "")
    page.evaluate("network.release()")
    says(page, "#source", "The address's m was ignored")
    expect(page.locator("#verdict")).to_have_text("Black captures the queen on ply 1")
    for query, verdict, detail in [
        ("q3/4/4/1Q2_b_moves_a4a1&m=3", "YES for m = 3", "White captures the queen on ply 1."),
        ("q3/4/4/4_w&m=3", "NO for m = 3", "Black has captured the queen."),
        ("q3/4/4/1Q2_w_moves_b1a1&mode=puzzle", "Black to play and win", "Make your move"),
        ("zzz", "The address holds no legal position", "'zzz': it has 1 rank"),
    ]:
        paste(page, f"/?fen={query}")
        shows(page, verdict)
        says(page, "#source", detail)


def test_keyboard_alone_plays_a_move(visit):
    page = visit(f"?fen={WIN_IN_THREE}")
    shows(page, "on ply 3")
    square(page, "a4").focus()
    # The first Left is at the board's edge, and goes nowhere.
    for key in ("Down", "Left", "Down", "Right", "Right", "Enter", "Right", "Enter"):
        page.keyboard.press(key if key == "Enter" else f"Arrow{key}")
    shows(page, "on ply 2")
    page.locator("#line button").first.press("Tab")
    expect(page.locator("#moves button").first).to_be_focused()
    for key in ("Shift+Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    shows(page, "White has captured the queen")


def test_without_tables_it_searches_until_they_are_built(visit, tmp_path):
    with serving(tmp_path) as address:
        page = visit(f"?fen={WIN_IN_THREE}", address)
        shows(page, "White captures the queen on ply 3")
        says(page, "#source", "From a search")
        says(page, "#no-tables", "tb build")
        build("QRvQ", folder=tmp_path)
        says(page, "#source", "From the table of QRvQ")
        expect(page.locator("#no-tables")).to_be_hidden()
        expect(page.locator("#bars")).to_be_visible()


def test_damaged_tables_are_named_with_one_command_and_the_rest_is_answered(visit, copy_of):
    folder = copy_of("QRvQN")
    for name in ("QRvQ", "QNvQ"):
        damage_values(folder / f"{name}.h5")
    with serving(folder) as address:
        page = visit("", address, **PHONE)
        paste(page, "3\n2 1 3 QA3 RC2 QB1\n1 1 5 QB1 QA4\n2 1 3 QB1 ND1 QA4")
        says(page, "#games-count", "3 games: 1 YES, 2 NO")
        says(page, "#source", "on ply 3. From a search, since QRvQ has a damaged table.")
        for words in ("QRvQ", "QNvQ", "are damaged. Run tb build --repair"):
            says(page, "#damage", words)
        expect(page.locator("#damage code")).to_have_count(1)
        expect(page.locator("#retry")).to_be_hidden()
        expect(page.locator("#damage")).to_be_in_viewport(ratio=0.99)
        build("QRvQN", folder=folder, repair=True)
        says(page, "#source", "From the table of QRvQ")
        expect(page.locator("#damage")).to_be_hidden()


def test_pages_work_behind_a_proxy_and_a_wrong_address_has_a_way_back(visit, site):
    def proxy(route):
        asked.append(route.request.url)
        route.continue_(url=route.request.url.replace("/tb/", "/"))

    # Start blank. An earlier page could still ask for its icon, which comes after the load event.
    page, asked = visit(None), []
    page.route("**/*", proxy)
    page.goto(f"{site}tb/no/such/page")
    page.get_by_role("link", name="the board").click()
    shows(page, "on ply")
    for name in ("Rules", "Tables"):
        page.get_by_role("link", name=name, exact=True).click()
    says(page, "#count", "246 tables")
    assert [url for url in asked if not url.startswith(f"{site}tb/")] == []


def test_chosen_side_stays_through_back_and_new_positions(visit):
    page = visit(f"?fen={LONGEST_WIN}")
    for ply in (87, 86, 85):
        shows(page, f"on ply {ply}")
        page.click("#best")
    page.check("#defence")
    shows(page, "on ply 83")
    page.select_option("#side", "b")
    shows(page, "on ply 82")
    page.go_back()  # to White's turn, from before the side was chosen
    shows(page, "on ply 85")
    expect(page.locator("#side")).to_have_value("b")
    paste(page, WIN_IN_THIRTEEN)
    shows(page, "on ply 12")
    expect(page.locator("#side")).to_have_value("b")


def test_defence_keeps_its_side_when_best_move_is_pressed_twice(visit):
    page = visit(f"?fen={LONGEST_WIN}")
    shows(page, "on ply 87")
    page.get_by_label("Play against perfect defence").check()
    # The second press comes as soon as the defender's moves are listed.
    page.evaluate("""() => new Promise((done) => {
        document.querySelector("#best").click();
        new MutationObserver((_, observer) => {
            if (!document.querySelector("#moves button")) return;
            document.querySelector("#best").click();
            document.querySelector("#moves button")?.click();
            done(observer.disconnect());
        }).observe(document.querySelector("#moves"), { childList: true });
    })""")
    shows(page, "on ply 85")
    page.wait_for_timeout(300)
    moves_played(page, 2)
    page.click("#back")
    shows(page, "on ply 87")


def test_defence_replies_in_its_turn_unless_the_history_led_there(visit):
    page = visit(f"?fen={LONGEST_WIN}")
    for ply in (87, 86, 85):
        shows(page, f"on ply {ply}")
        page.click("#best")
    shows(page, "on ply 84")
    page.check("#defence")
    shows(page, "on ply 83")
    page.go_back()
    shows(page, "on ply 85")
    page.go_back()  # to the defender's turn
    says(page, "#source", "The defence waits")
    shows(page, "on ply 86")
    page.click("#best")
    moves_played(page, 2)
    page.reload()
    shows(page, "on ply 85")
    page.evaluate("network.held = 'probe'")
    page.click("#best")
    shows(page, "Searching")
    page.reload()
    shows(page, "on ply 83")
    expect(page.locator("#defence")).to_be_checked()


def test_defence_waits_at_a_move_chosen_from_those_played_unless_the_game_is_over(visit):
    page = visit("?fen=2R1/3q/1Q2/4_w&side=w")
    move(page, "c4d4")
    moves_played(page, 2)
    move(page, "b2d4")
    moves_played(page, 3)
    page.locator("#played button").last.click()
    expect(page.locator("#source")).to_have_text("Black has none, so the game is over.")
    page.locator("#played button").nth(1).press("Enter")
    says(page, "#source", "The defence waits")
    shows(page, "on ply 2")


def test_every_press_of_an_arrow_counts_though_the_replies_come_later(visit):
    page = visit(f"?fen={LONGEST_WIN}", before="network.held = 'probe'", **CLIPBOARD)
    for key in 10 * ["ArrowRight"] + ["ArrowLeft"]:
        page.keyboard.press(key)
    for _ in range(5):  # A key that is held down counts once.
        page.keyboard.down("ArrowRight")
    page.click("#copy-fen")
    says(page, "#copy-fen", "Copied")
    page.evaluate("network.release()")
    shows(page, "on ply 77")
    moves_played(page, 10)


def test_promotion_dialog_closes_when_its_position_is_left(visit):
    page = visit("?fen=3q/P3/4/1Q2_b")
    page.click("#moves [data-uci=d4d2]")
    move(page, "a3a4")
    expect(page.locator("#promotion")).to_be_visible()
    page.go_back()
    expect(page.locator("#promotion")).to_be_hidden()
    page.go_forward()
    expect(page.locator("#text")).to_have_value("4/P3/3q/1Q2 w")
    expect(page.locator("#promotion")).to_be_hidden()


def test_choosing_the_side_to_move_loses_no_moves(visit):
    page = visit(f"?fen={WIN_IN_THREE}&m=3")
    shows(page, "YES for m = 3")
    page.click("#turn-w")
    shows(page, "YES for m = 3")
    page.click("#best")
    page.click("#turn-b")
    says(page, "#played", "1. Rd2")
    says(page, "#game", "m = 3")
    for undo in ("#back", "#turn-b"):
        page.click("#turn-w")
        says(page, "#source", "Back undoes this change")
        page.click(undo)
        says(page, "#played", "1. Rd2")
        says(page, "#game", "m = 3")


def test_dropped_piece_stays_and_its_move_does_not_wait_for_a_search(visit):
    page = visit("?fen=3q/P1p1/4/1QR1_w", before=FAST_CLOCK + "network.held = 'probe'")
    move(page, "c1d2")
    expect(square(page, "c1")).to_have_attribute("data-piece", "R")
    expect(page.locator("#board")).to_have_attribute("aria-busy", "false")
    for count, uci in enumerate(["c1c3", "d4d3"], 1):
        move(page, uci)
        moves_played(page, count)
    move(page, "a3a4")
    expect(square(page, "a4")).to_have_attribute("data-piece", "P")
    knight = page.locator("#promotion").get_by_label("white knight")
    knight.hover()
    page.mouse.down()
    page.evaluate("network.release()")  # The search ends in the middle of the click.
    says(page, "#moves", "a4=N")
    expect(knight).to_be_focused()
    page.mouse.up()
    says(page, "#played", "1. Rxc3 Qd3 2. a4=N")
    expect(page.locator("#text")).to_have_value("N3/2Rq/4/1Q2 b")


def test_abandoned_searches_make_way_for_the_position_on_the_board(visit, six_pieces):
    script = Path(__file__).with_name("endless_searches.py")
    command = [sys.executable, script, six_pieces, WIN_IN_NINETEEN]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with address_of(subprocess.Popen(command, **pipes)) as address:
        page = visit(f"?fen={WIN_IN_NINETEEN}", address)
        page.locator("#line button").last.click()
        page.reload()  # so that the page has to ask again
        moves_played(page, 19)
        for _ in range(19):
            page.keyboard.down("ArrowLeft")
            page.wait_for_timeout(40)
        shows(page, "White captures the queen on ply 19")


def test_nothing_of_the_last_position_shows_during_a_search(visit):
    page = visit(f"?fen={WIN_IN_NINETEEN}", before="network.held = 'RnBN'")
    paste(page, WIN_IN_THREE)
    expect(page.locator("#bars [aria-current=true]")).to_be_visible()
    page.go_back()
    expect(page.locator("#status")).to_have_text("Searching…", use_inner_text=True)
    for part in ("#distribution", "#moves"):
        expect(page.locator(part)).to_be_hidden()
    expect(page.locator("#line")).to_be_empty()


def test_games_and_their_answers_follow_the_history_and_stay(visit):
    def shows_game_three():
        shows(page, "YES for m = 87")
        expect(page.locator("#game")).to_have_text("Game 3 of 6")
        expect(page.locator("#games [aria-current]")).to_have_text("Game 3, m = 87: YES")
        says(page, "#games-count", "6 games: 4 YES, 2 NO")

    page = visit()
    paste(page, SAMPLE_GAMES)
    game_row(page, 3).click()
    page.keyboard.press("ArrowDown")
    shows(page, "NO for m = 86")
    page.go_back()
    shows_game_three()
    with page.expect_event("framenavigated"):
        page.click("#load")
    shows_game_three()
    page.reload()
    shows_game_three()
    page.click("#best")
    says(page, "#game", "Game 3 of 6 (YES for m = 87), after 1 ply")
    page.click("#back")
    shows_game_three()
    page.get_by_role("link", name="What is a ply?").click()
    says(page, "main", "A ply is one move by one side")
    expect(page.locator("h2")).to_contain_text(["The board", "Puzzles", "Tables"])
    page.route("**/api/answers*", lambda route: route.abort())  # The answers have been kept.
    page.get_by_role("link", name="Board", exact=True).click()
    shows_game_three()


def test_thousand_games_are_listed_and_any_is_reached_by_its_number(visit):
    page = visit(**PHONE)
    paste(page, (GAMES / "mixed.txt").read_text())
    expected = expected_answers("mixed")
    says(page, "#games-count", f"{expected.count('YES')} YES, {expected.count('NO')} NO")
    rows = page.locator("#games button").all_text_contents()
    assert [row.split()[-1] for row in rows] == expected
    expect(page.locator("#game-number")).to_be_in_viewport(ratio=0.99)
    count, games = (page.locator(part).bounding_box() for part in ("#games-count", "#games"))
    assert count["width"] == games["width"]  # Beside the buttons, it would spill out of its row.
    for number in (500, 1000):
        page.tap("#game-number")
        page.keyboard.type(str(number))
        page.get_by_role("button", name="Go", exact=True).tap()
        says(page, "#game", f"Game {number} of 1,000")
        shows(page, expected[number - 1])
        expect(game_row(page, number)).to_be_in_viewport(ratio=0.9)
    page.focus("#game-number")
    for number in (12, 2000, 7):
        page.keyboard.type(f"{number}\n")
    says(page, "#game", "Game 7 of 1,000")
    page.tap("#close-games")
    expect(page.locator("#game-list")).to_be_hidden()


def test_history_holds_no_copy_of_a_pasted_file(visit):
    page = visit()
    # Together these are more than a tab can store, so the first ones must make room.
    for count in range(2, 8):
        paste(page, f"# {'x' * 10**6}\n{count}\n" + count * "1 1 1 QA1 QA2\n")
        says(page, "#games-count", f"{count} games")
    assert page.evaluate("JSON.stringify(history.state).length") < 1000
    page.go_back()
    says(page, "#games-count", "6 games")
    page.go_forward()
    says(page, "#games-count", "7 games")
    page.reload()
    says(page, "#games-count", "7 games")


def test_answer_from_the_list_is_not_explained_by_a_shorter_search(visit, tmp_path, site):
    with serving(tmp_path, seconds=0) as address:
        page = visit("", address)

        def answer_from_all_tables(route):
            route.fulfill(response=route.fetch(url=route.request.url.replace(address, site)))

        page.route("**/api/answers*", answer_from_all_tables)
        paste(page, "2\n3 3 86 QD4 ND3 PB1 QD2 NB3 PB2\n3 3 87 QD4 ND3 PB1 QD2 NB3 PB2")
        for number, m, answer, verb in [(1, 86, "NO", "cannot"), (2, 87, "YES", "can")]:
            game_row(page, number).click()
            shows(page, f"{answer} for m = {m}")
            says(page, "#moves", "nothing forced")
            expect(page.locator("#source")).to_have_text(
                f"A search has proved that White {verb} force the capture within {m} plies."
            )


def test_unsettled_game_is_unknown_and_its_defence_is_not_called_perfect(visit, tmp_path):
    with serving(tmp_path, seconds=0) as address:
        page = visit("", address)
        paste(page, "2\n" + 2 * "3 3 87 QD4 ND3 PB1 QD2 NB3 PB2\n")
        shows(page, "Unknown for m = 87")
        says(page, "#games-count", "2 unknown")
        expect(page.get_by_label("Play against the best defence found")).to_be_visible()
        says(page, "#advice", "tb build")
        says(page, "#line", "none, as no win is known")


def test_left_arrow_steps_back_after_a_drag(visit):
    page = visit(f"?fen={WIN_IN_THREE}")
    square(page, "a1").focus()
    square(page, "c2").drag_to(square(page, "d2"))
    shows(page, "on ply 2")
    page.keyboard.press("ArrowLeft")
    shows(page, "on ply 3")


@pytest.mark.parametrize("route", ["probe", "distribution", "folder"])
def test_failed_request_can_be_tried_again(visit, route):
    page = visit(f"?fen={WIN_IN_THREE}", before=f"network.failing = '{route}'")
    says(page, "#status", "The server does not answer")
    expect(page.locator("#no-tables")).to_be_hidden()
    page.evaluate("network.failing = null")
    page.click("#retry")
    expect(page.locator("#bars")).to_be_visible()
    expect(page.locator("#status")).to_have_text(
        "White captures the queen on ply 3 From the table of QRvQ.", use_inner_text=True
    )


def test_main_line_is_numbered_on_from_the_moves_played_and_copied_as_pgn(visit):
    page = visit(f"?fen={WIN_IN_THIRTEEN}", **CLIPBOARD)
    page.locator("#line button").nth(2).click()
    says(page, "#line", "Main line: 2… Nb1 3. Qc4")
    page.click("#copy-pgn")
    says(page, "#copy-pgn", "Copied")
    pgn = page.evaluate("navigator.clipboard.readText()")
    assert '[FEN "2Q1/1n2/RP2/3q w - - 0 1"]' in pgn
    assert re.search(r"1\. Qc3 Nd2 2\. b3 Nb1 .*7\. Qxd2#\s1-0", pgn, re.DOTALL)
    page.evaluate("network.failing = 'pgn'")
    page.click("#copy-pgn")
    says(page, "#problem", "The server does not answer")
    page.evaluate("navigator.clipboard.writeText = undefined")
    page.click("#copy-fen")
    expect(page.locator("#copy textarea")).to_have_value("4/1PQ1/R2n/3q b")


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_phone_keeps_the_board_and_the_verdict_or_error_in_view(visit, device):
    def in_view(*more):
        for part in ("#board", "#verdict", *more):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    page = visit(f"?fen={WIN_IN_THREE}", **device)
    in_view("h1", "header p", "#go-to-text", "#opponent")
    assert page.locator("header").bounding_box()["height"] < 60
    square(page, "c2").tap()
    square(page, "d2").tap()
    shows(page, "on ply 2")
    expect(page.locator("#distance")).to_be_visible()
    assert page.locator("#distance").bounding_box()["height"] >= 44
    page.select_option("#distance", "-8")
    shows(page, "on ply 8")
    page.tap("#go-to-text")
    in_view("#text")
    paste(page, "1\n1 1 1\nK A 1")
    in_view("#paste-error")
    page.tap("#mode-set-up")
    page.tap("#clear")
    shows(page, "not a legal position")
    in_view("#source", "#palette")
    assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]


def swipe(page, start, end):
    touch = page.context.new_cdp_session(page)
    for step in range(5):
        x, y = (a + (b - a) * step / 4 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_finger_drags_a_piece_from_the_palette_up_to_the_board(visit):
    page = visit("?fen=q3/4/4/1Q2_w&mode=set-up", **PHONE)
    for part in ("#palette", "#back"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    for piece, name in [("R", "a1"), ("n", "c3")]:
        tool = page.locator(f"#palette [data-item={piece}]")
        swipe(page, middle(tool), middle(square(page, name)))
        expect(square(page, name)).to_have_attribute("data-piece", piece)
    expect(page.locator("#panel")).to_have_js_property("scrollTop", 0)


@pytest.mark.parametrize("part", ["#line", "#games"])
def test_swipe_up_from_a_long_list_scrolls_the_page_and_changes_nothing(visit, part):
    page = visit(**PHONE)
    paste(page, "9\n" + 9 * "3 3 87 QD4 ND3 PB1 QD2 NB3 PB2\n")
    says(page, "#games-count", "9 YES")
    says(page, "#line", "44.")
    x, y = middle(page.locator(part))
    panel, address = page.locator("#panel"), page.url
    before = panel.evaluate("node => node.scrollTop")
    swipe(page, (x, y), (x, y - 100))
    expect(panel).not_to_have_js_property("scrollTop", before)
    says(page, "#game", "Game 1 of 9")
    assert page.url == address


def test_theme_follows_the_system_until_it_is_switched(visit):
    page = visit(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 26, 24)")
    page.click("#theme")
    page.get_by_role("link", name="Rules").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 242, 236)")


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    return 0.05 + sum(
        weight * part**2.2 for weight, part in zip((0.2126, 0.7152, 0.0722), channels, strict=True)
    )


def test_focus_ring_stands_out_on_every_square_in_both_themes(visit):
    page = visit()
    page.keyboard.press("Tab")
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        squares = page.eval_on_selector_all(
            "#board button",
            """(cells) => cells.map((cell) => {
                cell.focus();
                const { outlineStyle, outlineColor, backgroundColor } = getComputedStyle(cell);
                return [outlineStyle, outlineColor, backgroundColor];
            })""",
        )
        assert len(squares) == 16
        for style, ring, ground in squares:
            assert style == "solid"
            assert luminance(ground) / luminance(ring) >= 3
