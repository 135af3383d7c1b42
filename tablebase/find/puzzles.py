"""Check the moves of a position whose distance is known. docs/finding.md defines the conditions.

Distances come from the tables, or from a search where a table is missing. A search cannot always
tell a draw from a long win or loss, so a check returns None if its answer depends on that.
"""

from functools import partial

from ..engine.limit import Limit
from ..engine.oracle import Oracle, outcome_of
from ..engine.results import Unknown, known
from ..errors import SearchLimitError
from ..game.board import QUEEN, kind_of
from ..game.distance import distance_after
from ..game.position import Move, Position, after_move, board_of
from ..kernels._search import MOST_PLIES

# A position's other moves are searched this many plies beyond its own distance. That is deep enough
# for proofs of draws to start.
_FURTHER_PLIES = 20


class PuzzleChecker:
    """Checks positions. A check raises `SearchLimitError` if the limit cuts a search short."""

    def __init__(self, oracle: Oracle, limit: Limit) -> None:
        self._oracle, self._limit = oracle, limit

    def has_one_best_move(self, position: Position, distance: int) -> bool | None:
        if distance:
            return len(self._best_moves(position, distance)) == 1
        outcomes = [self._outcome(position, m, _FURTHER_PLIES) for m in position.legal_moves]
        # Some move holds the draw. If all the others are known to lose, it is the only one.
        if outcomes.count(0) + outcomes.count(None) == 1:
            return True
        return False if outcomes.count(0) > 1 else None

    def is_sound(self, position: Position, distance: int) -> bool | None:
        """Does one quiet move alone win, with one fastest move at each turn of the main line?"""
        if not self.has_one_best_move(position, distance):
            return False
        line = self._oracle.main_line(position, distance, self._limit)
        if _is_capture(position, line[0]):
            return False
        later, plies_left = position, distance
        for move in line[:-1]:
            later, plies_left = after_move(later, move), distance_after(plies_left)
            if plies_left > 0 and not self.has_one_best_move(later, plies_left):
                return False
        # This comes last, because without a table it takes the deepest searches.
        return self._no_other_move_wins(position, line[0], distance + _FURTHER_PLIES)

    def is_strict(self, position: Position, distance: int) -> bool | None:
        """Is it sound against every longest defence, with a drawing move and no idle piece?"""
        key, may_draw = None, []  # the key is the winning first move
        # Captures come first, because a winning capture is what rules out most positions.
        for move in sorted(position.legal_moves, key=partial(_is_capture, position), reverse=True):
            outcome = self._outcome(position, move, distance - 1)
            if not outcome:
                may_draw.append(move)
            elif outcome > 0:
                if key or _is_capture(position, move):
                    return False
                key = move
        if not key or not may_draw:
            return False
        if not self._has_one_best_move_against_every_defence(position, distance):
            return False
        plies = distance + _FURTHER_PLIES
        if not (is_only_win := self._no_other_move_wins(position, key, plies)):
            return is_only_win
        if all(self._outcome(position, move, plies) != 0 for move in may_draw):
            return False
        return self._needs_every_piece(position, key, distance)

    def _outcome(self, position: Position, move: Move, plies: int) -> int | None:
        """Return None if the move has no table, and that many plies do not settle it."""
        outcome = outcome_of(position, move, lambda p: self._oracle.distance(p, self._limit, plies))
        if isinstance(outcome, Unknown) and outcome.plies < min(plies, MOST_PLIES):
            raise SearchLimitError("the time to check puzzles ran out")
        return known(outcome)

    def _best_moves(self, position: Position, distance: int) -> list[Move]:
        """List the fastest moves of a won position, or the longest defences of a lost one."""
        plies = abs(distance) - 1
        return [m for m in position.legal_moves if self._outcome(position, m, plies) == distance]

    def _no_other_move_wins(self, position: Position, key: Move, plies: int) -> bool | None:
        for move in position.legal_moves:
            if move != key:
                outcome = self._outcome(position, move, plies)
                if outcome is None:
                    return None
                if outcome > 0:
                    return False
        return True

    def _has_one_best_move_against_every_defence(self, position: Position, distance: int) -> bool:
        """Visit each turn of the winner that best play by both sides can reach."""
        stack, visited = [(position, distance)], {position}
        while stack:
            position, distance = stack.pop()
            fastest = self._best_moves(position, distance)
            if len(fastest) != 1:
                return False
            if distance > 1:
                lost = after_move(position, fastest[0])
                for defence in self._best_moves(lost, distance_after(distance)):
                    if (won := after_move(lost, defence)) not in visited:
                        visited.add(won)
                        stack.append((won, distance - 2))
        return True

    def _needs_every_piece(self, position: Position, key: Move, distance: int) -> bool | None:
        """Does removing any one piece but a queen change the distance or the winning moves?"""
        board = board_of(position)
        for square, piece in enumerate(board):
            if not piece or kind_of(piece) == QUEEN:
                continue
            without = Position(board[:square] + b"\0" + board[square + 1 :], position.turn)
            if key in without.legal_moves and self._outcome(without, key, distance - 1) == distance:
                is_idle = self._no_other_move_wins(without, key, distance + _FURTHER_PLIES)
                if is_idle is None:
                    return None
                if is_idle:
                    return False
        return True


def _is_capture(position: Position, move: Move) -> bool:
    return bool(board_of(position)[move.to_square])
