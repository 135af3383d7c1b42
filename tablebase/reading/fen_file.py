"""Files of positions: one FEN a line, or PGN games, of which each gives its FEN tag."""

import re
from collections.abc import Iterator

from ..errors import InputError
from ..game.fen import count_fens
from ..game.position import Position
from ..util.wording import normalised

_TAG = r'\[ *+(\w++)[ \t]*+"((?:[^"\\\n]|\\.)*+)" *+\]'
_LINE_OF_TAGS = rf"(?m)^[ \t]*+{_TAG}"
_TAG_OR_COMMENT = rf"{_TAG}|\{{[^{{}}]*+\}}|;.*"


def parse_positions(text: str, source: str) -> list[Position]:
    """Read every position, or raise an `InputError` that names `source` and the line."""
    text = normalised(text)
    is_pgn = "[" in text and re.search(_LINE_OF_TAGS, text)
    positions = []
    for number, fen in _fens_of_pgn(text, source) if is_pgn else _fens_of_lines(text):
        try:
            positions.append(Position.from_fen(fen))
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
    if not positions:
        raise InputError(f"{source} holds no FEN")
    return positions


def _fens_of_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield every line that is more than a comment, with its number."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.partition("#")[0].strip():
            yield number, line


def _fens_of_pgn(text: str, source: str) -> Iterator[tuple[int, str]]:
    """Yield each game's FEN tag, and any FEN on a line of its own, with the line's number."""
    first_line = 0  # of the current game
    tag_names: set[str] = set()
    for number, line in enumerate(re.sub(_TAG_OR_COMMENT, _without_comment, text).split("\n"), 1):
        if re.match(_LINE_OF_TAGS, line):
            for name, value in re.findall(_TAG, line):
                if name.upper() in tag_names:  # a game has each tag once, so a new one starts
                    _end_game(tag_names, source, first_line)
                first_line = first_line if tag_names else number
                tag_names.add(name.upper())
                if name.upper() == "FEN":
                    yield number, value
        elif not line.strip() or line.lstrip().startswith(("#", "%")):
            continue
        elif "/" in line and count_fens(line):
            yield number, line
        elif not line.lstrip().startswith("["):  # the moves, which come after a game's tags
            _end_game(tag_names, source, first_line)
    _end_game(tag_names, source, first_line)


def _without_comment(match: re.Match[str]) -> str:
    """Keep a tag, whose value may hold braces or semicolons. Of a comment, keep the line ends."""
    return match[0] if match[1] else "\n" * match[0].count("\n")


def _end_game(tag_names: set[str], source: str, line: int) -> None:
    if tag_names and "FEN" not in tag_names:
        raise InputError(f'{source}, line {line}: this PGN game has no [FEN "..."] tag')
    tag_names.clear()
