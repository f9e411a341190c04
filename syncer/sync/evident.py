"""The answers that a project's own rule files give: their language, their home, and the agents that read them."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress

from syncer.agents import AGENT_FOLDERS, CLAUDE, CLIS, CODEX, GEMINI, INSTRUCTION_FILES, MAIN_FILES
from syncer.formats.registry import is_markdown
from syncer.project.draft import walk
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import with_imports

CLAUDE_MD, AGENTS_MD, GEMINI_MD = (cli.instructions[0] for cli in (CLAUDE, CODEX, GEMINI))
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


def loaded_with(folder: Folder, main_file: str) -> set[str]:
    """Where the files are that the main file's agent loads. Codex follows no import."""
    if main_file == AGENTS_MD:
        return set(filter(None, [folder.place(AGENTS_MD)]))
    starts = CLAUDE_FILES if main_file == CLAUDE_MD else [main_file, *_named_for_gemini(folder)]
    return {document.path for document in with_imports(folder, list(starts))}


def _named_for_gemini(folder: Folder) -> list[str]:
    """The main files that its settings have it load."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        named = json.loads(folder.data(GEMINI.hook_file))["context"]["fileName"]
        return [name for name in MAIN_FILES if name in ([named] if isinstance(named, str) else named)]
    return []


def further_homes(folder: Folder) -> dict[str, list[str]]:
    """The answer `rules_also_in`: files with rules of their own, which no agent loads along with the template's.

    An import would bring their agents the template's rules too, but with them what was written for another agent.
    """
    home = _home(folder)
    holders = [home] if home else []
    for name in (AGENTS_MD, GEMINI_MD) if home else ():
        own = folder.document(name)
        if own and own.body.strip() and not any(_is_tied(folder, own, other) for other in holders):
            holders.append(name)
    return {"rules_also_in": holders[1:]} if holders[1:] else {}


def _is_tied(folder: Folder, own: CheckedDocument, other: str) -> bool:
    """Whether some agent loads both files, or the first only leads to the second."""
    both = {own.path, folder.place(other)}
    is_loaded = any(both <= loaded_with(folder, name) for name in MAIN_FILES)
    return is_loaded or _is_signpost(own, other, folder.document(other))


def _is_signpost(document: CheckedDocument, name: str, target: CheckedDocument | None) -> bool:
    return bool(target and name in document.body and _SIGNPOST_FACTOR * len(document.body) < len(target.body))


def _home(folder: Folder) -> str | None:
    """Where each of the two has rules of its own, CLAUDE.md: importing the other would change what Claude obeys."""
    agents, claude = folder.document(AGENTS_MD), next(filter(None, map(folder.document, CLAUDE_FILES)), None)
    if not agents or not claude:
        return AGENTS_MD if agents else CLAUDE_MD if claude else None
    if agents.path == CLAUDE_MD:  # a link
        return CLAUDE_MD
    leads_there = agents.path in loaded_with(folder, CLAUDE_MD) or _is_signpost(claude, AGENTS_MD, agents)
    return AGENTS_MD if leads_there or not claude.body.strip() else CLAUDE_MD
