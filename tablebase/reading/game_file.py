"""Game files: the number of games, then for each `w b m` and its pieces as `type file rank`."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee
from os import PathLike

from ..errors import InputError
from ..game.board import (
    BLACK,
    COLOUR_NAMES,
    KIND_LETTERS,
    SQUARE_NAMES,
    WHITE,
    colour_of,
    kind_of,
    make_piece,
    misplaced_pawn,
    name_of,
)
from ..game.distance import ANY_M
from ..game.fen import NO_FULL_BOARD, count_fens
from ..game.material import MAX_PIECES, NO_KINGS, material_of_board
from ..game.position import Position, as_position, board_of, material_of_position
from ..kernels._search import read_plain_games
from ..kernels.packed import PackedBoards
from ..system.files import write_file
from ..util.arguments import as_path, as_whole, wrong_argument
from ..util.wording import counted, line_number, normalised, plain, quoted
from .text import read_text, source_name

Listed = Iterable[tuple[int, int]]  # (piece, square) pairs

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
_NEXT_LINE = rf"[{_SEP}]*+(.*)"


class Games(PackedBoards):
    """Positions with White to move, each with its m."""

    squares: bytearray
    turns: bytearray

    def __init__(self) -> None:
        super().__init__(bytearray(), bytearray())
        self.limits = array("B")  # This is widened only if an m needs it.

    def __iter__(self) -> Iterator[tuple[Position, int]]:
        return zip(map(self.position, range(len(self))), self.limits, strict=True)

    def extend(self, boards: bytes | bytearray, limits: Sequence[int]) -> None:
        self.squares += boards
        self.turns += b"\1" * (len(boards) // 16)
        if self.limits.itemsize == 1 and max(limits, default=0) > 255:
            self.limits = array("q", self.limits)
        self.limits.extend(limits)

    def between(self, start: int, end: int) -> "Games":
        """Return the games from index `start` up to, but not including, `end`."""
        part = Games()
        part.extend(self.squares[16 * start : 16 * end], self.limits[start:end].tolist())
        return part


def read_games(path: str | PathLike[str]) -> list[tuple[Position, int]]:
    """Read a game file as `tb query` does: each game's position, with White to move, and its m."""
    name = as_path(path, "path")
    return list(parse_games(read_text(name), source_name(name)))


def write_games(path: str | PathLike[str], games: Iterable[tuple[Position, int]]) -> None:
    """Write a game file of positions, with White to move, each with its m."""
    name = as_path(path, "path")
    text = format_games((board_of(position), m) for position, m in as_games(games))
    try:
        write_file(name, text.encode())
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None


def as_games(games: object, any_m: bool = False) -> Games:
    """Check a caller's games. With `any_m`, an m of None stands for no limit."""
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise wrong_argument("games", "pairs of a Position and its m", games)
    packed = Games()
    for number, game in enumerate(games, 1):
        try:
            if not isinstance(game, tuple | list) or len(game) != 2:
                raise wrong_argument("a game", "a pair of a Position and its m", game)
            position = as_position(game[0])
            material_of_position(position)  # This refuses a finished game.
            if position.turn != WHITE:
                raise InputError("White moves first; `position.mirror()` exchanges the colours")
            m = ANY_M if any_m and game[1] is None else as_whole(game[1], "m", 1)
        except InputError as error:
            raise InputError(f"game {number}: {error}") from None
        packed.extend(board_of(position), [min(m, ANY_M)])
    return packed


def format_games(games: Iterable[tuple[bytes, int]]) -> str:
    """Write boards and their m as a game file."""
    return format_listed_games((_strongest_first(board), limit) for board, limit in games)


def format_listed_games(games: Iterable[tuple[Listed, int]]) -> str:
    """Write games as a game file, keeping the order in which their pieces are listed."""
    entries = [_format_game(pieces, limit) for pieces, limit in games]
    return "\n".join([str(len(entries)), *entries]) + "\n"


def _strongest_first(board: bytes) -> Listed:
    pieces = [(piece, square) for square, piece in enumerate(board) if piece]
    return sorted(pieces, key=lambda entry: -kind_of(entry[0]))


def _format_game(pieces: Listed, limit: int) -> str:
    sides: dict[bool, list[str]] = {WHITE: [], BLACK: []}
    for piece, square in pieces:
        letters = KIND_LETTERS[kind_of(piece)] + SQUARE_NAMES[square].upper()
        sides[colour_of(piece)].append(" ".join(letters))
    header = f"{len(sides[WHITE])} {len(sides[BLACK])} {limit}"
    return "\n".join([header, *sides[WHITE], *sides[BLACK]])


def parse_games(text: str, source: str) -> Games:
    """Read every game, or raise an `InputError` that names `source`, the line and the game."""
    return _parsed(_Parser(_prepared(text), source), text, source)


def parse_listed_games(text: str, source: str) -> list[tuple[list[tuple[int, int]], int]]:
    """Read each game's (piece, square) pairs in the order that the file lists them, and its m."""
    parser = _ListingParser(_prepared(text), source)
    limits = _parsed(parser, text, source).limits
    return list(zip(parser.listed, limits, strict=True))


