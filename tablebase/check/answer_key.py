"""The right answers, with which a solution's are compared."""

from collections.abc import Sequence
from contextlib import suppress

from ..engine.oracle import Detail, Oracle, Result, Unknown
from ..engine.query import rests_on_no_move, tables_for
from ..errors import InputError, SearchLimitError
from ..game.board import code_of_piece
from ..game.material import material_of_board
from ..game.problems import check_constraints
from ..generate.games import Game
from ..kernels._search import SHORT_PLIES
from ..reading.game_file import Games, parse_listed_games
from ..store.folder import Folder, find_folder

SEARCH_SECONDS = 10.0  # for each game of the user's file
_SHRINKING_SECONDS = 1.0  # for each simpler game, which is passed over if it takes longer


class AnswerKey:
    """Knows the answer of any game with an m of up to six, and of the games added to it."""

    def __init__(self, folder: Folder | None = None) -> None:
        self._folder = folder
        self.oracle: Oracle | None = None  #: made only for a user's file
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
            return not game.rests_on_no_move()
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
        if not self.oracle:
            tables = tables_for(packed, find_folder(self._folder), explain=True)
            self.oracle = Oracle(tables, seconds, jobs=None)
        oracle = self.oracle.afresh(seconds)
        answers = oracle.results(
            packed, packed.limits, Detail.WINNING_MOVE, progress=True, check=refuse_unknown
        )
        for row, (game, answer) in enumerate(zip(games, answers, strict=True)):
            self.answers[game] = answer
            is_short = game.m <= SHORT_PLIES
            rests: bool | None = False
            # If some reading lets White win within six plies, a later NO rests on ours as well.
            if is_short or not answer.wins:
                rests = game._replace(m=min(game.m, SHORT_PLIES)).rests_on_no_move()
            if not (is_short or rests):
                rests = rests_on_no_move(packed, row, answer, oracle)
            if rests is not False:
                self.ambiguous[game] = rests is True
