"""The threads and the memory that the tables of one build share."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from ..system.memory import keep_no_large_buffers, return_freed_memory

Task = TypeVar("Task")
Result = TypeVar("Result")


class MemoryBudget:
    """Bytes of memory, which a task reserves before it starts.

    If the budget `is_tight`, released memory is returned to the system. Otherwise the allocator
    keeps it for the thread that freed it, and no other thread could use it.
    """

    def __init__(self, size: int, *, is_tight: bool) -> None:
        if is_tight:
            keep_no_large_buffers()
        self._left, self._is_tight = size, is_tight
        self._lock = threading.Lock()

    def try_reserve(self, size: int) -> bool:
        with self._lock:
            fits = size <= self._left
            if fits:
                self._left -= size
            return fits

    def release(self, size: int) -> None:
        if self._is_tight:
            return_freed_memory()
        with self._lock:
            self._left += size


class ThreadPool(ThreadPoolExecutor):
    """`jobs` threads. Each solves a small batch alone, or helps with a large one."""

    def __init__(self, jobs: int, budget: MemoryBudget) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.budget = budget
        # One more than there are threads, so that none waits while a result is being written.
        self.at_once = jobs + 1 if jobs > 1 else 1

    def map_in_order(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], memory: int
    ) -> Generator[Result, None, None]:
        """Run several tasks at once, and yield their results in order.

        The caller has reserved `memory` for one task. More run only while the budget allows.
        """
        waiting = deque(tasks)
        started: deque[Future[Result]] = deque()
        try:
            while waiting or started:
                while waiting and len(started) < self.at_once:
                    if started and not self.budget.try_reserve(memory):
                        break
                    started.append(self.submit(work, waiting.popleft()))
                yield started.popleft().result()
                if started:
                    self.budget.release(memory)
        finally:
            self.budget.release(memory * len(started))

    def share(self, work: Callable[[], None], most_threads: int) -> None:
        """Run `work` on this thread, and on any that become idle before it returns."""
        helpers = [self.submit(work) for _ in range(min(most_threads, self.jobs) - 1)]
        try:
            work()
        finally:
            joined = [helper for helper in helpers if not helper.cancel()]
            wait(joined)
        for helper in joined:
            helper.result()

    def share_map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """Like `map`, but it never waits for threads that are busy with something else."""
        waiting = iter(enumerate(tasks))
        results: dict[int, Result] = {}

        def take_tasks() -> None:
            for number, task in waiting:
                results[number] = work(task)

        self.share(take_tasks, len(tasks))
        return [results[number] for number in range(len(tasks))]
