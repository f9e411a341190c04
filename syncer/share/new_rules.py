"""Write a person's words into the project as a rule, in memory."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from syncer import likeness
from syncer.backflow.filing import file_with, home_of, learned_heading
from syncer.backflow.fragments import Fragments, topics_of
from syncer.backflow.refusal import Refused
from syncer.backflow.sections import LIST_MARKER, SectionWriter, find_section, in_other_words
from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.document import Rule
from syncer.formats.labels import Labels
from syncer.formats.markdown import read_markdown
from syncer.sync.baseline import Baseline
from syncer.sync.guards import refuse_unreadable_documents
from syncer.text import decode, readable, text_of

_LONGEST = 4_000


@dataclass(frozen=True)
class Section:
    """Where in the project a new rule goes."""

    baseline: Baseline
    path: str  # as the template names the file
    heading: str
    above: list[str]  # the sections that come after it, should it be new

    @property
    def place(self) -> str:
        return self.baseline.places[self.path]


def as_rules(words: str, option: str) -> str:
    """One list item, unless the words are a list already."""
    text = readable(words.encode("utf-8", "surrogatepass")).strip()
    if not likeness.words(text):
        raise SyncError(f"{option} has no words.", "Say when the rule applies, and what to do.")
    if len(text) > _LONGEST:
        raise SyncError(
            f"{option} has {len(text):,} characters, and a rule may have {_LONGEST:,}.",
            "Shorten it, or put it in a file and share that with --page.",
        )
    marker = LIST_MARKER.match(text)
    rules = f"{text}\n" if marker and marker[0] and "\n" in text else in_other_words("- ", text)
    found = read_markdown(f"{text}\n", option).rules
    if any(rule.kind == "heading" or rule.role == "marker" or rule.owner for rule in found):
        raise SyncError(
            f"{option} holds a heading or a marker, and is to be a rule.",
            "Name its section with --under, or share a whole document with --page.",
        )
    return rules


def section_for(baselines: list[Baseline], under: str, topic: str) -> Section:
    """In the first of the project's templates that has a place for it."""
    for one in baselines:
        refuse_unreadable_documents(one)
    files = {one: {path: one.files[path] for path in one.places if text_of(one.ours(path), path)} for one in baselines}
    try:
        named = {one: file_with(under, own, [home_of(own)]) if under else None for one, own in files.items()}
    except Refused as refusal:
        raise SyncError(f"In the template, {refusal}.", "Run it again with that.") from refusal
    homes = {one: _home(one, files[one]) for one in baselines}
    baseline, path = next(((one, path) for one, path in (*named.items(), *homes.items()) if path), (None, ""))
    if baseline is None:
        raise SyncError(
            "This project takes no CLAUDE.md, AGENTS.md or GEMINI.md from its template, so a new rule has no place.",
            "Name a section of one of the template's files with --under, or edit the file and share the change.",
        )
    if path not in files[baseline]:
        raise SyncError(
            f"A new rule belongs in {path}, which this project has deleted or made its own.",
            f"Share it from another project, or take the template's file back with `wf-sync pull --take {path}`.",
        )
    fragments = Fragments(baseline, baseline.mirror.refs.head or baseline.version.commit)
    if topic:
        return Section(baseline, path, fragments.heading(topic), [])
    above = [fragments.heading(name) for name in topics_of(baseline.render)]
    return Section(baseline, path, under or learned_heading(files[baseline][path], path, fragments), above)


def _home(baseline: Baseline, writable: Collection[str]) -> str | None:
    """The template's file for new rules, or a copy of it where the project has only that."""
    files = baseline.files
    home = home_of({path: file for path, file in files.items() if path not in baseline.render.owned})
    if home is None or home in writable:
        return home
    return next((path for path in writable if files[path] == files[home]), home)


def with_new_rules(section: Section, rules: str) -> File:
    """The project's file, saved as it was."""
    ours = section.baseline.ours(section.path)
    assert ours
    saved = decode(ours.data, section.place)
    try:
        writer = SectionWriter(saved.body, section.heading, section.above)
        writer.add(rules)
        return replace(ours, data=saved.encode(writer.text()))
    except Refused as refusal:
        raise SyncError(f"In {section.place}, {refusal}.", "Nothing was written.") from refusal


def standing_in(section: Section, file: File, rules: str, *, anywhere: bool) -> list[Rule]:
    """The file's own copies of the rules, if it has them all.

    With `anywhere`, one counts in any section that does not turn it into another rule, as "Never" would.
    """
    document = read_markdown(text_of(file, section.path) or "", section.path)
    try:
        heading = find_section(document, section.heading)
    except Refused as refusal:
        raise SyncError(f"In {section.place}, {refusal}.", "Run it again with that.") from refusal
    found: list[Rule] = []
    labels = Labels()
    for wanted in reversed(read_markdown(rules, section.path).rules):  # of two copies, the later is the one just added
        same = [rule for rule in reversed(document.rules) if rule.wording == wanted.wording and rule not in found]
        same = [rule for rule in same if len(labels.of(rule)) <= len(labels.of(wanted))]
        there = [rule for rule in same if heading and rule.scope == (*heading.scope, heading.label, *wanted.scope)]
        there += [rule for rule in same if anywhere and not wanted.scope and _stands_alone(rule)]
        if not there:
            return []
        found.append(there[0])
    return found


def _stands_alone(rule: Rule) -> bool:
    return all(outer.kind == "heading" and not likeness.is_negated(outer.wording) for outer in rule.ancestors())
