"""What sessions and machines are called."""

import platform
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from syncer import limits
from syncer.errors import SyncError
from syncer.git import Git
from syncer.text import as_text

NAME_CHARACTERS = 200
_OTHER_SIDE = {"overseer": "worker", "worker": "overseer"}
_UP_TO_ROLE = r".+?-.+?-(overseer|worker)(?=-|$)"
# Both sides must spell a role alike to find each other.
_CHINESE_ROLES = {"统筹者": "overseer", "全局者": "overseer", "执行者": "worker", "工作者": "worker"}


@dataclass(frozen=True)
class SessionName:
    name: str
    other_side: str  # the prefix of its name
    tagged: bool  # whether the machine part came from the machine tag


def one_line(text: str, what: str) -> str:
    """A name, role or topic, with its white space evened out."""
    limits.enforce(what, "characters", len(text), NAME_CHARACTERS)
    tidy = " ".join(text.split())
    if not tidy or not tidy.isprintable():
        raise SyncError(f"{what} is empty or holds a control character.", "Give it as a few plain words.")
    return tidy


def folded(name: str) -> str:
    """The form in which names and paths are compared, as macOS and Windows compare file names."""
    return unicodedata.normalize("NFC", name).casefold()


def _machine_tag() -> str:
    path = Path.home() / ".claude" / "machine-tag"
    return as_text(path.read_bytes(), str(path)).body.strip().partition("\n")[0] if path.is_file() else ""


def machine() -> str:
    return _machine_tag() or platform.node().partition(".")[0] or "machine"


def session_name(root: Path, role: str, topic: str | None) -> SessionName:
    """`<machine>-<project folder>-<role>-<topic>`. With no topic, the branch stands in."""
    role = one_line(role, "The role").lower()
    role = _CHINESE_ROLES.get(role, role)
    topic = one_line(topic or Git(root).maybe("branch", "--show-current") or "general", "The topic")
    place = f"{machine()} {root.name}"
    other_side = "-".join(f"{place} {_OTHER_SIDE.get(role, 'overseer')}".split())
    return SessionName("-".join(f"{place} {role} {topic}".split()), f"{other_side}-", bool(_machine_tag()))


def without_topic(name: str, root: Path) -> str:
    """What stays of a session's name when it turns to another topic. A name with no role in it stays whole."""
    parts = [_CHINESE_ROLES.get(part, part) for part in folded(name).split("-")]
    spelled, folder = "-".join(parts), "-".join(folded(root.name).split())
    # The folder's own name may hold a role's, as `queue-worker` does.
    found = re.match(rf".+?-{re.escape(folder)}-[^-]+", spelled) or re.match(_UP_TO_ROLE, spelled)
    return found[0] if found else folded(name)
