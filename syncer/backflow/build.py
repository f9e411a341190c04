"""From a set of changes to the template's new sources, each change proved by rendering or refused."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from syncer.backflow.audience import Audience, times_in
from syncer.backflow.candidates import Candidate, going, refuse_the_orphans
from syncer.backflow.filing import filed_text, runs
from syncer.backflow.jobs import EditedFile, Job, joined, wanted_text, whole_file_job
from syncer.backflow.refusal import HAS_IT, MOVED_ON, AlreadyUpstream, Refused, sift
from syncer.backflow.sections import SectionWriter
from syncer.backflow.source import SourceEdit
from syncer.backflow.workbench import Sources, Workbench
from syncer.changes.change import Change
from syncer.changes.renames import distinct_pieces
from syncer.disk import File
from syncer.formats.data import read_data
from syncer.formats.registry import DATA_FORMATS, format_of
from syncer.text import decode

_NOT_PROVED = (
    "rendering the edited source does not give this change and nothing else; it may be in one turn of a loop, or in a "
    "fragment that the file has twice. Make it everywhere that the text repeats, or in the template itself"
)
_LEFT_OUT = "the template's `_exclude` or its conditions leave this file out"
_RIVALLED = "another shared change edits the same text of the same fragment in another way; make the two agree"
_IN_PLACE = ("edit", "rewritten")  # the kinds of change that edit a source
_NO_SOURCE = "its text cannot be traced to a source (a task or a filter may make it); edit the template itself"

_Maker = Callable[[list[Change]], Job]  # one file's job, for some of its changes
_Claimed = defaultdict[tuple[str, int], set[SourceEdit]]  # by source and literal


class Builder:
    """Refuses the candidates that cannot be written, and adds its notes to the others."""

    def __init__(self, bench: Workbench, candidates: Sequence[Candidate]) -> None:
        self._bench, self._baseline = bench, bench.incoming.baseline
        self._candidates = {one.change.id: one for one in candidates}
        edits = (one.change for one in going(candidates) if one.change.kind in _IN_PLACE)
        self._traces = bench.traces(set(map(self._path, edits)))
        self.vocabulary = bench.vocabulary(self._traces)
        self.jobs: list[Job] = []
        self._makers: dict[str, _Maker] = {}
        self._audience = Audience(bench, self._traces)

    def _path(self, change: Change) -> str:
        target = self._candidates[change.id].target
        return target.path if target else self._bench.incoming.new_name(change.path)

    def _refuse(self, change: Change, refusal: Refused) -> None:
        self._candidates[change.id].refuse(refusal)

    def build(self) -> Sources:
        """For all but the changes that go into a fragment of learned rules."""
        self._make_jobs()
        while refuse_the_orphans(list(self._candidates.values())):
            self._make_jobs()
        for change in (change for job in self.jobs for change in job.changes):
            self._candidates[change.id].notes += dict.fromkeys(self._audience.notes[change.id])
        return self._bench.sources_with(joined(self.jobs))

    def sources_for(self, change: Change) -> Sources:
        """What this change alone does to the sources."""
        return self._bench.sources_with(self._makers[self._path(change)]([change]).patch)

    def _make_jobs(self) -> None:
        by_path = defaultdict(list)
        for one in going(self._candidates.values()):
            if not one.goes_into_fragment:
                by_path[self._path(one.change)].append(one.change)
        self.jobs, self._audience = [], Audience(self._bench, self._traces)
        claimed: _Claimed = defaultdict(set)
        for path, changes in by_path.items():
            self._plan(path, changes, claimed)
        try:
            rendered = self._render(self.jobs)
        except Refused:
            rendered = self._prove_singly(self.jobs)
        else:
            harmed = self._audience.harm_to_others(self.jobs)
            if doubtful := [job for job in self.jobs if job.path in harmed or not self._gives(job, rendered)]:
                rendered = self._prove_singly(doubtful)
        self._audience.note_other_files(self.jobs, rendered)

    def _plan(self, path: str, changes: list[Change], claimed: _Claimed) -> None:
        try:
            is_edit = changes[0].kind in _IN_PLACE
            self._makers[path] = self._edits(path) if is_edit else self._whole_file(path, changes[0])
        except Refused as refusal:
            for change in changes:
                self._refuse(change, refusal)
            return

        def attempt(chosen: list[Change]) -> None:
            job = self._makers[path](chosen)
            self._check_data(job)
            self._bench.sources_with(job.patch)
            if any(_collide(edit, other) for edit, _ in job.patch.edits for other in claimed[edit.source, edit.index]):
                raise Refused(_RIVALLED)

        if accepted := sift(changes, attempt, self._refuse):
            self.jobs.append(self._makers[path](accepted))
            for edit, _ in self.jobs[-1].patch.edits:
                if edit.start < edit.end:
                    claimed[edit.source, edit.index].add(edit)

    def _whole_file(self, path: str, change: Change) -> _Maker:
        ours, head = self._baseline.ours_or_new(change.path), self._bench.head
        now = head.files.get(path)
        if now != self._baseline.render.files.get(change.path):
            wanted = change.added.encode("utf-8", "surrogateescape") if change.added or not ours else ours.data
            has_it = self._bench.same(path, now.data if now else None, wanted if ours else None)
            raise AlreadyUpstream(HAS_IT) if has_it else Refused(MOVED_ON)
        job = whole_file_job(path, change, ours, head, self.vocabulary)
        return lambda _: job

    def _edits(self, path: str) -> _Maker:
        if path not in self._traces:
            raise Refused(_NO_SOURCE if path in self._bench.head.files else "the template has dropped this file")
        file = EditedFile(path, self._traces[path], self._bench.tracer.sources, self.vocabulary)

        @lru_cache(maxsize=1)  # a job is tried, then made, then explained
        def job(*changes: Change) -> Job:
            return file.job(list(changes), self._wanted(file.body, changes))

        return lambda changes: job(*changes)

    def _wanted(self, head: str, changes: Sequence[Change]) -> str:
        filings = [self._candidates[change.id].filing for change in changes]
        in_place = [change for change, filing in zip(changes, filings, strict=True) if not filing]
        text = wanted_text(self._baseline.compared(in_place[0].path), head, in_place) if in_place else head
        for target, own in runs(filter(None, filings)).items():
            writer = SectionWriter(text, target.heading)
            for run in own:
                if not writer.add(filed_text(run)):
                    raise AlreadyUpstream(HAS_IT)
            text = writer.text()
        return text

    def _check_data(self, job: Job) -> None:
        form, now = format_of(job.path), self._bench.head.files.get(job.path)
        if form in DATA_FORMATS and now and job.wanted is not None:
            before, after = (read_data(decode(data, job.path).body, form, job.path) for data in (now.data, job.wanted))
            loses_strictness = form == "json" and _is_plain_json(now.data) and not _is_plain_json(job.wanted)
            if (before is not None and after is None) or loses_strictness:
                raise Refused(f"with it, {job.path} would not be valid {form.upper()}; share the changes that it needs")

    def _render(self, jobs: list[Job], *, alone: bool = False) -> dict[str, File]:
        files = self._bench.sources_with(joined(jobs))
        own = {*files, *(self._bench.head.sources.get(job.path, "") for job in jobs)}
        with self._bench.holding(files):
            return self._bench.render(own if alone else None).files if jobs else self._bench.head.files

    def _gives(self, job: Job, rendered: Mapping[str, File]) -> bool:
        found = rendered.get(job.path)
        return self._bench.same(job.path, found.data if found else None, job.wanted)

    def _prove_singly(self, doubtful: list[Job]) -> dict[str, File]:
        """Each by itself, since a fragment may bring it another file's change as well. Returns the new render."""
        paths = {job.path for job in doubtful}
        proved = [job for job in self.jobs if job.path not in paths] + [self._proved(job) for job in doubtful]
        self.jobs = sift([job for job in proved if job.changes], self._render, self._refuse_job)
        self._refuse_spliced()
        self._send_twins_once(paths)
        return self._render(self.jobs)

    def _proved(self, job: Job) -> Job:
        def attempt(changes: list[Change]) -> None:
            part = self._makers[job.path](changes)
            if not self._gives(part, self._render([part], alone=True)):
                raise Refused(_NOT_PROVED if changes[0].kind in _IN_PLACE else _LEFT_OUT)
            for harm in self._audience.harm_to_others([part]).values():
                raise Refused(f"{harm}; make this edit in the template itself")

        accepted = sift(job.changes, attempt, self._refuse)
        return self._makers[job.path](accepted) if accepted else replace(job, changes=[])

    def _refuse_job(self, job: Job, refusal: Refused) -> None:
        for change in job.changes:
            self._refuse(change, refusal)

    def _refuse_spliced(self) -> None:
        """Two files' edits of different words in one sentence of a fragment give a sentence that nobody wrote."""
        rendered = self._render(self.jobs)
        for job in reversed([job for job in self.jobs if self._is_garbled(job, rendered)]):
            self.jobs.remove(job)
            if accepted := sift(job.changes, partial(self._try_with_the_others, job.path), self._refuse):
                self.jobs.append(self._makers[job.path](accepted))

    def _try_with_the_others(self, path: str, changes: list[Change]) -> None:
        job = self._makers[path](changes)
        if self._is_garbled(job, self._render([*self.jobs, job])):
            raise Refused(_RIVALLED)

    def _is_garbled(self, job: Job, rendered: Mapping[str, File]) -> bool:
        """Whether a sentence, or a line of what is no prose, that the job writes is not in the render."""
        if not job.wanted or self._gives(job, rendered):
            return False
        before, after = (files.get(job.path, File(b"")).data for files in (self._bench.head.files, rendered))
        wanted, had, got = (distinct_pieces(job.path, data) for data in (job.wanted, before, after))
        return not wanted <= had | got

    def _send_twins_once(self, paths: set[str]) -> None:
        """A rule added to two files may have gone into a shared fragment from one, and beside it from the other."""
        rendered = self._render(self.jobs)
        for index, job in enumerate(self.jobs):
            if job.path in paths and job.wanted and job.path in rendered:
                got, wanted = times_in(rendered[job.path].data), times_in(job.wanted)
                own = [change for change in job.changes if got(change) <= wanted(change)]
                if len(own) < len(job.changes):
                    self.jobs[index] = replace(self._makers[job.path](own), changes=job.changes)
                    rendered = self._render(self.jobs)


def _is_plain_json(data: bytes) -> bool:
    """With neither comments nor trailing commas."""
    with suppress(ValueError, RecursionError):
        json.loads(data)
        return True
    return False


def _collide(edit: SourceEdit, other: SourceEdit) -> bool:
    return edit != other and edit.start < other.end and other.start < edit.end
