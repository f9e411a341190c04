"""Hand-written documents at adoption. Each agent's file gains the template's rules or a way to them; the rest stay."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from syncer.agents import MAIN_FILES
from syncer.changes.comparison import Comparison
from syncer.changes.selection import with_only, with_replacements
from syncer.disk import File
from syncer.formats.document import ScopeError
from syncer.formats.fences import fence_after
from syncer.formats.markdown import read_markdown
from syncer.formats.registry import is_markdown
from syncer.merge.prose import merge_prose
from syncer.merge.result import Merged
from syncer.project.folder import Folder
from syncer.project.imports import with_import, with_imports
from syncer.sync.evident import AGENTS_MD, CLAUDE_MD, loaded_with
from syncer.sync.incoming import Incoming
from syncer.sync.moved_rules import moved_by_project
from syncer.sync.outcome import Outcome
from syncer.text import decode, lines, readable, text_of
from syncer.upstream.recipe import Render

_LEADS_TO = re.compile(rf"(?:@|\]\()(?:\./)?({'|'.join(map(re.escape, MAIN_FILES))})")
_TITLE = re.compile(r"\A# .*\n+(?=(?:<!--.*\n)*## )")


def homes(files: Mapping[str, File]) -> list[str]:
    """The template's main files, the longest first, but for those that only lead to another."""
    main = sorted(files.keys() & MAIN_FILES, key=lambda path: (-len(files[path].data), path))
    texts = {path: readable(files[path].data) for path in main if not files[path].link}
    found = [path for path, text in texts.items() if {*_LEADS_TO.findall(text)}.isdisjoint({*main} - {path})]
    return found or main[:1]


class HandWritten:
    """`origins` has, for each of the project's files, the template's version that it is nearest to."""

    def __init__(self, incoming: Incoming, origins: Mapping[str, Render], folder: Folder) -> None:
        self._incoming, self._origins, self._folder = incoming, origins, folder
        self._homes = homes(incoming.render.files)
        self.own: list[str] = []  # the template's names for the files that stay the project's

    def outcomes(self) -> Iterator[tuple[str, Outcome | None]]:
        """What becomes of each document that is no copy of the template's. None: it is fine as it is."""
        base, latest, folder = self._incoming.baseline.render, self._incoming.render, self._folder
        taken = {folder.place(path) for path in base.files}
        documents = filter(is_markdown, latest.files.keys() - base.files.keys() - latest.owned)
        for path in sorted(documents, key=lambda path: (path not in self._homes, path)):
            place = folder.place(path)
            if not place:
                yield from self._missing(path)
            elif place in taken:  # a link to a file that has the template's text already
                yield path, None
            elif not latest.files[path].link and folder.data(path).strip():
                taken.add(place)
                yield path, self._present(path, place)

    def _has_way_home(self, path: str) -> bool:
        """Whether this main file's agent loads the template's rules from another file already."""
        places = map(self._folder.place, self._homes)
        return path not in self._homes and not loaded_with(self._folder, path).isdisjoint(places)

    def _missing(self, path: str) -> Iterator[tuple[str, Outcome | None]]:
        """A new main file must not import the home a second time, and a new CLAUDE.md must not hide AGENTS.md."""
        if path not in MAIN_FILES or self._folder.draft.locate(path) != path:
            return
        if self._has_way_home(path):
            self.own.append(path)
            yield path, None
        elif path == CLAUDE_MD and path in self._homes and self._would_hide_agents_md():
            theirs = self._incoming.file(path)
            merged = merge_prose(path, "", with_import("", AGENTS_MD), decode(theirs.data, path).body, is_join=True)
            after = replace(theirs, data=merged.text.encode())
            yield path, Outcome(path, "added", None, after, f"it imports your {AGENTS_MD}")

    def _would_hide_agents_md(self) -> bool:
        is_own = self._folder.place(AGENTS_MD) and AGENTS_MD not in {*self._homes, *self._incoming.baseline.files}
        return bool(is_own) and not loaded_with(self._folder, CLAUDE_MD)

    def _present(self, path: str, place: str) -> Outcome | None:
        ours, theirs = self._folder.draft.read(place), text_of(self._incoming.file(path), path)
        assert ours
        if theirs and text_of(ours, path) is not None and path in MAIN_FILES:
            if self._has_way_home(path):
                return None
            if path in self._homes or path == AGENTS_MD:  # Codex follows no import, so it gets the template's words
                return self._joined(path, place, theirs)
            home = next((name for name in _LEADS_TO.findall(theirs) if name in self._homes), self._homes[0])
            return Outcome(place, "merged", ours, importing(path, ours, home), f"it now imports {home}")
        self.own.append(path)
        note = f"it stays your own; `wf-sync pull --take {path}` replaces it with the template's"
        return Outcome(place, "kept", ours, ours, note)

    def _rules_in(self, paths: list[str]) -> set[tuple[tuple[str, ...], str]]:
        """The wordings in these files and their imports, each with the heading or lead-in right above it."""
        documents = (read_markdown(one.body, one.path) for one in with_imports(self._folder, paths))
        return {(rule.scope[-1:], rule.wording) for one in documents for rule in one.rules if rule.role == "rule"}

    def _joined(self, path: str, place: str, theirs: str) -> Outcome:
        imported = {one.path: one for one in with_imports(self._folder, [place]) if one.path != place}
        read = self._folder.draft.read
        pasted_into = moved_by_project(
            place, self._incoming.file(path), lambda name: read(name) if name in (place, *imported) else None
        )
        if pasted_into:
            place = pasted_into
        elif imported:
            theirs = _without(path, theirs, self._rules_in(list(imported)))
        ours = read(place)
        assert ours
        mine = decode(ours.data, place)
        merged = joined_with_template(place, mine.body, theirs, text_of(self._origins[path].files[path], path) or "")
        after = replace(ours, data=mine.encode(merged.text))
        if merged.outcome == "conflict":
            return Outcome(place, "conflict", ours, after, conflict=(merged, mine))
        return Outcome(place, "merged", ours, after, "the template's text follows yours")


