"""Rules that an agent loads twice: they cost context in every session, and the copies drift apart."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from syncer import likeness
from syncer.agents import CLAUDE, CLIS, CODEX, AgentCli
from syncer.check.finding import Finding
from syncer.formats.blocks import required_blocks
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import with_imports

_FEWEST_WORDS = 4  # anything shorter is a label
_NUMBERED = re.compile(r"\s*\d+[.)]\s")


@dataclass(frozen=True)
class _LoadedRule:
    path: str
    line: int
    words: tuple[str, ...]
    scope: tuple[str, ...]  # its headings and the line that leads into its list
    is_required: bool


def loaded_twice(folder: Folder, documents: Collection[str]) -> Iterator[Finding]:
    reported = set()
    for cli in CLIS:
        for here in sorted({"", *(posixpath.dirname(path) for path in documents if path.endswith(cli.instructions))}):
            for first, again in _repeats(_loaded(folder, cli, here, documents)):
                if (again.path, again.line) not in reported:
                    reported.add((again.path, again.line))
                    message = f"{cli.title} also loads this rule from {first.path}:{first.line}. Keep one of the two."
                    yield Finding("loaded-twice", again.path, again.line, message)


def would_repeat(loaded: list[CheckedDocument], imported: list[CheckedDocument]) -> bool:
    """Whether an agent that also read `imported` would get a rule of `loaded` once more."""
    paths = {document.path for document in loaded}
    both = [*loaded, *(document for document in imported if document.path not in paths)]
    return any(first.path in paths and again.path not in paths for first, again in _repeats(both))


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
    front = (document.text_of(rule) for rule in document.rules if rule.kind == "front_matter") if document else ()
    return not any("\npaths:" in text for text in front)


def _repeats(documents: list[CheckedDocument]) -> Iterator[tuple[_LoadedRule, _LoadedRule]]:
    """Within a file, the same words under another heading are meant. Between files, headings seldom agree."""
    in_file: dict[object, _LoadedRule] = {}
    anywhere: dict[object, _LoadedRule] = {}
    for rule in (rule for document in documents for rule in _rules_of(document)):
        first = in_file.setdefault((rule.path, rule.scope, rule.words), rule)
        elsewhere = anywhere.setdefault((likeness.is_negated(" ".join(rule.scope)), rule.words), rule)
        if first is not rule:
            yield first, rule
        elif elsewhere.path != rule.path and not (elsewhere.is_required and rule.is_required):  # neither may go
            yield elsewhere, rule


def _rules_of(document: CheckedDocument) -> Iterator[_LoadedRule]:
    """Steps, inner items and lead-ins mean something only in their place, so they are passed over."""
    required = {line for block in required_blocks(document.body) for line in range(block.start, block.end)}
    lead = ""
    for rule in document.rules:
        text = document.text_of(rule)
        leads_in = text.rstrip("*_ \n").endswith((":", "："))
        if rule.kind != "item":
            lead = text if leads_in else ""
        stands_alone = rule.kind in ("paragraph", "item") and rule.level <= 1 and not _NUMBERED.match(text)
        words = tuple(likeness.words(text))
        if stands_alone and not leads_in and len(words) >= _FEWEST_WORDS and not text.startswith("@"):
            yield _LoadedRule(document.path, rule.start + 1, words, (*rule.headings, lead), rule.start in required)
