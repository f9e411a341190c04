"""The managed block in a global instruction file. Every byte outside it stays."""

import re
from dataclasses import replace
from pathlib import Path

from syncer.disk import digest, save
from syncer.install.record import InstallRecord
from syncer.install.step import InstallStep, is_unedited, update
from syncer.text import decode, why_not_text

# The checksum tells an unedited block even on a machine that got the file with the user's dotfiles.
_BEGIN = "<!-- wf-sync:begin {} (kept up to date by `wf-sync install`) -->\n"
_END = "<!-- wf-sync:end -->\n"
_MARKER = re.compile(rb"(?im)(?:^|(?<=^\xef\xbb\xbf))[ \t]*<!-- *wf-sync:(begin|end)\b *(\w*)[^\n]*-->[ \t\r]*$\n?")


def _checksum(text: str) -> str:
    return digest(text)[:8]


class GlobalFile:
    def __init__(self, path: Path, record: InstallRecord) -> None:
        self._path, self._key, self._record = path, str(path), record
        self._data = path.read_bytes() if path.exists() or path.is_symlink() else b""
        self._markers = list(_MARKER.finditer(self._data))
        self._newline = b"\r\n" if decode(self._data, self._key).crlf else b"\n"

    @property
    def has_block(self) -> bool:
        return bool(self._markers)

    def _obstacle(self) -> InstallStep | None:
        if reason := why_not_text(self._data):
            return InstallStep(self._path, "kept", f"it is {reason}")
        if [marker[1].lower() for marker in self._markers] in ([], [b"begin", b"end"]):
            return None
        line = self._data.count(b"\n", 0, self._markers[-1].start()) + 1
        return InstallStep(
            self._path, "conflict", f"line {line}: it needs one wf-sync:begin marker, then one wf-sync:end"
        )

    def _texts(self) -> tuple[str | None, str]:
        """The template's text as last installed, if that is known, and the block's text now."""
        begin, end = self._markers
        ours = decode(self._data[begin.end() : end.start()], self._key).body
        return ours if _checksum(ours) == begin[2].decode() else self._record.blocks.get(self._key), ours

    def _block(self, text: str, theirs: str) -> bytes:
        marked = _BEGIN.format(_checksum(theirs)) + text + _END
        return marked.encode("utf-8", "surrogateescape").replace(b"\n", self._newline)

    def install(self, theirs: str) -> InstallStep:
        if obstacle := self._obstacle():
            return obstacle
        if not self._markers:
            return InstallStep(self._path, "added", apply=lambda: self._append(theirs))
        step, text = update(self._path, *self._texts(), theirs)
        begin, end = self._markers

        def apply() -> None:
            if step.action != "unchanged":
                save(self._path, self._data[: begin.start()] + self._block(text, theirs) + self._data[end.end() :])
            self._record.blocks[self._key] = theirs

        return step if step.action == "conflict" else replace(step, apply=apply)

    def _append(self, theirs: str) -> None:
        gap = 0 if not self._data else 1 if self._data.endswith(b"\n") else 2
        self._record.will_write(self._path)
        if not self._path.exists():
            self._record.created.append(self._key)
        save(self._path, self._data + self._newline * gap + self._block(theirs, theirs))
        self._record.blocks[self._key], self._record.gaps[self._key] = theirs, gap

    def uninstall(self) -> InstallStep:
        if not self._markers:
            return InstallStep(self._path, "unchanged", apply=self._forget)
        if obstacle := self._obstacle():
            return obstacle
        if not is_unedited(self._path.name, *self._texts()):
            note = "the block has your edit: move what you want to keep out of it, and delete the rest with its markers"
            return InstallStep(self._path, "kept", note)
        return InstallStep(self._path, "removed", apply=self._remove)

    def _remove(self) -> None:
        before, after = self._data[: self._markers[0].start()], self._data[self._markers[1].end() :]
        gap = self._record.gaps.get(self._key, 1)
        if gap and before.endswith(b"\n" + self._newline):
            before = before[: -len(self._newline) * (1 if after else gap)]
        if (before + after).strip() or self._key not in self._record.created:
            save(self._path, before + after)
        else:
            self._path.unlink()
        self._forget()

    def _forget(self) -> None:
        self._record.blocks.pop(self._key, None)
        self._record.gaps.pop(self._key, None)
        self._record.created = [name for name in self._record.created if name != self._key]