def _parsed(parser: "_Parser", text: str, source: str) -> Games:
    try:
        return parser.parse()
    except InputError:
        if other := _other_kind_of_input(plain(text)[:4000]):
            raise InputError(f"{source}: {other}") from None
        raise


def read_positions(text: str, source: str) -> list[tuple[Position, int | None]]:
    """Read pasted text: one FEN, which has no m, or the games of a game file."""
    if "/" in plain(text) and not holds_game(text):
        return [(Position.from_fen(text), None)]
    return list(parse_games(text, source))


def holds_fen(text: str) -> bool:
    """Is this text a FEN? A game file that quotes a FEN in its title is not."""
    return bool(count_fens(normalised(text[:4000]))) and not holds_game(text)


def holds_game(text: str) -> bool:
    return bool(_GAME_START.search(_prepared(text[: 2**20])))


def _prepared(text: str) -> str:
    return plain(text).replace("\ufffd", _BAD_BYTE)


def _other_kind_of_input(text: str) -> str | None:
    """Say what the text is instead, if it looks like the input of another command."""
    fen_rank = r"(?:\b[1-8KQRBNPkqrbnp]{1,8}/)"
    if re.search(rf"(?:[RBO0.][{_SEP}\[\]]*+){{40}}", _prepared(text), re.IGNORECASE):
        return "this is a marble board: use `tb marbles`"
    if re.search(7 * fen_rank, text):
        return NO_FULL_BOARD
    if holds_fen(text):
        return "this is FEN, not a game file: use `tb probe`"
    return None


def _is_heading(text: str, start: int, end: int) -> bool:
    """Is the rest of this line a heading, such as a title or an answer, and not game data?"""
    line = text[start:end]
    if not re.search("[0-9]", line):
        return True
    if _GAME_START.search(line):
        return False
    below = re.compile(_NEXT_LINE).match(text, end)
    if below and re.match(_VALID_PIECE, below[1]) and re.fullmatch(_LINE_OF_DATA, below[1]):
        return False  # pieces follow, so this is the first line of a game, though mistyped
    return not re.fullmatch(_LINE_OF_DATA, line) or _has_undecoded_word(text, start, end)


def _has_undecoded_word(text: str, start: int, end: int) -> bool:
    """Two bad bytes in a row are a word in another encoding. One alone may be a special space."""
    return 2 * _BAD_BYTE in text[text.rfind("\n", 0, start) + 1 : end]


