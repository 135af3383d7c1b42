"""Put the page and the routes together, and serve them."""

import errno
import ipaddress
import json
import logging
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from werkzeug.exceptions import HTTPException

from ..errors import InputError, MissingTableError, TablebaseError
from ..game.board import PIECE_BY_SYMBOL
from ..game.svg import piece_svg
from ..probe import Tablebase
from .routes import api
from .searches import SEARCHES_AT_ONCE

_MOST_PASTED_BYTES = 2**20
_TOO_LARGE = (
    f"the text is over the limit of {_MOST_PASTED_BYTES >> 20} MiB; `tb query` reads larger files"
)
# A browser shows no reply until it has sent everything, so this much is taken in, to be refused.
_MOST_RECEIVED_BYTES = 32 * _MOST_PASTED_BYTES
_THREADS = SEARCHES_AT_ONCE + 6  # so lookups go on while every search is taken


def create_app(tables: Tablebase, seconds: float, trusted_hosts: list[str] | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=_MOST_PASTED_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_blueprint(api(tables, seconds))

    @app.before_request
    def check_host() -> None:  # Flask's TRUSTED_HOSTS cannot hold an IPv6 address
        if trusted_hosts and urlsplit(f"//{request.host}").hostname not in trusted_hosts:
            abort(400, f"Host {request.host!r} is not trusted.")

    @app.get("/")
    def board() -> Response:
        return app.send_static_file("board.html")

    @app.get("/tables")
    def listing() -> Response:
        return app.send_static_file("tables.html")

    @app.get("/rules")
    def rules() -> Response:
        return app.send_static_file("rules.html")

    @app.get("/pieces/<any(w, b):colour><any(Q, R, B, N, P):letter>.svg")
    def piece(colour: str, letter: str) -> Response:
        drawing = piece_svg(PIECE_BY_SYMBOL[letter if colour == "w" else letter.lower()])
        return Response(
            drawing, mimetype="image/svg+xml", headers={"Cache-Control": "max-age=3600"}
        )

    @app.errorhandler(TablebaseError)
    def our_error(error: TablebaseError) -> tuple[dict[str, Any], int]:
        status = {InputError: 400, MissingTableError: 404}.get(type(error), 500)
        return {"error": str(error)}, status

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": _TOO_LARGE if error.code == 413 else error.description}, error.code or 500

    @app.after_request
    def keep_to_this_server(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    return app


class _RefusalAsJson(ErrorTask):
    """Waitress refuses the largest bodies by itself, before the routes see them."""

    def execute(self) -> None:
        if self.request.error.code != 413:  # type: ignore[attr-defined]
            return super().execute()
        body = json.dumps({"error": _TOO_LARGE}).encode()
        self.status, self.content_length = "413 Request Entity Too Large", len(body)
        self.response_headers = [("Content-Type", "application/json")]
        self.set_close_on_finish()
        return self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _RefusalAsJson


def serve(
    tables: Tablebase, host: str, port: int, seconds: float, announce: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C. `announce` gets the page's address once it can be opened."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        if getattr(error, "errno", None) == errno.EADDRINUSE:  # each system has its own words
            cause = "it is already in use"
        raise TablebaseError(
            f"cannot listen on {host}, port {port}: {cause}. See --port."
        ) from None
    address, port = listener.getsockname()[:2]
    name = f"[{address}]" if ":" in address else address
    # Otherwise any web site could reach a loopback server through a host name of its own.
    trusted = ["localhost", address, host.lower()]
    is_loopback = ipaddress.ip_address(address).is_loopback
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(tables, seconds, trusted if is_loopback else None),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=_MOST_RECEIVED_BYTES,
        channel_request_lookahead=1,  # or a closed connection goes unnoticed during a search
    )
    server.channel_class = _Channel  # type: ignore[union-attr]
    announce(f"http://{name}:{port}/")
    server.run()
