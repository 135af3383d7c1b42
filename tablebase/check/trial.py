"""One run of a solution on one file, and what went wrong with it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..generate.games import Game, file_of
from ..system.children import MOST_OUTPUT, run_child
from ..wording import counted, format_size, quoted

Kind = Literal[
    "Wrong answer", "Crash", "Time-out", "Malformed answer", "Too few answers", "Too many answers"
]
WORDS = {True: "YES", False: "NO"}


class Failure(NamedTuple):
    kind: Kind
    games: Sequence[Game]
    detail: str
    stderr: str
    wrong: Sequence[int] = ()  # the places of the games that it answered wrongly


def run_trial(command: Sequence[str], games: Sequence[Game], seconds: float) -> Failure | None:
    result = run_child(command, file_of(games).encode(), seconds)
    lines = result.stdout.decode("utf-8-sig", "replace").split("\n")
    answers = [answer for line in lines if (answer := line.strip())]
    tally = f"{counted(len(answers), 'answer')} for {counted(len(games), 'game')}"

    def failure(kind: Kind, detail: str, wrong: Sequence[int] = ()) -> Failure:
        return Failure(kind, games, detail, result.stderr.decode(errors="replace"), wrong)

    if result.exceeded == "time":
        return failure("Time-out", f"still running after {seconds:g} s, with {tally}")
    if result.exceeded == "output":
        kind: Kind = "Too many answers" if len(answers) > len(games) else "Malformed answer"
        return failure(kind, f"stopped after printing more than {format_size(MOST_OUTPUT)}")
    if result.status:
        return failure("Crash", f"it ended with {result.ending}")
    for number, line in enumerate(lines, 1):
        if line.strip() not in ("", *WORDS.values()):
            detail = f"line {number} of the output is {quoted(line.strip())}, not YES or NO"
            return failure("Malformed answer", detail)
    if len(answers) != len(games):
        too_few = len(answers) < len(games)
        return failure("Too few answers" if too_few else "Too many answers", tally)
    wrong = [place for place, game in enumerate(games) if answers[place] != WORDS[game.is_yes()]]
    if wrong:
        given, right = answers[wrong[0]], WORDS[games[wrong[0]].is_yes()]
        which = f"to game {wrong[0] + 1} " if len(games) > 1 else ""
        return failure("Wrong answer", f"{which}it says {given}, but the answer is {right}", wrong)
    return None
