"""The explorer's JSON routes, and the server around them."""

import http.client
import json
import mimetypes
import re
import signal
import socket
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urljoin, urlsplit

import click
import pytest
from browsing import LONGEST_WIN, SAMPLE_GAMES, WIN_IN_THIRTEEN, serving
from support import PATIENCE, ROOT, damage_values, finish, start_tb
from waitress import wasyncore
from waitress.server import BaseWSGIServer

from tablebase import Position, Tablebase, build
from tablebase.engine.oracle import Oracle
from tablebase.explorer import searches
from tablebase.explorer.searches import SEARCHES_AT_ONCE
from tablebase.explorer.server import create_app, serve
from tablebase.game.position import board_of
from tablebase.reading.game_writer import format_games


@pytest.fixture
def web(tables):
    return create_app(tables, 0.05).test_client()


def test_probe_gives_category_distance_and_ranked_moves(web, tables):
    found = web.get(f"/api/probe?fen={LONGEST_WIN}").json
    assert (found["category"], found["dtq"], found["source"]) == ("win", 87, "table")
    assert [(move["uci"], move["san"], move["dtq"]) for move in found["moves"]] == [
        (move.move.uci(), move.san, move.dtq)
        for move in tables.ranked_moves(Position.from_fen(LONGEST_WIN))
    ]


def test_bar_of_a_distribution_leads_to_a_position(web, tables):
    histogram = web.get("/api/distribution?material=QNvQR&turn=b").json["histogram"]
    for dtq in histogram:
        position = Position.from_fen(
            web.get(f"/api/find?material=QNvQR&turn=b&dtq={dtq}").json["fen"]
        )
        assert (position.material, position.turn, tables.probe(position)) == (
            "QNvQR",
            False,
            int(dtq),
        )
    assert len(histogram) > 5


def test_pasted_text_becomes_positions(web):
    games = web.post("/api/read", data="1\n2 1 3\nQ B 1\nP B 3\nQ A 4").json["games"]
    assert games == [{"fen": "q3/1P2/4/1Q2 w", "m": 3}]
    assert web.post("/api/read", data="q3/1P2/4/1Q2").json["games"][0]["fen"] == "q3/1P2/4/1Q2 w"


@pytest.mark.parametrize(
    ("data", "m"),
    [
        (b"Round 1/2\n1\n2 1 3\nQ B 1\nP B 3\nQ A 4", 3),
        ("1\r\n2 1 3\r\nQ B 1\r\nP B 3\r\nQ A 4".encode("utf-16"), 3),
        ("1\n2\u00a01\u00a03\nQ B 1\nP B 3\nQ A 4".encode("cp1252"), 3),
        (b'\xef\xbb\xbf[FEN "q3/1P2/4/1Q2 w - - 0 1"]', None),
        (b'q3/1P2/4/1Q2 w - - bm bxa4=R; id "one";', None),
    ],
)
def test_pasted_text_is_read_as_the_commands_read_it(web, data, m):
    assert web.post("/api/read", data=data).json["games"] == [{"fen": "q3/1P2/4/1Q2 w", "m": m}]


def test_games_are_answered_from_any_one_on(web):
    answers = []
    while len(answers) < 6:
        answers += web.post(f"/api/answers?skip={len(answers)}", data=SAMPLE_GAMES).json["answers"]
    assert answers == [True, True, True, False, False, True]
    assert web.post("/api/answers?skip=3", data=SAMPLE_GAMES).json["answers"][0] is False
    assert "no game 7" in web.post("/api/answers?skip=6", data=SAMPLE_GAMES).json["error"]


@pytest.mark.parametrize(
    ("moves", "ending"),
    [
        ("", "*"),
        ("c2d2", "1. Rd2 *"),
        ("c2d2,b1b2,d2b2", "2. Rxb2# 1-0"),
        ("a3a1,b1a1", "Qxa1# 0-1"),
    ],
)
def test_pgn_has_the_result_of_the_moves_played(web, moves, ending):
    assert web.get(f"/api/pgn?fen=4/Q3/2R1/1q2_w&moves={moves}").json["pgn"].endswith(f"{ending}\n")


@pytest.mark.parametrize("plies", [3, 9])
def test_puzzle_has_its_length_and_one_solution(web, tables, plies):
    position = Position.from_fen(web.get(f"/api/puzzle?plies={plies}").json["fen"])
    best, *others = (move.dtq for move in tables.ranked_moves(position))
    assert best == plies
    assert all(other <= 0 for other in others)


def test_puzzle_is_found_without_tables(tmp_path, tables):
    web = create_app(Tablebase(tmp_path), 0).test_client()
    position = Position.from_fen(web.get("/api/puzzle?plies=3").json["fen"])
    assert tables.analyse(position, seconds=0).dtq == 3


def test_advice_for_no_puzzle_is_to_build_only_if_tables_are_missing(web, copy_of, monkeypatch):
    monkeypatch.setattr(searches, "deal_puzzle", lambda *_, stop: None)
    few = create_app(Tablebase(copy_of("QRvQ")), 0).test_client()
    assert "run `tb build" in few.get("/api/puzzle?plies=87").json["error"]
    error = web.get("/api/puzzle?plies=87").json["error"]
    assert error == "No puzzle of 87 plies was found. Try another length."


