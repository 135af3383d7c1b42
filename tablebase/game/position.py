"""Positions and their moves."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..errors import InputError
from ..util.arguments import as_text, wrong_argument
from ..util.wording import plain, quoted
from .board import (
    BISHOP,
    BLACK,
    KIND_LETTERS,
    KNIGHT,
    PAWN,
    PROMOTION_RANK,
    PROMOTIONS,
    QUEEN,
    ROOK,
    SQUARE_NAMES,
    WHITE,
    colour_of,
    kind_of,
    make_piece,
    misplaced_pawn,
    piece_of_code,
    symbol_of,
)
from .fen import format_fen, parse_fen
from .material import Material, material_of_board
from .sides import Side, as_side

_STRAIGHT = ((0, 1), (1, 0), (0, -1), (-1, 0))
_DIAGONAL = ((1, 1), (1, -1), (-1, -1), (-1, 1))
_JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))
_DIRECTIONS = {KNIGHT: _JUMPS, BISHOP: _DIAGONAL, ROOK: _STRAIGHT, QUEEN: _STRAIGHT + _DIAGONAL}
_WRITTEN_MOVE = (
    r"(?P<kind>[QRBNPqrnp])?(?P<origin>[a-h]?[1-8]?)[-x:]?(?P<target>[a-h][1-8])"
    r"=?(?P<promotion>[QRBNqrbn])?[+!?]*"
)
_STANDARD_MOVE = "(?:b[1-8]|bx)?[a-h][1-8](?:=?[QRBNqrbn])?[+!?]*"  # of those that start with b

_NO_BOARD = "a board is 16 whole numbers from -5 to 5"
_SQUARE_CONTENTS = bytes(map(piece_of_code, range(-QUEEN, QUEEN + 1)))
_QUEENS = make_piece(QUEEN, WHITE), make_piece(QUEEN, BLACK)


class Move(NamedTuple):
    """Squares count from A1 = 0 to D4 = 15; `promotion` is ROOK, BISHOP, KNIGHT or None."""

    from_square: int
    to_square: int
    promotion: int | None = None

    def uci(self) -> str:
        """Spell the move as `b3a4`, or `a3a4n` for a promotion."""
        letter = KIND_LETTERS[self.promotion].lower() if self.promotion else ""
        return SQUARE_NAMES[self.from_square] + SQUARE_NAMES[self.to_square] + letter

    def __str__(self) -> str:
        return self.uci()


@cache
def _rays(piece: int, origin: int) -> tuple[tuple[int, ...], ...]:
    """List the squares that the piece attacks on an empty board, direction by direction."""
    kind, forward = kind_of(piece), 1 if colour_of(piece) else -1
    directions = _DIRECTIONS.get(kind, ((-1, forward), (1, forward)))
    rank, file = divmod(origin, 4)
    return tuple(
        tuple(
            4 * (rank + step * ranks) + file + step * files
            for step in range(1, 2 if kind in (PAWN, KNIGHT) else 4)
            if 0 <= rank + step * ranks < 4 and 0 <= file + step * files < 4
        )
        for files, ranks in directions
    )


@cache
def _moves(piece: int, origin: int, target: int) -> tuple[Move, ...]:
    promotes = kind_of(piece) == PAWN and target // 4 == PROMOTION_RANK[colour_of(piece)]
    return tuple(Move(origin, target, kind) for kind in (PROMOTIONS if promotes else (None,)))


def _destinations(board: bytes, origin: int) -> Iterator[int]:
    piece = board[origin]
    is_pawn = kind_of(piece) == PAWN
    ahead = origin + (4 if colour_of(piece) else -4)
    if is_pawn and not board[ahead]:
        yield ahead
    for ray in _rays(piece, origin):
        for target in ray:
            if board[target]:
                if colour_of(board[target]) != colour_of(piece):
                    yield target
                break
            if not is_pawn:
                yield target


@dataclass(frozen=True, repr=False)
class Position:
    """An immutable position: a board, and the side to move (True for White).

    Make one with `from_fen` or `from_array`, which check it.

    >>> position = Position.from_fen("q3/1P2/4/1Q2 w")
    >>> len(position.legal_moves)
    13
    >>> position.play("b1c1").fen()
    'q3/1P2/4/2Q1 b'
    """

    _board: bytes
    turn: bool

    @classmethod
    def from_fen(cls, fen: str) -> "Position":
        """Read four ranks from the top, White in capitals, then `w` or `b`.

        No side means White, unless the FEN has a label, a tag or a comment. In a finished game, the
        side to move has no queen. If the word `moves` and a list follow, those moves are played.
        """
        return position_of_fen(as_text(fen, "a FEN", "q3/1P2/4/1Q2 w"))

    @classmethod
    def from_array(cls, squares: Iterable[int], turn: Side = WHITE) -> "Position":
        """Read 16 squares from A1 to D4: 0 if empty, else the kind, negative for Black.

        In a finished game, the side to move has no queen.
        """
        try:
            codes = [range(-QUEEN, QUEEN + 1).index(code) - QUEEN for code in squares]
        except (TypeError, ValueError):
            codes = []
        if len(codes) != 16:
            raise InputError(_NO_BOARD)
        board = bytes(map(piece_of_code, codes))
        return _checked_position(board, as_side(turn))

    def fen(self) -> str:
        return format_fen(self._board, self.turn)

    def array(self) -> list[int]:
        """Return the 16 squares as `from_array` and `Tablebase.probe_boards` take them."""
        return memoryview(self._board).cast("b").tolist()

    @property
    def material(self) -> str:
        """The material's name, White first, such as `QPvQ`."""
        return str(material_of_position(self))

    def mirror(self) -> "Position":
        """Exchange the colours and flip the ranks. The distance stays the same."""
        codes = self.array()
        board = bytes(piece_of_code(-codes[square ^ 12]) for square in range(16))
        return Position(board, not self.turn)

    def is_game_over(self) -> bool:
        """Has a queen been captured?"""
        return _QUEENS[0] not in self._board or _QUEENS[1] not in self._board

    @property
    def legal_moves(self) -> list[Move]:
        """Every move of the side to move. There is no check, so a queen may be left attacked."""
        if self.is_game_over():
            return []
        moves: list[Move] = []
        for origin, piece in enumerate(self._board):
            if piece and colour_of(piece) == self.turn:
                for target in _destinations(self._board, origin):
                    moves += _moves(piece, origin, target)
        return moves

    def play(self, move: Move | str) -> "Position":
        """Return the position after a legal move: a `Move`, or text like `Qc3` or `b3a4r`."""
        return after_move(self, self._legal(move, self.legal_moves))

    def san(self, move: Move | str) -> str:
        """Spell a legal move in algebraic notation. `#` marks the capture of the queen."""
        legal = self.legal_moves
        return self._san(self._legal(move, legal), legal)

    def _san(self, move: Move, legal: list[Move]) -> str:
        piece, taken = self._board[move.from_square], self._board[move.to_square]
        if kind_of(piece) == PAWN:
            mover = SQUARE_NAMES[move.from_square][0] if taken else ""
        else:
            mover = KIND_LETTERS[kind_of(piece)] + self._disambiguation(move, legal)
        promotion = f"={KIND_LETTERS[move.promotion]}" if move.promotion else ""
        ending = "#" if kind_of(taken) == QUEEN else ""
        return f"{mover}{'x' if taken else ''}{SQUARE_NAMES[move.to_square]}{promotion}{ending}"

    def _disambiguation(self, move: Move, legal: list[Move]) -> str:
        """Return the file, rank or square that SAN needs if a like piece has the same target."""
        if self._board.count(self._board[move.from_square]) == 1:
            return ""
        other_origins = [
            SQUARE_NAMES[other.from_square]
            for other in legal
            if other.to_square == move.to_square
            and other.from_square != move.from_square
            and self._board[other.from_square] == self._board[move.from_square]
        ]
        origin = SQUARE_NAMES[move.from_square]
        for part in ("", *origin):
            if not any(part in other for other in other_origins):
                return part
        return origin

    def _legal(self, move: Move | str, legal: list[Move]) -> Move:
        if isinstance(move, str):
            matching = self._moves_written_as(move, legal)
        elif isinstance(move, tuple):
            matching = [each for each in legal if each == move]
        else:
            raise wrong_argument("a move", 'a Move, or text such as "Qc3" or "c4c3"', move)
        if len(matching) == 1:
            return matching[0]
        shown = quoted(move) if isinstance(move, str) else repr(move)
        if not matching:
            raise InputError(f"{shown} is not a legal move in {self.fen()}")
        choices = " or ".join(map(self.san, matching))
        raise InputError(f"{shown} is ambiguous in {self.fen()}: write {choices}")

    def _moves_written_as(self, text: str, legal: list[Move]) -> list[Move]:
        word = plain(text).strip()
        if not re.fullmatch(f"b?{_WRITTEN_MOVE}", word) or "#" in text.rstrip().rstrip("#!?"):
            raise InputError(f"cannot read {quoted(text)} as a move; write it like Qc3 or c4c3")
        moves = self._moves_fitting(word, legal)
        # Outside standard SAN and UCI, a small b may stand for a bishop too. SAN gives a bishop's
        # rank only where it must.
        if word[0] == "b" and not re.fullmatch(_STANDARD_MOVE, word):
            needs_rank = "B" + word[1] if word[1].isdigit() else "B"
            bishops = self._moves_fitting("B" + word[1:], legal)
            moves += [m for m in bishops if m not in moves and self.san(m).startswith(needs_rank)]
        return moves

    def _moves_fitting(self, word: str, legal: list[Move]) -> list[Move]:
        if not (written := re.fullmatch(_WRITTEN_MOVE, word)):
            return []
        kind, origin, target, promotion = written.groups("")
        if not kind and len(origin) < 2:
            kind, origin = "P", origin or target[0]
        return [
            move
            for move in legal
            if SQUARE_NAMES[move.to_square] == target
            and origin in SQUARE_NAMES[move.from_square]
            and kind.upper() in KIND_LETTERS[kind_of(self._board[move.from_square])]
            and promotion.upper() in KIND_LETTERS[move.promotion or 0]
        ]

    def svg(self) -> str:
        """Draw the board. A notebook shows this picture by itself."""
        from .svg import board_svg

        return board_svg(self._board, self.turn)

    _repr_svg_ = svg

    def __str__(self) -> str:
        cells = [symbol_of(piece) if piece else "." for piece in self._board]
        ranks = [f"{rank + 1}  {' '.join(cells[4 * rank : 4 * rank + 4])}" for rank in range(4)]
        return "\n".join([*reversed(ranks), "   a b c d"])

    def __repr__(self) -> str:
        return f"Position.from_fen({self.fen()!r})"


