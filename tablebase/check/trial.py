"""One run of a solution on one file, and what went wrong with it."""

import codecs
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..generate.games import Game, file_of
from ..system.processes import describe_exit
from ..util.wording import counted, format_size, quoted
from .answer_key import AnswerKey
from .children import MAX_OUTPUT_BYTES, OUTPUT_VARIABLE, ChildResult, run_child

Kind = Literal[
    "Wrong answer",
    "Inconsistent answers",
    "Crash",
    "Time-out",
    "Malformed answer",
    "Too few answers",
    "Too many answers",
    "Input not read",
]
WORDS = {True: "YES", False: "NO"}

# Finds the first character of a line that is neither blank nor an answer, without backtracking.
_MALFORMED = re.compile(rb"(?m)^[^\S\n]*+(?!(?:YES|NO)[^\S\n]*+$)(?=\S)")
_BYTES_PER_ANSWER = 1000  # output that passed the limit is read only this far for each game
_QUOTED_BYTES = 200
_HANG_SHARE = 0.1  # of a file's time: ample for one game, and short enough to try many times


class Failure(NamedTuple):
    kind: Kind
    games: Sequence[Game]
    detail: str
    stderr: str
    wrong: Sequence[int] = ()  #: the indexes of the games that it answered wrongly
    #: What further runs showed: it fails whatever the games are, or it fails only at times.
    occurs: Literal["on any file", "on some runs"] | None = None
    status: int = 0  #: a crash's exit status, or minus the number of its signal
    advice: str = ""  #: a likely cause


class Trial(NamedTuple):
    failure: Failure | None
    seconds: float
    output: bytes  #: empty unless the solution ended normally


class Solution(NamedTuple):
    """A command, the time that it has for a file, and the answers that it must give."""

    command: Sequence[str]
    seconds: float
    key: AnswerKey

    def run(self, games: Sequence[Game]) -> Trial:
        result = run_child(self.command, file_of(games).encode(), self.seconds)
        output = b"" if result.status or result.exceeded else result.output
        return Trial(self._failure_in(result, games), result.seconds, output)

    def with_less_time(self) -> "Solution":
        """Allow only enough time to tell that a few games hang."""
        return self._replace(seconds=min(self.seconds, max(1.0, self.seconds * _HANG_SHARE)))

    def _failure_in(self, result: ChildResult, games: Sequence[Game]) -> Failure | None:
        output = result.output
        if result.exceeded == "output":
            output = output[: _BYTES_PER_ANSWER * (len(games) + 1)]
        output = output.removeprefix(codecs.BOM_UTF8)
        malformed = _MALFORMED.search(output)
        end = malformed.end() if malformed else len(output)
        count = output.count(b"YES", 0, end) + output.count(b"NO", 0, end)
        tally = f"{counted(count, 'answer')} for {counted(len(games), 'game')}"
        in_file = f" in the file named by {OUTPUT_VARIABLE}" if result.used_output_file else ""

        def failure(kind: Kind, detail: str, wrong: Sequence[int] = ()) -> Failure:
            return Failure(kind, games, detail, result.stderr.decode(errors="replace"), wrong)

        if result.exceeded == "time":
            return failure("Time-out", f"still running after {self.seconds:g} s, with {tally}")
        if result.exceeded == "output":
            detail = f"stopped after printing more than {format_size(MAX_OUTPUT_BYTES)}"
            return failure("Too many answers" if count > len(games) else "Malformed answer", detail)
        if result.status:
            ending = f"it ended with {describe_exit(result.status)}"
            return failure("Crash", ending)._replace(status=result.status)
        if malformed:
            number = output.count(b"\n", 0, end) + 1
            line = output[end : end + _QUOTED_BYTES].partition(b"\n")[0].decode(errors="replace")
            detail = f"line {number} of the output{in_file} is {quoted(line.strip())}"
            return failure("Malformed answer", f"{detail}, not YES or NO")
        if count != len(games):
            kind: Kind = "Too few answers" if count < len(games) else "Too many answers"
            return failure(kind, tally + in_file)
        said_yes = [word == b"YES" for word in re.findall(b"YES|NO", output)]
        wrong = [n for n, game in enumerate(games) if self.key.rejects(game, said_yes[n])]
        if wrong:
            given, right = WORDS[said_yes[wrong[0]]], WORDS[not said_yes[wrong[0]]]
            which = f"to game {wrong[0] + 1} " if len(games) > 1 else ""
            detail = f"{which}it says {given}, but the answer is {right}"
            return failure("Wrong answer", detail, wrong)
        return None
