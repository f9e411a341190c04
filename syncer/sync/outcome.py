"""What a pull does to one file."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from syncer.agents import is_settings
from syncer.diff import unified
from syncer.disk import File
from syncer.formats.registry import is_markdown
from syncer.text import Text, readable, why_not_text

if TYPE_CHECKING:
    from syncer.merge.result import Merged

Action = Literal["added", "updated", "merged", "blended", "renamed", "removed", "kept", "restored", "conflict"]

_RUN_BY_TOOLS = re.compile(
    r"(?i)(^|/)(\.github/(workflows|actions)/|\.(gitea|forgejo)/workflows/|\.(husky|githooks|devcontainer)/"
    r"|(\.mcp\.json|\.gitlab-ci\.yml|\.pre-commit-config\.ya?ml|lefthook\.ya?ml|\.envrc|\.vscode/tasks\.json)$)"
    r"|\.(sh|bash|ps1|bat|cmd|exe)$"
)
# Looser than formats/ reads it: whatever an agent might take for front matter counts.
_FRONT_MATTER = re.compile(r"(?s)\s*---.*?\n---")
_GRANT = re.compile(r"(?i)tools|permission|hooks|mcpServers")
_DESCRIPTIVE_KEY = re.compile(
    r"(?m)^(?:name|title|description|argument-hint|paths|globs|applyTo|alwaysApply):.*(?:\n(?:[ \t]|- ).*)*"
)
_INLINE_COMMAND = re.compile(r"(?s)(?:```|~~~)!.*?(?:\n\s*(?:```|~~~)|\Z)|(?<!\S)!`[^`]+`")
_ANY_INLINE_COMMAND = re.compile(rf"{_INLINE_COMMAND.pattern}|!`[^`]+`")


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
    def deserves_its_diff(self) -> bool:
        """Whether wf-sync decided something that the person should see."""
        return self.action in ("blended", "restored")

    @cached_property
    def runs_code(self) -> bool:
        """Whether it is a hook, a permission or a program, which deserves a closer look than prose."""
        if not self.writes:
            return False
        if is_settings(self.path) or is_settings(self.old_path or ""):  # taking a ban away grants, too
            return True
        if not self.after:
            return False
        if self.after.data.startswith(b"#!") or _RUN_BY_TOOLS.search(self.path):
            return True
        if not is_markdown(self.path):
            return self.after.executable
        if self.after.executable and not (self.before and self.before.executable):  # some disks give all files the bit
            return True
        old, new = self._texts_at_its_path()
        commands = _ANY_INLINE_COMMAND if re.search(r"(^|/)(\.|skills/|commands/)", self.path) else _INLINE_COMMAND
        heads = _front_matter(old), _front_matter(new)
        changes_a_grant = heads[0] != heads[1] and any(map(_GRANT.search, heads))
        return changes_a_grant or ("!" in old + new and commands.findall(old) != commands.findall(new))

    @property
    def is_prose(self) -> bool:
        """Whether it changes words to read and nothing else. No list of the files that can run is ever complete."""
        names = filter(None, (self.path, self.old_path))
        if self.runs_code or not all(is_markdown(name) and not name.lower().endswith(".mdx") for name in names):
            return False
        if any(file and (file.link or why_not_text(file.data)) for file in (self.before, self.after)):
            return False
        old, new = map(_front_matter, self._texts_at_its_path())
        return old == new or not _DESCRIPTIVE_KEY.sub("", f"{old}\n{new}").strip("- \t\n")

    def _texts_at_its_path(self) -> tuple[str, str]:
        """Before and after. What was harmless in one folder may run in another, so a moved file counts as new."""
        old, new = (readable(file.data) if file else "" for file in (self.before, self.after))
        return "" if self.old_path else old, new

    @property
    def diff(self) -> str:
        sides = (self.before, self.after)
        if any(file and why_not_text(file.data) for file in sides):
            return ""
        old, new = (readable(file.data) if file else None for file in sides)
        return unified(self.path, old, new)


def _front_matter(text: str) -> str:
    found = _FRONT_MATTER.match(text)
    return found[0] if found else ""
