"""Gather every project's changes, with its answers set aside, and group them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from syncer.agents import MAIN_FILES
from syncer.backflow.generalise import Expression, Vocabulary
from syncer.changes.change import Change
from syncer.fleet.contact import mirrors_of, narrowed
from syncer.fleet.groups import GeneralWording, Group, Member, find_groups
from syncer.fleet.listing import identity_of
from syncer.fleet.rows import Row, failed, look_at
from syncer.fleet.workers import Parallelism, run_all
from syncer.formats.labels import Labels, is_a_sentence, is_label
from syncer.formats.registry import is_markdown
from syncer.sync.baseline import Baseline
from syncer.sync.hand_written import homes
from syncer.sync.options import Options
from syncer.sync.survey import Tracked

# The sentence that an agent's `/init` opens a rule file with, in its variants.
_PREAMBLE = re.compile(
    r"[\s>*_]*(?:this (?:file|document) (?:provides|gives|contains) (?:guidance|instructions) (?:to|for) "
    r"|[本此该]文[件档](?:用于)?[为给向].*提供)(?:[^.。]|\.(?=\S))*[.。]?[\s*_]*",
    re.IGNORECASE,
)
_IMPORTS = {f"@{here}{name}" for name in MAIN_FILES for here in ("", "./")}  # adoption writes these


@dataclass(frozen=True)
class Gathered:
    """One project's part of a harvest."""

    row: Row
    templates: Collection[str] = ()
    members: Sequence[Member] = ()
    answers: Mapping[str, Any] = field(default_factory=dict)  # after `init`


@dataclass(frozen=True)
class Harvest:
    projects: list[Gathered]
    groups: list[Group]

    @classmethod
    def of(cls, gather: Callable[[Path, Path], Gathered], roots: Sequence[Path], parallelism: Parallelism) -> "Harvest":
        found = run_all(gather, roots, parallelism, lambda root, error: Gathered(failed(root, error)))
        return cls(found, find_groups([member for one in found for member in one.members]))

    @property
    def rows(self) -> list[Row]:
        return [one.row for one in self.projects]

    @cached_property
    def users(self) -> Counter[str]:
        """How many projects each template has."""
        return Counter(name for one in self.projects for name in one.templates)


def harvest(projects: Sequence[Path], options: Options, parallelism: Parallelism) -> Harvest:
    return Harvest.of(partial(_gather, options=options), projects, parallelism)


def _gather(root: Path, run: Path, *, options: Options) -> Gathered:
    options = narrowed(root, options)
    row, found = look_at(root, run, options)
    offered = [one for one in found.changes if one.tag != "project" and one.place not in found.conflicts]
    offered = [one for one in offered if not _is_missing_signpost(one)]
    baselines = dict.fromkeys(one.baseline for one in offered)
    members = [member for baseline in baselines for member in members_of(baseline, offered)]
    return Gathered(row, {identity_of(mirror.url) for mirror in mirrors_of(root, options)}, members)


def _is_missing_signpost(one: Tracked) -> bool:
    """A hand-written file gains only the import of the home. Nobody removed the template's words around that."""
    path = one.change.path
    return one.adopted and not one.change.added and path in MAIN_FILES and path not in homes(one.baseline.files)


def members_of(baseline: Baseline, changes: list[Tracked]) -> Iterator[Member]:
    variables = {name: one for name, one in baseline.render.variables.items() if not one.secret}
    strict = Vocabulary.of({name: one.value for name, one in variables.items() if not one.choices})
    texts = {name: str(one.value) for name, one in variables.items() if type(one.value) in (str, int)}
    loose = Vocabulary([*strict.expressions.values(), *(Expression(n, text) for n, text in texts.items() if text[1:])])
    readings = [cache(partial(_set_aside, answers=answers)) for answers in (strict, loose)]  # rules share their scopes
    template, labels = identity_of(baseline.mirror.url), Labels()
    for one in changes:
        change = one.change
        if one.baseline is baseline and (wording := _wording(baseline, change, labels)):
            diffs = {_generalised(wording, reading): reading(change.diff) for reading in readings}
            facts = change.id, change.path, change.kind, change.scope, diffs, one.proposal
            yield Member(baseline.project.root, template, *facts, baseline.answers.file)


def _wording(baseline: Baseline, change: Change, labels: Labels) -> GeneralWording | None:
    """None for what is no rule: white space, what names the file or leads to another agent's, and a new label."""
    if change.is_title or _PREAMBLE.fullmatch(change.added) or change.added.strip() in _IMPORTS:
        return None
    if change.kind != "edit":
        return GeneralWording((), "", " ".join(change.added.split()))
    if not (change.added + change.removed).strip():
        return None
    difference = baseline.compared(change.path).differences[change.id]
    above = list(difference.rule.ancestors())
    if is_markdown(change.path):
        if is_label(difference.rule) and not is_a_sentence(difference.rule) and not change.removed:
            return None
        above += labels.of(difference.rule)
    return GeneralWording(tuple(outer.label if outer.node else outer.wording for outer in above), *difference.wordings)


def _generalised(wording: GeneralWording, reading: Callable[[str], str]) -> GeneralWording:
    scope = tuple(reading(outer).casefold() for outer in wording.scope)
    return GeneralWording(scope, reading(wording.removed), reading(wording.added))


def _set_aside(text: str, answers: Vocabulary) -> str:
    """Every spelling of an answer becomes the bare variable: `shop` has no `my_shop` form to compare with."""
    if not any(value in text for value in answers.expressions):
        return text
    return "".join(p if isinstance(p, str) else f"{{{{ {p.code.split()[0]} }}}}" for p in answers.split(text))
