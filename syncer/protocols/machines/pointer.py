"""The one line that tells another machine where an entry is."""

import re
from dataclasses import dataclass
from datetime import datetime

from syncer import limits
from syncer.errors import SyncError
from syncer.formats.history import find_time

TRAILER = "Handoff-Entry"  # marks a handoff's commit
POINTER_CHARACTERS = 100_000
_PLACE = re.compile(r"(?<![^\s\"'`(:：])([^\s/\"'`(:：]+)/([^\s`:：]+)@([0-9a-fA-F]{7,64})\b")
_HASH = re.compile(r"(?<![\w/.-])[0-9a-f]{7,64}(?![\w/-])")
_BETWEEN_WORDS = re.compile(r"[\s,;:()'\"`*<>，。：；、（）「」“”]+")
_DECORATION = re.compile(r"^[^A-Za-z0-9_/]+(?=[A-Za-z0-9_])")  # Chinese runs straight into the remote's name
_BRACKETED = re.compile(r"\[([^\[\]]{6,60})\]")


@dataclass(frozen=True)
class Pointer:
    remote: str | None
    branch: str | None
    commit: str | None
    time: datetime | None


def format_pointer(remote: str, branch: str, commit: str, path: str, stamp: str) -> str:
    return f"{remote}/{branch}@{commit[:12]} {path} [{stamp}] /as-overseer"


def parse_pointer(message: str, remotes: list[str]) -> Pointer:
    """Find the location in a message, whether `handoff` or a person wrote it. The rest is ignored."""
    limits.enforce("The pointer", "characters", len(message), POINTER_CHARACTERS)
    places = (_PLACE.search(word) for word in message.split() if len(word) < 500 and "@" in word)
    if place := next(filter(None, places), None):
        remote, branch, commit = place.groups()
        remote = remote if remote in remotes else _DECORATION.sub("", remote)
        message = message.partition(place[0])[2]
    else:
        words = (_DECORATION.sub("", word).rstrip(".").partition("/") for word in _BETWEEN_WORDS.split(message))
        remote, _, branch = next((word for word in words if word[0] in remotes and word[2]), (None, None, None))
        commit = found[0] if (found := _HASH.search(message)) else None
    time = next(filter(None, map(find_time, [*_BRACKETED.findall(message), message])), None)
    if not time and not commit:
        raise SyncError(
            "That is not a pointer: it has neither an entry's time nor a commit's hash.",
            "Run `wf-sync pickup` alone to see every entry that is new here.",
        )
    # A hand-written pointer is found by its time; a word that only looks like a hash must not get in the way.
    return Pointer(remote if remote in remotes else None, branch, commit if place or not time else None, time)
