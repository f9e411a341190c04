"""Running one agent CLI with a time limit."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import IO

from syncer import limits
from syncer.disk import find_program
from syncer.protocols.tasks.answers import Answer, judge
from syncer.text import readable

_PROJECT = "{project}"


def ask(command: list[str], prompt: str, project: Path, seconds: float, interrupted: Event) -> Answer:
    """A command that is told where the project is starts in an empty folder; any other, in the project."""
    if not any(_PROJECT in word for word in command):
        return _run(command, prompt, project, seconds, interrupted)
    told = [word.replace(_PROJECT, str(project)) for word in command]
    with tempfile.TemporaryDirectory(prefix="wf-sync-review-", ignore_cleanup_errors=True) as empty:
        return _run(told, f"{prompt}\n===== The project is in {project} =====\n", Path(empty), seconds, interrupted)


def _run(command: list[str], prompt: str, folder: Path, seconds: float, interrupted: Event) -> Answer:
    if not (program := find_program(command[0])):
        return Answer(failure="is not installed")
    # Files, not pipes: a child that the CLI leaves running cannot keep us waiting.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(prompt.encode("utf-8", "replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [program, *command[1:]], stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, start_new_session=True
            )
        except OSError as error:
            return Answer(failure=f"could not be started ({error.strerror})")
        deadline = time.monotonic() + seconds
        while process.poll() is None and not _too_long(stdout, stderr):
            if interrupted.wait(0.02) or time.monotonic() > deadline:
                _end_with_children(process)
                return Answer(failure=f"gave no answer within {seconds:g} seconds")
        if _too_long(stdout, stderr):
            _end_with_children(process)
            return Answer(failure=f"printed more than {limits.TEXT_BYTES:,} bytes")
        return judge(process.returncode, _printed(stdout), _printed(stderr))


def _too_long(*streams: IO[bytes]) -> bool:
    return any(os.fstat(stream.fileno()).st_size > limits.TEXT_BYTES for stream in streams)


def _printed(stream: IO[bytes]) -> str:
    stream.seek(0)
    return readable(stream.read()).replace("\0", "")


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second if all have ended already
            os.killpg(process.pid, signal.SIGKILL)
    elif taskkill := find_program("taskkill"):
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    process.kill()
    process.wait()
