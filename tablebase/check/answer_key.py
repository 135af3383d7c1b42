"""The right answers, with which a solution's are compared."""

from collections.abc import Sequence
from contextlib import suppress

from ..engine.engine import Engine
from ..engine.limit import Limit
from ..engine.no_move import rests_on_no_move
from ..engine.results import Detail, Result, Unknown
from ..errors import InputError, SearchLimitError
from ..game.board import code_of_piece
from ..game.material import material_of_board
from ..game.problems import check_constraints
from ..generate.games import Game
from ..kernels._search import SHORT_PLIES
from ..reading.game_file import parse_listed_games
from ..reading.games import Games

SEARCH_SECONDS = 10.0  # for each game of the user's file
_SHRINKING_SECONDS = 1.0  # for each simpler game, which is passed over if it takes longer


class AnswerKey:
    """Knows the answer of any game with an m of up to six, and of the games added to it."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.answers: dict[Game, Result] = {}
        #: Games for which either answer is accepted. The value is True if the answer rests on our
        #: reading of a side with no move, and False if the search could not rule that out.
        self.ambiguous: dict[Game, bool] = {}

    def add_file(self, text: str, source: str, problem: int | None) -> list[Game]:
        """Read and answer a user's games, keeping the order of the games and of their pieces."""
        games = [
            Game(tuple((code_of_piece(piece), square) for piece, square in pieces), m)
            for pieces, m in parse_listed_games(text, source)
        ]
        if not games:
            raise InputError(f"{source} has no games")
        if problem:
            materials = [material_of_board(game.board()) for game in games]
            check_constraints(problem, materials, [game.m for game in games], source)
        try:
            self._add(games, SEARCH_SECONDS)
        except SearchLimitError as error:
            raise InputError(f"{source}, {error}") from None
        return games

    def is_yes(self, game: Game) -> bool:
        return self.answers[game].wins is True if game in self.answers else game.is_yes()

    def rejects(self, game: Game, yes: bool) -> bool:
        return game not in self.ambiguous and yes != self.is_yes(game)

    def has_one_answer(self, game: Game) -> bool:
        """Is the answer known, and the same however a side with no move is treated?

        A game with a higher m than six is searched for a moment, and added if that settles it.
        """
        if game.m <= SHORT_PLIES:
            return game.has_one_answer()
        if game not in self.answers:
            with suppress(SearchLimitError):
                self._add([game], _SHRINKING_SECONDS)
        return game in self.answers and game not in self.ambiguous

    def _add(self, games: Sequence[Game], seconds: float) -> None:
        def refuse_unknown(row: int, result: Result) -> None:
            if isinstance(result.wins, Unknown):
                raise SearchLimitError(
                    f"game {row + 1}: a search of {seconds:g} s did not settle it. Lower its m, "
                    "leave it out, or give the search more tables with `tb build`."
                )

        packed = Games()
        packed.extend(b"".join(game.board() for game in games), [game.m for game in games])
        limit, detail = Limit(seconds), Detail.WINNING_MOVE
        results = self.engine.answer(
            packed, limit, packed.m_values, detail, progress=True, check=refuse_unknown
        )
        for row, game in enumerate(games):
            self.answers[game] = answer = results[row]
            # Every reading is tried for six plies. Beyond them, a loss that rests on ours may hide
            # a win.
            claim = answer if game.m > SHORT_PLIES else answer._replace(dtq=Unknown(0))
            rests = rests_on_no_move(game.position(), game.m, claim, limit, self.engine)
            if rests is not False:
                self.ambiguous[game] = rests is True
