"""The background process as the hooks see it: starting it, the lines that it leaves to tell, and that a pull is due."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from syncer.disk import File, own_python, state_folder, write_file
from syncer.git import NO_PROMPTS
from syncer.hooks.session import SessionNotes
from syncer.project.root import answers_files
from syncer.stamps import is_unchanged, stamps_of

_WINDOWS_DETACHED = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")
_DUE, _WAITING, _TOLD = "pull-due", "news", "news-told"


def start_work(root: Path, *, online: bool) -> "subprocess.Popen[bytes]":
    """It shares no stream with the hook, since the agent waits until they are closed, and it can ask nothing."""
    return subprocess.Popen(
        [*own_python(), "-m", "syncer.hooks.background", str(root), "online" if online else "offline"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | NO_PROMPTS,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_DETACHED),
    )


def await_work(worker: "subprocess.Popen[bytes]", seconds: float, is_done: Callable[[], object]) -> None:
    deadline = time.monotonic() + seconds
    while worker.poll() is None and time.monotonic() < deadline and not is_done():
        time.sleep(0.02)


class _Bulletin(NamedTuple):
    lines: list[str]
    watched: dict[str, str]  # an undo, a later pull or another branch makes it untrue
    is_for_all: bool


def _put(root: Path, name: str, data: bytes) -> None:
    state_folder(root).mkdir(mode=0o700, parents=True, exist_ok=True)
    write_file(state_folder(root) / name, File(data))


def set_due(root: Path) -> None:
    _put(root, _DUE, b"")


def take_due(root: Path) -> bool:
    """True for one caller only."""
    with suppress(OSError):
        (state_folder(root) / _DUE).unlink()
        return True
    return False


def post(root: Path, lines: list[str], *, is_for_all: bool = False) -> None:
    """For the next hook that runs. `is_for_all`: also for each other session that is under way."""
    _put(root, _WAITING, json.dumps(_Bulletin(lines, stamps_of(root, answers_files(root)), is_for_all)).encode())


def is_waiting(root: Path) -> bool:
    return (state_folder(root) / _WAITING).exists()


def _read(root: Path, name: str) -> _Bulletin | None:
    with suppress(OSError, ValueError, TypeError):
        found = _Bulletin(*json.loads((state_folder(root) / name).read_bytes()))
        return found if is_unchanged(found.watched) else None
    return None


def skip_told(root: Path, notes: SessionNotes) -> None:
    if told := _read(root, _TOLD):
        notes.first_quotation(repr(told))


def for_session(root: Path, notes: SessionNotes) -> list[str]:
    """What this session has yet to hear."""
    waiting, folder = _read(root, _WAITING), state_folder(root)
    if waiting and waiting.is_for_all:
        with suppress(OSError):
            (folder / _WAITING).replace(folder / _TOLD)
        return waiting.lines if notes.first_quotation(repr(waiting)) else []
    with suppress(OSError):
        if waiting or (is_waiting(root) and not _read(root, _WAITING)):
            (folder / _WAITING).unlink()
    told = _read(root, _TOLD)
    missed = told.lines if told and notes.has_started and notes.first_quotation(repr(told)) else []
    return [*missed, *(waiting.lines if waiting else ())]
