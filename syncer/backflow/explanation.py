"""What each change of a proposal does to the template's sources."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from syncer import likeness
from syncer.backflow.assembly import Assembly
from syncer.backflow.audience import times_in
from syncer.backflow.candidates import Candidate
from syncer.backflow.filing import new_rule
from syncer.backflow.fragments import Fragments
from syncer.backflow.generalise import rendered
from syncer.backflow.jobs import Job
from syncer.backflow.message import Explanation, own_lines
from syncer.backflow.refusal import Refused
from syncer.backflow.sections import words_of
from syncer.backflow.translations import plain_name
from syncer.backflow.workbench import Sources
from syncer.changes.change import Change
from syncer.diff import unified
from syncer.disk import File
from syncer.formats.registry import is_markdown
from syncer.text import lines, why_not_text

_OWN_DIFFS, _OWN_DIFF_BYTES = 30, 300_000
_DEEDS = {"new": "Add", "deleted": "Delete", "rewritten": "Rewrite", "replaced": "Replace"}
_LOGIC = re.compile(r"\{%.{0,300}?%\}|\{#.{0,300}?#\}")


def explanations(assembly: Assembly, sent: list[Candidate], reasons: Mapping[str, str]) -> Iterator[Explanation]:
    """A new rule is its own diff. Working out another change's takes as long as all, so only the first few get one."""
    jobs = {change.id: job for job in assembly.builder.jobs for change in job.changes}
    # What a rule stands under may be shared in other words, and then its own words must not be shown.
    reworded = {one.rule: one.change.added for one in sent if one.change.added != one.tracked.change.added}
    filled = {one.place for one in sent if one.rule and not one.change.removed}
    count = spent = 0
    for one in sent:
        change, vocabulary, files = one.change, assembly.builder.vocabulary, {}
        if new_rule(one.tracked):
            text = vocabulary.shown("".join(reworded.get(rule, rule.text) for rule in one.brought) + change.added)
            diff, sources = "".join(f"+{line}" for line in lines(text)), _sources_of(one, jobs, assembly.language)
        else:
            if count < _OWN_DIFFS and spent < _OWN_DIFF_BYTES and reworded.keys().isdisjoint(one.brought):
                count, spent = count + 1, spent + len(jobs[change.id].wanted or b"")
                with suppress(Refused):  # it can be written only together with its neighbours
                    files = assembly.builder.sources_for(change)
            diff = source_diff(files, assembly.bench.original)
            sources = sorted(source for source, file in files.items() if file or len(files) == 1)
        is_replaced = change.kind == "edit" and one.place in filled
        said = _summary(change, vocabulary.shown(change.added), sources, diff, is_replaced=is_replaced)
        yield Explanation(said, reasons[change.id], sources, diff)


def _sources_of(one: Candidate, jobs: Mapping[str, Job], language: str) -> list[str]:
    """Where a new rule is written."""
    if one.goes_into_fragment:
        return [Fragments.source(language, one.topic)]
    edits = [edit for edit, _ in jobs[one.change.id].patch.edits]
    sources = {edit.source for edit in edits}
    if len(sources) > 1:
        sources = {edit.source for edit in edits if times_in(rendered(edit.parts).encode())(one.change)} or sources
    return sorted(sources)


def source_diff(files: Sources, original: Callable[[str], File | None]) -> str:
    """A source that only gained the template suffix is shown as one file."""
    gone = [source for source, file in files.items() if file is None]
    renamed = {new: old for old in gone for new in files if new != old and new.startswith(old) and not original(new)}
    diffs = []
    for source in sorted(files.keys() - set(renamed.values())):
        sides = original(renamed.get(source, source)), files[source]
        if any(file and why_not_text(file.data) for file in sides):
            diffs.append(f"Binary file {source} differs\n")
            continue
        old, new = (file.data.decode("utf-8", "replace").replace("\r\n", "\n") if file else None for file in sides)
        diffs.append(unified(source, old, new).replace(f"--- a/{source}", f"--- a/{renamed.get(source, source)}", 1))
    return "".join(diffs)


def _summary(change: Change, general: str, sources: Sequence[str], diff: str, *, is_replaced: bool) -> str:
    """What a change is, in one line. `general` is its text with variables for answers.

    Only a new rule leaves as a whole. Any other is told from its source, which has no answer's value in it.
    """
    if change.kind == "edit" and is_markdown(change.path) and not change.removed:
        return _one_line(general)
    name = ", ".join(dict.fromkeys(map(plain_name, sources))) or "the template"
    if change.kind != "edit":
        return f"{_DEEDS[change.kind]} {name}"
    added, removed = ([line[1:] for line in own_lines(diff) if line[0] == sign] for sign in "+-")
    fresh = [line for line in added if line.rstrip(",") not in removed] if change.added else removed
    fresh.sort(key=lambda line: line.rstrip().endswith(("{", "[")))  # what only opens a block says little
    said = next(filter(likeness.words, (_one_line(_LOGIC.sub("", line)) for line in fresh)), "")
    if change.added:
        deed = "Change in" if change.removed else "Add to"
    else:
        deed = "Replace in" if is_replaced else "Remove from"
    return f"{deed} {name}: {said}" if said else f"Change {name}"


def _one_line(text: str) -> str:
    return " ".join(words_of(text).split())