def test_etag_of_the_folder_changes_with_a_repair(copy_of):
    folder = copy_of("QRvQ")
    replace_with_text(folder / "QRvQ.h5")
    web = create_app(Tablebase(folder), 0).test_client()
    before, again = web.get("/api/folder"), web.get("/api/folder")
    build("QRvQ", folder=folder, repair=True)
    after = web.get("/api/folder")
    assert before.headers["ETag"] == again.headers["ETag"] != after.headers["ETag"]
    assert before.json == after.json


def test_damaged_table_fails_the_list_unless_it_is_to_keep_going(copy_of):
    folder = copy_of("QRvQ")
    (folder / "QRvQ.h5").write_bytes(b"not a table")
    web = create_app(Tablebase(folder), 0).test_client()
    assert web.get("/api/tables").status_code == 500
    sound, damaged = web.get("/api/tables?keep_going=1").json["tables"]
    assert sound["white_to_move"]["draws"] == 88
    assert "QRvQ.h5 is damaged" in damaged["error"]


def replace_with_text(path):
    path.write_bytes(b"not a table")


@pytest.mark.parametrize("damage", [damage_values, replace_with_text])
@pytest.mark.parametrize("names", [["QRPvQN"], ["QRPvQ"], ["QRPvQ", "QRPvQN"]], ids="+".join)
def test_position_in_or_near_a_damaged_table_is_answered_on_request(copy_of, web, damage, names):
    folder = copy_of("QRPvQN")
    for name in names:
        damage(folder / f"{name}.h5")
    damaged = create_app(Tablebase(folder), PATIENCE).test_client()
    address = f"/api/probe?fen={WIN_IN_THIRTEEN}"
    assert damaged.get(address).status_code == 500
    found, sound = damaged.get(f"{address}&keep_going=1").json, web.get(address).json
    assert (found["dtq"], len(found["main_line"])) == (13, 13)
    assert found["source"] == ("search" if "QRPvQN" in names else "table")
    assert {m["uci"]: m["dtq"] for m in found["moves"]} == {
        m["uci"]: m["dtq"] for m in sound["moves"]
    }
    assert sorted(table["material"] for table in found["damaged_tables"]) == names
    assert "--repair" in found["damaged_tables"][0]["error"]
    assert damaged.get(address).status_code == 500


def test_every_game_is_answered_on_request_though_a_table_is_damaged(copy_of):
    folder = copy_of("QRvQ")
    damage_values(folder / "QRvQ.h5")
    web = create_app(Tablebase(folder), 0).test_client()
    games = "3  1 1 5 QB1 QA4  2 1 3 QA3 RC2 QB1  2 1 2 QA3 RC2 QB1"
    assert web.post("/api/answers", data=games).status_code == 500
    found = web.post("/api/answers?keep_going=1", data=games).json
    assert found["answers"] == [False, True, False]
    assert [table["material"] for table in found["damaged_tables"]] == ["QRvQ"]


@pytest.mark.parametrize("address", ["/nothing", "/static/nothing.js", "/apiary", "/tables/QvQ"])
def test_wrong_address_outside_the_api_gets_a_page(web, address):
    response = web.get(address)
    assert (response.status_code, response.mimetype) == (404, "text/html")
    links = re.findall('<a href="(.*?)"', response.text)
    behind_proxy = [urljoin(f"/tb{address}", link) for link in links]
    assert behind_proxy == ["/tb/", "/tb/tables", "/tb/rules"]


def test_slash_after_a_page_is_forgiven(web):
    assert web.get("/tables/?filter=QR").location == "../tables?filter=QR"
    assert web.get("/rules/").location == "../rules"


def test_static_files_have_their_types_whatever_the_system_says(web, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    types = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}
    files = (ROOT / "tablebase" / "explorer" / "static").iterdir()
    expected = {f"/static/{file.name}": types[file.suffix] for file in files} | {"/": "text/html"}
    for address, mime_type in expected.items():
        with web.get(address) as response:
            assert response.content_type == f"{mime_type}; charset=utf-8"


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/api/probe", 400, "fen is missing"),
        ("/api/probe?fen=4/4/4/Q3", 400, "Black has no queen"),
        ("/api/distribution?material=QvQ&turn=x", 400, "w or b"),
        ("/api/distribution?material=QRRBvQRR", 404, "tb build QRRBvQRR"),
        ("/api/find?material=QvQ&dtq=x", 400, "whole number"),
        ("/api/find?material=QvQ&dtq=9", 404, "no position"),
        ("/api/puzzle?plies=4", 400, "odd number"),
        ("/api/pgn?fen=q3/4/4/1Q2&moves=a1a2", 400, "a1a2"),
        ("/api/nothing", 404, "not found"),
    ],
)
def test_bad_request_gets_its_cause(web, address, status, cause):
    response = web.get(address)
    assert response.status_code == status
    assert cause in response.json["error"]


