"""Merge what the bundled template has gained into a person's own. Nothing is committed."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment
from packaging.version import Version

from syncer.authoring.loop import answers_for, loop_part
from syncer.authoring.new import (
    ATTRIBUTES,
    FIRST_COMMIT,
    RECORD_ATTRIBUTES,
    RECORD_FILE,
    BundledPart,
    whole_template,
)
from syncer.authoring.release import template_at
from syncer.authoring.source_merge import merge_source
from syncer.authoring.trial import as_folder
from syncer.backflow.generalise import Dialect
from syncer.backflow.translations import plain_name
from syncer.changes.renames import match_renames
from syncer.disk import File
from syncer.errors import SyncError
from syncer.git import Git
from syncer.merge.lines import merge_lines
from syncer.merge.regions import narrowed
from syncer.merge.text import marker_lines, merge_unrelated
from syncer.project.draft import Draft, parents, walk
from syncer.project.transaction import Transaction
from syncer.sync.hand_written import joined_with_template
from syncer.sync.outcome import Action, Outcome
from syncer.sync.pull import Pulled, transact
from syncer.text import decode, lines, text_of

_SUFFIX = ".jinja"
_CLOSING_TAGS = re.compile(r"(\{% end\w+ %\}\n)+")
_ONLY_AN_INCLUDE = re.compile(r'(?:\{% filter .*\n)?\{% include "([^"]+)" %\}\n(?:\{% endfilter %\}\n)?')
_FIRST_RELEASE = Path(__file__).with_name("bundled-0.1.0.txt")


def upgrade(start: Path, *, dry_run: bool) -> Pulled:
    git = template_at(start)
    return transact(git.folder, lambda transaction: _upgrade(git, transaction), dry_run=dry_run)


def _upgrade(git: Git, transaction: Transaction | None) -> Pulled:
    draft = Draft(git.folder)
    saved = draft.read(RECORD_FILE)
    old = _read_record(saved.data) if saved else _part_of_first_release(git)
    new = whole_template() if old.answers is None else loop_part(old.answers, old.home)
    files = sorted(_Upgrade(old, new, draft).outcomes(), key=lambda outcome: outcome.path)
    for outcome in files:
        if outcome.old_path:
            draft.put(outcome.old_path, None)
        if outcome.writes:
            draft.put(outcome.path, outcome.after)
    if not saved or old.sources != new.sources:
        draft.put(RECORD_FILE, new.record())
    if not saved and (attributes := draft.read(ATTRIBUTES)) and not attributes.link:
        draft.put(ATTRIBUTES, File(attributes.data.rstrip(b"\n") + b"\n" + RECORD_ATTRIBUTES))
    edits = draft.edits()
    if transaction:
        transaction.write(edits)
    return Pulled(git.folder, [], files, [edit.path for edit in edits] if transaction else [])


def _renames(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """The old name of each renamed source. One may have become several: what included it tells which."""
    gone, appeared = (
        {path: one[path].encode() for path in one.keys() - other.keys()} for one, other in ((old, new), (new, old))
    )
    found = {path: name for name, path in match_renames(gone, appeared.items()).items()}
    for path in old.keys() & new.keys():
        was, now = _ONLY_AN_INCLUDE.fullmatch(old[path]), _ONLY_AN_INCLUDE.fullmatch(new[path])
        if was and now and was[1] in gone and now[1] in appeared:
            found[now[1]] = was[1]
    return found


def _merged_source(name: str, base: str, ours: str, theirs: str, jinja: Environment | None) -> str:
    # Where new tags enclose the whole text, the person's additions belong inside them too.
    if base and lines(base)[0] in theirs:
        opening, closing = theirs.partition(lines(base)[0])[0], theirs.rpartition(lines(base)[-1])[2]
        if "{% " in opening and _CLOSING_TAGS.fullmatch(closing):
            base, ours = (opening + text + closing for text in (base, ours))
    # A list of fragments is code: a heading that is put between two is not the scope of those below.
    is_code = all(line.startswith(("{%", "{#", "@")) for line in lines(base) if line.strip()) and "{%" in base
    if not is_code and (merged := merge_source(name, base, ours, theirs, jinja)) is not None:
        return merged
    by_line = merge_lines(base, ours, theirs)
    if is_code or by_line.outcome == "conflict":
        return by_line.text
    return "".join(map(str, narrowed(lines(ours), lines(theirs))))


class _Upgrade:
    def __init__(self, old: BundledPart, new: BundledPart, draft: Draft) -> None:
        self._old, self._new, self._draft = old.sources, new.sources, draft
        self._home = f"template/{new.home}{_SUFFIX}"
        self._old_names = {path: name for path, name in _renames(self._old, self._new).items() if not self._own(path)}

    def _own(self, path: str) -> File | None:
        return self._draft.read(path) if self._draft.locate(path, follow=False) == path else None

    def outcomes(self) -> Iterator[Outcome]:
        for path in self._old.keys() - self._new.keys() - {*self._old_names.values()}:
            if (own := self._own(path)) and text_of(own, path) == self._old[path]:
                yield Outcome(path, "removed", own, None)
            elif own:
                yield Outcome(path, "kept", note="wf-sync no longer ships it, but it has your edits")
        for path, text in self._new.items():
            name = self._old_names.get(path, path)
            if (name, self._old.get(name)) != (path, text) and (outcome := self._changed(path, name)):
                yield outcome

    def _changed(self, path: str, name: str) -> Outcome | None:
        own, theirs = self._own(name), self._new[path]
        if self._draft.locate(path) != path or self._draft.obstacle(path) or self._is_behind_a_link(path):
            return None
        if own is None and name in self._old:
            return Outcome(path, "kept", note="you deleted it, and wf-sync has changed it")
        if own is None:
            return Outcome(path, "added", None, File(theirs.encode()))
        if text_of(own, name) is None:
            return Outcome(name, "kept", note="it is not text, and wf-sync has changed it")
        mine = decode(own.data, name)
        if marker_lines(mine.body):
            raise SyncError(f"{name} has conflict markers.", "Settle them, then run again.")
        text = self._merged(path, self._old.get(name), mine.body, theirs)
        action: Action = "updated" if text == theirs else "conflict" if marker_lines(text) else "merged"
        outcome = Outcome(path, action, own, replace(own, data=mine.encode(text)))
        if name != path:
            return replace(outcome, old_path=name, action="conflict" if action == "conflict" else "renamed")
        return outcome if outcome.writes else None

    def _is_behind_a_link(self, path: str) -> bool:
        """Whether projects get a link in place of one of its folders."""
        return any(self._own(parent + _SUFFIX) for parent in parents(path))

    def _merged(self, path: str, base: str | None, ours: str, theirs: str) -> str:
        name = plain_name(path.removesuffix(_SUFFIX))
        if base is None and path == self._home:
            return ours if "wf:required memory-first" in ours else joined_with_template(name, ours, theirs, "").text
        if base is None:
            return merge_unrelated(name, ours, theirs).text
        jinja = Dialect({"trim_blocks": True}).env if path.endswith(_SUFFIX) else None
        return _merged_source(name, base, ours, theirs, jinja)


def _read_record(saved: bytes) -> BundledPart:
    try:
        part = BundledPart(**json.loads(saved))
        is_newer = Version(part.made_by) > Version(version("wf-sync"))
        if not all(isinstance(text, str) for text in part.sources.values()):
            raise TypeError
    except (ValueError, TypeError, AttributeError) as error:
        raise SyncError(f"{RECORD_FILE} is damaged.", "Restore it from git, then run again.") from error
    if is_newer:
        raise SyncError(f"This template has had the changes of wf-sync {part.made_by}.", "Upgrade wf-sync first.")
    return part


def _part_of_first_release(git: Git) -> BundledPart:
    """wf-sync 0.1.0 left no record. What it shipped is found by git's ids, in the template's history.

    A source that the history never had unedited is left out, so that the merge drops nothing of the person's.
    """
    entries = [line.split(" ", 1) for line in _FIRST_RELEASE.read_text("utf-8").splitlines()]
    blobs = zip(entries, git.blobs([blob for blob, _ in entries]), strict=True)
    sources = {path: data.decode() for (_, path), data in blobs if data is not None}
    if (git.folder / "template/fragments").is_dir() and 2 * len(sources) > len(entries):
        return BundledPart(sources)
    if FIRST_COMMIT not in git.text("log", "--no-show-signature", "--max-parents=0", "--format=%s").splitlines():
        raise SyncError(
            f"{git.folder} was not made by `wf-sync template new`, or this clone lacks its first commit.",
            "Run `git fetch --unshallow`, or make a new template and copy from it what you want.",
        )
    draft = Draft(git.folder / "template")
    files = {path.removesuffix(".jinja"): file for path in walk(draft.root) if (file := draft.read(path))}
    with as_folder(files) as folder:  # it was made from a project
        answers, home = answers_for(folder)
    # A hook file or skill that the project had from 0.1.0, unedited, is its own base.
    found = {f"template/{path}.jinja": file.data.decode(errors="replace") for path, file in files.items()}
    return BundledPart({path: text for path, text in found.items() if text in sources.values()}, answers, home)
