"""Doing together the jobs that are waiting at the same time."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def _is_taken(result: Future[Result]) -> bool:
    return result.running() or result.done()


class Batcher(Generic[Job, Result]):
    """Groups the jobs that several threads ask for into batches.

    It has no threads and never waits for a batch to fill: whoever gets a free worker takes the others along.
    """

    def __init__(self, work: Callable[[Sequence[Job]], Sequence[Result]], workers: int, largest: int) -> None:
        self._work = work
        self._workers = workers
        self._largest = largest
        self._waiting: list[tuple[Hashable, Job, Future[Result]]] = []
        self._changed = threading.Condition()

    def do(self, job: Job, kind: Hashable) -> Result:
        """Waits for the job to be done, and returns its result. Only jobs of one kind share a batch."""
        result = Future[Result]()
        with self._changed:
            self._waiting.append((kind, job, result))
            self._changed.wait_for(lambda: _is_taken(result) or self._is_next(result))
            batch = [] if _is_taken(result) else self._take(kind)
        if batch:
            self._run(batch)
        return result.result()

    def _is_next(self, result: Future[Result]) -> bool:
        return self._workers > 0 and self._waiting[0][2] is result

    def _take(self, kind: Hashable) -> list[tuple[Job, Future[Result]]]:
        batch = [(job, result) for other, job, result in self._waiting if other == kind][: self._largest]
        for _, result in batch:
            result.set_running_or_notify_cancel()
        self._waiting = [entry for entry in self._waiting if not entry[2].running()]
        self._workers -= 1
        self._changed.notify_all()
        return batch

    def _run(self, batch: list[tuple[Job, Future[Result]]]) -> None:
        try:
            values = self._work([job for job, _ in batch])
            for (_, result), value in zip(batch, values, strict=True):
                result.set_result(value)
        except BaseException as error:
            for _, result in batch:
                if not result.done():
                    result.set_exception(error)
        finally:
            with self._changed:
                self._workers += 1
                self._changed.notify_all()