@pytest.fixture
def held_searches(monkeypatch):
    """Make every search with time, and every deal, wait. Give the semaphore and the event."""
    started, release = threading.Semaphore(0), threading.Event()

    def hold():
        started.release()
        assert release.wait(PATIENCE)

    def search(oracle, position, limit, *arguments):
        if limit.seconds:
            hold()
        return real_search(oracle, position, limit, *arguments)

    real_search = Oracle.result
    monkeypatch.setattr(Oracle, "result", search)
    monkeypatch.setattr(searches, "deal_puzzle", lambda *_, stop: hold())
    yield started, release
    release.set()


def test_lookups_go_on_while_more_searches_wait_than_there_are_slots(
    copy_of, held_searches, monkeypatch
):
    started, release = held_searches
    hard_game = format_games([(board_of(Position.from_fen(LONGEST_WIN)), 99)])
    requests = 6 * [("POST", "/api/answers", hard_game), ("GET", "/api/puzzle?plies=51", None)]
    address, arrived = Future(), threading.Semaphore(0)
    real_slot, real_run = searches.Searches._slot, BaseWSGIServer.run
    servers = []
    monkeypatch.setattr(
        searches.Searches, "_slot", lambda *given: arrived.release() or real_slot(*given)
    )
    monkeypatch.setattr(BaseWSGIServer, "run", lambda it: servers.append(it) or real_run(it))

    def ask(method, path, body=None):
        return reply_from(address.result(PATIENCE), method, path, body=body)

    with ThreadPoolExecutor(len(requests) + 1) as pool:
        pool.submit(serve, Tablebase(copy_of("QRvQ")), "127.0.0.1", 0, 1e-9, address.set_result)
        try:
            waiting = [pool.submit(ask, *request) for request in requests]
            assert all(arrived.acquire(timeout=PATIENCE) for _ in requests)
            assert all(started.acquire(timeout=PATIENCE) for _ in range(SEARCHES_AT_ONCE))
            _, one_more = ask("GET", f"/api/probe?fen={LONGEST_WIN}")
            _, lookup = ask("GET", "/api/probe?fen=q3/4/4/1QR1")
            _, short_game = ask("POST", "/api/answers", "2 1 1 QB1 PB3 QA4")
            assert not started.acquire(blocking=False)
        finally:
            release.set()
            replies = [request.result(PATIENCE) for request in waiting]
            servers[0].task_dispatcher.shutdown()
            servers[0].trigger.pull_trigger(lambda: wasyncore.close_all(servers[0]._map))
    assert (one_more["busy"], one_more["category"]) == (True, "unknown")
    assert (lookup["busy"], lookup["source"]) == (False, "table")
    assert short_game == {"answers": [True]}
    assert replies[::2] == 6 * [(200, {"answers": [None]})]
    assert [status for status, _ in replies[1::2]] == 6 * [404]


@pytest.mark.posix_only
def test_server_listens_on_loopback_for_its_own_name_and_stops_quietly():
    process = start_tb("serve", "--port", 0)
    try:
        port = int(process.stdout.readline().partition("http://127.0.0.1:")[2].partition("/")[0])
        answers = {}
        for name in ("localhost", "other.invalid"):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/api/probe?fen=q3/1P2/4/1Q2", headers={"Host": name})
            answers[name] = json.load(connection.getresponse())
            connection.close()
    finally:
        process.send_signal(signal.SIGINT)
    assert finish(process).returncode == -signal.SIGINT
    assert answers["localhost"]["dtq"] == 1
    assert "not trusted" in answers["other.invalid"]["error"]


def test_port_in_use_is_a_clear_error(tb):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = tb("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "already in use" in result.stderr


def reply_from(address, method, path, **request):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request(method, path, **request)
        response = connection.getresponse()
        return response.status, json.load(response)


def test_server_answers_at_the_ipv6_address_that_it_prints(six_pieces):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with serving(six_pieces, "--host", "::1") as address:
        assert reply_from(address, "GET", "/api/folder")[0] == 200


@pytest.mark.parametrize(("host", "status"), [("[::1]:8044", 200), ("[::2]:8044", 400)])
def test_ipv6_address_can_be_trusted(tables, host, status):
    web = create_app(tables, 0, ["::1"]).test_client()
    assert web.get("/api/folder", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "oversized",
    [{"body": b" " * 3 * 2**20}, {"headers": {"Content-Length": str(2**40)}}],
    ids=["sent", "announced"],
)
def test_oversized_body_gets_the_limit_as_json(site, oversized):
    status, answer = reply_from(site, "POST", "/api/read", **oversized)
    assert status == 413
    assert "limit of 1 MiB" in answer["error"]


def test_browser_that_blocks_does_not_keep_the_server_from_running(tb, monkeypatch):
    running, opened = threading.Event(), Future()
    monkeypatch.setattr(click, "launch", lambda _: opened.set_result(running.wait(PATIENCE)))
    monkeypatch.setattr(
        BaseWSGIServer,
        "run",
        lambda server: (running.set(), server.task_dispatcher.shutdown(), server.close()),
    )
    assert tb("serve", "--port", 0, "--open").exit_code == 0
    assert opened.result(PATIENCE)
