"""All the sources that a proposal changes: those of its own language, the fragments, and the other languages'."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from syncer.backflow.build import Builder
from syncer.backflow.candidates import Candidate, going
from syncer.backflow.filing import Filing, filed_text, trees
from syncer.backflow.fragments import TOPICS_QUESTION, Fragments, fragment_heading
from syncer.backflow.jobs import joined
from syncer.backflow.languages import Wordings, carried_over, with_marks, without_marks, without_paid_marks
from syncer.backflow.refusal import HAS_IT, AlreadyUpstream, Refused
from syncer.backflow.sections import with_rules
from syncer.backflow.translations import counterparts, other_languages
from syncer.backflow.workbench import Sources, Workbench
from syncer.disk import File
from syncer.formats.markdown import read_markdown
from syncer.sync.evident import language_of
from syncer.text import decode, text_of

_CHOOSES_A_LANGUAGE = re.compile(r"(?i)(lang|locale)\w*\s*[=!]=\s*['\"][a-z]{2}\b")


class Assembly:
    """Refuses the candidates that cannot be written, and adds its notes to the others."""

    def __init__(self, bench: Workbench, candidates: Sequence[Candidate]) -> None:
        self.bench, self._candidates = bench, candidates
        self.builder = Builder(bench, candidates)
        self._wordings = Wordings(candidates)
        self.language = str(bench.head.answers.get("language"))
        self._others = other_languages(bench.head)

    def sources(self) -> Sources:
        files = self._with_other_languages(without_paid_marks(self.builder.build(), self.bench))
        filed = {one.filing: one for one in going(self._candidates) if one.filing and one.filing.in_fragment}
        for tree in trees(filed):
            try:
                files = self._with_fragments(tree, any(filed[filing].translation for filing in tree), files)
            except Refused as refusal:
                for filing in tree:
                    filed[filing].refuse(refusal)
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

    def _with_fragments(self, tree: list[Filing], is_translated: bool, earlier: Sources) -> Sources:
        """Agents often write English in a Chinese project. A rule with a translation is in the project's language."""
        filing, found = tree[0], language_of([one.text for one in tree])
        written_in = found if found in self._others and not is_translated else self.language
        languages = {self.language: {}, **self._others}
        texts = {one: filed_text(tree, str if one == written_in else self._wordings.translated) for one in languages}
        if not self._fragment(filing, self.language, texts[self.language], earlier):
            if self._fragment(filing, self.language, texts[self.language], {}):  # it is in this proposal twice
                return earlier
            raise AlreadyUpstream(HAS_IT)
        files = dict(earlier)
        for language, rules in texts.items():
            files |= self._fragment(filing, language, rules, files)
        topics = {TOPICS_QUESTION: [filing.topic]} if filing.topic else {}
        with self.bench.holding(files):
            for language, answers in languages.items():
                rendered = self.bench.render(answers={**answers, **topics}).files
                if not _has(rendered, filing.path, without_marks(texts[language])):
                    source = Fragments.source(language, filing.topic)
                    raise Refused(f"the template does not render it from {source}; name a section with --under")
        return files

    def _fragment(self, filing: Filing, language: str, rules: str, files: Sources) -> Sources:
        """Nothing if it has the rules."""
        source = Fragments.source(language, filing.topic)
        file = files.get(source) or self.bench.original(source) or File(b"")
        saved = decode(file.data, source)
        parts = with_marks(self.builder.vocabulary).split(rules)
        heading = " > ".join(filter(None, [fragment_heading(saved.body, language, filing.topic), filing.subsection]))
        body = with_rules(saved.body, heading, self.bench.tracer.dialect.source(parts))
        data = replace(saved, final_newline=True).encode(body)
        return {} if body == saved.body else {source: replace(file, data=data)}


def _has(rendered: Mapping[str, File], path: str, rules: str) -> bool:
    """Whether the file has the rules, each still under what it came with."""
    found = read_markdown(text_of(rendered.get(path), path) or "", path).rules
    return all(
        any(rule.key == one.key and rule.scope[len(rule.scope) - len(one.scope) :] == one.scope for rule in found)
        for one in read_markdown(rules, "The rule").rules
    )
