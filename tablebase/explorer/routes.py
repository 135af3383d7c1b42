"""The JSON routes, which docs/explorer.md describes."""

import re
import threading
from typing import Any

from flask import Blueprint, abort, request

from ..errors import InputError
from ..find import find_positions
from ..game.board import BLACK, WHITE
from ..game.material import parse_material
from ..game.position import Position
from ..probe import Tablebase
from ..reading.game_file import parse_games
from ..store.folder import build_command

SEARCHES_AT_ONCE = 2


def _argument(name: str) -> str:
    if not (value := request.args.get(name, "")):
        raise InputError(f"the parameter {name} is missing")
    return value


def _turn() -> bool:
    turn = request.args.get("turn", "w")
    if turn not in {"w", "b"}:
        raise InputError("turn is w or b")
    return turn == "w"


def api(tables: Tablebase, seconds: float) -> Blueprint:
    routes = Blueprint("api", __name__, url_prefix="/api")
    searches = threading.Semaphore(SEARCHES_AT_ONCE)

    @routes.get("/probe")
    def probe() -> dict[str, Any]:
        position = Position.from_fen(_argument("fen"))
        analysis = tables.analyse(position, seconds=0)
        unsettled = bool(analysis.missing_tables)
        busy = unsettled and not searches.acquire(blocking=False)
        if unsettled and not busy:
            try:
                analysis = tables.analyse(position, seconds=seconds)
            finally:
                searches.release()
        return analysis.as_dict() | {"busy": busy}

    @routes.get("/distribution")
    def distribution() -> dict[str, Any]:
        return tables.distribution(_argument("material"), _turn()).as_dict()

    @routes.get("/find")
    def find() -> dict[str, Any]:
        material, dtq = _argument("material"), _argument("dtq")
        if not re.fullmatch("-?[0-9]{1,3}", dtq):
            raise InputError("dtq is a whole number of plies")
        # Asking for the histogram first also keeps a material with no table from being sampled.
        if int(dtq) not in tables.distribution(material, _turn()).histogram:
            abort(404, f"{parse_material(material)} has no position with the distance {dtq}")
        position, distance = next(find_positions(tables, material, int(dtq), turn=_turn()))
        return {"fen": position.fen(), "dtq": distance}

    @routes.get("/folder")
    def folder() -> dict[str, Any]:
        command = build_command(tables.folder).strip("`")
        return {"materials": tables.materials(), "build_command": command}

    @routes.get("/tables")
    def listing() -> dict[str, Any]:
        return {"tables": [_table_row(tables, material) for material in tables.materials()]}

    @routes.post("/read")
    def read() -> dict[str, Any]:
        text = request.get_data(as_text=True)
        if "/" in text.partition("#")[0]:
            return {"games": [{"fen": Position.from_fen(text).fen(), "m": None}]}
        games = parse_games(text, "The text")
        fens = (Position(games.board(number), WHITE).fen() for number in range(len(games)))
        return {"games": [{"fen": fen, "m": m} for fen, m in zip(fens, games.limits, strict=True)]}

    return routes


def _table_row(tables: Tablebase, material: str) -> dict[str, Any]:
    row: dict[str, Any] = {"material": material, "pieces": len(material) - 1}
    for name, turn in (("white_to_move", WHITE), ("black_to_move", BLACK)):
        row[name] = tables.distribution(material, turn).as_dict()
        del row[name]["histogram"]
    return row
