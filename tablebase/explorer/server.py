"""Put the pages and the JSON routes together, and serve them."""

import errno
import ipaddress
import json
import logging
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from werkzeug.exceptions import HTTPException

from ..errors import InputError, MissingTableError, TablebaseError
from ..game.board import PIECE_BY_SYMBOL
from ..game.svg import piece_svg
from ..tablebase import Tablebase
from .routes import api

_MOST_PASTED_BYTES = 2**20
_TOO_LARGE = (
    f"the text is over the limit of {_MOST_PASTED_BYTES >> 20} MiB; `tb query` reads larger files"
)
# A browser shows our refusal only after it has sent the whole body, so we read up to this much.
_MOST_RECEIVED_BYTES = 32 * _MOST_PASTED_BYTES
# Each connection has a thread, so that no lookup queues behind requests that wait to search.
_CONNECTIONS = 100
_PAGES = {"/": "board.html", "/tables": "tables.html", "/rules": "rules.html"}
_MIME_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}


class _App(Flask):
    def send_static_file(self, filename: str) -> Response:
        """Flask takes a file's type from the system, and Windows may call a script plain text."""
        response = super().send_static_file(filename)
        response.mimetype = _MIME_TYPES.get(Path(filename).suffix, "application/octet-stream")
        return response


def create_app(tables: Tablebase, seconds: float, trusted_hosts: list[str] | None = None) -> Flask:
    app = _App(__name__)
    app.config.update(MAX_CONTENT_LENGTH=_MOST_PASTED_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_blueprint(api(tables, seconds))

    @app.before_request
    def check_host() -> None:
        # Flask's own setting, TRUSTED_HOSTS, cannot hold an IPv6 address.
        if trusted_hosts and urlsplit(f"//{request.host}").hostname not in trusted_hosts:
            abort(400, f"Host {request.host!r} is not trusted.")

    for path, filename in _PAGES.items():
        app.add_url_rule(path, filename, partial(app.send_static_file, filename))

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
    def http_error(error: HTTPException) -> ResponseReturnValue:
        if error.code in {404, 405} and not f"{request.path}/".startswith("/api/"):
            return _wrong_address(error.code)
        return {"error": _TOO_LARGE if error.code == 413 else error.description}, error.code or 500

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    return app


def _wrong_address(status: int) -> ResponseReturnValue:
    """Forgive a slash at the end of a page's address. For anything else, link to the pages."""
    # Addresses are relative, since a proxy may serve the pages under a path of its own.
    root = "../" * (request.path.count("/") - 1) or "./"
    if status == 404 and (path := request.path.rstrip("/")) in _PAGES:
        query = request.query_string.decode("latin-1")
        return redirect(root + path[1:] + (query and f"?{query}"))
    page = (Path(__file__).parent / "static" / "not-found.html").read_text("utf-8")
    return page.replace('="./', f'="{root}'), status


class _RefusalAsJson(ErrorTask):
    """Waitress refuses a very large body before Flask sees it. Give that refusal as JSON too."""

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
    """Serve until Ctrl-C. `announce` is called with the page's address once that can be opened."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        if getattr(error, "errno", None) == errno.EADDRINUSE:  # each system words this its own way
            cause = "it is already in use"
        raise TablebaseError(
            f"cannot listen on {host}, port {port}: {cause}. See --port."
        ) from None
    address, port = listener.getsockname()[:2]
    name = f"[{address}]" if ":" in address else address
    # A loopback server accepts only its own names, which guards against DNS rebinding.
    trusted = ["localhost", address, host.lower()]
    is_loopback = ipaddress.ip_address(address).is_loopback
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(tables, seconds, trusted if is_loopback else None),
        sockets=[listener],
        connection_limit=_CONNECTIONS,
        threads=_CONNECTIONS,
        max_request_body_size=_MOST_RECEIVED_BYTES,
        channel_request_lookahead=1,  # lets a search notice that its client has disconnected
    )
    server.channel_class = _Channel  # type: ignore[union-attr]
    announce(f"http://{name}:{port}/")
    server.run()
