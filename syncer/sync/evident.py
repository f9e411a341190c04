"""The answers that a project's own rule files give: their language, their home, and the agents that read them."""

import os
import re
from collections.abc import Iterable

from syncer.agents import AGENT_FOLDERS, CLAUDE, CLIS, CODEX, INSTRUCTION_FILES
from syncer.formats.registry import is_markdown
from syncer.project.draft import walk
from syncer.project.folder import Folder
from syncer.project.imports import with_imports

CLAUDE_MD, AGENTS_MD = CLAUDE.instructions[0], CODEX.instructions[0]
CLAUDE_FILES = (CLAUDE_MD, f"{CLAUDE.folders[0]}{CLAUDE_MD}")
_HAN, _KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_SIGNPOST_FACTOR = 3  # a file that names another, which is this many times as long, only leads there


def language_of(texts: Iterable[str]) -> str:
    """Chinese rules are full of English names, so one Han character to two Latin words is enough. Japanese is not."""
    han, kana, words = (len(kind.findall(text)) for text in ["".join(texts)] for kind in (_HAN, _KANA, _LATIN_WORD))
    return "zh" if 2 * han > words and han > 5 * kana else "en"


def evident_answers(folder: Folder) -> dict[str, str]:
    """`language` and `home`, as far as the files tell."""
    in_folders = (path for top in AGENT_FOLDERS for path in walk(folder.root, top) if is_markdown(path))
    documents = with_imports(folder, [*INSTRUCTION_FILES, *CLAUDE_FILES]) or with_imports(folder, list(in_folders))
    found = {"language": language_of(document.prose for document in documents)} if documents else {}
    return found | ({"home": home} if (home := _home(folder)) else {})


def agents_in_use(folder: Folder) -> list[str]:
    return [
        cli.name
        for cli in CLIS
        if any(os.path.lexists(folder.root / name) for name in (*cli.instructions, cli.folders[0]))
    ]


def loaded_by_claude(folder: Folder) -> set[str]:
    return {document.path for document in with_imports(folder, list(CLAUDE_FILES))}


def _home(folder: Folder) -> str | None:
    """Where each of the two has rules of its own, CLAUDE.md: importing the other would change what Claude obeys."""
    agents, claude = folder.document(AGENTS_MD), next(filter(None, map(folder.document, CLAUDE_FILES)), None)
    if not agents or not claude:
        return AGENTS_MD if agents else CLAUDE_MD if claude else None
    if agents.path == CLAUDE_MD:  # a link
        return CLAUDE_MD
    is_signpost = AGENTS_MD in claude.body and _SIGNPOST_FACTOR * len(claude.body) < len(agents.body)
    return AGENTS_MD if is_signpost or agents.path in loaded_by_claude(folder) else CLAUDE_MD