def importing(main_file: str, own: File, home: str) -> File:
    """The file with an import of the home, as its agent spells one."""
    mine = decode(own.data, main_file)
    return replace(own, data=mine.encode(with_import(mine.body, home if main_file == CLAUDE_MD else f"./{home}")))


def _without(path: str, theirs: str, loaded: set[tuple[tuple[str, ...], str]]) -> str:
    """The template's text, less the rules that the agent loads anyway. A required block stays whole."""
    whole = Comparison(path, "", theirs)
    rules = {change.id: whole.differences[change.id].rule for change in whole.changes if not change.required}
    repeated = {name for name, rule in rules.items() if (rule.scope[-1:], rule.wording) in loaded and not rule.children}
    with suppress(ScopeError):
        return with_replacements(whole, dict.fromkeys(repeated)) if repeated else theirs
    return theirs


def joined_with_template(path: str, ours: str, theirs: str, older: str) -> Merged:
    """The project's title and text, then the template's. What it had pasted from an `older` version is updated."""
    ours = _with_fence_closed(ours)
    if ours.strip() and not read_markdown(ours, path).root.name:
        theirs, older = (_TITLE.sub("", text) for text in (theirs, older))
    base = _pasted_part(path, older, ours) if older not in ("", theirs) else ""
    merged = merge_prose(path, base, ours, theirs, is_join=True)
    return merged if not base or merged.outcome != "conflict" else merge_prose(path, "", ours, theirs, is_join=True)


def _pasted_part(path: str, older: str, ours: str) -> str:
    """What the project has of the older text."""
    pasted = Comparison(path, older, ours)
    missing = [name for name, difference in pasted.differences.items() if not difference.new]
    with suppress(ScopeError):
        return with_only(pasted, missing) if any(rule.role == "rule" for rule in pasted.heirs) else ""
    return ""


def _with_fence_closed(text: str) -> str:
    """A code block that runs to the end of the file would swallow what follows."""
    fence = None
    for number, line in enumerate(lines(text)):
        fence = fence_after(line, number, fence)
    return f"{text}{fence.mark}\n" if fence and not fence.is_in_item and lines(text)[fence.line][0] in "`~" else text
