"""The explorer's JSON routes, and the server around them."""

import http.client
import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PATIENCE, finish, start_tb

from tablebase import Position, Tablebase
from tablebase.explorer.searches import SEARCHES_AT_ONCE
from tablebase.explorer.server import create_app

LONGEST_WIN = "3Q/1n1N/1p1q/1P2_w"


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
    assert web.post("/api/read", data=b" " * 2**21).status_code == 413


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/api/probe", 400, "fen is missing"),
        ("/api/probe?fen=4/4/4/Q3", 400, "Black has no queen"),
        ("/api/distribution?material=QvQ&turn=x", 400, "w or b"),
        ("/api/distribution?material=QRRBvQRR", 404, "tb build QRRBvQRR"),
        ("/api/find?material=QvQ&dtq=x", 400, "whole number"),
        ("/api/find?material=QvQ&dtq=9", 404, "no position"),
        ("/api/nothing", 404, "not found"),
    ],
)
def test_bad_request_gets_its_cause(web, address, status, cause):
    response = web.get(address)
    assert response.status_code == status
    assert cause in response.json["error"]


def test_lookups_go_on_while_every_search_is_taken(copy_of):
    started, release = threading.Semaphore(0), threading.Event()

    class SlowSearches(Tablebase):
        def analyse(self, position, *, seconds, stop):
            if seconds:
                started.release()
                release.wait(PATIENCE)
            return super().analyse(position, seconds=0)

    app = create_app(SlowSearches(copy_of("QRvQ")), 1)

    def probe(fen):
        return app.test_client().get(f"/api/probe?fen={fen}").json

    with ThreadPoolExecutor(SEARCHES_AT_ONCE) as pool:
        searches = pool.map(probe, SEARCHES_AT_ONCE * [LONGEST_WIN])
        assert all(started.acquire(timeout=PATIENCE) for _ in range(SEARCHES_AT_ONCE))
        one_more, lookup = probe(LONGEST_WIN), probe("q3/4/4/1QR1")
        release.set()
    assert (one_more["busy"], one_more["category"]) == (True, "unknown")
    assert (lookup["busy"], lookup["source"]) == (False, "table")
    assert not any(search["busy"] for search in searches)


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
    assert finish(process).returncode in (0, 130)
    assert answers["localhost"]["dtq"] == 1
    assert "not trusted" in answers["other.invalid"]["error"]


def test_port_in_use_is_a_clear_error(tb):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = tb("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "already in use" in result.stderr
