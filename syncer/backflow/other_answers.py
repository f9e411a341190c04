"""An edit that is right for this project can break another, which renders other branches of the same source."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from syncer.backflow.fragments import TOPICS_QUESTION
from syncer.backflow.jobs import Job
from syncer.backflow.workbench import Workbench
from syncer.changes.comparison import Comparison
from syncer.diff import hunks
from syncer.formats.document import Rule
from syncer.formats.documents import read_document
from syncer.formats.registry import format_of
from syncer.likeness import EDITED, similarity, words
from syncer.text import lines, readable

_MOST_TRIED = 8


def other_answers(bench: Workbench, sources: set[str]) -> list[dict[str, Any]]:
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


def damage(job: Job, ours_before: str, before: str, after: str) -> str | None:
    """What the job does wrong in a project whose file goes from `before` to `after`."""
    form, wanted = format_of(job.path), readable(job.wanted or b"")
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


def spelled(answers: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in answers.items())
