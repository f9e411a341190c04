"""What a pull does to one file."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from syncer.agents import is_settings
from syncer.diff import unified
from syncer.disk import File
from syncer.text import Text, readable, why_not_text

if TYPE_CHECKING:
    from syncer.merge.result import Merged

Action = Literal["added", "updated", "merged", "blended", "renamed", "removed", "kept", "restored", "conflict"]

_RUN_BY_TOOLS = re.compile(
    r"(?i)(^|/)(\.github/(workflows|actions)/|\.(gitea|forgejo)/workflows/|\.(husky|githooks|devcontainer)/"
    r"|(\.mcp\.json|\.gitlab-ci\.yml|\.pre-commit-config\.ya?ml|lefthook\.ya?ml|\.envrc|\.vscode/tasks\.json)$)"
    r"|\.(sh|bash|ps1|bat|cmd|exe)$"
)
_GRANTS = re.compile(rb"(?m)^(?:allowed-tools|tools|disallowedTools|permissionMode|hooks|mcpServers):.*|!`[^`\n]+`")


@dataclass(frozen=True)
class Outcome:
    path: str
    action: Action
    before: File | None = None
    after: File | None = None
    note: str = ""
    old_path: str | None = None
    conflict: "tuple[Merged, Text] | None" = None  # its parts, and how the file is saved
    waits: bool = False  # the update could not be applied, and each pull tries it again

    @property
    def writes(self) -> bool:
        return self.before != self.after or self.old_path is not None

    @property
    def runs_code(self) -> bool:
        """Whether it is a hook, a permission or a program, which deserves a closer look than prose."""
        if not self.after or not self.writes:
            return False
        if self.after.executable or self.after.data.startswith(b"#!"):
            return True
        if is_settings(self.path) or _RUN_BY_TOOLS.search(self.path):
            return True
        was = self.before.data if self.before else b""
        return self.path.startswith(".") and _GRANTS.findall(was) != _GRANTS.findall(self.after.data)

    @property
    def diff(self) -> str:
        sides = (self.before, self.after)
        if any(file and why_not_text(file.data) for file in sides):
            return ""
        old, new = (readable(file.data) if file else None for file in sides)
        return unified(self.path, old, new)
