"""What awaits a new session, in a few lines."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from syncer import cache
from syncer.disk import state_folder
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.git import NO_PROMPTS, Git
from syncer.hooks.summary import StatusSummary, current_summary, is_due
from syncer.project.root import is_project
from syncer.protocols.machines.seen import not_picked_up
from syncer.protocols.notices import unacknowledged
from syncer.stamps import stamps_of

_PATIENCE_SECONDS = 2.5  # for work on this machine; the network is never waited for
_SESSION_NAME = re.compile(r"\w[\w.-]{0,79}")
_NAMES_SHOWN = 3
_WINDOWS_DETACHED = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")


def reminders(root: Path) -> list[str]:
    summary, worker = current_summary(root), None
    if is_project(root) and (summary is None or any(map(is_due, summary.attempts))):
        worker = _start_worker(root)
    between_sessions = []
    for find in (_handoffs, _notices):
        with suppress(SyncError):  # such as no repository
            between_sessions += list(find(root))
    if worker and not summary:
        summary = _awaited(root, worker)
    return [*(_about_template(summary) if summary else ()), *between_sessions]


def _start_worker(root: Path) -> "subprocess.Popen[bytes]":
    """It shares no stream with the hook, since the agent waits until they are closed, and it can ask nothing."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "syncer.hooks.background", str(root)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | NO_PROMPTS,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_DETACHED),
    )


def _awaited(root: Path, worker: "subprocess.Popen[bytes]") -> StatusSummary | None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        over = worker.poll() is not None or time.monotonic() > deadline
        if (summary := current_summary(root)) or over:
            return summary
        time.sleep(0.02)


def _counted(count: int, one: str, many: str) -> str:
    return f"1 {one}" if count == 1 else f"{count} {many}"


def _about_template(summary: StatusSummary) -> Iterator[str]:
    if summary.conflicts:
        yield f"{_counted(summary.conflicts, 'file has', 'files have')} conflict markers: see `wf-sync check`."
    elif summary.moved:
        yield "The template has moved, and this project is behind: `wf-sync pull` merges the update."
    elif summary.restorable:
        yield "Required rules are missing from this project: `wf-sync pull` restores them."
    if summary.untagged:
        changes = _counted(summary.untagged, "untagged change awaits", "untagged changes await")
        yield f"{changes} a tag, shared or project: see `wf-sync status`."


def _handoffs(root: Path) -> Iterator[str]:
    # Reading a long history takes longer than all the rest, so the count is kept for as long as it can hold.
    refs = Git(root).maybe("for-each-ref", "--format=%(HEAD) %(objectname) %(upstream)", "refs/heads", "refs/remotes")
    key = (refs, stamps_of(root, [CONTEXT_FILE, str(state_folder(root))]))
    if refs is not None and (count := cache.remember("handoffs", key, lambda: len(not_picked_up(root)))):
        yield f"{_counted(count, 'handoff', 'handoffs')} in context.md not picked up here: `wf-sync pickup`."


def _notices(root: Path) -> Iterator[str]:
    if notices := unacknowledged(root):
        names = list(dict.fromkeys(one.to for one in notices if _SESSION_NAME.fullmatch(one.to)))[:_NAMES_SHOWN]
        blocking = sum(one.level == "BLOCKING" for one in notices)
        details = f" ({blocking} BLOCKING)" if blocking else ""
        if names:
            details += f" for {', '.join(names)}"
        yield f"{_counted(len(notices), 'notice awaits', 'notices await')}{details}: `wf-sync inbox --as NAME`."
