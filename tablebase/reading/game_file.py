"""Read game files: a count of games, then for each `w b m` and its pieces as `type file rank`."""

import re
from array import array
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from os import PathLike

from ..errors import InputError
from ..game.board import COLOUR_NAMES, PIECE_BY_SYMBOL, SQUARE_NAMES, misplaced_pawn, name_of
from ..game.distance import ANY_M
from ..game.fen import NO_FULL_BOARD, count_fens
from ..game.material import MAX_PIECES, NO_KINGS, material_of_board
from ..game.position import Position
from ..kernels._search import read_plain_games
from ..util.arguments import as_path
from ..util.wording import counted, line_number, normalised, plain, quoted
from .games import Games, Listed
from .text import read_text, source_name

MAX_GAMES = 5_000_000

# Replaces U+FFFD, which marks a byte that is not UTF-8. Patterns that hold U+FFFD compile slowly.
_BAD_BYTE = "\x1a"
_SEP = rf"""\s,;"'`{_BAD_BYTE}"""  # the characters that separate tokens
_NUMBER = re.compile(r"([0-9]+)(?:\.0+)?")  # a spreadsheet may write 3 as 3.0
_PIECE = re.compile(rf"([A-Za-z])[{_SEP}]*+([A-Za-z])[{_SEP}]*+([0-9]++)(?:\.0+)?(?![^{_SEP}])")
_TOKEN = re.compile(rf"{_PIECE.pattern}|[^{_SEP}]+")  # a whole piece, such as `Q B 1`, or a word
# A search that could start at every digit of a long number would take quadratic time.
_WHOLE_NUMBER = rf"(?<![0-9])[0-9]++(?:\.0+)?[{_SEP}]++"
_GAME_START = re.compile(rf"(?:{_WHOLE_NUMBER}){{3}}(?i:[QRBNPK][{_SEP}]*+[A-Z][{_SEP}]*+[0-9])")
_COUNT_AND_GAME_START = re.compile(_WHOLE_NUMBER + _GAME_START.pattern)
# Only files with headings or mistakes need these, so they are compiled on first use.
_VALID_PIECE = rf"(?i)\b[QRBNP][{_SEP}]*+[A-D][{_SEP}]*+[1-4]\b"
_LINE_OF_DATA = (
    rf"(?i)(?:[{_SEP}]*+(?:(?:[QRBNPK] ?[A-D] ?)?[0-9]++(?:\.0+)?|[A-Z])(?![^{_SEP}]))++[{_SEP}]*+"
)


def read_games(path: str | PathLike[str]) -> list[tuple[Position, int]]:
    """Read a game file as `tb query` does: each game's position, with White to move, and its m."""
    name = as_path(path, "path")
    return list(parse_games(read_text(name), source_name(name)))


def parse_games(text: str, source: str) -> Games:
    """Read every game, or raise an `InputError` that names `source`, the line and the game."""
    return _Parser(text, source).parse()


def parse_listed_games(text: str, source: str) -> list[tuple[Listed, int]]:
    """Read each game's (piece, square) pairs in the order that the file lists them, and its m."""
    listed: list[Listed] = []
    return list(zip(listed, _Parser(text, source, listed).parse().m_values, strict=True))


def holds_fen(text: str) -> bool:
    """Is this text a FEN? A game file that quotes a FEN in its title is not."""
    return bool(count_fens(normalised(text[:4000]))) and not holds_game(text)


def holds_game(text: str) -> bool:
    return bool(_GAME_START.search(_prepared(text[: 2**20])))


def _prepared(text: str) -> str:
    text = plain(text).replace("\ufffd", _BAD_BYTE)
    return text if text.endswith("\n") else text + "\n"


