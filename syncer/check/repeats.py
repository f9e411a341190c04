"""Rules that an agent loads twice: they cost context in every session, and the copies drift apart."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from syncer import likeness
from syncer.agents import CLAUDE, CLIS, CODEX, AgentCli
from syncer.check.finding import Finding
from syncer.formats.blocks import required_blocks
from syncer.formats.markdown import front_matter_end
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import with_imports
from syncer.text import ends_in_colon

_FEWEST_WORDS = 4  # anything shorter is a label
_STEP_OR_IMPORT = re.compile(r"\s*\d+[.)]\s|@")


class _LoadedRule(NamedTuple):
    path: str
    line: int
    words: str
    scope: tuple[str, ...]  # its headings and the line that leads into its list
    is_required: bool


class _Repeat(NamedTuple):
    path: str
    line: int
    first_path: str
    first_line: int


def loaded_twice(folder: Folder, documents: Collection[str]) -> Iterable[Finding]:
    found: dict[tuple[str, int], Finding] = {}
    for cli in CLIS:
        for here in sorted({"", *(posixpath.dirname(path) for path in documents if path.endswith(cli.instructions))}):
            loaded = _loaded(folder, cli, here, documents)
            key = "repeats", *((document.path, document.checksum) for document in loaded)
            for path, line, first_path, first_line in folder.facts.remember(key, partial(_repeats, loaded)):
                message = f"{cli.title} also loads this rule from {first_path}:{first_line}. Keep one of the two."
                found.setdefault((path, line), Finding("loaded-twice", path, line, message))
    return found.values()


def would_repeat(loaded: list[CheckedDocument], imported: list[CheckedDocument]) -> bool:
    """Whether an agent that also read `imported` would get a rule of `loaded` once more."""
    paths = {document.path for document in loaded}
    both = [*loaded, *(document for document in imported if document.path not in paths)]
    return any(repeat.first_path in paths and repeat.path not in paths for repeat in _repeats(both))


def _loaded(folder: Folder, cli: AgentCli, here: str, documents: Collection[str]) -> list[CheckedDocument]:
    """What the agent has read once it works in that folder."""
    parts = here.split("/")
    above = dict.fromkeys("/".join(parts[:depth]) for depth in range(len(parts) + 1))
    if cli == CODEX:  # one file a folder, and no imports
        choices = ([posixpath.join(one, name) for name in (cli.override, cli.instructions[0])] for one in above)
        return [found for paths in choices for found in list(filter(None, map(folder.document, paths)))[:1]]
    paths = [posixpath.join(one, cli.instructions[0]) for one in above]
    if cli == CLAUDE:
        always = (path for path in documents if path.startswith(".claude/rules/") and _is_for_all_paths(folder, path))
        paths += [".claude/CLAUDE.md", *always]
    return with_imports(folder, paths[::-1])


def _is_for_all_paths(folder: Folder, path: str) -> bool:
    document = folder.document(path)
    return not document or not any(
        line.startswith("paths:") for line in document.lines[: front_matter_end(document.body)]
    )


def _repeats(documents: list[CheckedDocument]) -> list[_Repeat]:
    """Within a file, the same words under another heading are meant. Between files, headings seldom agree."""
    found = []
    in_file: dict[object, int] = {}
    anywhere: dict[object, _LoadedRule] = {}
    for rule in (rule for document in documents for rule in _rules_of(document)):
        first = in_file.setdefault((rule.path, rule.scope, rule.words), rule.line)
        other = anywhere.setdefault((_is_negated(rule.scope), rule.words), rule)
        if first != rule.line:
            found.append(_Repeat(rule.path, rule.line, rule.path, first))
        elif other.path != rule.path and not (other.is_required and rule.is_required):  # neither may go
            found.append(_Repeat(rule.path, rule.line, other.path, other.line))
    return found


@cache
def _is_negated(scope: tuple[str, ...]) -> bool:
    return likeness.is_negated(" ".join(scope))


def _rules_of(document: CheckedDocument) -> Iterator[_LoadedRule]:
    """Steps, inner items and lead-ins mean something only in their place, so they are passed over."""
    required = {line for block in required_blocks(document.body) for line in range(block.start, block.end)}
    lead = ""
    for rule in document.rules:
        leads_in = ends_in_colon(rule.text)
        if rule.kind != "item":
            lead = rule.text if leads_in else ""
        if rule.kind not in ("paragraph", "item") or rule.level > 1 or leads_in or _STEP_OR_IMPORT.match(rule.text):
            continue
        if len(words := likeness.words(rule.text)) >= _FEWEST_WORDS:
            scope = *rule.headings, lead
            yield _LoadedRule(document.path, rule.start + 1, " ".join(words), scope, rule.start in required)
