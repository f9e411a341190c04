"""Running an agent CLI as a reviewer. Only the user's own settings can change how, never a repository."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO

from syncer import disk, limits
from syncer.agents import CLIS
from syncer.disk import find_program
from syncer.errors import SyncError, refuse_other_format
from syncer.protocols.tasks.answers import Answer, judge
from syncer.text import as_text, readable

_FORMAT = 1
DEFAULT_SECONDS = 600
LONGEST_SECONDS = 86_400
DEFAULT_COMMANDS = {cli.name: cli.review_command for cli in CLIS}
_PROJECT = "{project}"


@dataclass(frozen=True)
class Settings:
    commands: dict[str, list[str]]
    seconds: float


def settings_path() -> Path:
    return disk.config_folder() / "review.yml"


def _fault(problem: str) -> SyncError:
    return SyncError(f"{settings_path()}: {problem}.", "Mend it (`wf-sync task review -h` has an example).")


def _words(cli: str, command: object) -> list[str]:
    if isinstance(command, str):
        try:
            command = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError:
            raise _fault(f"the command for {cli} has a quote that is never closed") from None
    if not isinstance(command, list) or not command or not all(type(word) in (str, int) for word in command):
        raise _fault(f"the command for {cli} is neither a command line nor a list of words")
    return [os.path.expanduser(str(command[0])), *map(str, command[1:])]


def load_settings() -> Settings:
    from syncer.formats.yaml_files import load_yaml

    path = settings_path()
    stored = (load_yaml(as_text(path.read_bytes(), str(path)).body, str(path)) if path.is_file() else None) or {}
    if not isinstance(stored, dict) or not isinstance(commands := stored.get("commands") or {}, dict):
        raise _fault("the file and its `commands` must each be a mapping")
    refuse_other_format(str(path), stored.get("format", _FORMAT), _FORMAT)
    commands = DEFAULT_COMMANDS | {str(cli).lower(): command for cli, command in commands.items()}
    if unknown := (stored.keys() - {"format", "timeout", "commands"}) | (commands.keys() - DEFAULT_COMMANDS.keys()):
        raise _fault(f"unknown key {', '.join(sorted(map(str, unknown)))}")
    seconds = stored.get("timeout", DEFAULT_SECONDS)
    if type(seconds) not in (int, float) or not 0 < seconds <= LONGEST_SECONDS:
        raise _fault(f"`timeout` is not a number of seconds up to {LONGEST_SECONDS:,}")
    return Settings({cli: _words(cli, command) for cli, command in commands.items()}, seconds)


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
