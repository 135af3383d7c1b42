"""The JSON routes, which docs/explorer.md describes."""

import json
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request

from ..errors import InputError, TablebaseError
from ..find import find_positions
from ..game.board import BLACK, WHITE
from ..game.material import QUICK_PIECES, parse_material, tables_up_to
from ..game.pgn import format_pgn
from ..game.position import Position
from ..reading.fen_file import read_positions
from ..reading.game_file import parse_games
from ..store.folder import build_command, built_tables, table_path
from ..tablebase import Tablebase
from .damage import DamageLog
from .searches import Searches


def _argument(name: str) -> str:
    if not (value := request.args.get(name, "")):
        raise InputError(f"the parameter {name} is missing")
    return value


def _whole_number(name: str, unit: str, digits: int = 3) -> int:
    if not re.fullmatch(f"-?[0-9]{{1,{digits}}}", value := _argument(name)):
        raise InputError(f"{name} is a whole number of {unit}")
    return int(value)


def _is_on(name: str) -> bool:
    return request.args.get(name) == "1"


def _damage_log() -> DamageLog:
    return DamageLog(_is_on("keep_going"))


def _pasted() -> str:
    data = request.get_data()
    return data.decode(json.detect_encoding(data), errors="replace")


def _turn() -> bool:
    turn = request.args.get("turn", "w")
    if turn not in {"w", "b"}:
        raise InputError("turn is w or b")
    return turn == "w"


def api(tables: Tablebase, seconds: float) -> Blueprint:
    routes = Blueprint("api", __name__, url_prefix="/api")
    searches = Searches(tables, seconds)

    @routes.get("/probe")
    def probe() -> dict[str, Any]:
        position, damage = Position.from_fen(_argument("fen")), _damage_log()
        analysis, busy = searches.analysis(position, damage)
        # The advice would be to build a damaged table, which needs a repair instead.
        advice = None if damage.errors else analysis.advice
        return analysis.as_dict() | {"busy": busy, "advice": advice} | damage.reply_fields()

    @routes.get("/distribution")
    def distribution() -> dict[str, Any]:
        return tables.distribution(_argument("material"), _turn()).as_dict()

    @routes.get("/find")
    def find() -> dict[str, Any]:
        material, dtq = _argument("material"), _whole_number("dtq", "plies")
        # This raises if the table is missing, where `find_positions` would start a long search.
        if dtq not in tables.distribution(material, _turn()).histogram:
            abort(404, f"{parse_material(material)} has no position with the distance {dtq}")
        position, distance = next(find_positions(tables, material, dtq, turn=_turn()))
        return {"fen": position.fen(), "dtq": distance}

    @routes.get("/puzzle")
    def puzzle() -> dict[str, Any]:
        plies = _whole_number("plies", "plies")
        if plies not in range(3, 254, 2):
            raise InputError("a puzzle takes an odd number of plies, from 3 to 253")
        damage = _damage_log()
        if (position := searches.puzzle(plies, damage)) is None:
            remedy = "Try another length"
            if set(tables_up_to(QUICK_PIECES)) - set(built_tables(tables.folder)):
                remedy += f", or run {build_command(tables.folder)} for more tables"
            abort(404, f"No puzzle of {plies} plies was found. {remedy}.")
        return {"fen": position.fen(), "dtq": plies} | damage.reply_fields()

    @routes.get("/pgn")
    def pgn() -> dict[str, Any]:
        uci = request.args.get("moves", "").replace(",", " ").split()
        return {"pgn": _pgn(Position.from_fen(_argument("fen")), uci)}

    @routes.get("/folder")
    def folder() -> Response:
        command = build_command(tables.folder).strip("`")
        response = jsonify(materials=tables.materials(), build_command=command)
        response.set_etag(_version_of(tables.folder))
        return response

    @routes.get("/tables")
    def listing() -> dict[str, Any]:
        row = _row_or_error if _is_on("keep_going") else _table_row
        return {"tables": [row(tables, material) for material in tables.materials()]}

    @routes.post("/read")
    def read() -> dict[str, Any]:
        games = read_positions(_pasted(), "The text")
        return {"games": [{"fen": position.fen(), "m": m} for position, m in games]}

    @routes.post("/answers")
    def answers() -> dict[str, Any]:
        skip = _whole_number("skip", "games", digits=9) if "skip" in request.args else 0
        games = parse_games(_pasted(), "The text")
        if not 0 <= skip < len(games):
            raise InputError(f"the text has no game {skip + 1}")
        damage = _damage_log()
        return {"answers": searches.next_answers(games, skip, damage)} | damage.reply_fields()

    return routes


def _version_of(folder: Path) -> str:
    """Return a text that changes whenever a table is built, repaired or removed."""
    files = []
    for table in built_tables(folder):
        with suppress(OSError):  # A repair may just have removed it.
            status = table_path(folder, table).stat()
            files.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return str(zlib.crc32(repr(files).encode()))


def _pgn(start: Position, uci_moves: list[str]) -> str:
    """Write the moves as PGN. The game has a result only if it is over after them."""
    position, moves = start, []
    for uci in uci_moves:
        after = position.play(uci)
        moves.append(next(move for move in position.legal_moves if position.play(move) == after))
        position = after
    has_won = position.turn != start.turn
    return format_pgn(start, moves, None if position.legal_moves else 1 if has_won else -2)


def _row_or_error(tables: Tablebase, material: str) -> dict[str, Any]:
    try:
        return _table_row(tables, material)
    except TablebaseError as error:
        return {"material": material, "pieces": len(material) - 1, "error": str(error)}


def _table_row(tables: Tablebase, material: str) -> dict[str, Any]:
    row: dict[str, Any] = {"material": material, "pieces": len(material) - 1}
    for name, turn in (("white_to_move", WHITE), ("black_to_move", BLACK)):
        row[name] = tables.distribution(material, turn).as_dict()
        del row[name]["histogram"]
    return row
