"""A pool of processes in which one job's failure, even its process's death, stops no other job.

Threads would not do: rendering is CPU-bound, and the renderer redirects stdout and shifts the clock. Nor would
`multiprocessing`: its processes import modules from the current folder, which a project controls.
"""

import gc
import os
import pickle
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Any, TypeVar

from syncer.disk import own_python
from syncer.errors import SyncError, as_failure
from syncer.upstream.render import keeping_checkouts

Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST_BY_DEFAULT = 8
# Ctrl-C reaches the workers too, and only the command itself is to report it.
_SERVE = "try:\n from syncer.fleet.workers import serve; serve()\nexcept KeyboardInterrupt: pass"


@dataclass(frozen=True)
class Parallelism:
    """How many jobs run at once (None: one for each core), and what to call after each."""

    jobs: int | None
    advance: Callable[[], None]


def run_all(
    work: Callable[[Job, Path], Result],
    jobs: Sequence[Job],
    parallelism: Parallelism,
    failed: Callable[[Job, SyncError], Result],
) -> list[Result]:
    """What became of each job, in their order. `work` also gets a folder that lasts as long as the run."""
    size = parallelism.jobs or min(os.cpu_count() or 1, _MOST_BY_DEFAULT)
    waiting, results = deque(jobs), {}
    busy: dict[Future[Any], tuple[_Worker, Job]] = {}
    idle: list[_Worker] = []
    with (
        tempfile.TemporaryDirectory(prefix="wf-sync-fleet-", ignore_cleanup_errors=True) as scratch,
        ExitStack() as workers,
        ThreadPoolExecutor(size) as listeners,
    ):
        while waiting or busy:
            while waiting and len(busy) < size:
                if not idle:
                    idle.append(_Worker())
                    workers.callback(idle[0].stop)
                worker, job = idle.pop(), waiting.popleft()
                busy[listeners.submit(worker.do, work, job, Path(scratch).resolve())] = worker, job
            for finished in wait(busy, return_when=FIRST_COMPLETED).done:
                worker, job = busy.pop(finished)
                result = finished.result()
                results[job] = failed(job, result) if isinstance(result, SyncError) else result
                if worker.is_alive:
                    idle.append(worker)
                parallelism.advance()
    return [results[job] for job in jobs]


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen([*own_python(), "-c", _SERVE], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def do(self, work: Callable[[Job, Path], object], job: Job, run: Path) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            _send((work, job, run), self._process.stdin)
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            return SyncError(
                f"The process that worked on it died (exit status {self._process.returncode}).",
                "Run again: a pull that was cut short is taken back and done anew.",
            )

    def stop(self) -> None:
        """It ends when it sees that no more jobs will come."""
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass


def _send(message: object, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def serve() -> None:
    """A worker's life. Jobs come on stdin and results go to stdout, so what it runs gets neither."""
    gc.set_threshold(1_000_000)  # collecting while Copier is imported is slow
    with open(os.dup(0), "rb") as jobs, open(os.dup(1), "wb") as results, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        with suppress(EOFError, OSError), keeping_checkouts():
            for number in count():
                work, job, run = pickle.load(jobs)
                tempfile.tempdir = str(run)  # so that even a killed worker leaves nothing behind
                try:
                    result = work(job, run)
                except Exception as error:
                    result = as_failure(error)
                _send(result, results)
                if not number:  # what the first job imported is never garbage
                    gc.freeze()
                    gc.set_threshold(50_000)
        os._exit(0)  # skips a slow teardown that the whole run would wait for
