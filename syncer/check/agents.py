"""Instructions that are in the repository, and that an agent will never load."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path

from syncer.agents import CODEX
from syncer.check.finding import Finding, Fixable, editing
from syncer.check.repeats import would_repeat
from syncer.disk import digest
from syncer.formats.blocks import required_blocks
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import with_import, with_imports
from syncer.sync.codex_room import CODEX_CONFIG, codex_cap

_CODEX_FILES = (CODEX.override, CODEX.instructions[0])  # in a folder, Codex reads the first that it finds


def past_codex_cap(folder: Folder, documents: Collection[str]) -> Iterator[Finding]:
    """Codex joins one file a folder, from the repository's top down to where it runs, and cuts the tail."""
    cap = codex_cap(folder.data(CODEX_CONFIG))
    for path in (path for path in documents if path.endswith(_CODEX_FILES)):
        own = folder.root / path
        if own.name not in _CODEX_FILES or own != _codex_file(own.parent):
            continue
        above = (_codex_file(parent) for parent in own.parent.parents if parent.is_relative_to(folder.top))
        room, data = cap - sum(file.stat().st_size for file in above if file), folder.data(path)
        if 0 <= room < len(data):
            message = (
                f"Codex reads {cap:,} bytes of instructions, and drops the {len(data) - room:,} from here on. "
                "Move details to a document that this one links to."
            )
            yield Finding("codex-size", path, data.count(b"\n", 0, room) + 1, message)


def _codex_file(folder: Path) -> Path | None:
    return next((folder / name for name in _CODEX_FILES if (folder / name).is_file()), None)


def hidden_agents_files(folder: Folder, documents: Collection[str], shipped: Mapping[str, str]) -> Iterator[Finding]:
    """Claude Code reads an AGENTS.md only where it finds no CLAUDE.md."""
    for path in (path for path in documents if path.endswith("AGENTS.md")):
        here, name = posixpath.split(path)
        beside = [posixpath.join(here, claude) for claude in ("CLAUDE.md", ".claude/CLAUDE.md")]
        hiding = list(filter(folder.document, beside)) if name == "AGENTS.md" else []
        if not hiding or not (agents := folder.document(path)):
            continue
        loaded, signpost = with_imports(folder, hiding), shipped.get(path, "")
        key = "unread", digest(signpost), *(document.checksum for document in (agents, *loaded))
        if not (line := folder.facts.remember(key, partial(_first_unread, agents, loaded, signpost))):
            continue
        importing = posixpath.relpath(path, posixpath.dirname(hiding[0]) or ".")
        hides = f"This file hides {path} from Claude Code, which never sees its line {line}."
        if would_repeat(loaded, with_imports(folder, [path])):
            advice = f"Move those rules here, or put the line `@{importing}` in place of the rules that both have."
            yield Finding("hidden-agents", hiding[0], 1, f"{hides} {advice}")
        else:
            message = f"{hides} Move those rules here, or add the line `@{importing}`."
            yield Fixable(
                "hidden-agents", hiding[0], 1, message, editing(hiding[0], partial(with_import, path=importing))
            )


def _first_unread(agents: CheckedDocument, loaded: list[CheckedDocument], shipped: str) -> int | None:
    """The line of the first rule that Claude Code does not get. A file that only leads to CLAUDE.md has none."""
    read = {_words(rule.text) for document in loaded for rule in document.rules}
    leads_there = "CLAUDE.md" in agents.body
    repeated = {at for block in required_blocks(agents.body) for at in range(block.start, block.end)}
    signpost = {line.strip() for line in shipped.split("\n")}
    for rule in agents.rules:
        words = _words(rule.text)
        if words in read or rule.kind in ("heading", "html", "code", "other"):
            continue
        is_shipped = signpost.issuperset(line.strip() for line in agents.lines[rule.start : rule.end])
        if not (leads_there and ("CLAUDE.md" in words or rule.start in repeated or is_shipped)):
            return rule.start + 1
    return None


def _words(text: str) -> str:
    return " ".join(text.split())
