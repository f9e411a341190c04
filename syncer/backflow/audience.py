"""Whom else an edit of a source reaches: other files, and projects whose answers render other branches of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from syncer.agents import MAIN_FILES
from syncer.backflow.fragments import TOPICS_QUESTION
from syncer.backflow.jobs import Job, joined
from syncer.backflow.refusal import Refused
from syncer.backflow.trace import Trace
from syncer.backflow.workbench import Workbench
from syncer.changes.change import Change
from syncer.changes.comparison import Comparison
from syncer.diff import hunks
from syncer.disk import File
from syncer.formats.document import Rule
from syncer.formats.documents import read_document
from syncer.formats.registry import format_of
from syncer.likeness import EDITED, similarity, words
from syncer.text import decode, lines, readable

_MOST_TRIED = 8
_SHORTEST_TELLING_TEXT = 9


class Audience:
    """Collects `notes`, by change."""

    def __init__(self, bench: Workbench, traces: Mapping[str, Trace]) -> None:
        self._bench, self._traces = bench, traces
        self.notes: defaultdict[str, list[str]] = defaultdict(list)

    def harm_to_others(self, jobs: list[Job]) -> dict[str, str]:
        """By path. Also notes each change that some other answers do not get."""
        bench, harm = self._bench, {}
        edited = [job for job in jobs if job.patch.edits]
        only = {bench.head.sources[job.path] for job in edited}
        involved = only | {span.source for job in edited for span in self._traces[job.path].spans}
        if any(job.path in MAIN_FILES for job in edited):  # an answer may move the rules to another of these
            only |= {bench.head.syntax.subdirectory + name + bench.head.syntax.suffix for name in MAIN_FILES}
        for answers in _other_answers(bench, involved):
            with suppress(Refused):  # the template need not render with every answer, and then we cannot tell
                before = bench.render(only, answers=answers).files
                with bench.holding(bench.sources_with(joined(jobs))):
                    after = bench.render(only, answers=answers).files
                project = "a project with " + ", ".join(f"{name}={value}" for name, value in answers.items())
                for job in (job for job in edited if job.path in before and job.path in after):
                    if found := _damage(job, self._traces[job.path].text, before[job.path], after[job.path]):
                        harm[job.path] = f"in {project}, {found}"
                    for change in _not_arriving(job, before, after):
                        self.notes[change.id].append(f"{project} does not get it")
        return harm

    def note_other_files(self, jobs: list[Job], rendered: Mapping[str, File]) -> None:
        """And the branches that this project does not render."""
        head, edited = self._bench.head.files, {job.path for job in jobs}
        reached = {
            path: times_in(file.data)
            for path, file in rendered.items()
            if path in head and path not in edited and not self._bench.same(path, file.data, head[path].data)
        }
        for job in jobs:
            unrendered = self._unrendered_text(job)
            for change in job.changes:
                removed, notes = change.removed.strip(), self.notes[change.id]
                if others := [path for path, times in reached.items() if times(change)]:
                    notes.append(f"through a shared fragment it also reaches {', '.join(others)}")
                if len(removed) >= _SHORTEST_TELLING_TEXT and removed in unrendered:
                    notes.append("the old text also stands in a branch that this project does not render")

    def _unrendered_text(self, job: Job) -> str:
        spans = self._traces[job.path].spans if job.patch.edits else []
        shown = {(span.source, span.index) for span in spans if span.kind == "literal"}
        return "\0".join(
            literal.text
            for name in {edit.source for edit, _ in job.patch.edits}
            for index, literal in enumerate(self._bench.tracer.sources[name].literals)
            if (name, index) not in shown
        )


def times_in(data: bytes) -> Callable[[Change], int]:
    """How often the text has what a change adds, however that is wrapped and marked."""
    text = " ".join(words(readable(data)))
    return lambda change: text.count(added) if (added := " ".join(words(change.added))) else 0


def _not_arriving(job: Job, before: Mapping[str, File], after: Mapping[str, File]) -> list[Change]:
    paths = {job.path, *MAIN_FILES}
    old, new = (times_in(b"\n".join(side[path].data for path in paths & side.keys())) for side in (before, after))
    return [change for change in job.changes if not change.removed and old(change) == new(change)]


def _other_answers(bench: Workbench, sources: set[str]) -> list[dict[str, Any]]:
    """One changed answer at a time, for the questions that these sources branch on."""
    tags = (tag for name in sorted(sources) if name in bench.tracer.sources for tag in bench.tracer.sources[name].tags)
    named = dict.fromkeys(
        word
        for tag in tags
        if tag.name in ("if", "elif") or TOPICS_QUESTION in tag.text
        for word in re.findall(r"\w+", tag.text)
    )
    found = []
    for name in named:
        if (variable := bench.head.variables.get(name)) and name in bench.head.answers:
            values = [not variable.value] if isinstance(variable.value, bool) else variable.choices
            found += [
                {name: value} for value in values if value != variable.value and not isinstance(variable.value, list)
            ]
    if TOPICS_QUESTION in named and bench.head.answers.get(TOPICS_QUESTION):
        found.insert(0, {TOPICS_QUESTION: []})
    return found[:_MOST_TRIED]


def _damage(job: Job, ours_before: str, old: File, new: File) -> str | None:
    """What the job does wrong in a project whose file goes from `old` to `new`."""
    form, wanted = format_of(job.path), readable(job.wanted or b"")
    before, after = decode(old.data, job.path).body, decode(new.data, job.path).body
    if (before, after) == (ours_before, wanted):
        return None
    if read_document(form, before, job.path) and not read_document(form, after, job.path):
        return f"{job.path} would not be valid {form.upper()}"
    return _garbled_line(job, ours_before, wanted, before, after) or _changed_scope(
        job.path, ours_before, wanted, before, after
    )


def _garbled_line(job: Job, ours_before: str, wanted: str, before: str, after: str) -> str | None:
    old, new = lines(before), lines(after)
    known = {line.strip().rstrip(",") for line in old + lines(wanted)}
    only_ours = set(words(ours_before)) - set(words(before))
    typed = {word for change in job.changes for word in Counter(words(change.added)) - Counter(words(change.removed))}
    vocabulary = {*words(before), *words(wanted)} - (only_ours - typed)
    survivors = {line.strip() for line in lines(wanted)} - {""}
    for hunk in hunks(old, new):
        was = [line.strip() for line in old[hunk.start : hunk.end]]
        for line in new[hunk.new_start : hunk.new_end]:
            is_glued = any(line.rstrip().endswith(whole) for whole in survivors.intersection(was))
            if line.strip().rstrip(",") not in known and (is_glued or not vocabulary.issuperset(words(line))):
                return f"a line would read `{line.strip()[:80]}`"
    return None


def _changed_scope(path: str, ours_before: str, wanted: str, before: str, after: str) -> str | None:
    """A rule that only the other project has must stay where it is, and a new one must not land under such a rule."""
    theirs, ours = Comparison(path, before, after), Comparison(path, ours_before, wanted)
    known = {rule.key for rule in (*ours.base.rules, *ours.ours.rules)}
    only_theirs = {rule.key: rule for rule in theirs.base.rules if rule.key not in known}
    for difference in theirs.differences.values():
        new = difference.new
        if not new or not new.parent or not difference.is_placed or new.role == "marker":
            continue
        old = only_theirs.get(new.key)
        is_taken_in = old is not None and theirs.origins.get(new.parent) is not old.parent
        is_astray = not difference.old and new.parent.key in only_theirs and not _has_variables(new.parent, ours)
        if is_taken_in or is_astray:
            outer = new.parent.name or new.parent.text.strip()
            return f"`{new.text.strip()[:60]}` would stand under `{outer[:60] or 'nothing'}`"
    return None


def _has_variables(scope: Rule, ours: Comparison) -> bool:
    """Whether it is one of this project's headings, as other answers spell it."""
    alike = (similarity(scope.wording, rule.wording) for rule in ours.ours.rules if rule.children)
    return any(score >= EDITED for score in alike)
