"""Start the background process, and give it a moment."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from syncer.git import NO_PROMPTS

_WINDOWS_DETACHED = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")


def start(root: Path, *, online: bool) -> "subprocess.Popen[bytes]":
    """It shares no stream with the hook, since the agent waits until they are closed, and it can ask nothing."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "syncer.hooks.background", str(root), "online" if online else "offline"],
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
