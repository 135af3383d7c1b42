"""Find the FEN of each game in PGN, with its line."""

import re
from collections.abc import Iterator

from ..errors import InputError
from ..game.fen import COMMENT, MOVE, STRING, count_fens
from ..util.wording import quoted

TAG = rf"\[ *+(?P<name>\w++)[ \t]*+(?P<value>{STRING}) *+\]"
_RESULT = r"1[-\u2013]0|0[-\u2013]1|1[/\u2044]2[-\u2013]1[/\u2044]2|\*"
_MOVE = rf"(?:{MOVE}|O-O(?:-O)?|(?<=[. ])--(?!-)|Z0)(?![\w/])[+#]*+"  # -- and Z0 are null moves.
# Move numbers, NAGs, brackets, and the signs of annotators, such as +- or an arrow.
_ANNOTATION = r"(?:\$?[0-9]++|N)(?![\w/])|[.!?()]|[-+=/~±\u2010-\u2015\u2190-\u2aff]++"
_TOKEN = (
    rf"(?m){TAG}|(?P<result>{_RESULT})|(?P<move>{_MOVE})"
    rf"|^(?:[%;].*|{COMMENT})|(?P<comment>\{{[^}}]*+(?:\}}|(?P<open>))|;.*|{COMMENT})"
    rf'|{_ANNOTATION}|(?P<other>\S(?:(?!\[\w++ *+").)*+)'
)
# A comment may quote a tag or a FEN. But a game starts with a tag (whose `[` may be mistyped as
# `{`) before moves or more tags, or with a tag or a FEN's line after a result.
_NEXT_GAME = (
    rf"[\[{{] *+\w++[ \t]*+{STRING} *+\]\s*+(?:[\[{{;*%#($0-9]|--|{MOVE})"
    rf'|(?:{_RESULT})(?:\s*+\[\w++ *+"|[ \t]*+\n\s*+\w++/)'
)


def fens_of_pgn(text: str) -> Iterator[tuple[int, str]]:
    """Yield each game's FEN tag, and any FEN that stands on a line between the games."""
    tags: dict[str, int] = {}  # the current game's, with their lines
    number, offset, has_moves, is_title = 1, 0, False, True
    for token in re.finditer(_TOKEN, text):
        number, offset = number + text.count("\n", offset, token.start()), token.start()
        name, other = (token["name"] or "").upper(), token["other"]
        if token["result"] or (name and (has_moves or name in tags)):
            _require_fen(tags)
            tags, has_moves = {}, False
        if name:
            tags[name], is_title = number, False
        elif token["move"]:
            _require_fen(tags or {"": number})
            has_moves = True
        if name == "FEN" or (other and count_fens(other)):
            yield number, other or token["value"][1:-1]
        elif token["open"] is not None or (token["comment"] and re.search(_NEXT_GAME, token[0])):
            raise InputError(f"line {number}: this comment is not closed, or holds another game")
        elif other and (not is_title or other.upper().startswith("[FEN")):
            raise InputError(f"line {number}: {quoted(other)} is no move, tag or comment of PGN")
    _require_fen(tags)


def _require_fen(tags: dict[str, int]) -> None:
    if tags and "FEN" not in tags:
        raise InputError(f'line {min(tags.values())}: this PGN game has no [FEN "..."] tag')
