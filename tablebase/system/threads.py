"""Run tasks on a few threads, so that a failure or Ctrl-C stops them all."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TypeVar

from .memory import require_headroom

Task = TypeVar("Task")

_POLL_SECONDS = 0.1  # On Windows, Ctrl-C cannot end a wait that has no time limit.


@contextmanager
def in_thread(
    work: Callable[[], object], stop: Callable[[], object], errors: list[BaseException]
) -> Iterator[threading.Event]:
    """Run `work` beside the block, then `stop` it and wait. An error goes into `errors`.

    Yield an event that is set when it ends. Unlike the threads of `concurrent.futures`, this one
    keeps the process alive only if the thread that starts it does.
    """
    is_done = threading.Event()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)
            stop()
        is_done.set()

    require_headroom()
    thread = threading.Thread(target=run)
    try:
        thread.start()
        yield is_done
    finally:
        stop()
        if thread.is_alive():
            thread.join()


def run_tasks(
    work: Callable[[Task], object],
    tasks: Iterable[Task],
    threads: int,
    stop: Callable[[], object] = lambda: None,
    *,
    when_idle: Callable[[], object] = lambda: None,
    tick: Callable[[], object] = lambda: None,
) -> None:
    """Do the tasks, which start in their order.

    `stop` tells running tasks to end early, after a failure or Ctrl-C. A thread that finds no task
    left calls `when_idle`. The calling thread calls `tick` a few times a second.
    """
    queue, lock, has_ended = iter(tasks), threading.Lock(), threading.Event()
    errors: list[BaseException] = []

    def take_tasks() -> None:
        while not has_ended.is_set():
            with lock:  # Two threads cannot run one generator at once.
                taken = list(islice(queue, 1))
            if not taken:
                when_idle()
                return
            work(*taken)

    def end() -> None:
        has_ended.set()
        stop()

    with ExitStack() as stack:
        started = [stack.enter_context(in_thread(take_tasks, end, errors)) for _ in range(threads)]
        for is_done in started:
            while not is_done.wait(_POLL_SECONDS):
                tick()
    if errors:
        raise errors[0]
