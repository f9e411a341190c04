"""All the sources that a proposal changes: those of its own language, the fragments, and the other languages'."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from syncer.backflow.build import Builder
from syncer.backflow.candidates import Candidate, going
from syncer.backflow.filing import Filing, Target, filed_text, runs
from syncer.backflow.fragments import TOPICS_QUESTION, Fragments, fragment_heading
from syncer.backflow.jobs import joined
from syncer.backflow.languages import Wordings, carried_over, with_marks, without_marks, without_paid_marks
from syncer.backflow.refusal import HAS_IT, AlreadyUpstream, Refused
from syncer.backflow.sections import SectionWriter
from syncer.backflow.translations import counterparts, other_languages
from syncer.backflow.workbench import Sources, Workbench
from syncer.disk import File
from syncer.formats.document import Rule
from syncer.formats.markdown import read_markdown
from syncer.sync.evident import language_of
from syncer.text import decode, text_of

_CHOOSES_A_LANGUAGE = re.compile(r"(?i)(lang|locale)\w*\s*[=!]=\s*['\"][a-z]{2}\b")


class Assembly:
    """Refuses the candidates that cannot be written, and adds its notes to the others."""

    def __init__(self, bench: Workbench, candidates: Sequence[Candidate]) -> None:
        self.bench, self._candidates = bench, candidates
        self.builder = Builder(bench, candidates)
        self._filed = {one.filing: one for one in candidates if one.filing}
        self._wordings = Wordings(candidates)
        self.language = str(bench.head.answers.get("language"))
        self._others = other_languages(bench.head)

    def sources(self) -> Sources:
        files = self._with_other_languages(without_paid_marks(self.builder.build(), self.bench))
        for target, own in runs(one.filing for one in going(self._candidates) if one.filing).items():
            if target.in_fragment:
                try:
                    files = self._with_fragments(target, own, files)
                except Refused as refusal:
                    self._refuse([filing for run in own for filing in run], refusal)
        for one in going(self._candidates):
            if one.translation and not self._others:
                one.notes.append("the template has one language, so the translation is not used")
        return files

    @property
    def is_in_language_branch(self) -> bool:
        """Whether a source that is edited chooses its text by a language."""
        edited = {edit.source for edit, _ in joined(self.builder.jobs).edits}
        tags = (tag for name in edited for tag in self.bench.tracer.sources[name].tags)
        return any(tag.name in ("if", "elif") and _CHOOSES_A_LANGUAGE.search(tag.text) for tag in tags)

    def _with_other_languages(self, own: Sources) -> Sources:
        bench, files = self.bench, dict(own)
        if not self._others or not (counterparts(own, bench.checkout.modes) or self.is_in_language_branch):
            return files
        by_id = {one.change.id: one for one in self._candidates}
        for language, answers in self._others.items():
            for job in self.builder.jobs:
                carried = [by_id[change.id] for change in job.changes]
                try:
                    with bench.holding(files):
                        other = bench.for_answers(answers)
                        made = carried_over(job, bench, other, self.builder.vocabulary, self._wordings)
                except Refused as refusal:
                    for one in carried:
                        one.notes.append(f"it was not carried over to {language}: {refusal}")
                    continue
                files |= made
                for one in carried if made else ():
                    one.notes = [note for note in one.notes if f"language={language} " not in note]
        return files

    def _refuse(self, filings: list[Filing], refusal: Refused) -> None:
        for one in going(self._filed[filing] for filing in filings):
            one.refuse(refusal)

    def _texts(self, run: list[Filing]) -> dict[str, str]:
        """By language. Agents often write English in a Chinese project, but then give no translation."""
        found = language_of([filing.text for filing in run])
        is_translated = any(self._filed[filing].translation for filing in run)
        written_in = found if found in self._others and not is_translated else self.language
        languages = (self.language, *self._others)
        return {one: filed_text(run, str if one == written_in else self._wordings.translated) for one in languages}

    def _with_fragments(self, target: Target, own: list[list[Filing]], earlier: Sources) -> Sources:
        languages = {self.language: {}, **self._others}
        fragments = {language: _Fragment(self, language, target, earlier) for language in languages}
        for run in own:
            try:
                for language, rules in self._texts(run).items():
                    if not fragments[language].add(rules) and language == self.language:
                        raise AlreadyUpstream(HAS_IT)
            except Refused as refusal:
                self._refuse(run, refusal)
        files = earlier | {one.source: file for one in fragments.values() if (file := one.edited())}
        topics = {TOPICS_QUESTION: [target.topic]} if target.topic else {}
        with self.bench.holding(files):
            for language, answers in languages.items():
                if not fragments[language].is_in(self.bench.render(answers={**answers, **topics}).files):
                    source = fragments[language].source
                    raise Refused(f"the template does not render it from {source}; name a section with --under")
        return files


class _Fragment:
    """One language's source for learned rules, or for a topic's. `files` are those that are edited already."""

    def __init__(self, assembly: Assembly, language: str, target: Target, files: Sources) -> None:
        self.source, self._path = Fragments.source(language, target.topic), target.path
        self._vocabulary, self._dialect = with_marks(assembly.builder.vocabulary), assembly.bench.tracer.dialect
        self._file = files.get(self.source) or assembly.bench.original(self.source) or File(b"")
        self._saved = replace(decode(self._file.data, self.source), final_newline=True)
        headings = filter(None, [fragment_heading(self._saved.body, language, target.topic), target.subsection])
        self._writer = SectionWriter(self._saved.body, " > ".join(headings))
        self._added: list[Rule] = []

    def add(self, rules: str) -> bool:
        """Returns whether it lacked any."""
        if is_new := self._writer.add(self._dialect.source(self._vocabulary.split(rules))):
            self._added += read_markdown(without_marks(rules), "The rule").rules
        return is_new

    def edited(self) -> File | None:
        return replace(self._file, data=self._saved.encode(self._writer.text())) if self._added else None

    def is_in(self, rendered: Mapping[str, File]) -> bool:
        """Whether its file has the added rules, each still under what it came with."""
        rules = read_markdown(text_of(rendered.get(self._path), self._path) or "", self._path).rules
        found = {(rule.key, rule.scope[depth:]) for rule in rules for depth in range(len(rule.scope) + 1)}
        return all((rule.key, rule.scope) in found for rule in self._added)
