"""Where each agent keeps its memory of one project. Nothing here is ever written."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from syncer.agents import CLAUDE, CODEX, GEMINI, AgentCli
from syncer.git import Git
from syncer.project.root import find_root
from syncer.repository import work_trees

_CLAUDE_NAME_CHARACTERS = 200  # a longer name is cut there, and gets a hash of an undocumented kind
_TRANSCRIPT_BYTES = 64_000
_WORKING_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')


@dataclass
class MemoryLocations:
    root: Path
    skipped: list[str] = field(default_factory=list)  # what could not be used, and why

    def files(self) -> dict[Path, AgentCli]:
        """Codex's one file also holds other projects' memories."""
        found: dict[Path, AgentCli] = {}
        for cli, folders in ((CLAUDE, self._claude_folders()), (GEMINI, self._gemini_folders())):
            paths = (path for folder in folders for path in sorted(folder.glob("[!.]*")))
            found |= {path: cli for path in paths if path.is_file()}
        if (shared := CODEX.home / CODEX.memory / "MEMORY.md").is_file():
            found[shared] = CODEX
        return found

    def is_this_project(self, folder: str) -> bool:
        """Whether an agent that ran there ran in this project, in any of its worktrees."""
        path = Path(os.path.expanduser(folder))
        if "\0" in folder or not path.is_absolute():
            return False
        path = Path(os.path.realpath(path))
        return any(path.is_relative_to(root) for root in self.roots) and find_root(path) in self.roots

    @cached_property
    def _worktrees(self) -> list[Path]:
        return list(work_trees(Git(self.root)))

    @cached_property
    def roots(self) -> list[Path]:
        """The project in each worktree."""
        prefix = Git(self.root).maybe("rev-parse", "--show-prefix") or ""
        return list(dict.fromkeys([self.root, *(top / prefix for top in self._worktrees)]))

    def _claude_folders(self) -> Iterator[Path]:
        if moved := self._moved_by_settings():
            yield moved
        name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
        is_named = os.environ.get(CLAUDE.home_variable) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)
        if is_named and self.root == find_root(Path.cwd()):
            yield CLAUDE.home / CLAUDE.memory.replace("*", name)
        for path in dict.fromkeys([*self._worktrees, *self.roots]):
            name = re.sub(r"[^A-Za-z0-9]", "-", str(path))
            pattern = name if len(name) <= _CLAUDE_NAME_CHARACTERS else f"{name[:_CLAUDE_NAME_CHARACTERS]}*"
            yield from self._ours_among(list(CLAUDE.home.glob(CLAUDE.memory.replace("*", pattern))), path)

    def _ours_among(self, folders: list[Path], path: Path) -> Iterator[Path]:
        """`a_b` and `a/b` get one name, as do most Chinese names. The sessions beside a folder say whose it is."""
        for folder in folders:
            used_in = [Path(cwd) for transcript in folder.parent.glob("*.jsonl") for cwd in _started_in(transcript)]
            ours = [any(cwd.is_relative_to(top) for top in (path, *self._worktrees)) for cwd in used_in]
            if all(ours) and (ours or len(folders) == 1):
                yield folder
            elif any(ours) or not ours:
                self.skipped.append(f"{folder} may hold another project's memories.")

    def _moved_by_settings(self) -> Path | None:
        """A committed setting is not followed: a cloned repository could name any folder of the user's."""
        local = ".claude/settings.local.json"
        files = [CLAUDE.home / "settings.json"]
        if (self.root / local).is_file() and not Git(self.root).maybe("ls-files", "--", local):
            files.insert(0, self.root / local)
        for file in files:
            moved = self._json(file).get("autoMemoryDirectory")
            if isinstance(moved, str) and os.path.isabs(folder := os.path.expanduser(moved)):
                return Path(folder)
        return None

    def _gemini_folders(self) -> Iterator[Path]:
        registry = self._json(GEMINI.home / "projects.json").get("projects")
        owners = {str(name): path for path, name in registry.items()} if isinstance(registry, dict) else {}
        for folder in sorted(GEMINI.home.glob(GEMINI.memory)):
            marker = folder.parent / ".project_root"
            owner = os.fsdecode(marker.read_bytes()).strip() if marker.is_file() else owners.get(folder.parent.name)
            if owner and self.is_this_project(owner):
                yield folder

    def _json(self, path: Path) -> dict[str, Any]:
        try:
            return dict(json.loads(path.read_bytes())) if path.is_file() else {}
        except (OSError, ValueError, TypeError, RecursionError):
            self.skipped.append(f"{path} cannot be read as JSON.")
            return {}


def _started_in(transcript: Path) -> list[str]:
    try:
        with transcript.open("rb") as stream:
            found = _WORKING_FOLDER.search(stream.read(_TRANSCRIPT_BYTES))
        return [json.loads(found[1])] if found else []
    except (OSError, ValueError):
        return []
