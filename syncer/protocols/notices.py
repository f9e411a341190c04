"""Addressed notices between parallel sessions, and their answers."""

import re
import shlex
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from syncer import limits
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE, new_entry, read_history
from syncer.protocols import context_file
from syncer.protocols.machines import seen
from syncer.protocols.names import folded, one_line, without_topic
from syncer.protocols.store import Store, now
from syncer.protocols.texts import refuse_hazards
from syncer.repository import LocalRepository, open_repository

LEVELS = ("FYI", "ACTION", "BLOCKING")
TOUCHES = ("contract", "shared-code", "shared-state", "irreversible")
ANSWERS = ("accept", "return", "escalate")
OWNERSHIP_QUESTIONS = ("What is my task?", "Who owns this one?", "Can I take it now?")
PART_CHARACTERS = 20_000
_KEPT_WHEN_SETTLED = timedelta(days=30)
_FYI_ANNOUNCED = timedelta(days=1)
_EVERYBODY = re.compile(r"(?i)@?(?:\*|all|(?:every|any)(?:one|body)|所有人|全体|大家)")
_PARTS = {"changed": "Changed", "impact": "Impact", "action": "Action", "why": "Why", "tradeoff": "Trade-off"}


@dataclass(frozen=True)
class Notice:
    id: str
    sender: str
    to: str
    level: str
    changed: str
    impact: str
    action: str
    why: str
    tradeoff: str
    touches: str  # separated by commas
    sent: datetime
    updated: datetime
    answer: str = ""
    answer_why: str = ""
    answered_by: str = ""

    @property
    def parts(self) -> list[tuple[str, str]]:
        labelled = [(label, getattr(self, part)) for part, label in _PARTS.items()] + [("Touches", self.touches)]
        return [(label, text) for label, text in labelled if text]

    @property
    def announced_until(self) -> float:
        """An FYI gets no answer, so it counts only while new."""
        return (self.sent + _FYI_ANNOUNCED).timestamp() if self.level == "FYI" else float("inf")

    @property
    def pointer(self) -> str:
        inbox = f"wf-sync inbox --as {shlex.quote(self.to)}"
        return f"To {self.to}: {self.level} notice {self.id} from {self.sender}. Read it with: {inbox}"


@dataclass(frozen=True)
class Inbox:
    waiting: list[Notice]
    sent: list[Notice]


def _store(repository: LocalRepository) -> Store[Notice]:
    return Store(repository, "notices", Notice)


def _check_part(text: str, option: str, *, paths: bool = False) -> str:
    limits.enforce(option, "characters", len(text), PART_CHARACTERS)
    refuse_hazards(text, option, paths=paths)
    return text.replace("\r\n", "\n").strip()


def draft(sender: str, to: str, level: str, touches: list[str], parts: dict[str, str]) -> Notice:
    """A complete notice that is safe to send. `parts` holds changed, impact, action, why and tradeoff."""
    needed = list(_PARTS) if touches else ["changed", "impact", "action"]
    if missing := [f"--{part}" for part in needed if not parts[part].strip()]:
        subject = f"A notice that touches {', '.join(touches)}" if touches else "A notice"
        raise SyncError(f"{subject} needs {' and '.join(missing)}.", "Add that, then run again.")
    # Only a blocking notice enters context.md, where an absolute path would stop the next handoff.
    texts = {part: _check_part(text, f"--{part}", paths=level == "BLOCKING") for part, text in parts.items()}
    sender, to = (_check_part(one_line(name, option), option) for name, option in ((sender, "--as"), (to, "--to")))
    if _EVERYBODY.fullmatch(to):
        raise SyncError(
            f"A notice to '{to}' would reach no session's inbox.",
            "Send one to each session that must know. `wf-sync claims` shows who is working here.",
        )
    moment, marks = now(), ",".join(dict.fromkeys(touches))
    return Notice(uuid.uuid4().hex[:8], sender, to, level, touches=marks, sent=moment, updated=moment, **texts)


def send(repository: LocalRepository, notice: Notice) -> None:
    """Store the notice. A blocking one is also appended to context.md, where nobody needs wf-sync to find it."""

    def add(stored: list[Notice]) -> tuple[list[Notice], None]:
        cutoff = notice.sent - _KEPT_WHEN_SETTLED
        kept = [old for old in stored if old.updated > cutoff or not (old.answer or old.level == "FYI")]
        return [*kept, notice], None

    if notice.level != "BLOCKING":
        _store(repository).change(add)
        return
    body = "\n".join(f"- {label}: {text}".replace("\n", "\n  ") for label, text in notice.parts)
    entry = new_entry(notice.sent, notice.sender, f"BLOCKING notice {notice.id} to {notice.to}", body)
    with context_file.locked(repository.root):
        context_file.with_entry(context_file.read(repository).body, entry)  # refuse a broken file before storing
        _store(repository).change(add)
        text = context_file.read(repository)
        context_file.write(repository.root / CONTEXT_FILE, text, context_file.with_entry(text.body, entry))
        seen.mark(repository.root, read_history(entry).entries)


def _by_urgency(notices: Iterable[Notice]) -> list[Notice]:
    return sorted(notices, key=lambda notice: (notice.level != "BLOCKING", notice.level != "ACTION"))


def _same_session(repository: LocalRepository, one: str, other: str) -> bool:
    return without_topic(one, repository.root) == without_topic(other, repository.root)


def _waits_for(notice: Notice, me: str) -> bool:
    """Two sessions may share a role. Then the other's answer does not take a notice from the one that it names."""
    answered_by_another = folded(notice.answered_by or me) != folded(me)
    return not notice.answer or (answered_by_another and folded(notice.to) == folded(me))


def read_inbox(repository: LocalRepository, name: str) -> Inbox:
    me, stored = one_line(name, "--as"), _store(repository).read()
    return Inbox(
        _by_urgency(one for one in stored if _same_session(repository, one.to, me) and _waits_for(one, me)),
        [one for one in stored if _same_session(repository, one.sender, me)],
    )


def unacknowledged(root: Path) -> list[Notice]:
    """Everybody's unanswered notices as of the last contact."""
    waiting = _by_urgency(one for one in _store(open_repository(root)).last_seen() if not one.answer)
    return [notice for notice in waiting if now().timestamp() < notice.announced_until]


def acknowledge(repository: LocalRepository, notice_id: str, answer: str, why: str, name: str | None) -> Notice:
    """Record the answer, in place of any earlier one."""
    why, me = _check_part(why, "--why"), one_line(name, "--as") if name else ""

    def decide(stored: list[Notice]) -> tuple[list[Notice], Notice]:
        notice = next((notice for notice in stored if notice.id == notice_id.strip().lower()), None)
        if notice is None:
            raise SyncError(f"There is no notice {notice_id}.", "Take the id from `wf-sync inbox --as NAME`.")
        if me and not _same_session(repository, me, notice.to):
            raise SyncError(
                f"Notice {notice.id} is addressed to {notice.to}, not to {name}.",
                f"Do not act on it: tell {notice.sender} that it was misrouted.",
            )
        answered = replace(notice, answer=answer, answer_why=why, answered_by=me, updated=now())
        return [answered if old is notice else old for old in stored], answered

    return _store(repository).change(decide)
