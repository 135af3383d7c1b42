"""Save a failing game, but never over anything of the user's that would then be lost."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..generate.games import Game, file_of
from ..reading.game_file import parse_games
from ..reading.text import read_text
from ..system.files import is_stream, write_file

# The reader of game files skips headings, so it also finds the games that a program quotes.
_ONLY_GAMES = r"(?i)[\s,;0-9QRBNPACD]*"


def check_replaceable(path: Path, own_games: Sequence[Game]) -> None:
    """Allow a new or empty file, or a game file that does not hold the run's own games."""
    if not path.parent.is_dir():
        raise InputError(f"cannot save to {path}: there is no folder {path.parent}")
    if is_stream(path) or not path.exists() or not path.stat().st_size:
        return
    held = None
    with suppress(InputError):
        if re.fullmatch(_ONLY_GAMES, text := read_text(str(path.absolute()))):
            held = set(parse_games(text, str(path)))
    if held is None:
        raise InputError(f"--save would overwrite {path}, which holds more than games")
    if own_games and held >= {(game.position(), game.m) for game in own_games}:
        raise InputError(f"--save would overwrite the games in {path}; name another file")


def save_games(path: Path, games: Sequence[Game], own_games: Sequence[Game]) -> None:
    check_replaceable(path, own_games)  # The file may have changed while the solution ran.
    write_file(path, file_of(games).encode())
