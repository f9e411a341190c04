"""Links and executable bits in a checkout where only git's index has them (`core.symlinks`, `core.fileMode`)."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from syncer.disk import File
from syncer.git import Git
from syncer.trees import EXECUTABLE, LINK, mode_of


class IndexModes:
    def __init__(self, root: Path) -> None:
        self._git = Git(root)

    @cached_property
    def _switched_off(self) -> set[str]:
        listed = self._git.maybe("config", "--type=bool", "--get-regexp", r"^core\.(symlinks|filemode)$") or ""
        settings = dict(line.split() for line in listed.splitlines())
        return {name for name, value in settings.items() if value == "false"}

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """The mode, blob and stage of each tracked file."""
        entries = (entry.partition("\t") for entry in (self._git.maybe("ls-files", "-z", "--stage") or "").split("\0"))
        return {path: details.split() for details, _, path in entries if path}

    def as_git_sees(self, path: str, file: File) -> File:
        if file.link or not self._switched_off or path not in self._entries:
            return file
        mode = self._entries[path][0]
        if mode == LINK and "core.symlinks" in self._switched_off and b"\n" not in file.data:
            return replace(file, executable=False, link=True, placeholder=True)
        return replace(file, executable=mode == EXECUTABLE) if "core.filemode" in self._switched_off else file

    def record(self, path: str, before: File | None, after: File | None) -> None:
        """Tell the index of a change of mode that `git add` would miss. No content is staged."""
        was, mode = (mode_of(file or File(b"")) for file in (before, after))
        if mode == was or not self._switched_off:
            return
        old_mode, blob, stage = self._entries.get(path, (None, None, None))
        if after is None:
            if self._is_only_announced(path):
                self._git.run("update-index", "--force-remove", "--", path)
        elif stage == "0" and old_mode != mode:
            self._git.run("update-index", "--cacheinfo", f"{mode},{blob},{self._prefix}{path}")
        elif stage is None and mode == EXECUTABLE and "core.filemode" in self._switched_off:
            self._git.run("add", "--intent-to-add", "--chmod=+x", "--", path)

    @cached_property
    def _prefix(self) -> str:
        return self._git.text("rev-parse", "--show-prefix")

    def _is_only_announced(self, path: str) -> bool:
        """Whether the entry is from `git add --intent-to-add`."""
        return bool(self._git.maybe("diff", "--cached", "--name-only", "--ita-visible-in-index", "--", path)) and (
            not self._git.maybe("diff", "--cached", "--name-only", "--ita-invisible-in-index", "--", path)
        )
