"""From a set of changes to the template's new sources, each change proved by rendering or refused."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from syncer.agents import MAIN_FILES
from syncer.backflow.filing import Filing
from syncer.backflow.jobs import EditedFile, Job, Patch, whole_file_job
from syncer.backflow.other_answers import damage, other_answers, spelled
from syncer.backflow.refusal import HAS_IT, MOVED_ON, AlreadyUpstream, Refused, sift
from syncer.backflow.sections import with_rules
from syncer.backflow.source import SourceEdit
from syncer.backflow.wanted import wanted_text
from syncer.backflow.workbench import Workbench
from syncer.changes.change import Change
from syncer.disk import File
from syncer.formats.data import read_data
from syncer.formats.registry import DATA_FORMATS, format_of
from syncer.likeness import words
from syncer.text import decode, readable

_NOT_PROVED = (
    "rendering the edited source does not give this change and nothing else; it may be in one turn of a loop, or in a "
    "fragment that the file has twice. Make it everywhere that the text repeats, or in the template itself"
)
_IN_PLACE = ("edit", "rewritten")  # the kinds of change that edit a source
_NO_SOURCE = "its text cannot be traced to a source (a task or a filter may make it); edit the template itself"


class Builder:
    """After `build`: the `jobs` that go, why the other changes are `refused`, and `notes` on those that go."""

    def __init__(self, bench: Workbench, changes: Sequence[Change], filings: Mapping[str, Filing]) -> None:
        self.bench, self._baseline, self._filings = bench, bench.incoming.baseline, filings
        self._traces = bench.traces({self._path(change) for change in changes if change.kind in _IN_PLACE})
        self.vocabulary = bench.vocabulary(self._traces)
        self.jobs: list[Job] = []
        self.refused: dict[str, Refused] = {}
        self.notes: defaultdict[str, list[str]] = defaultdict(list)
        self._makers: dict[str, Callable[[list[Change]], Job]] = {}

    def _path(self, change: Change) -> str:
        filing = self._filings.get(change.id)
        return filing.path if filing else self.bench.incoming.new_name(change.path)

    def _refuse(self, change: Change, refusal: Refused) -> None:
        self.refused[change.id] = refusal

    def build(self, changes: Sequence[Change]) -> dict[str, File | None]:
        """The template's files that change; None for one that goes."""
        self.jobs, self.notes = [], defaultdict(list)
        by_path = defaultdict(list)
        for change in changes:
            by_path[self._path(change)].append(change)
        claimed: defaultdict[tuple[str, int], set[SourceEdit]] = defaultdict(set)
        for path, own in by_path.items():
            self._plan(path, own, claimed)
        try:
            rendered = self._render(self.jobs)
        except Refused:
            rendered = {}
        harmed = self._harm_to_others(self.jobs) if rendered else {}
        doubtful = [job for job in self.jobs if job.path in harmed or not self._gives(job, rendered)]
        if doubtful:  # each is proved by itself, since a fragment may bring it another file's change as well
            paths = {job.path for job in doubtful}
            proved = [job for job in self.jobs if job.path not in paths] + [self._proved(job) for job in doubtful]
            self.jobs = sift([job for job in proved if job.changes], self._render, self._refuse_job)
            self._send_twins_once(self._render(self.jobs), paths)
            rendered = self._render(self.jobs)
        self._note_reach(rendered)
        return self.bench.sources_with(_joined(self.jobs))

    def sources_for(self, change: Change) -> dict[str, File | None]:
        """What this change alone does to the sources."""
        return self.bench.sources_with(self._makers[self._path(change)]([change]).patch)

    def _plan(self, path: str, changes: list[Change], claimed: defaultdict[tuple[str, int], set[SourceEdit]]) -> None:
        try:
            is_edit = changes[0].kind in _IN_PLACE
            self._makers[path] = self._edits(path) if is_edit else self._whole_file(path, changes[0])
        except Refused as refusal:
            self.refused |= {change.id: refusal for change in changes}

        def attempt(chosen: list[Change]) -> None:
            job = self._makers[path](chosen)
            self._check_data(job)
            self.bench.sources_with(job.patch)
            if any(_collide(edit, other) for edit, _ in job.patch.edits for other in claimed[edit.source, edit.index]):
                raise Refused("another shared change edits the same text of the same fragment in another way")

        waiting = [change for change in changes if change.id not in self.refused]
        if accepted := sift(waiting, attempt, self._refuse):
            self.jobs.append(self._makers[path](accepted))
            for edit, _ in self.jobs[-1].patch.edits:
                claimed[edit.source, edit.index].update([edit] if edit.start < edit.end else [])

    def _whole_file(self, path: str, change: Change) -> Callable[[list[Change]], Job]:
        ours = self._baseline.ours_or_new(change.path)
        now, base = self.bench.head.files.get(path), self._baseline.render.files.get(change.path)
        job = whole_file_job(path, change, ours, self.bench.head, self.vocabulary) if now == base else None
        if job is None:
            wanted = change.added.encode("utf-8", "surrogateescape") if change.added or not ours else ours.data
            has_it = self.bench.same(path, now.data if now else None, wanted if ours else None)
            raise AlreadyUpstream(HAS_IT) if has_it else Refused(MOVED_ON)
        return lambda _: job

    def _edits(self, path: str) -> Callable[[list[Change]], Job]:
        if path not in self._traces:
            raise Refused(_NO_SOURCE if path in self.bench.head.files else "the template has dropped this file")
        file = EditedFile(path, self._traces[path], self.bench.tracer.sources, self.vocabulary)

        @lru_cache(maxsize=1)  # a job is tried, then made, then explained
        def job(*changes: Change) -> Job:
            return file.job(list(changes), self._wanted(file.body, list(changes)))

        return lambda changes: job(*changes)

    def _wanted(self, head: str, changes: list[Change]) -> str:
        in_place = [change for change in changes if change.id not in self._filings]
        text = wanted_text(self._baseline.compared(in_place[0].path), head, in_place) if in_place else head
        for change in changes:
            if filing := self._filings.get(change.id):
                rules = filing.with_scope(change.added)
                if with_rules(head, filing.heading, rules) == head:
                    raise AlreadyUpstream(HAS_IT)
                text = with_rules(text, filing.heading, rules)
        return text

    def _check_data(self, job: Job) -> None:
        form, now = format_of(job.path), self.bench.head.files.get(job.path)
        if form in DATA_FORMATS and now and job.wanted is not None:
            before, after = (read_data(decode(data, job.path).body, form, job.path) for data in (now.data, job.wanted))
            loses_strictness = form == "json" and _is_plain_json(now.data) and not _is_plain_json(job.wanted)
            if (before is not None and after is None) or loses_strictness:
                raise Refused(f"with it, {job.path} would not be valid {form.upper()}; share the changes that it needs")

    def _render(self, jobs: list[Job], *, alone: bool = False) -> dict[str, File]:
        files = self.bench.sources_with(_joined(jobs))
        own = {*files, *(self.bench.head.sources.get(job.path, "") for job in jobs)}
        with self.bench.holding(files):
            return self.bench.render(own if alone else None) if jobs else self.bench.head.files

    def _gives(self, job: Job, rendered: Mapping[str, File]) -> bool:
        found = rendered.get(job.path)
        return bool(rendered) and self.bench.same(job.path, found.data if found else None, job.wanted)

    def _harm_to_others(self, jobs: list[Job]) -> dict[str, str]:
        """By path. Also notes each change that some other answers do not get."""
        bench, harm = self.bench, {}
        edited = [job for job in jobs if job.patch.edits]
        only = {bench.head.sources[job.path] for job in edited}
        involved = only | {span.source for job in edited for span in self._traces[job.path].spans}
        if any(job.path in MAIN_FILES for job in edited):  # an answer may move the rules to another of these
            only |= {bench.head.syntax.subdirectory + name + bench.head.syntax.suffix for name in MAIN_FILES}
        for answers in other_answers(bench, involved):
            with suppress(Refused):  # the template need not render with every answer, and then we cannot tell
                before = bench.render(only, answers=answers)
                with bench.holding(bench.sources_with(_joined(jobs))):
                    after = bench.render(only, answers=answers)
                for job in (job for job in edited if job.path in before and job.path in after):
                    old, new = (decode(side[job.path].data, job.path).body for side in (before, after))
                    if found := damage(job, self._traces[job.path].text, old, new):
                        harm[job.path] = f"in a project with {spelled(answers)}, {found}"
                    for change in job.changes:
                        if not change.removed and _count_in(change, before) == _count_in(change, after):
                            self.notes[change.id].append(f"a project with {spelled(answers)} does not get it")
        return harm

    def _proved(self, job: Job) -> Job:
        def attempt(changes: list[Change]) -> None:
            part = self._makers[job.path](changes)
            if not self._gives(part, {"": File(b""), **self._render([part], alone=True)}):
                excluded = "the template's `_exclude` or its conditions leave this file out"
                raise Refused(_NOT_PROVED if changes[0].kind in _IN_PLACE else excluded)
            for harm in self._harm_to_others([part]).values():
                raise Refused(f"{harm}; make this edit in the template itself")

        accepted = sift(job.changes, attempt, self._refuse)
        return self._makers[job.path](accepted) if accepted else replace(job, changes=[])

    def _refuse_job(self, job: Job, refusal: Refused) -> None:
        self.refused |= {change.id: refusal for change in job.changes}

    def _send_twins_once(self, rendered: Mapping[str, File], paths: set[str]) -> None:
        """A rule added to two files may have gone into a shared fragment from one, and beside it from the other."""
        for index, job in enumerate(self.jobs):
            if job.path in paths and job.wanted and job.path in rendered:
                got, wanted = readable(rendered[job.path].data), readable(job.wanted)
                own = [change for change in job.changes if _count(change, got) <= _count(change, wanted)]
                if len(own) < len(job.changes):
                    self.jobs[index] = replace(self._makers[job.path](own), changes=job.changes)
                    return self._send_twins_once(self._render(self.jobs), paths - {job.path})
        return None

    def _note_reach(self, rendered: Mapping[str, File]) -> None:
        head, edited = self.bench.head, {job.path for job in self.jobs}
        reached = {
            path: file.data.decode("utf-8", "replace")
            for path, file in rendered.items()
            if path in head.files and path not in edited and not self.bench.same(path, file.data, head.files[path].data)
        }
        for job in self.jobs:
            unrendered = self._unrendered_text(job)
            for change in job.changes:
                removed = change.removed.strip()
                if others := [path for path, text in reached.items() if _count(change, text)]:
                    self.notes[change.id].append(f"through a shared fragment it also reaches {', '.join(others)}")
                if len(removed) > 8 and removed in unrendered:
                    self.notes[change.id].append(
                        "the old text also stands in a branch that this project does not render"
                    )

    def _unrendered_text(self, job: Job) -> str:
        trace = self._traces.get(job.path)
        shown = {(span.source, span.index) for span in trace.spans if span.kind == "literal"} if trace else set()
        sources = {edit.source: self.bench.tracer.sources[edit.source] for edit, _ in job.patch.edits}
        hidden = (
            lit.text for name, s in sources.items() for at, lit in enumerate(s.literals) if (name, at) not in shown
        )
        return "\0".join(hidden)

    def is_in_language_branch(self) -> bool:
        """Whether a source that is edited chooses its text by a language."""
        sources = {edit.source for job in self.jobs for edit, _ in job.patch.edits}
        return any(
            tag.name in ("if", "elif") and re.search(r"(?i)(lang|locale)\w*\s*[=!]=\s*['\"][a-z]{2}\b", tag.text)
            for name in sources
            for tag in self.bench.tracer.sources[name].tags
        )


def _is_plain_json(data: bytes) -> bool:
    """With neither comments nor trailing commas."""
    with suppress(ValueError, RecursionError):
        json.loads(data)
        return True
    return False


def _count(change: Change, text: str) -> int:
    """How often the text has what the change adds, however that is wrapped and marked."""
    added = " ".join(words(change.added))
    return _as_words(text).count(added) if added else 0


def _count_in(change: Change, files: Mapping[str, File]) -> int:
    return sum(_count(change, readable(file.data)) for file in files.values())


@lru_cache(maxsize=16)
def _as_words(text: str) -> str:
    return " ".join(words(text))


def _joined(jobs: Sequence[Job]) -> Patch:
    patch = Patch()
    for job in jobs:
        patch.include(job.patch)
    return patch


def _collide(edit: SourceEdit, other: SourceEdit) -> bool:
    return edit != other and edit.start < other.end and other.start < edit.end