def _is_heading(text: str, start: int, end: int) -> bool:
    """Is the rest of this line a heading, such as a title or an answer, and not game data?"""
    line = text[start:end]
    if not re.search("[0-9]", line):
        return True
    if _GAME_START.search(line):
        return False
    below = re.compile(rf"[{_SEP}]*+(.*)").match(text, end)
    if below and re.match(_VALID_PIECE, below[1]) and re.fullmatch(_LINE_OF_DATA, below[1]):
        return False  # pieces follow, so this is the first line of a game, though mistyped
    return not re.fullmatch(_LINE_OF_DATA, line) or _has_undecoded_word(text, start, end)


def _has_undecoded_word(text: str, start: int, end: int) -> bool:
    """Two bad bytes in a row are a word in another encoding. One alone may be a special space."""
    return 2 * _BAD_BYTE in text[text.rfind("\n", 0, start) + 1 : end]


def _number_in(word: str) -> int | None:
    match = _NUMBER.fullmatch(word)
    return min(int(match[1].lstrip("0")[:19] or 0), ANY_M) if match else None


def _piece_in(word: str, colour: bool) -> tuple[int, int]:
    """Return a piece and its square."""
    if not (match := _PIECE.fullmatch(word)):
        raise InputError(f"expected a piece such as Q B 1, but found {quoted(word)}")
    letter, name = match[1].upper(), (match[2] + match[3]).lower()
    if letter == "K":
        raise InputError(f"{NO_KINGS} (a knight is N)")
    if letter not in PIECE_BY_SYMBOL:
        raise InputError(f"{quoted(letter)} is not a piece (Q, R, B, N, P)")
    if name not in SQUARE_NAMES:
        raise InputError(f"{quoted(name.upper())} is off the board, which runs from A1 to D4")
    piece, square = PIECE_BY_SYMBOL[letter if colour else letter.lower()], SQUARE_NAMES.index(name)
    if problem := misplaced_pawn(piece, square):
        raise InputError(problem)
    return piece, square


