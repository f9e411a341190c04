"""What context.md once said: the lines that a commit, or an edit since the last one, overwrote."""

import re
from collections.abc import Iterator
from pathlib import Path

from syncer import cache
from syncer.formats.history import CONTEXT_FILE
from syncer.git import Git
from syncer.recall.corpus import Origin, Passage, PassageLocation
from syncer.recall.passages import passages, without_secrets
from syncer.stamps import stamp
from syncer.text import decode, lines

_UNCOMMITTED = "uncommitted"
_PATCH = ("--unified=0", "--inter-hunk-context=0", "--full-index", "--no-color", "--no-ext-diff", "--no-textconv")
_LOG = ("-c", "log.follow=false", "log", "--no-show-signature")
_OLD_BLOB = re.compile(r"(?m)^index (\w+)\.\.")
_HUNK = re.compile(r"(?m)^@@ -(\d+)[^\n]*\n")
_COMMITS_A_CALL = 100


class OverwrittenContext:
    origin: Origin = "history"

    def __init__(self, root: Path) -> None:
        self._root = root
        self._git = Git(root, {"GIT_ALLOW_PROTOCOL": "none"})  # a partial clone would fetch the old versions
        self._commits: list[str] = []
        self._patches: dict[str, str] = {}

    def stamps(self) -> dict[str, str]:
        head = self._git.maybe("rev-parse", "--quiet", "--verify", "HEAD")
        if not head:
            return {}
        self._commits = cache.remember("context-commits", (str(self._root), head), self._list_commits)
        edited = f"{self._commits[:1]} {stamp(str(self._root / CONTEXT_FILE))}"
        return {_UNCOMMITTED: edited} | dict.fromkeys(self._commits, "committed") if self._commits else {}

    def _list_commits(self) -> list[str]:
        return (self._git.maybe(*_LOG, "--format=%H", "--", CONTEXT_FILE) or "").split()

    def passages(self, name: str) -> list[Passage]:
        patch = self._patch(name)
        blob = _OLD_BLOB.search(patch)
        return [
            one._replace(place=_in_blob(one.place, first, blob[1]))
            for first, text in _removed(patch)
            for one in passages(CONTEXT_FILE, text)
            if blob
        ]

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        """Only the overwritten lines were scanned, and a secret's label may stand on one that stayed."""
        return without_secrets(decode(self._git.blobs([place.blob])[0] or b"", CONTEXT_FILE).body)

    def note(self, name: str) -> str:
        return "overwritten since the last commit" if name == _UNCOMMITTED else f"overwritten in commit {name[:7]}"

    def _patch(self, name: str) -> str:
        if name == _UNCOMMITTED:  # plumbing, which never refreshes git's index
            return self._git.maybe("diff-index", *_PATCH, "HEAD", "--", CONTEXT_FILE) or ""
        if name not in self._patches:
            first = self._commits.index(name)
            batch = self._commits[first : first + _COMMITS_A_CALL]
            command = (*_LOG, "--no-walk", "--diff-merges=first-parent", "--format=%x00%H", *_PATCH, *batch)
            shown = (self._git.maybe(*command, "--", CONTEXT_FILE) or "").split("\0")
            self._patches = dict.fromkeys(batch, "") | dict(patch.partition("\n")[::2] for patch in shown)
        return self._patches[name]


def _in_blob(place: PassageLocation, first: int, blob: str) -> PassageLocation:
    return PassageLocation(CONTEXT_FILE, first + place.start, first + place.end, blob=blob, is_past=True)


def _removed(patch: str) -> Iterator[tuple[int, str]]:
    """Each run of removed lines with its first line's index. Lines that were added again are left blank."""
    added = {line[1:].strip() for line in lines(patch) if line.startswith("+")}
    _, *parts = _HUNK.split(patch)
    for first, hunk in zip(parts[::2], parts[1::2], strict=True):
        gone = [line[1:].rstrip() for line in lines(hunk) if line.startswith("-")]
        if (text := "".join("\n" if line.strip() in added else f"{line}\n" for line in gone)).strip():
            yield int(first) - 1, text
