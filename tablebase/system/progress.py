"""One progress bar for long jobs, on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, work: float, wanted: bool) -> Iterator[Callable[[float], object]]:
    """Yield a function that reports an amount of the work as done."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
    # A hair more than the work, since the parts may add up to more by rounding.
    total = work * (1 + 1e-9)
    with tqdm(desc=label, total=total, bar_format=layout, smoothing=0, leave=False) as bar:
        yield bar.update