class _Parser:
    """Reads the tokens of a game file in one pass, skipping the headings between its games."""

    def __init__(self, text: str, source: str, listed: list[Listed] | None = None) -> None:
        self._text, self._source, self._games = _prepared(text), source, Games()
        self._tokens: Iterator[re.Match[str]] = _TOKEN.finditer(self._text)
        self._listed = listed  # This gains each game's pieces, whose order a board loses.
        # A file repeats the same few pieces and numbers, so each spelling is parsed only once.
        self._piece_in, self._number_in = lru_cache(1000)(_piece_in), lru_cache(100)(_number_in)

    def parse(self) -> Games:
        if not (first := self._next_after_headings(_COUNT_AND_GAME_START)):
            raise self._error(" holds no games")
        if self._lacks_count(first):
            self._read_game(first)
            expectation = "the file starts with no count of games, so it may hold one game only"
        else:
            expectation = self._read_counted_games(first)
        if extra := self._next_after_headings():
            if _number_in(extra[0]) is None:
                raise self._error_at(extra, f"{quoted(extra[0])} is left over after the last game")
            line = line_number(self._text, extra.start())
            raise self._error(f": {expectation}, but more follow at line {line}")
        return self._games

    def _next_after_headings(self, data: re.Pattern[str] = _GAME_START) -> re.Match[str] | None:
        """Skip any headings, and take the next token. Call this only between games."""
        while token := next(self._tokens, None):
            start = token.start()
            if data.match(self._text, start) or _GAME_START.match(self._text, start):
                break
            if not _is_heading(self._text, start, end := self._text.index("\n", start)):
                break
            self._tokens = _TOKEN.finditer(self._text, end)
        return token

    def _lacks_count(self, first: re.Match[str]) -> bool:
        """Does the file start with just three numbers, the first of them not alone on its line?"""
        opening = list(islice(_TOKEN.finditer(self._text, first.start()), 4))
        fits = [_number_in(token[0]) is not None for token in opening] == [True, True, True, False]
        return fits and "\n" not in self._text[opening[0].end() : opening[1].start()]

    def _read_counted_games(self, first: re.Match[str]) -> str:
        """Read as many games as the first token says, and return a phrase for use in errors."""
        if (count := _number_in(first[0])) is None:
            raise self._error_at(first, f"expected the number of games, not {quoted(first[0])}")
        if count > MAX_GAMES:
            raise self._error_at(first, f"a file may hold {MAX_GAMES:,} games at most; split it")
        while len(self._games) < count and (token := self._next_after_headings()):
            # Compiled code reads the games that are plainly written, but lists no pieces.
            most = count - len(self._games) if self._listed is None else 0
            end, boards, m_values = read_plain_games(self._text, token.start(), most)
            if boards:
                self._games.extend(boards, array("q", m_values).tolist())
                self._tokens = _TOKEN.finditer(self._text, end)
            else:
                self._read_game(token)
        expectation = f"{counted(count, 'game')} promised"
        if len(self._games) < count and not self._is_title_of_lone_game(first):
            raise self._error_at(first, f"{expectation}, {len(self._games):,} found")
        return expectation

    def _is_title_of_lone_game(self, count: re.Match[str]) -> bool:
        """Is the count really a title, such as `Example 2` in an encoding that we cannot decode?

        If the bad bytes were separators and not a word, the game would hold some too.
        """
        end = self._text.index("\n", count.start())
        is_title = _has_undecoded_word(self._text, count.start(), end)
        return is_title and len(self._games) == 1 and _BAD_BYTE not in self._text[end:]

    def _read_game(self, first: re.Match[str]) -> None:
        board, pieces = bytearray(16), []
        token: re.Match[str] | None = first  # where the cause of an error lies
        try:
            white = self._number(token, "w, the number of white pieces")
            black = self._number(token := next(self._tokens, None), "b, the number of black pieces")
            limit = self._number(token := next(self._tokens, None), "m, the number of moves")
            token = first
            if limit < 1:
                raise InputError("m must be 1 or more")
            if 2 * max(white, black) > MAX_PIECES:
                raise InputError(f"a side has at most 7 pieces, not {max(white, black)}")
            for colour, count in zip(COLOUR_NAMES, (white, black), strict=True):
                for left in range(count, 0, -1):
                    if not (token := next(self._tokens, None)):
                        short = f"{counted(left, 'piece')} short for {COLOUR_NAMES[colour]}"
                        raise InputError(f"the file ends {short}")
                    piece, square = self._piece_in(token[0], colour)
                    if board[square]:
                        name = SQUARE_NAMES[square].upper()
                        raise InputError(f"{name} is taken: it holds a {name_of(board[square])}")
                    board[square] = piece
                    pieces.append((piece, square))
            token = first
            material_of_board(board)
        except InputError as error:
            raise self._error_at(token, str(error), f", game {len(self._games) + 1}") from None
        self._games.extend(board, [limit])
        if self._listed is not None:
            self._listed.append(pieces)

    def _number(self, token: re.Match[str] | None, meaning: str) -> int:
        if token is None:
            raise InputError(f"the file ends before {meaning}")
        if (number := self._number_in(token[0])) is None:
            raise InputError(f"expected {meaning}, but found {quoted(token[0])}")
        return number

    def _error_at(self, token: re.Match[str] | None, cause: str, game: str = "") -> InputError:
        line = line_number(self._text, token.start() if token else len(self._text.rstrip()))
        return self._error(f", line {line}{game}: {cause}")

    def _error(self, message: str) -> InputError:
        """Name the source. If the text looks like another command's input, say that instead."""
        if re.search(rf"(?i)(?:[RBO0.][{_SEP}\[\]]*+){{40}}", start := self._text[:4000]):
            message = ": this is a marble board: use `tb marbles`"
        elif re.search(7 * r"(?:\b[1-8KQRBNPkqrbnp]{1,8}/)", start):
            message = f": {NO_FULL_BOARD}"
        elif holds_fen(start):
            message = ": this is FEN, not a game file: use `tb probe`"
        return InputError(self._source + message)