def check_board(board: bytes, may_be_over: bool = False) -> None:
    """Raise `InputError` unless a game can reach this board. A finished one lacks a queen."""
    if board.strip(_SQUARE_CONTENTS):
        raise InputError(_NO_BOARD)
    if make_piece(PAWN, BLACK) in board[:4] or make_piece(PAWN, WHITE) in board[12:16]:
        raise InputError(next(filter(None, map(misplaced_pawn, board, range(16)))))
    lacking = [queen for queen in _QUEENS if queen not in board]
    material_of_board(board + bytes(lacking[:may_be_over]))


def _checked_position(board: bytes, turn: bool) -> Position:
    queen = bytes([make_piece(QUEEN, turn)])
    check_board(board if queen in board else board + queen)
    return Position(board, turn)


# The rest is for use inside the package, which works on raw boards and on moves known to be legal.


def position_of_fen(fen: str, context: str = "") -> Position:
    place = ""
    try:
        board, turn, moves = parse_fen(fen, context)
        position = _checked_position(board, turn)
        for number, move in enumerate(moves, 1):
            place = f", move {number}"
            position = position.play(move)
    except InputError as error:
        raise InputError(f"FEN {quoted(fen)}{place}: {error}") from None
    return position


def as_position(position: object) -> Position:
    if isinstance(position, Position):
        return position
    expected = 'a Position, such as Position.from_fen("q3/1P2/4/1Q2 w")'
    raise wrong_argument("position", expected, position)


def board_of(position: Position) -> bytes:
    return position._board


def material_of_position(position: Position) -> Material:
    try:
        return material_of_board(position._board)
    except InputError:
        raise InputError(f"the game is over in {position.fen()}: a queen is captured") from None


def spelled_moves(position: Position) -> dict[Move, str]:
    """Give every legal move its algebraic notation."""
    legal = position.legal_moves
    return {move: position._san(move, legal) for move in legal}


def after_move(position: Position, move: Move) -> Position:
    board = bytearray(position._board)
    arriving = make_piece(move.promotion, position.turn) if move.promotion else None
    board[move.to_square] = arriving or board[move.from_square]
    board[move.from_square] = 0
    return Position(bytes(board), not position.turn)


def takes_queen(position: Position, move: Move) -> bool:
    return kind_of(board_of(position)[move.to_square]) == QUEEN


@cache
def move_of_code(code: int) -> Move | None:
    """Unpack a move as the kernels write it. 0 stands for none."""
    return Move(code >> 4 & 15, code & 15, code >> 8 or None) if code else None


def code_of_move(move: Move | None) -> int:
    return 256 * (move.promotion or 0) + 16 * move.from_square + move.to_square if move else 0
