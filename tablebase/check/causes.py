"""Recognise failures that no particular game causes, which shrinking would only disguise."""

import signal

from ..game.board import KNIGHT, PAWN, QUEEN, SQUARE_NAMES
from ..generate.games import Game
from ..system.memory import soft_limit
from .trial import WORDS, Failure, Solution

_A4, _B1, _B2, _B3 = map(SQUARE_NAMES.index, ("a4", "b1", "b2", "b3"))
STATEMENT_EXAMPLES = {
    1: Game(((KNIGHT, _B2), (QUEEN, _B1), (-QUEEN, _A4)), 1),
    2: Game(((QUEEN, _B1), (PAWN, _B3), (-QUEEN, _A4)), 1),
}
_QUEENS_ALONE = Game(((QUEEN, _B1), (-QUEEN, _A4)), 1)
_SEGMENTATION_FAULT = {-signal.SIGSEGV, 128 + signal.SIGSEGV}  # A shell reports the second.
_STACK_OVERFLOW_ON_WINDOWS = 0xC00000FD


def failure_to_read(failure: Failure, output: bytes, solution: Solution) -> Failure | None:
    """If files with other answers, and other numbers of them, give the same output, say so."""
    others = ([_QUEENS_ALONE] * (2 + (len(failure.games) == 2)), [STATEMENT_EXAMPLES[1]])
    if not output.strip() or any(solution.run(games).output != output for games in others):
        return None
    detail = (
        "its output is the same whatever it is given, so it does not read its input. The games "
        "come on standard input; look for a line that opens a file such as input.txt instead"
    )
    return Failure("Input not read", [STATEMENT_EXAMPLES[1]], detail, failure.stderr)


def failure_on_any_file(failure: Failure, solution: Solution, problem: int) -> Failure | None:
    """If the solution fails in the same way on the statement's example, return that failure.

    It must also fail on the two queens alone. Otherwise a piece is the cause, and a board helps.
    """
    if failure.kind == "Wrong answer":
        return None
    hasty = solution.with_less_time() if failure.kind == "Time-out" else solution
    on_queens = hasty.run([_QUEENS_ALONE]).failure
    if not on_queens or on_queens.kind != failure.kind:
        return None
    on_example = solution.run([STATEMENT_EXAMPLES[problem]]).failure
    if not on_example or on_example.kind != failure.kind:
        return None
    statuses = {failure.status, on_queens.status, on_example.status}
    return on_example._replace(occurs="on any file", advice=_stack_advice(statuses))


def _stack_advice(statuses: set[int]) -> str:
    """A large local array overflows the stack on every game, even in a right solution."""
    if statuses <= _SEGMENTATION_FAULT and (limit := soft_limit("RLIMIT_STACK")):
        size, remedy = f"of {limit / 2**20:g} MiB", "raise the limit with `ulimit -s`"
    elif statuses == {_STACK_OVERFLOW_ON_WINDOWS}:
        size, remedy = "that the linker set", "link with a larger stack"
    else:
        return ""
    return (
        f"A likely cause is the stack's limit {size}, which a large local array can exceed. Make "
        f"such an array static or global, or {remedy}."
    )


def failure_on_some_runs(failure: Failure, solution: Solution) -> Failure | None:
    """Run the same file again. If the result is different, return a failure that says so."""
    if failure.kind == "Time-out":  # running times always vary
        return None
    again = solution.run(failure.games).failure
    if again and again.kind == "Time-out":
        return None
    if not failure.wrong or (again and not again.wrong):
        is_same = again and again.kind == failure.kind
        return None if is_same else failure._replace(occurs="on some runs")
    changed = set(failure.wrong).symmetric_difference(again.wrong if again else ())
    if not changed:
        return None
    index = min(sorted(changed), key=lambda index: failure.games[index].size)
    right = solution.key.is_yes(failure.games[index])
    first = right != (index in failure.wrong)
    detail = (
        f"it answers the same file differently from run to run. To game {index + 1} it said "
        f"{WORDS[first]}, and then {WORDS[not first]}. The answer is {WORDS[right]}"
    )
    return Failure(
        "Inconsistent answers", failure.games, detail, failure.stderr, [index], "on some runs"
    )
