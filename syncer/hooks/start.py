"""What awaits a new session, in a few lines."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from syncer.disk import state_folder
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.hooks import news
from syncer.hooks.session import SessionNotes
from syncer.hooks.summary import MOVED, StatusSummary, current_summary, forget_summary, ref_files
from syncer.project.root import is_project
from syncer.stamps import stamps_of, while_unchanged

_PATIENCE_SECONDS = 2.5  # for work on this machine; the network is never waited for
_SESSION_NAME = re.compile(r"\w[\w.-]{0,79}")
_NAMES_SHOWN = 3


class _WaitingNotice(NamedTuple):
    to: str
    is_blocking: bool
    announced_until: float


def reminders(root: Path, session_id: object, source: object) -> list[str]:
    """`source` is why the session starts, as the agent names it."""
    notes = SessionNotes(root, session_id)
    if source in ("compact", "clear"):
        notes.forget_passages()
    summary, started = current_summary(root), None
    if is_project(root):
        if source != "resume":  # any other session has just read the rule files
            news.skip_told(root, notes)
        notes.note_start()
        if summary and summary.left_by_hooks:  # what held it back may be over
            summary = None
            forget_summary(root)
        if summary is None or summary.is_remote:
            started = news.start_work(root, online=True)
    between_sessions: list[str] = []
    with suppress(SyncError):  # such as no git
        between_sessions += _from_other_sessions(root)
    if started and not summary:
        news.await_work(started, _PATIENCE_SECONDS, lambda: current_summary(root))
        summary = current_summary(root)
    lines = [f"wf-sync: {line}" for line in (*(_about_template(summary) if summary else ()), *between_sessions)]
    return [*(line for line in news.for_session(root, notes) if line not in lines), *lines]


def _counted(count: int, one: str, many: str) -> str:
    return f"1 {one}" if count == 1 else f"{count} {many}"


def _about_template(summary: StatusSummary) -> Iterator[str]:
    if summary.conflicts:
        yield f"{_counted(summary.conflicts, 'file has', 'files have')} conflict markers: see `wf-sync check`."
    elif summary.moved and not summary.left_by_hooks:
        yield MOVED
    elif summary.restorable:
        yield "Required rules are missing from this project: `wf-sync pull` restores them."
    if summary.untagged:
        changes = _counted(summary.untagged, "untagged change awaits", "untagged changes await")
        yield f"{changes} a tag, shared or project: see `wf-sync status`."


def _from_other_sessions(root: Path) -> Iterator[str]:
    """Asking git takes longer than all the rest, so the answer is kept for as long as it can hold."""

    def watch() -> dict[str, str]:
        return stamps_of(root, [CONTEXT_FILE, str(state_folder(root)), *ref_files(root)])

    _, (handoffs, notices) = while_unchanged("other-sessions", root, watch, lambda: (_handoffs(root), _notices(root)))
    if handoffs:
        yield f"{_counted(handoffs, 'handoff', 'handoffs')} in context.md not picked up here: `wf-sync pickup`."
    if notices := [one for one in notices if time.time() < one.announced_until]:
        names = list(dict.fromkeys(one.to for one in notices if _SESSION_NAME.fullmatch(one.to)))[:_NAMES_SHOWN]
        blocking = sum(one.is_blocking for one in notices)
        details = f" ({blocking} BLOCKING)" if blocking else ""
        if names:
            details += f" for {', '.join(names)}"
        yield f"{_counted(len(notices), 'notice awaits', 'notices await')}{details}: `wf-sync inbox --as NAME`."


def _handoffs(root: Path) -> int:
    from syncer.protocols.machines.seen import not_picked_up

    with suppress(SyncError):  # such as no repository
        return len(not_picked_up(root))
    return 0


def _notices(root: Path) -> list[_WaitingNotice]:
    from syncer.protocols.notices import unacknowledged

    with suppress(SyncError):
        return [_WaitingNotice(one.to, one.level == "BLOCKING", one.announced_until) for one in unacknowledged(root)]
    return []
