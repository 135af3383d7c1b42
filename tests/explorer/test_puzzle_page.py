"""The board page's puzzles in Chromium."""

from browsing import WIN_IN_THIRTEEN, WIN_IN_THREE, move, moves_played, says, shows
from playwright.sync_api import expect

from tablebase import Position
from tablebase.game.board import KIND_NAMES

BISHOP_PROMOTION = "4/qPr1/3p/1Q1P_w"


def open_puzzle(visit, fen):
    page = visit(f"?fen={fen}&mode=puzzle")
    shows(page, "White to play and win")
    return page


def solve(page, tables, plies):
    for played in [*range(2, plies, 2), plies]:
        best = tables.ranked_moves(Position.from_fen(page.input_value("#text")))[0].move
        move(page, best.uci()[:4])
        if best.promotion:
            page.locator("#promotion").get_by_label(KIND_NAMES[best.promotion]).press("Enter")
        moves_played(page, played)


def test_puzzle_judges_each_move_and_hides_its_solution_until_asked(visit):
    page = open_puzzle(visit, WIN_IN_THIRTEEN)
    shows(page, "White to play and win in 13 plies")
    page.keyboard.press("ArrowRight")
    for uci, judgement in [
        ("c4c3", "Qc3 keeps the fastest win"),
        ("a2a3", "Ra3 keeps a slower win"),
        ("a2a1", "Ra1 throws the win away"),
    ]:
        shows(page, "to play")
        move(page, uci)
        moves_played(page, 2)
        shows(page, judgement)
        for part in ("#line", "#moves", "#distribution"):
            expect(page.locator(part)).to_be_hidden()
        page.click("#reveal" if "away" in judgement else "#back")
    says(page, "#line", "Solution: 1. Qc3 Nd2")


def test_puzzle_of_a_chosen_length_is_dealt_and_solved(visit, tables):
    page = visit()
    page.click("#mode-puzzle")
    shows(page, "win in 5 plies")
    deals = []
    page.on("request", lambda request: "api/puzzle" in request.url and deals.append(request))
    page.eval_on_selector(
        "#length",
        "(box) => [7, 9, 3].map((each) => ((box.value = each), box.onchange({ target: box })))",
    )
    shows(page, "win in 3 plies")
    assert len(deals) == 1
    solve(page, tables, 3)
    shows(page, "Solved")
    page.click("#reveal")
    page.go_back()
    shows(page, "Solved")
    page.evaluate("history.go(-3)")
    shows(page, "win in 5 plies")
    expect(page.locator("#length")).to_have_value("5")


def test_drawn_position_is_called_no_puzzle(visit):
    page = visit("?fen=q3/4/4/1Q2_w&mode=puzzle")
    shows(page, "This position is no puzzle")
    says(page, "#source", "White has no win. Draw")


def test_order_of_promotions_does_not_give_the_answer_away(visit):
    page = open_puzzle(visit, BISHOP_PROMOTION)
    move(page, "b3b4")
    choices = page.locator("#promotions button")
    expect(choices).to_have_count(3)
    labels = [choice.get_attribute("aria-label") for choice in choices.all()]
    assert labels == ["white rook", "white bishop", "white knight"]


def test_address_stays_that_of_the_puzzle_and_gives_its_length(visit):
    page = open_puzzle(visit, WIN_IN_THIRTEEN)
    move(page, "c4c3")
    moves_played(page, 2)
    shared = visit("?" + page.url.partition("?")[2])
    shows(shared, "White to play and win in 13 plies")
    page.reload()
    moves_played(page, 2)
    for each in (page, shared):
        expect(each.locator("#length")).to_have_value("13")


def test_length_box_shows_a_length_that_it_does_not_usually_offer(visit):
    page = open_puzzle(visit, "3Q/1n1N/1p1q/1P2_w")
    expect(page.locator("#length :checked")).to_have_text("Win in 87 plies")


def test_puzzle_is_not_called_solved_once_its_solution_was_seen(visit, tables):
    page = open_puzzle(visit, WIN_IN_THREE)
    page.click("#reveal")
    page.locator("#line button").last.click()
    shows(page, "Won, with help from the solution")
    page.evaluate("history.go(-2)")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    for tab in (page, other_tab):
        shows(tab, "White to play and win")
        solve(tab, tables, 3)
        shows(tab, "Won, with help from the solution")


def test_solution_read_in_another_tab_after_the_first_move_counts(visit, site):
    page = open_puzzle(visit, "2R1/3q/1Q2/4_w")
    move(page, "c4d4")
    moves_played(page, 2)
    other_tab = page.context.new_page()
    other_tab.goto(f"{site}?fen={page.input_value('#text')}")
    says(other_tab, "#line", "Qxd4")
    move(page, "b2d4")
    shows(page, "Won, with help from the solution")


def test_mistake_counts_however_it_was_taken_back(visit, tables):
    page = open_puzzle(visit, WIN_IN_THREE)
    move(page, "a3a1")
    shows(page, "throws the win away")
    for take_back in (page.go_back, page.locator("#restart").click):
        take_back()
        shows(page, "White to play and win")
        solve(page, tables, 3)
        shows(page, "Solved after a mistake")


def test_win_by_a_move_of_unknown_result_is_not_judged(visit, site, tables):
    def hide_the_results(route):
        analysis = route.fetch().json()
        if analysis["dtq"] == 3:
            analysis["moves"] = [each | {"dtq": None} for each in analysis["moves"]]
        route.fulfill(json=analysis)

    page = visit(None)
    page.route("**/api/probe*", hide_the_results)
    page.goto(f"{site}?fen={WIN_IN_THREE}&mode=puzzle")
    shows(page, "White to play and win")
    solve(page, tables, 3)
    says(page, "#source", "Whether every move was the fastest is unknown")


def test_loading_the_position_of_a_puzzle_counts_as_seeing_its_solution(visit, tables):
    page = open_puzzle(visit, WIN_IN_THREE)
    page.click("#load")
    says(page, "#line", "Main line: 1. Rd2")
    page.go_back()
    shows(page, "White to play and win")
    solve(page, tables, 3)
    shows(page, "Won, with help from the solution")


def test_lost_puzzle_keeps_its_judgement_and_can_be_tried_again(visit):
    page = open_puzzle(visit, WIN_IN_THIRTEEN)
    for _ in range(2):
        move(page, "c4d4")
        moves_played(page, 2)
        shows(page, "Qd4 throws the win away")
        says(page, "#source", "Your queen is captured")
        page.click("#reveal")
        says(page, "#line", "Solution: 1. Qc3")
    page.click("#restart")
    shows(page, "White to play and win in 13 plies")
    expect(page.locator("#line")).to_be_hidden()
