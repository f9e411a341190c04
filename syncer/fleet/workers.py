"""A pool of processes in which one job's failure, even its process's death, stops no other job.

Threads would not do: rendering is CPU-bound, and the renderer redirects stdout and shifts the clock.
"""

import gc
import multiprocessing
import os
import signal
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

from syncer.errors import SyncError
from syncer.git import isolate_from_caller

Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST_BY_DEFAULT = 8


@dataclass(frozen=True)
class Parallelism:
    """How many jobs run at once (None: one for each core), and what to call after each."""

    jobs: int | None
    advance: Callable[[], None]


def as_failure(error: Exception) -> SyncError:
    if isinstance(error, SyncError):
        return error
    if isinstance(error, OSError):
        return SyncError(f"{error.filename or 'A file'}: {error.strerror or error}.", "Fix that, then run again.")
    return SyncError(f"wf-sync failed with {error!r}.", "Run it in this project alone, and report the fault.")


def run_all(
    work: Callable[[Job, Path], Result], jobs: Sequence[Job], parallelism: Parallelism
) -> Iterator[tuple[Job, Result | SyncError]]:
    """Each job with what became of it, as they finish. `work` also gets a folder that lasts as long as the run."""
    waiting = deque(jobs)
    size = parallelism.jobs or min(os.cpu_count() or 1, _MOST_BY_DEFAULT)
    busy: dict[Any, tuple[_PoolProcess, Job]] = {}
    started: list[_PoolProcess] = []

    def employ(worker: _PoolProcess) -> None:
        busy[worker.pipe] = worker, waiting[0]
        worker.give(waiting.popleft())

    with tempfile.TemporaryDirectory(prefix="wf-sync-fleet-", ignore_cleanup_errors=True) as scratch:
        try:
            while waiting or busy:
                while waiting and len(busy) < size:
                    started.append(_PoolProcess(work, Path(scratch).resolve()))
                    employ(started[-1])
                for pipe in wait(list(busy)):
                    worker, job = busy.pop(pipe)
                    result = worker.result()
                    if waiting and worker.process.is_alive():
                        employ(worker)
                    parallelism.advance()
                    yield job, result
        finally:  # a worker finishes its job, or takes it back, before it sees that its pipe is closed
            for worker in started:
                worker.pipe.close()
            for worker in started:
                worker.process.join()


class _PoolProcess:
    def __init__(self, work: Callable[[Any, Path], object], scratch: Path) -> None:
        # `spawn` is the one start method that every system has, and it is safe beside the progress bar's thread.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, work, scratch))
        # It inherits this until it is ready, or a Ctrl-C during its imports would print a traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()

    def give(self, job: object) -> None:
        with suppress(OSError):  # it is dead, which `result` reports
            self.pipe.send(job)

    def result(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return SyncError(
                f"The process that worked on it died (exit status {self.process.exitcode}).",
                "Run again: a pull that was cut short is taken back and done anew.",
            )


def _serve(pipe: Any, work: Callable[[Any, Path], object], scratch: Path) -> None:
    gc.set_threshold(50_000)  # collecting while Copier is imported is slow
    isolate_from_caller()
    tempfile.tempdir = str(scratch)  # so that even a killed worker leaves nothing behind
    with suppress(EOFError, OSError, KeyboardInterrupt):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        while True:
            job = pipe.recv()
            try:
                result = work(job, scratch)
            except Exception as error:
                result = as_failure(error)
            pipe.send(result)
    os._exit(0)  # skips a slow teardown that the whole run would wait for
