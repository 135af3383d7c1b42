"""The threads and the memory that work on a table, or on all the tables of a Dask worker."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue
from typing import Self, TypeVar

from ..system.memory import require_headroom, return_freed_memory

Task = TypeVar("Task")
Result = TypeVar("Result")


class MemoryBudget:
    """Bytes of memory, which a task reserves before it starts.

    If the budget `is_tight`, released memory is returned to the system. Otherwise the allocator
    keeps it for the thread that freed it, and no other thread could use it.
    """

    def __init__(self, size: int, *, is_tight: bool) -> None:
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
        self.add(size)

    def add(self, size: int) -> None:
        with self._lock:
            self._left += size


class ThreadPool:
    """Threads that each solve a small batch alone, or help with a large one.

    Unlike those of a `ThreadPoolExecutor`, their number can be raised while they work.
    """

    def __init__(self, budget: MemoryBudget) -> None:
        self.budget = budget
        self._threads: list[threading.Thread] = []
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._is_closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
        for _thread in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join()

    @property
    def jobs(self) -> int:
        return len(self._threads)

    def grow_to(self, jobs: int) -> None:
        with self._lock:
            while self.jobs < jobs and not self._is_closed:
                require_headroom()
                thread = threading.Thread(target=self._take_tasks, daemon=True)
                thread.start()
                self._threads.append(thread)

    def _take_tasks(self) -> None:
        while task := self._queue.get():
            task()
            del task  # An idle thread must not keep a batch's results alive.

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self._queue.put(partial(_fulfil, future, work))
        return future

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
                if self.jobs == 1:  # Handing the task to a thread and back would only cost time.
                    yield work(waiting.popleft())
                    continue
                # One more than there are threads, so that none waits while a result is written.
                while waiting and len(started) <= self.jobs:
                    if started and not self.budget.try_reserve(memory):
                        break
                    started.append(self.submit(partial(work, waiting.popleft())))
                yield started.popleft().result()
                if started:
                    self.budget.release(memory)
        finally:
            self.budget.release(memory * len(started))

    def run_all(self, tasks: Iterator[Callable[[], None]]) -> None:
        """Run the tasks on the pool's threads, including those that it gets in the meantime."""
        lock, has_ended = threading.Lock(), threading.Event()

        def take_tasks() -> None:
            try:
                while not has_ended.is_set():
                    with lock:  # Two threads cannot run one generator at once.
                        task = next(tasks, has_ended.set)
                    task()
            finally:
                has_ended.set()

        def enlist() -> None:
            """Keep one call in the queue, for the next thread that is free."""
            with lock:
                if not has_ended.is_set():
                    calls.append(self.submit(enlist))
            take_tasks()

        with lock:
            calls = [self.submit(enlist)]
        for call in calls:  # The list grows while it is read.
            wait([call])
        for call in calls:
            call.result()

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


def _fulfil(future: Future[Result], work: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
