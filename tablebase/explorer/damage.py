"""Answer a request in spite of damaged tables, by treating them as if they were not built."""

from collections.abc import Callable
from typing import TypeVar

from ..engine.engine import Engine
from ..errors import DamagedTableError, MissingTableError

Reply = TypeVar("Reply")


class DamageLog:
    """The damaged tables that one request has met. The next request tries them again."""

    def __init__(self, keep_going: bool) -> None:
        self._keep_going = keep_going
        self.errors: dict[str, DamagedTableError] = {}

    def run(self, work: Callable[[Engine], Reply], engine: Engine) -> Reply:
        """Call `work`. With `keep_going`, call it again without each table that proves damaged."""
        while True:
            try:
                return work(engine.without(set(self.errors)) if self.errors else engine)
            except DamagedTableError as error:
                if not self._keep_going or error.table is None or error.table in self.errors:
                    raise
                self.errors[error.table] = error
            except MissingTableError as error:
                # If the work cannot do without a table that we left out, the damage is the cause.
                raise next(iter(self.errors.values()), error) from None

    def reply_fields(self) -> dict[str, list[dict[str, str]]]:
        """Return the field that `keep_going` adds to a reply."""
        rows = [{"material": name, "error": str(error)} for name, error in self.errors.items()]
        return {"damaged_tables": rows} if self._keep_going else {}