def _end_of_line(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _number_in(word: str) -> int | None:
    match = _NUMBER.fullmatch(word)
    return min(int(match[1].lstrip("0")[:19] or 0), ANY_M) if match else None


def _piece_in(word: str, colour: bool) -> tuple[int, int]:
    """Return a piece and its square."""
    match = _PIECE.fullmatch(word)
    if not match:
        raise InputError(f"expected a piece such as Q B 1, but found {quoted(word)}")
    letter, name = match[1].upper(), (match[2] + match[3]).lower()
    if letter == "K":
        raise InputError(f"{NO_KINGS} (a knight is N)")
    if letter not in KIND_LETTERS:
        raise InputError(f"{quoted(letter)} is not a piece (Q, R, B, N, P)")
    if name not in SQUARE_NAMES:
        raise InputError(f"{quoted(name.upper())} is off the board, which runs from A1 to D4")
    piece, square = make_piece(KIND_LETTERS.index(letter), colour), SQUARE_NAMES.index(name)
    if problem := misplaced_pawn(piece, square):
        raise InputError(problem)
    return piece, square


class _Parser:
    """Reads the tokens of a game file in one pass, skipping the headings between its games."""

    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._tokens: Iterator[re.Match[str]] = _TOKEN.finditer(text)
        self._games = Games()
        # A file repeats the same few pieces and numbers, so each spelling is parsed only once.
        self._pieces: dict[bool, dict[str, tuple[int, int]]] = {WHITE: {}, BLACK: {}}
        self._numbers: dict[str, int] = {}

    def parse(self) -> Games:
        first = self._next_after_headings(_COUNT_AND_GAME_START)
        if not first:
            raise InputError(f"{self._source} holds no games")
        if self._lacks_count(first):
            self._read_game(first)
            expectation = "the file starts with no count of games, so it may hold one game only"
        else:
            expectation = self._read_counted_games(first)
        if extra := self._next_after_headings():
            if _number_in(extra[0]) is None:
                raise self._error(
                    extra, f"{quoted(extra[0])} is left over after the last game", False
                )
            line = line_number(self._text, extra.start())
            raise InputError(f"{self._source}: {expectation}, but more follow at line {line}")
        return self._games

    def _next_after_headings(self, data: re.Pattern[str] = _GAME_START) -> re.Match[str] | None:
        """Skip any headings, and take the next token. Call this only between games."""
        while token := next(self._tokens, None):
            start = token.start()
            if data.match(self._text, start) or _GAME_START.match(self._text, start):
                break
            end = _end_of_line(self._text, start)
            if not _is_heading(self._text, start, end):
                break
            self._tokens = _TOKEN.finditer(self._text, end)
        return token

    def _lacks_count(self, first: re.Match[str]) -> bool:
        """Does the file start with just three numbers, the first of them not alone on its line?"""
        opening = list(islice(_TOKEN.finditer(self._text, first.start()), 4))
        if [_number_in(token[0]) is not None for token in opening] != [True, True, True, False]:
            return False
        return "\n" not in self._text[opening[0].end() : opening[1].start()]

    def _read_counted_games(self, first: re.Match[str]) -> str:
        """Read as many games as the first token says, and return a phrase for use in errors."""
        count = _number_in(first[0])
        if count is None:
            raise self._error(
                first, f"expected the number of games, but found {quoted(first[0])}", False
            )
        if count > MAX_GAMES:
            raise self._error(
                first, f"a file may hold {MAX_GAMES:,} games at most; split it", False
            )
        expectation = f"{counted(count, 'game')} promised"
        while len(self._games) < count and (token := self._next_after_headings()):
            if not self._read_plain_games(token, count - len(self._games)):
                self._read_game(token)
        if len(self._games) < count and not self._is_title_of_lone_game(first):
            raise self._error(first, f"{expectation}, {len(self._games):,} found", False)
        return expectation

    def _is_title_of_lone_game(self, count: re.Match[str]) -> bool:
        """Is the count really a title, such as `Example 2` in an encoding that we cannot decode?

        If the bad bytes were separators and not a word, the game would hold some too.
        """
        end = _end_of_line(self._text, count.start())
        is_title = _has_undecoded_word(self._text, count.start(), end)
        return is_title and len(self._games) == 1 and _BAD_BYTE not in self._text[end:]

    def _read_plain_games(self, first: re.Match[str], most: int) -> bool:
        """Let compiled code read the games that are plainly written. Say whether it read any."""
        end, boards, limits = read_plain_games(self._text, first.start(), most)
        if boards:
            self._games.extend(boards, array("q", limits).tolist())
            self._tokens = _TOKEN.finditer(self._text, end)
        return bool(boards)

    def _read_game(self, first: re.Match[str]) -> None:
        white = self._read_number(first, "w, the number of white pieces")
        black = self._read_number(next(self._tokens, None), "b, the number of black pieces")
        limit = self._read_number(next(self._tokens, None), "m, the number of moves")
        if limit < 1:
            raise self._error(first, "m must be 1 or more")
        if 2 * white > MAX_PIECES or 2 * black > MAX_PIECES:
            raise self._error(first, f"a side has at most 7 pieces, not {max(white, black)}")
        board = bytearray(16)
        self._read_pieces(board, WHITE, white)
        self._read_pieces(board, BLACK, black)
        try:
            material_of_board(board)
        except InputError as error:
            raise self._error(first, str(error)) from None
        self._games.extend(board, [limit])

    def _read_number(self, token: re.Match[str] | None, meaning: str) -> int:
        if token is None:
            raise self._error(token, f"the file ends before {meaning}")
        number = self._numbers.get(token[0])
        if number is None:
            number = _number_in(token[0])
            if number is None:
                raise self._error(token, f"expected {meaning}, but found {quoted(token[0])}")
            if number < 100:
                self._numbers[token[0]] = number
        return number

    def _read_pieces(self, board: bytearray, colour: bool, count: int) -> None:
        spellings = self._pieces[colour]
        for token in islice(self._tokens, count):
            try:
                piece, square = spellings[token[0]]
            except KeyError:
                piece, square = self._read_new_spelling(token, colour)
            if board[square]:
                name = SQUARE_NAMES[square].upper()
                raise self._error(token, f"{name} is taken: it holds a {name_of(board[square])}")
            board[square] = piece
            count -= 1
        if count:
            short = f"{counted(count, 'piece')} short for {COLOUR_NAMES[colour]}"
            raise self._error(None, f"the file ends {short}")

    def _read_new_spelling(self, token: re.Match[str], colour: bool) -> tuple[int, int]:
        try:
            found = _piece_in(token[0], colour)
        except InputError as error:
            raise self._error(token, str(error)) from None
        if len(self._pieces[colour]) < 10_000:
            self._pieces[colour][token[0]] = found
        return found

    def _error(self, token: re.Match[str] | None, cause: str, in_game: bool = True) -> InputError:
        line = line_number(self._text, token.start() if token else len(self._text.rstrip()))
        game = f", game {len(self._games) + 1}" if in_game else ""
        return InputError(f"{self._source}, line {line}{game}: {cause}")


class _ListingParser(_Parser):
    """Also records the order of each game's pieces, which a board does not keep."""

    def __init__(self, text: str, source: str) -> None:
        super().__init__(text, source)
        self.listed: list[list[tuple[int, int]]] = []

    def _read_plain_games(self, first: re.Match[str], most: int) -> bool:
        return False

    def _read_pieces(self, board: bytearray, colour: bool, count: int) -> None:
        self._tokens, same_tokens = tee(self._tokens)
        super()._read_pieces(board, colour, count)
        if colour == WHITE:
            self.listed.append([])
        self.listed[-1] += [_piece_in(token[0], colour) for token in islice(same_tokens, count)]
