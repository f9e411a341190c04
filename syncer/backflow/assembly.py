"""All the sources that a proposal changes: those of its own language, the fragments, and the other languages'."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from syncer.backflow.build import Builder
from syncer.backflow.candidates import Candidate, going
from syncer.backflow.filing import Filing, documents
from syncer.backflow.fragments import TOPICS_QUESTION, Fragments, fragment_heading
from syncer.backflow.languages import Wordings, carried_over, with_marks, without_marks, without_paid_marks
from syncer.backflow.refusal import HAS_IT, AlreadyUpstream, Refused
from syncer.backflow.sections import with_rules
from syncer.backflow.translations import counterparts, other_languages
from syncer.backflow.workbench import Workbench
from syncer.disk import File
from syncer.formats.markdown import read_markdown
from syncer.sync.evident import language_of
from syncer.text import decode

Sources = dict[str, File | None]  # None for one that goes


class Assembly:
    """Refuses the candidates that cannot be written, and adds its notes to the others."""

    def __init__(self, bench: Workbench, candidates: Sequence[Candidate]) -> None:
        self.bench, self._candidates = bench, candidates
        filings = {one.change.id: one.filing for one in going(candidates) if one.filing}
        self.builder = Builder(bench, [one.change for one in going(candidates)], filings)
        self._wordings = Wordings(candidates)
        self._languages = other_languages(bench.head)

    def sources(self) -> Sources:
        files = without_paid_marks(self._edited(), self.bench)
        files |= self._in_other_languages(files)
        for one in going(self._candidates):
            if one.filing and one.filing.in_fragment:
                try:
                    files |= self._in_fragments(one, one.filing, files)
                except Refused as refusal:
                    one.refuse(refusal)
            if one.translation and not self._languages:
                one.notes.append("the template has one language, so the translation is not used")
        return files

    def sources_for(self, one: Candidate) -> Sources:
        """What this change alone does to the sources of its own language."""
        if one.filing and one.filing.in_fragment:
            return self._fragment(one.filing, self._language({}), one.filing.with_scope(one.change.added), {})
        return self.builder.sources_for(one.change)

    def _edited(self) -> Sources:
        edits = [one for one in going(self._candidates) if not (one.filing and one.filing.in_fragment)]
        files = self.builder.build([one.change for one in edits]) if edits else {}
        for one in edits:
            if refusal := self.builder.refused.get(one.change.id):
                one.refuse(refusal)
        if orphans := _replaced_by_the_refused(self._candidates):
            for one in orphans:
                one.refuse(Refused("it makes room for a change that is refused; name its id to send it alone"))
            self.builder.jobs = []
            return self._edited()
        for one in going(edits):
            one.notes += dict.fromkeys(self.builder.notes[one.change.id])
        return files

    def _in_other_languages(self, own: Sources) -> Sources:
        bench, files = self.bench, dict(own)
        if not counterparts(own, bench.checkout.modes) and not self.builder.is_in_language_branch():
            return {}
        by_id = {one.change.id: one for one in going(self._candidates)}
        for answers in self._languages:
            for job in self.builder.jobs:
                carried = [by_id[change.id] for change in job.changes]
                try:
                    with bench.holding(files):
                        made = carried_over(
                            job, bench, bench.for_answers(answers), self.builder.vocabulary, self._wordings
                        )
                except Refused as refusal:
                    for one in carried:
                        one.notes.append(f"it was not carried over to {self._language(answers)}: {refusal}")
                    continue
                files |= made
                for one in carried if made else ():
                    one.notes = [note for note in one.notes if f"language={self._language(answers)} " not in note]
        return files

    def _language(self, answers: Mapping[str, object]) -> str:
        return str(next(iter(answers.values()), self.bench.head.answers.get("language")))

    def _language_of(self, one: Candidate) -> str:
        """Agents often write English in a Chinese project. A rule with a translation is in the project's language."""
        found = language_of([one.change.added])
        is_another = not one.translation and found in map(self._language, self._languages)
        return found if is_another else self._language({})

    def _in_fragments(self, one: Candidate, filing: Filing, earlier: Sources) -> Sources:
        files = dict(earlier)
        written_in = self._language_of(one)
        for answers in ({}, *self._languages):
            language = self._language(answers)
            rule = filing.with_scope(one.change.added, str if language == written_in else self._wordings.translated)
            made = self._fragment(filing, language, rule, files)
            if not made and not answers:
                if self._fragment(filing, language, rule, {}):  # it is in this proposal twice
                    return files
                raise AlreadyUpstream(HAS_IT)
            files |= made
            joined = {TOPICS_QUESTION: [filing.topic]} if filing.topic else {}
            with self.bench.holding(files):
                rendered = self.bench.render(answers={**answers, **joined})
            if not _has(rendered, filing.path, without_marks(rule)):
                source = Fragments.source(language, filing.topic)
                raise Refused(f"the template does not render it from {source}; name a section with --under")
        return files

    def _fragment(self, filing: Filing, language: str, rule: str, files: Sources) -> Sources:
        source = Fragments.source(language, filing.topic)
        file = files.get(source) or self.bench.original(source) or File(b"")
        saved = decode(file.data, source)
        parts = with_marks(self.builder.vocabulary).split(rule)
        heading = fragment_heading(saved.body, language, filing.topic)
        body = with_rules(saved.body, heading, self.bench.tracer.dialect.source(parts))
        data = replace(saved, final_newline=True).encode(body)
        return {} if body == saved.body else {source: replace(file, data=data)}


def _has(rendered: Mapping[str, File], path: str, rules: str) -> bool:
    """Whether the file has the rules, each still under what it came with."""
    wanted = read_markdown(rules, "The rule").rules[-1]
    found = (rule for document in documents({path: rendered.get(path, File(b""))}).values() for rule in document.rules)
    depth = len(wanted.scope)
    return any(rule.key == wanted.key and rule.scope[len(rule.scope) - depth :] == wanted.scope for rule in found)


def _replaced_by_the_refused(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A rule is not deleted upstream while the one that takes its place is refused."""

    def place(one: Candidate) -> tuple[str, int]:
        return one.change.path, one.tracked.baseline.compared(one.change.path).place_of(one.change.id)

    edits = [one for one in candidates if one.change.kind == "edit"]
    places = {place(one) for one in edits if one.result == "refused" and not one.change.removed}
    return [one for one in going(edits) if not one.change.added and place(one) in places]
