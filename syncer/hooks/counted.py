"""Which changes the start hook counts: those in rule files, and not those in a scaffold's code or manual."""

import posixpath
from pathlib import Path

from syncer.agents import INSTRUCTION_FILES, agent_folder, is_about_the_project
from syncer.formats.registry import is_markdown
from syncer.project.folder import Folder
from syncer.project.imports import with_imports
from syncer.sync.survey import Tracked


def untagged_rules(root: Path, changes: list[Tracked]) -> int:
    paths = [one.place for one in changes if one.awaits_a_tag]
    imported = {document.path for document in with_imports(Folder(root), list(INSTRUCTION_FILES))} if paths else set()
    return sum(_is_rule_file(path) or (path in imported and not is_about_the_project(path)) for path in paths)


def _is_rule_file(path: str) -> bool:
    if agent_folder(path) or posixpath.basename(path) in INSTRUCTION_FILES:
        return True
    return is_markdown(path) and "/" not in path and not is_about_the_project(path)
